/* Tells a recording's observers of its notices, and keeps track of which processes are alive. */
#pragma once

#include "base/map.h"
#include "record/observer.h"
#include "record/procfs.h"
#include "record/stream.h"

struct ha_audience {
    const struct ha_observer *observers;
    size_t observer_count;
    struct ha_batch batch;
    struct ha_map thread_counts; /* by process */
    ha_id_list processes;        /* all that were seen */
};

void ha_audience_deinit(struct ha_audience *audience);
/* Tells what the stream has got since the last call, and then ticks. */
HA_CHECKED ha_error *ha_audience_update(struct ha_audience *audience, struct ha_stream *stream);
/* Adds the processes that have not been seen to end. */
HA_CHECKED ha_error *ha_audience_survivors(const struct ha_audience *audience, ha_id_list *pids);
