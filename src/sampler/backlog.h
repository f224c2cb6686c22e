/*
 * Records that were taken from the rings and are not read yet. Adding to it takes no lock, not even
 * malloc's, since a thread that holds one may be kept waiting for seconds.
 */
#pragma once

#include "base/buffer.h"

#include <stdatomic.h>

struct ha_block_of_records {
    struct ha_buffer records; /* of a fixed capacity */
    size_t count;
    atomic_bool is_used;
    struct ha_block_of_records *next;
};

/* Zero is empty, and has no room. */
struct ha_backlog {
    char *memory;
    struct ha_block_of_records *blocks;
    size_t block_count;
    _Atomic(struct ha_block_of_records *) added; /* the newest first */
    struct ha_block_of_records *ordered;         /* the oldest first */
};

/* Only the part of `size` that gets used takes memory. */
HA_CHECKED ha_error *ha_backlog_init(struct ha_backlog *backlog, size_t size);
void ha_backlog_deinit(struct ha_backlog *backlog);

/* An empty block, or NULL. It is either added or released. */
struct ha_block_of_records *ha_backlog_claim(struct ha_backlog *backlog);
void ha_backlog_add(struct ha_backlog *backlog, struct ha_block_of_records *block);
/* Removes the oldest block, for the caller to release; or gives NULL. For one thread at a time. */
struct ha_block_of_records *ha_backlog_next(struct ha_backlog *backlog);

static inline void ha_backlog_release(struct ha_block_of_records *block)
{
    block->is_used = false;
}
