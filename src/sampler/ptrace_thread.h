/* A thread that ptrace has stopped: the part that depends on the processor. */
#pragma once

#include "sampler/unwind.h"

struct ha_system_call {
    bool is_native; /* else it is that of a 32-bit program, whose numbers differ */
    uint64_t number, arguments[6];
};

/* A stop at the start or the end of a system call. */
struct ha_call_stop {
    bool is_entry;
    uint64_t pc;                /* of the instruction after the call */
    struct ha_system_call call; /* at the start */
    int64_t result;             /* at the end */
};

bool ha_ptrace_position(uint32_t tid, struct ha_thread_position *position);
bool ha_ptrace_call_stop(uint32_t tid, struct ha_call_stop *stop);
/*
 * At the start of a call whose first argument is a descriptor or a pointer: makes it fail at once.
 */
void ha_ptrace_spoil_call(uint32_t tid, const struct ha_system_call *call);
/* At its end: makes the thread start the call anew, as it first did. */
void ha_ptrace_repeat_call(uint32_t tid, const struct ha_system_call *call);
/*
 * At any other stop: finds the call that has just failed with EINTR, if the registers still tell.
 */
bool ha_ptrace_interrupted_call(uint32_t tid, struct ha_system_call *call);
