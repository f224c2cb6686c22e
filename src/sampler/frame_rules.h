/* How to find a function's caller, from the .eh_frame of mapped x86-64 files. */
#pragma once

#include "base/map.h"
#include "sampler/process.h"

/* The caller's stack pointer is a register plus `offset`; the return address lies below it. */
struct ha_frame_rule {
    enum { HA_RULE_UNKNOWN, HA_RULE_FROM_STACK, HA_RULE_FROM_FRAME, HA_RULE_OUTERMOST } kind;
    int32_t offset;
    int32_t saved_frame; /* where the caller's frame pointer is, from there; 0 if it is unchanged */
};

/* Zero is empty. For one thread at a time. */
struct ha_frame_rules {
    HA_VEC(struct ha_frame_file) files;
    struct ha_map file_of_identity;
    HA_VEC(struct ha_frame_rule) rules;
    struct ha_map rule_of_place;
};

void ha_frame_rules_deinit(struct ha_frame_rules *rules);
/* Gives a number for the file that the process has mapped, or HA_NONE if it cannot be opened. */
HA_CHECKED ha_error *ha_frame_rules_open(struct ha_frame_rules *rules,
                                         const struct ha_process *process, const char *path,
                                         uint32_t *file);
HA_CHECKED ha_error *ha_frame_rules_find(struct ha_frame_rules *rules, uint32_t file,
                                         uint64_t file_offset, struct ha_frame_rule *rule);
