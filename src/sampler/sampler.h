/* The ways of sampling a process, with its threads and the children that it makes. */
#pragma once

#include "base/limits.h"
#include "base/warnings.h"
#include "model/options.h"
#include "sampler/stream.h"

/* What the kernel counted while samples were taken. */
struct ha_counted {
    uint64_t cpu_time; /* in nanoseconds; 0 if unknown */
    double
        on_counter[HA_MAX_EVENTS]; /* the part of that time that each event had a counter, or 0 */
};

struct ha_sampler_target {
    uint32_t pid;
    bool is_waiting; /* it is a child of ours that has yet to start the command */
    const ha_options *options;
    struct ha_stream *stream;
    struct ha_warnings *warnings; /* for use while starting and stopping */
    struct ha_counted *counted;   /* to fill in when it stops */
};

struct ha_sampler_kind {
    const char *name;
    /* On failure nothing has been added to the stream, and `*self` still needs destroy(). */
    ha_error *(*start)(const struct ha_sampler_target *target, void **self);
    /* Adds to the stream what is still held back. May be NULL. */
    void (*flush)(void *self);
    /* Stops sampling and flushes. Accepts NULL. */
    void (*destroy)(void *self);
};

extern const struct ha_sampler_kind ha_perf_sampler, ha_ptrace_sampler;

/* Starts a thread that leaves the signals of the process to its other threads. */
HA_CHECKED ha_error *ha_start_sampler_thread(pthread_t *thread, void *(*run)(void *), void *self);
/* Asks the kernel to run the calling thread on time, even beside many that are busy. */
void ha_be_punctual(void);
