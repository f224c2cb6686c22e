/* A thread that ptrace has stopped: the part that depends on the processor. */
#pragma once

#include "record/process.h"

struct ha_thread_position {
    uint64_t pc, stack, frame;
    unsigned word_size;
};

/*
 * Reads where the thread is. If the stop made a system call fail that the kernel does not restart
 * by itself, has it restarted, so that the program sees no difference.
 */
bool ha_ptrace_position(uint32_t tid, struct ha_thread_position *position);
/* Follows frame pointers, and gives the number of return addresses found. */
size_t ha_walk_frames(const struct ha_process *process, struct ha_thread_position position,
                      uint64_t *callers, size_t capacity);
