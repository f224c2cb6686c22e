/* The threads of a profile, and their names. Facts come in any order. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "input/perf/timeline.h"
#include "model/run.h"

/* A thread from its start or an exec until the next. It has the last name that it was given. */
struct ha_thread_life {
    uint32_t pid, tid;
    uint32_t parent_tid; /* whose name it starts with, or HA_NONE */
    struct ha_moment moment;
    const char *name;
    bool only_renames;
    uint32_t group;
};

/*
 * Samples are told apart by group. The first threads of a process's own have a group each; the
 * rest, and the processes of a build, share one for each name, so that memory does not grow with
 * their number.
 */
struct ha_threads {
    HA_VEC(struct ha_thread_life) lives; /* after ha_threads_finish(), by tid and then by time */
    HA_VEC(struct ha_thread) groups;     /* the first is for threads that nothing is known of */
};

void ha_threads_deinit(struct ha_threads *threads);
/* Unless `timed`, positions take the place of times. */
HA_CHECKED ha_error *ha_threads_finish(struct ha_threads *threads, bool timed);
/* The group of a thread at a time. It stays that from `*first` to `*last`. */
uint32_t ha_threads_group(const struct ha_threads *threads, uint32_t tid, uint64_t time,
                          uint64_t *first, uint64_t *last);
