/* A thread that ptrace has stopped: the part that depends on the processor. */
#pragma once

#include "sampler/unwind.h"

/*
 * Reads where the thread is. If the stop made a system call fail that the kernel does not restart
 * by itself, has it restarted, so that the program sees no difference.
 */
bool ha_ptrace_position(uint32_t tid, struct ha_thread_position *position);
