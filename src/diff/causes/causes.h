/* Finding why a pair's cost moved. */
#pragma once

#include "diff/state.h"

/* One side of the code that the change is in: a loop, or else the whole function. */
struct ha_region_side {
    const struct ha_code *code;
    uint32_t loop; /* or HA_NONE */
    double cost;
    uint64_t samples;
    struct ha_loop_mix mix;
    struct ha_estimate estimate; /* llvm-mca's, else a guess; its cycles are 0 without either */
};

typedef HA_VEC(struct ha_cause) ha_cause_list;

struct ha_case_file {
    struct ha_diff_state *state;
    const struct ha_pair *pair;
    const struct ha_pair_code *code;
    struct ha_arena *scratch;
    struct ha_region_side sides[HA_SIDES];
    bool is_same_code; /* in the region */
    int slower;        /* the side */
    double change;     /* the logarithm of the region's new cost over its old */
    ha_cause_list causes;
};

/* Whether the cost moved by the verdict, or so far that no two runs come near each other. */
bool ha_has_clearly_moved(const struct ha_comparison *cost);

/* region.c */

/* False if a side has too few samples to say anything. */
HA_CHECKED ha_error *ha_find_region(struct ha_case_file *file, bool *is_found);
bool ha_is_in_region(const struct ha_region_side *side, uint32_t row);
/* These are kept with the diff; NULL without memory. */
const char *ha_row_text(const struct ha_case_file *file, int side, uint32_t row);
const char *ha_chain_text(const struct ha_case_file *file, int side);
/* The cache lines that the side's loop spans; 0 if that is not known. */
unsigned ha_lines_spanned(const struct ha_region_side *side);

/* Each adds to the causes. */

/* counted.c: from counts or counters. `has_counts` is false if they cannot be compared. */
HA_CHECKED ha_error *ha_find_counted_causes(struct ha_case_file *file, bool *has_counts);
/* likely.c: from the code and the shape of the samples. */
HA_CHECKED ha_error *ha_find_likely_causes(struct ha_case_file *file);
/* For a function that both sides have, and only one was seen to run. */
HA_CHECKED ha_error *ha_find_lone_run(struct ha_case_file *file);

/* calls.c: the call that a library's function got its change under. `caller` is NULL for none. */
HA_CHECKED ha_error *ha_find_calling_cause(struct ha_diff_state *state, const struct ha_pair *pair,
                                           struct ha_cause *cause,
                                           const struct ha_function **caller);

/* parts.c: the lines or handlers of rewritten or long code whose cost moved most. */
HA_CHECKED ha_error *ha_find_parts(struct ha_pair *pair, const struct ha_pair_code *code,
                                   struct ha_arena *arena);
