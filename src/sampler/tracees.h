/* The threads that the ptrace sampler follows, and the notices that they give rise to. */
#pragma once

#include "sampler/call_guard.h"
#include "sampler/first_stop.h"
#include "sampler/survey.h"

struct ha_tracee {
    uint32_t tid, pid;
    bool is_followed; /* it stops for each system call */
    bool interrupted; /* it was asked to stop, and has not since */
    bool is_leaving;  /* it is let go at its next stop */
    struct ha_call_guard guard;
    struct ha_thread_position at_call; /* of its latest; without stacks, only the pc */
    struct ha_recent_work recent;      /* until it is followed */
    unsigned watch_ticks;              /* for which it is still looked at on every one */

    uint64_t owed;     /* of `cpu_time`: what no sample stands for yet */
    uint64_t cpu_time; /* nanoseconds that it had run for at its last sample */
    uint64_t turns;    /* that it had had on a processor when it was last looked at */
    uint64_t name;     /* the hash of the one that was last told */
    unsigned samples;
    HA_VEC(uint64_t) last_chain; /* of its latest sample */
    struct ha_survey *survey; /* of its process; only a first thread has one, made on first use */
};

/* Adding or removing a thread may move the others. */
struct ha_tracees {
    struct ha_stream *stream;
    uint64_t period;   /* nanoseconds between samples */
    uint64_t unplaced; /* the time of threads that ended without a sample */
    HA_VEC(struct ha_tracee) threads;
    struct ha_map index_of_tid;
    struct ha_unwinder unwinder;
};

void ha_tracees_deinit(struct ha_tracees *tracees);
struct ha_tracee *ha_tracees_find(const struct ha_tracees *tracees, uint32_t tid);
/* Follows a thread from now on; `is_new` tells the stream of its birth. */
HA_CHECKED ha_error *ha_tracees_add(struct ha_tracees *tracees, uint32_t tid, bool is_new);
void ha_tracees_remove(struct ha_tracees *tracees, uint32_t tid);
/* The same for a thread that lives on, of which nothing is told. */
void ha_tracees_forget(struct ha_tracees *tracees, uint32_t tid);

/* Tells of the new program that the process runs. */
HA_CHECKED ha_error *ha_tracees_exec(struct ha_tracees *tracees, uint32_t pid);
/* Tells of the process's new mappings. */
HA_CHECKED ha_error *ha_tracees_survey(struct ha_tracees *tracees, uint32_t pid);
/* Whether it has been on a processor since the last such question, or its last sample. */
bool ha_tracee_has_run(struct ha_tracee *thread);
/* Accounts for the time since the last sample of a thread that is about to end. */
void ha_tracees_settle(struct ha_tracees *tracees, struct ha_tracee *thread);
/* Samples a thread that is stopped or in a call, if it has run for long enough since its last. */
HA_CHECKED ha_error *ha_tracees_sample(struct ha_tracees *tracees, struct ha_tracee *thread,
                                       struct ha_thread_position position);
