/*
 * Empties the rings before they overflow, and reads their records. With stacks a ring lasts only
 * some 50 ms, and beside hundreds of busy threads one more gets less than its work needs. So the
 * rings are emptied from a session of its own, and such a program also brings helpers, which take
 * turns. Any of them can be kept waiting for long at any point, so none waits for another.
 */
#pragma once

#include <stdatomic.h>

#include "sampler/backlog.h"
#include "sampler/perf_records.h"
#include "sampler/perf_ring.h"

enum { HA_MAX_DRAIN_HELPERS = 512 };

struct ha_drain_helper {
    struct ha_drain *drain;
    pthread_t thread;
    atomic_bool is_started;
};

struct ha_drain {
    const struct ha_ring *rings;
    size_t ring_count;
    struct pollfd *polled; /* the rings, and then `quit_fd` */
    int quit_fd;
    bool has_thread;
    pthread_t thread;
    atomic_int live_threads; /* about how many the program has */
    atomic_uint helper_count;
    struct ha_drain_helper helpers[HA_MAX_DRAIN_HELPERS];

    struct ha_backlog backlog;
    pthread_mutex_t lock; /* of the reader, and of taking from the backlog */
    struct ha_record_reader reader;
};

void ha_drain_init(struct ha_drain *drain, struct ha_stream *stream);
HA_CHECKED ha_error *ha_drain_start(struct ha_drain *drain, const struct ha_ring *rings,
                                    size_t count);
/* Takes a turn on the calling thread. Without helpers, nothing else reads the records. */
void ha_drain_now(struct ha_drain *drain);
/* Ends the threads, and reads all that is left. */
void ha_drain_stop(struct ha_drain *drain);
void ha_drain_deinit(struct ha_drain *drain);
