/* What tracing would do to each system call. */
#pragma once

#include "sampler/ptrace_thread.h"

/* What a call does when its thread is woken for a stop or for a signal that is then ignored. */
enum ha_call_risk {
    HA_CALL_RESTARTS, /* by itself, or it never waits */
    HA_CALL_UNKNOWN,  /* it depends on the file or the device */
    HA_CALL_FAILS,    /* with EINTR, having done nothing */
    HA_CALL_TIMED,    /* the same, and repeating it would start its time limit anew */
    HA_CALL_PARTIAL,  /* it may also return early, with a part of its bytes */
};

/* Cheap. All but HA_CALL_RESTARTS fail at once if their first argument is -1. */
bool ha_call_can_be_cut(const struct ha_system_call *call);
/* Of this very call, by its arguments. */
enum ha_call_risk ha_risk_of_call(uint32_t tid, const struct ha_system_call *call);

/*
 * The thread whose process must not be traced if the call is to work: one that the program wants to
 * trace itself, or that is about to gain privileges. 0 if there is none.
 */
uint32_t ha_call_needs_untraced(uint32_t tid, const struct ha_system_call *call);
bool ha_call_changes_handlers(const struct ha_system_call *call);
