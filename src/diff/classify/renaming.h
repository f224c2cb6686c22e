/*
 * Consistent renamings. A register or stack slot is renamed if it has one other name wherever it is
 * used, in two rows or more, and nothing outside the function can tell.
 */
#pragma once

#include "diff/classify/judge.h"

/* What a function's registers mean to its callers and callees. */
struct ha_register_roles {
    ha_register_set pinned; /* they carry a value in or out, or the encoding fixes them */
    bool *saves;            /* by item: it only saves or restores the caller's registers */
};

HA_CHECKED ha_error *ha_register_roles_of(const struct ha_form *form, struct ha_arena *arena,
                                          struct ha_register_roles *roles);

/* Adds to `slots` the keys of those that only hold the function's own values. */
HA_CHECKED ha_error *ha_find_private_slots(const struct ha_form *form, struct ha_map *slots);

/* One name that may have become another. Arrays are in the judgement's order of sides. */
struct ha_candidate {
    uint64_t key[2];
    const struct ha_item *first, *last; /* that use it */
    const struct ha_token *token[2];    /* a register's first mention */
    bool refuted;
};

struct ha_renamer {
    struct ha_judgement *judgement;
    struct ha_map index[HA_SIDES]; /* from a key to its candidate */
    HA_VEC(struct ha_candidate) candidates;
};

/* Finds the renamings, and lists them in the judgement. Needs a deinit even if it fails. */
HA_CHECKED ha_error *ha_renamer_init(struct ha_renamer *renamer, struct ha_judgement *judgement);
void ha_renamer_deinit(struct ha_renamer *renamer);
/* Whether renaming turns this operand's registers and slot into those of the item's partner. */
bool ha_renamer_explains(const struct ha_renamer *renamer, const struct ha_item *item,
                         unsigned operand);
