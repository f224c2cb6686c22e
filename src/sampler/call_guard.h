/*
 * Keeps tracing from changing what a thread's system calls do. Two things would: a request to stop
 * that is on its way as a call starts, and a signal that the program ignores, which the kernel
 * drops at once only for a thread that nobody traces.
 */
#pragma once

#include "sampler/system_calls.h"

/* Zero is a thread outside any call. */
struct ha_call_guard {
    struct ha_system_call call; /* the latest */
    enum ha_call_risk risk;
    bool in_call;
    bool is_spoiled; /* it was made to fail, and is repeated at its end */
    bool
        is_repeating; /* it is on its way back into the call, which another stop would spoil anew */
    bool is_masked;   /* ignored signals are blocked until its end */
    uint64_t own_mask;
    uint64_t ignored, ignored_as_of; /* the signals, and the count of changes that they are for */
};

/*
 * `stop_is_pending` tells whether the thread was asked to stop since it last did. `handler_changes`
 * counts, from 1, the calls of any thread that may have changed which signals are ignored.
 */
void ha_guard_enter(struct ha_call_guard *guard, uint32_t tid, const struct ha_system_call *call,
                    bool stop_is_pending, uint64_t handler_changes);
void ha_guard_leave(struct ha_call_guard *guard, uint32_t tid, int64_t result,
                    bool stop_is_pending);
/* At the first stop of a thread that ran before it was traced. */
void ha_guard_catch_up(uint32_t tid);

/* Whether the thread would notice if tracing ended now. */
static inline bool ha_guard_is_busy(const struct ha_call_guard *guard)
{
    return guard->is_spoiled || guard->is_masked;
}
