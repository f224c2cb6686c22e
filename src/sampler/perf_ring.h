/* The buffer through which the kernel hands over one processor's records. */
#pragma once

#include <stdatomic.h>

#include "base/map.h"
#include "sampler/stream.h"
#include "sampler/unwind.h"

struct ha_ring {
    int fd; /* of the event that it belongs to, or -1; not owned */
    struct perf_event_mmap_page *page;
    size_t mapped_size;
};

/* What the rings of a recording share. For one thread at a time. */
struct ha_ring_reader {
    struct ha_stream *stream;
    struct ha_map event_of_id; /* by the kernel's id of an opened event */
    bool losses_are_counted;   /* elsewhere, so records of a full ring are ignored */
    atomic_int live_threads;   /* about how many the program has */
    struct ha_unwinder unwinder;
    uint64_t chain[2 * HA_MAX_CALLERS];
    uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* The size of each ring, within what this user may lock on that many processors. */
size_t ha_ring_size(bool stacks, size_t cpu_count);
/* Asks for as much of the stack with each sample as a ring has room for, and at least 8 KiB. */
void ha_ring_ask_for_stack(struct perf_event_attr *attr, size_t ring_size);

/* Settles for a smaller size if it has to. */
HA_CHECKED ha_error *ha_ring_map(struct ha_ring *ring, int fd, size_t size);
void ha_ring_unmap(struct ha_ring *ring);
/* Turns the waiting records into notices. */
void ha_ring_drain(struct ha_ring *ring, struct ha_ring_reader *reader);
