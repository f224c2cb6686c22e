/* From judged items to what writers print: rows, loops and stretches. */
#pragma once

#include "diff/align/form.h"
#include "diff/compare.h"

struct ha_layout {
    const struct ha_compare_request *request;
    struct ha_arena *arena;
    struct ha_form *forms; /* by side */
    struct ha_pair_code *result;
    /* By side and loop. Made by ha_measure_loops(). */
    struct ha_loop_mix *mixes[HA_SIDES];
    double *loop_costs[HA_SIDES];
    bool *rewritten[HA_SIDES]; /* by side and row */
};

/* May be called again after partners were parted. */
HA_CHECKED ha_error *ha_lay_out_rows(struct ha_layout *layout);
/* Counts the rows into the result's tally. */
void ha_count_rows(struct ha_layout *layout);
/* Gives the base's labels the numbers that they have on the new side. */
void ha_share_labels(struct ha_layout *layout);

/* Adds to each side's comments the entries in which the data differs. */
HA_CHECKED ha_error *ha_note_data_changes(struct ha_layout *layout);

HA_CHECKED ha_error *ha_measure_loops(struct ha_layout *layout);
/* Parts the partners wherever rows have too little in common to be read side by side. */
HA_CHECKED ha_error *ha_find_rewrites(struct ha_layout *layout);
HA_CHECKED ha_error *ha_pair_loops(struct ha_layout *layout);

/* Gives each call what its callees cost. */
void ha_add_callee_costs(struct ha_layout *layout);
HA_CHECKED ha_error *ha_add_up_blocks(struct ha_layout *layout);
HA_CHECKED ha_error *ha_fold_rows(struct ha_layout *layout);

/* The cost of one side's row in the diff's unit, or NAN. */
double ha_layout_cost(const struct ha_layout *layout, int side, uint32_t row);
/* The innermost loop that holds one side's row, or HA_NONE. */
uint32_t ha_layout_loop(const struct ha_layout *layout, int side, uint32_t row);

/* Neither the same, nor noise, nor part of a renaming. */
static inline bool ha_change_is_real(enum ha_change change)
{
    return change >= HA_CHANGE_OPERAND;
}
