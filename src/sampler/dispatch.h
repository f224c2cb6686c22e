/* Tells a recording's observers of its notices, and keeps track of which processes are alive. */
#pragma once

#include "base/map.h"
#include "sampler/observer.h"
#include "sampler/procfs.h"
#include "sampler/stream.h"

struct ha_dispatcher {
    const struct ha_observer *observers;
    size_t observer_count;
    struct ha_batch batch;
    struct ha_map thread_counts; /* by process */
    ha_id_list processes;        /* all that were seen */
};

void ha_dispatcher_deinit(struct ha_dispatcher *dispatcher);
/* Tells what the stream has got since the last call, and then ticks. */
HA_CHECKED ha_error *ha_dispatcher_update(struct ha_dispatcher *dispatcher,
                                          struct ha_stream *stream);
/* Adds the processes that have not been seen to end. */
HA_CHECKED ha_error *ha_dispatcher_survivors(const struct ha_dispatcher *dispatcher,
                                             ha_id_list *pids);
