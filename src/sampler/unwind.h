/* Finds the callers of a sample: by .eh_frame or what a runtime knows, else by frame pointers. */
#pragma once

#include "base/cursor.h"
#include "sampler/frame_rules.h"
#include "sampler/notice.h"

#define HA_MAX_CALLERS 512

struct ha_thread_position {
    uint64_t pc, stack, frame;
    uint64_t link; /* the link register, where there is one; else 0 */
    unsigned word_size;
};

/* What is known of a thread's stack. */
struct ha_stack_source {
    struct ha_thread_position position;
    bool is_stopped;       /* so its memory can be read as it is */
    struct ha_cursor copy; /* otherwise: what was at the stack pointer */
    bool is_partial;       /* the stack goes on past the copy */
    /* Otherwise: the return addresses that the kernel found by following frame pointers. */
    const uint64_t *chain;
    size_t chain_count;
};

/* Zero is empty. For one thread at a time. */
struct ha_unwinder {
    struct ha_frame_rules rules;
    uint64_t walks, cut_walks; /* all, and those that ended with the copy */
    bool went_astray;          /* the last walk ended at an address that is no known code */
    HA_VEC(struct ha_unwound_process *) processes;
    struct ha_map process_of_pid;
};

void ha_unwinder_deinit(struct ha_unwinder *unwinder);
/* It must be told of mappings, new programs and ends; other notices are ignored. */
void ha_unwinder_notice(struct ha_unwinder *unwinder, const struct ha_notice *notice);
/* Gives up to HA_MAX_CALLERS return addresses, innermost first. */
HA_CHECKED ha_error *ha_unwind(struct ha_unwinder *unwinder, uint32_t pid,
                               const struct ha_stack_source *source, uint64_t *callers,
                               size_t *count);
