/* How to find a function's caller, from the .eh_frame of mapped files of this machine's kind. */
#pragma once

#include "base/map.h"
#include "model/frame_rule.h"
#include "sampler/process.h"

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
