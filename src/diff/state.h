/* The work of comparing two subjects, stage by stage. */
#pragma once

#include "analysis/lister.h"
#include "diff/names.h"

struct ha_fingerprint;

/* A function as it is paired. Copies of it from other runs or processes count with it. */
struct ha_unit {
    const struct ha_function *function;      /* the hottest copy, with the costs of all */
    const struct ha_function *const *copies; /* all of them, the hottest first */
    uint32_t copy_count;
    const char *problem; /* why its code cannot be read; else NULL */
    double share;        /* of its side's cost, from 0 to 1; NAN without weights */
    uint64_t binary_key; /* partners agree in it; see confine_to_binaries() */
    struct ha_unit *partner;
    struct ha_fingerprint *fingerprint; /* taken only where names do not decide */
};

struct ha_side_state {
    struct ha_lister *lister;
    HA_VEC(struct ha_unit) units; /* in input order */
    struct ha_map unit_of_function;
    bool is_sampled;    /* it holds only the functions that ran */
    uint32_t *run_slot; /* by the subject's run: its place among those that count, or HA_NONE */
    double *run_totals; /* by that place: the period of the whole run */
};

struct ha_diff_state {
    struct ha_diff diff;        /* first, so that it leads to the rest */
    ha_options listing_options; /* the caller's, with a syntax that both sides can be read in */
    struct ha_warnings warnings;
    struct ha_side_state sides[HA_SIDES];
    struct ha_links links;
    ha_pair_list all; /* every pair that the patterns choose */
    struct ha_arena arena;
};

/* The stages, in order */

/* Chooses each side's job, and a syntax for both; fails if the sides cannot be compared. */
HA_CHECKED ha_error *ha_match_sides(struct ha_diff_state *state);

/* Finds the event on both sides, the unit of costs and the runs. */
HA_CHECKED ha_error *ha_choose_measure(struct ha_diff_state *state);
HA_CHECKED ha_error *ha_gather_units(struct ha_diff_state *state, int side);
/* Sets partners and links. */
HA_CHECKED ha_error *ha_pair_units(struct ha_diff_state *state);
/* Sets the costs and verdicts of `all` and of the whole. */
HA_CHECKED ha_error *ha_weigh_pairs(struct ha_diff_state *state);
/* Reads the code of those pairs that are still unexamined, and sets their status and tally. */
HA_CHECKED ha_error *ha_examine_pairs(struct ha_diff_state *state, struct ha_pair *pairs,
                                      size_t count);
/* Examines as many pairs as it must, sorts `all`, and chooses those that the diff lists. */
HA_CHECKED ha_error *ha_rank_pairs(struct ha_diff_state *state);
HA_CHECKED ha_error *ha_check_gates(struct ha_diff_state *state);

/* Reads and compares the code of one pair. */
HA_CHECKED ha_error *ha_load_pair(const struct ha_diff_state *state, struct ha_load load,
                                  const struct ha_pair *pair, struct ha_pair_code *code);

/* The event that is compared, or NULL. */
static inline const struct ha_event *ha_side_event(const struct ha_diff_side *side)
{
    return side->event == HA_NONE ? NULL : &side->subject->events.items[side->event];
}

/* NULL for a side that lacks the function. */
static inline const struct ha_unit *ha_unit_of(const struct ha_diff_state *state,
                                               const struct ha_pair *pair, int side)
{
    const struct ha_side_state *about = &state->sides[side];
    uint32_t at = ha_map_get(&about->unit_of_function, (uintptr_t)pair->function[side], 0);
    return at == HA_NONE ? NULL : &about->units.items[at];
}
