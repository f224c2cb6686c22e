/*
 * Which instruction on one side is which on the other. These set `partner` and `moved`; the ends of
 * the two forms must be partners already.
 */
#pragma once

#include "diff/align/form.h"

/* By whole blocks first, and then by instructions. */
HA_CHECKED ha_error *ha_match_by_text(struct ha_form *a, struct ha_form *b);

/* Whether the sides could be one program in two orders. */
bool ha_may_be_reordered(const struct ha_form *a, const struct ha_form *b);
/* By running through both sides in step, which also tells equal blocks apart. */
HA_CHECKED ha_error *ha_match_by_flow(struct ha_form *a, struct ha_form *b);
