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

/* Rows from `first` to `last`. */
struct ha_row_range {
    uint32_t first, last;
};

/* Whether any instruction of the first range has its partner in the second. */
bool ha_ranges_meet(const struct ha_form *a, struct ha_row_range in_a, struct ha_row_range in_b);
/* The two ranges with each other, and then what stands before and after them. */
HA_CHECKED ha_error *ha_match_around(struct ha_form *a, struct ha_row_range in_a, struct ha_form *b,
                                     struct ha_row_range in_b);
