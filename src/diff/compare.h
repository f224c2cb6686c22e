/* Compares the code of two functions. */
#pragma once
#include "diff/referents/inquiry.h"

struct ha_compare_request {
    const ha_options *options;
    const struct ha_links *links; /* may be NULL */
    const struct ha_view *views;  /* what surrounds each side's function; may be NULL */
    struct ha_data_user users[HA_SIDES];
    const struct ha_inquiry *inquiry; /* may be NULL */
    ha_question_list *questions;      /* gets those that the inquiry is yet to answer; or NULL */
    bool is_cursory;                  /* of code that changed, only that status is wanted */
    uint32_t event[HA_SIDES];         /* HA_NONE without costs */
    double scale[HA_SIDES];           /* from a period to the diff's unit */
    double callee_scale[HA_SIDES];    /* the same for what callees cost */
    bool is_stub;                     /* the linker made it, and its numbers vary by themselves */
    bool is_guessed_pair;             /* see struct ha_unit */
    uint64_t size[HA_SIDES];          /* as stated, in bytes; 0 if unknown */
};

/* Fills in the rest of `result` from its `code`, of which a side may have no rows. */
HA_CHECKED ha_error *ha_compare_code(const struct ha_compare_request *request,
                                     struct ha_arena *arena, struct ha_pair_code *result);

/*
 * Adds the costs of another copy of a function to the rows of `code`, if it has the same
 * instructions. With `are_regions`, either may have more at its ends.
 */
HA_CHECKED ha_error *ha_add_costs_of_copy(struct ha_code *code, const struct ha_code *copy,
                                          bool are_regions, bool *is_added);
