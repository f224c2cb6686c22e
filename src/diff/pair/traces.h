/* What an inlined function leaves in its caller's code. */
#pragma once

#include "model/code.h"

/* The share of the code's samples in rows that came from the function of this name. */
double ha_inlined_share(const struct ha_code *code, uint32_t event, const char *name);
/* Whether its source would name any function that was inlined into it. */
bool ha_tells_of_inlining(const struct ha_code *code);
/* The row that calls that function from a block with samples, or HA_NONE. */
uint32_t ha_find_warm_call(const struct ha_code *code, uint32_t event, const char *name);
/* Whether both have the same mnemonics in the same order, so that neither took in more code. */
bool ha_has_same_operations(const struct ha_code *a, const struct ha_code *b);
/* Whether `now` has, beyond what `before` had, most of the operations that `callee` spent time in.
 */
bool ha_gained_instructions_of(const struct ha_code *now, const struct ha_code *before,
                               const struct ha_code *callee, uint32_t event);
