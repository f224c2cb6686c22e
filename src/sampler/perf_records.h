/* Turns the records that were taken from rings into notices. */
#pragma once

#include "base/map.h"
#include "sampler/stream.h"
#include "sampler/unwind.h"

/* For one thread at a time. */
struct ha_record_reader {
    struct ha_stream *stream;
    struct ha_map event_of_id; /* by the kernel's id of an opened event */
    bool losses_are_counted;   /* elsewhere, so records of a full ring are ignored */
    struct ha_unwinder unwinder;
    uint64_t chain[2 * HA_MAX_CALLERS];
};

/* `records` are as ha_ring_take() gives them. */
void ha_read_records(struct ha_record_reader *reader, struct ha_cursor records);

/* How many more threads start than end in them. */
int ha_count_new_threads(struct ha_cursor records);
