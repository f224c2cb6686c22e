/* The buffer through which the kernel hands over one processor's records. */
#pragma once

#include "base/map.h"
#include "record/stream.h"

struct ha_ring {
    int fd; /* of the event that it belongs to, or -1; not owned */
    struct perf_event_mmap_page *page;
    size_t mapped_size;
};

/* What the rings of a recording share. For one thread at a time. */
struct ha_ring_reader {
    struct ha_stream *stream;
    struct ha_map event_of_id; /* by the kernel's id of an opened event */
    uint64_t lost;             /* samples that the kernel has reported as lost so far */
    uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

HA_CHECKED ha_error *ha_ring_map(struct ha_ring *ring, int fd, bool stacks);
void ha_ring_unmap(struct ha_ring *ring);
/* Turns the waiting records into notices. */
void ha_ring_drain(struct ha_ring *ring, struct ha_ring_reader *reader);
