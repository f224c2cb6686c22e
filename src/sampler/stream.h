/* Where a sampler's notices go: into a perf.data stream, and into a queue for the observers. */
#pragma once

#include "base/arena.h"
#include "base/spool.h"
#include "base/warnings.h"
#include "sampler/notice.h"

#include <linux/perf_event.h>
#include <pthread.h>

/* Notices, and the memory that they point into. */
struct ha_batch {
    ha_notice_list notices;
    struct ha_arena arena;
};

void ha_batch_deinit(struct ha_batch *batch);

/* May be added to from any thread. The first failure is kept, and handed out once. */
struct ha_stream {
    pthread_mutex_t lock;
    bool stacks;
    uint64_t begin; /* samples from before this time are dropped */
    struct ha_buffer record;
    struct ha_spool spool;
    ha_error *overflow; /* why the spool takes no more, or NULL */
    struct ha_batch waiting;
    ha_error *failure;
};

void ha_stream_init(struct ha_stream *stream, bool stacks);
void ha_stream_deinit(struct ha_stream *stream);

/* Declares the events, numbered from 0, before any notice. */
void ha_stream_add_event(struct ha_stream *stream, uint16_t event, struct perf_event_attr attr,
                         const char *name);
void ha_stream_add(struct ha_stream *stream, const struct ha_notice *notice);
/* Takes `error`, which may be NULL, from a thread that has no caller to return it to. */
void ha_stream_fail(struct ha_stream *stream, ha_error *error);
void ha_stream_begin_at(struct ha_stream *stream, uint64_t time);

/* Replaces the batch's contents by the notices that were added since the last call. */
HA_CHECKED ha_error *ha_stream_take(struct ha_stream *stream, struct ha_batch *batch);
/* The recording, in perf's pipe format; with a warning, as much of it as there was room for. */
HA_CHECKED ha_error *ha_stream_finish(struct ha_stream *stream, struct ha_warnings *warnings,
                                      struct ha_blob *blob);
