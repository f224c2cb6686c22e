/* The work of comparing two subjects, stage by stage. */
#pragma once

#include "diff/names.h"

struct ha_fingerprint;

/* A function as it is paired. Copies of it from other runs or processes count with it. */
struct ha_unit {
    const struct ha_function *function;      /* the hottest copy, with the costs of all */
    const struct ha_function *const *copies; /* all of them, the hottest first */
    uint32_t copy_count;
    const char *problem; /* why its code cannot be read; else NULL */
    double share;        /* of its side's cost, from 0 to 1; NAN without weights */
    uint64_t home;       /* partners agree in it; see find_homes() */
    struct ha_unit *partner;
    struct ha_fingerprint *fingerprint; /* taken only where names do not decide */
};

struct ha_study_side {
    const struct ha_lister *lister;
    HA_VEC(struct ha_unit) units; /* in input order */
    struct ha_map unit_of_function;
    bool is_sampled;    /* it holds only the functions that ran */
    uint32_t *run_slot; /* by the subject's run: its place among those that count, or HA_NONE */
    double *run_totals; /* by that place: the period of the whole run */
};

struct ha_study {
    struct ha_diff diff; /* first, so that its `load` finds the rest */
    struct ha_study_side sides[HA_SIDES];
    struct ha_links links;
    HA_VEC(struct ha_pair) all; /* every pair that the patterns choose */
    struct ha_arena arena;
    const char *gate; /* why one tripped, or NULL */

    /* Says why a function's code cannot be read; the pipeline provides it. */
    ha_error *(*problem)(const struct ha_study *study, int side, const struct ha_function *function,
                         const char **problem);
};

/*
 * The caller sets the listers, `problem`, and the diff's options and warnings, and each side's
 * subject, name and job. This makes the rest of the diff.
 */
HA_CHECKED ha_error *ha_study_run(struct ha_study *study);
void ha_study_deinit(struct ha_study *study);

/* The stages, in order */

/* Finds the event on both sides, the unit of costs and the runs. */
HA_CHECKED ha_error *ha_choose_measure(struct ha_study *study);
HA_CHECKED ha_error *ha_gather_units(struct ha_study *study, int side);
/* Sets partners and links. */
HA_CHECKED ha_error *ha_pair_units(struct ha_study *study);
/* Sets the costs and verdicts of `all` and of the whole. */
HA_CHECKED ha_error *ha_weigh_pairs(struct ha_study *study);
/* Reads the code of those pairs that are still unexamined, and sets their status and tally. */
HA_CHECKED ha_error *ha_examine_pairs(struct ha_study *study, struct ha_pair *pairs, size_t count);
/* Examines as many pairs as it must, sorts `all`, and chooses those that the diff lists. */
HA_CHECKED ha_error *ha_rank_pairs(struct ha_study *study);
HA_CHECKED ha_error *ha_check_gates(struct ha_study *study);

/* The diff's `load`. */
HA_CHECKED ha_error *ha_load_pair(const struct ha_diff *diff, unsigned worker,
                                  const struct ha_pair *pair, struct ha_arena *arena,
                                  struct ha_pair_code *code);

/*
 * .NET gives one name to many unrelated stubs, of which each run happens to sample some. HotSpot's
 * interpreter is made anew for each run, with addresses and data among its code.
 */
static inline bool ha_is_runtime_stub(const struct ha_function *function)
{
    return function->image->kind == HA_IMAGE_JIT &&
           (ha_str_starts(ha_str_of(function->name), "stub ") ||
            strcmp(function->name, "Interpreter") == 0);
}

/* The event that is compared, or NULL. */
static inline const struct ha_event *ha_side_event(const struct ha_diff_side *side)
{
    return side->event == HA_NONE ? NULL : &side->subject->events.items[side->event];
}

/* NULL for a side that lacks the function. */
static inline const struct ha_unit *ha_unit_of(const struct ha_study *study,
                                               const struct ha_pair *pair, int side)
{
    const struct ha_study_side *about = &study->sides[side];
    uint32_t at = ha_map_get(&about->unit_of_function, (uintptr_t)pair->function[side], 0);
    return at == HA_NONE ? NULL : &about->units.items[at];
}
