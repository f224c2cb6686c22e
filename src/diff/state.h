/* The work of comparing two subjects, stage by stage. */
#pragma once

#include "analysis/lister.h"
#include "base/limits.h"
#include "diff/referents/inquiry.h"
#include "model/select.h"
#include "timing/figures.h"

struct ha_fingerprint;

/* A callee that counts with its caller, because the other side inlined it there. */
struct ha_guest {
    const struct ha_unit *unit;
    double share;    /* of its cost that is this caller's */
    bool is_certain; /* debug information shows it */
    struct ha_guest *next;
};

/* A function as it is paired. Copies of it from other runs or processes count with it. */
struct ha_unit {
    const struct ha_function *function;      /* the hottest copy, with the costs of all */
    const struct ha_function *const *copies; /* all of them, the hottest first */
    uint32_t copy_count;
    const char *problem; /* why its code cannot be read; else NULL */
    double share;        /* of its side's cost, from 0 to 1; NAN without weights */
    uint64_t binary_key; /* partners agree in it; see confine_to_binaries() */
    bool is_only_here;   /* the other side's binary is known to lack it */
    bool is_guest;       /* so it has no pair of its own */
    bool was_inlined;    /* its partner is the caller that the other side inlined it into */
    bool is_guessed;     /* only the order chose its partner, among several of the same code */
    struct ha_guest *guests;
    struct ha_unit *partner;
    struct ha_fingerprint *fingerprint; /* taken only where names do not decide */
};

struct ha_side_state {
    struct ha_lister *lister;
    HA_VEC(struct ha_unit) units; /* in input order */
    struct ha_map unit_of_function;
    bool is_sampled;    /* it holds only the functions that ran */
    uint32_t *run_slot; /* by the subject's run: its place among those that count, or HA_NONE */
    double *run_totals; /* by that place: the cost of the whole run */
    /* From a period to the diff's unit: by the subject's run, or per operation by its phase. */
    double *run_weights, *phase_weights;
    ha_subject *part; /* what the diff sees of the caller's subject; NULL for all of it */
};

struct ha_diff_state {
    struct ha_diff diff;        /* first, so that it leads to the rest */
    ha_options listing_options; /* the caller's, with a syntax that both sides can be read in */
    struct ha_warnings warnings;
    struct ha_side_state sides[HA_SIDES];
    struct ha_timing timing; /* in a benchmark's diff, that one alone */
    struct ha_run_choice runs;
    struct ha_name_choice choice;
    struct ha_links links;
    struct ha_inquiry inquiry;
    ha_pair_list all;     /* every pair that the patterns choose */
    ha_image_list opened; /* the binaries that captures were made from */
    struct ha_arena arena, worker_arenas[HA_MAX_THREADS];
};

/* The stages, in order */

/* Chooses each side's job, and a syntax for both; fails if the sides cannot be compared. */
HA_CHECKED ha_error *ha_match_sides(struct ha_diff_state *state);

/* Judges the clocks and the benchmarks' scores. */
HA_CHECKED ha_error *ha_time_runs(struct ha_diff_state *state);
/* Finds the event on both sides and the unit of costs. */
HA_CHECKED ha_error *ha_choose_measure(struct ha_diff_state *state);
/* Finds the runs that count, and what a sample stands for in each. */
HA_CHECKED ha_error *ha_weigh_runs(struct ha_diff_state *state);
HA_CHECKED ha_error *ha_gather_units(struct ha_diff_state *state, int side);
/* The side must have room for it, so that its other units stay where they are. */
HA_CHECKED ha_error *ha_add_unit(struct ha_diff_state *state, int side,
                                 const struct ha_function *const *copies, uint32_t count);
/* Sets partners and links. */
HA_CHECKED ha_error *ha_pair_units(struct ha_diff_state *state);
/* Sets the costs and verdicts of `all` and of the whole. */
HA_CHECKED ha_error *ha_weigh_pairs(struct ha_diff_state *state);
/* Lists the benchmarks, and settles the verdict. */
HA_CHECKED ha_error *ha_reach_verdict(struct ha_diff_state *state);
/* Reads the code of all pairs, and sets their status; and their tally, unless --top spares that. */
HA_CHECKED ha_error *ha_examine_pairs(struct ha_diff_state *state);
/* Sets the tallies that were spared. */
HA_CHECKED ha_error *ha_tally_pairs(struct ha_diff_state *state, ha_pair_list *pairs);
/* Answers the inquiry's questions about places in code. Needs the pairs' first statuses. */
HA_CHECKED ha_error *ha_inquire_into_code(struct ha_diff_state *state);
/* Gives the pairs whose cost moved most their causes. */
HA_CHECKED ha_error *ha_explain_pairs(struct ha_diff_state *state);
/* Sorts `all`, and chooses those that the diff lists. */
HA_CHECKED ha_error *ha_rank_pairs(struct ha_diff_state *state);
/* Makes the table that of the benchmarks that changed, once they have their diffs. */
HA_CHECKED ha_error *ha_list_benchmarks_pairs(struct ha_diff_state *state);
HA_CHECKED ha_error *ha_check_gates(struct ha_diff_state *state);

/* Reads and compares the code of one pair. */
HA_CHECKED ha_error *ha_load_pair(const struct ha_diff_state *state, struct ha_load load,
                                  const struct ha_pair *pair, struct ha_pair_code *code);

/* Whether only some functions or threads were asked for, so that no clock tells their cost. */
static inline bool ha_is_partial(const ha_options *options)
{
    return ha_is_narrowed(options) || options->thread_patterns.count;
}

/* What a unit of the hit's period costs; 0 if it does not count. */
static inline double ha_hit_weight(const struct ha_diff_state *state, int side,
                                   const struct ha_hit *hit)
{
    const struct ha_side_state *own = &state->sides[side];
    if (hit->event != state->diff.sides[side].event || own->run_slot[hit->run] == HA_NONE)
        return 0;
    if (!own->phase_weights)
        return own->run_weights[hit->run];
    return hit->origin.phase == HA_NONE ? 0 : own->phase_weights[hit->origin.phase];
}

/* The unit's own cost in the diff's unit, as the mean over runs. 0 for NULL. */
double ha_unit_cost(const struct ha_diff_state *state, int side, const struct ha_unit *unit);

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
