/* A function's code without what varies by itself, in the form in which it is compared. */
#pragma once

#include "diff/align/item.h"

HA_CHECKED ha_error *ha_form_init(struct ha_form *form, const struct ha_code *code,
                                  struct ha_arena *arena);
/* Forgets what comparing found. */
void ha_form_reset(struct ha_form *form);
/*
 * Sets where control arrives from each item once jumps are followed, and with `past_unmatched` also
 * items without a partner. NULL in a cycle.
 */
void ha_form_follow(struct ha_form *form, bool past_unmatched);
/* The ways that an indirect jump can go. */
const struct ha_case *ha_item_cases(const struct ha_form *form, const struct ha_item *item,
                                    uint32_t *count);
