/* The buffer through which the kernel hands over one processor's records. */
#pragma once

#include "base/buffer.h"

#include <linux/perf_event.h>

struct ha_ring {
    int fd; /* of the event that it belongs to, or -1; not owned */
    struct perf_event_mmap_page *page;
    size_t mapped_size;
};

/* The size of each ring, within what this user may lock on that many processors. */
size_t ha_ring_size(bool stacks, size_t cpu_count);
/* Asks for as much of the stack with each sample as a ring has room for, and at least 8 KiB. */
void ha_ring_ask_for_stack(struct perf_event_attr *attr, size_t ring_size);

/* Settles for a smaller size if it has to. */
HA_CHECKED ha_error *ha_ring_map(struct ha_ring *ring, int fd, size_t size);
void ha_ring_unmap(struct ha_ring *ring);
/*
 * Moves as many records into `out` as it holds without growing, and gives their number. Threads may
 * call it at once, and none waits for another. With `stacks`, a sample's copy of the stack is cut
 * to the bytes that were filled, and followed by the size that it had.
 */
size_t ha_ring_take(const struct ha_ring *ring, bool stacks, struct ha_buffer *out);
