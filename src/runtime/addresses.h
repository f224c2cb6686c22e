/* What the runtimes' rules for telling addresses from other numbers share. */
#pragma once

#include "model/code.h"

/*
 * Pointers are aligned and otherwise look random, which the usual wide constants do not:
 * multipliers are odd, and masks, limits and units are round.
 */
bool ha_looks_like_a_pointer(uint64_t number);

/* The row's first number of this kind that is far from zero; NULL if the row has a referent. */
struct ha_token *ha_large_number(const struct ha_instruction *row, enum ha_token_kind kind);
/* Whether the first register of the row's address expression is the one named. */
bool ha_has_base_register(const struct ha_instruction *row, const char *name);
/* Makes the token the row's reference, to something that has no name. */
void ha_mark_as_address(struct ha_instruction *row, struct ha_token *token);
