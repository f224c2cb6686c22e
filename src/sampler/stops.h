/* What the ptrace sampler does when a traced thread stops or ends, and on each tick. */
#pragma once

#include "sampler/tracees.h"

#include <signal.h>
#include <sys/wait.h>

struct ha_tracer {
    struct ha_tracees tracees;
    uint32_t target;
    bool has_program; /* a waiting child is still a copy of us, and not worth sampling */
    bool has_ended;   /* the target has; that is left for its parent to collect */
    size_t ticks;
    uint64_t handler_changes; /* see ha_guard_enter() */
    unsigned released;        /* processes that were let go because they could not work traced */
};

/* As PTRACE_O_TRACESYSGOOD marks the stops at system calls. */
enum { HA_CALL_STOP = SIGTRAP | 0x80 };

/* Peeks, so that a stop's signal is still delivered if we are killed meanwhile. */
enum { HA_PEEK_AT_STOPS = WEXITED | WSTOPPED | WNOWAIT | __WALL | __WNOTHREAD };

/* Deals with what waitid() told of a thread, and lets it go on. */
void ha_tracer_serve(struct ha_tracer *tracer, const siginfo_t *info);
/* Asks the threads that run their own code to stop, and samples those that work in the kernel. */
void ha_tracer_tick(struct ha_tracer *tracer);
/* Brings every thread to a state in which it will not notice that its tracer is gone. */
void ha_tracer_wind_down(struct ha_tracer *tracer);
