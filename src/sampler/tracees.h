/* The threads that the ptrace sampler follows, and the notices that they give rise to. */
#pragma once

#include "sampler/ptrace_thread.h"
#include "sampler/survey.h"

struct ha_tracee {
    uint32_t tid, pid;
    uint64_t owed;     /* of `cpu_time`: what no sample stands for yet */
    uint64_t cpu_time; /* nanoseconds that it had run for at its last sample */
    uint64_t name;     /* the hash of the one that was last told */
    unsigned samples;
    unsigned watch_ticks;     /* for which it is still looked at on every one */
    bool interrupted;         /* it was asked to stop for a sample */
    struct ha_survey *survey; /* of its process; only a first thread has one, made on first use */
};

/* Adding or removing a thread may move the others. */
struct ha_tracees {
    struct ha_stream *stream;
    uint64_t period; /* nanoseconds between samples */
    HA_VEC(struct ha_tracee) threads;
    struct ha_map index_of_tid;
    struct ha_unwinder unwinder;
};

void ha_tracees_deinit(struct ha_tracees *tracees);
struct ha_tracee *ha_tracees_find(const struct ha_tracees *tracees, uint32_t tid);
/* Follows a thread from now on; `is_new` tells the stream of its birth. */
HA_CHECKED ha_error *ha_tracees_add(struct ha_tracees *tracees, uint32_t tid, bool is_new);
void ha_tracees_remove(struct ha_tracees *tracees, uint32_t tid);

/* Tells of the new program that the process runs. */
HA_CHECKED ha_error *ha_tracees_exec(struct ha_tracees *tracees, uint32_t pid);
/* Tells of the process's new mappings. */
HA_CHECKED ha_error *ha_tracees_survey(struct ha_tracees *tracees, uint32_t pid);
/* Takes a sample of a stopped thread, if it has run for long enough since its last one. */
HA_CHECKED ha_error *ha_tracees_sample(struct ha_tracees *tracees, struct ha_tracee *thread,
                                       struct ha_thread_position position);
