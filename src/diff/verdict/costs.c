/* The cost of each pair and of the whole in each run, and the verdicts on them. */
#include "diff/state.h"
#include "diff/verdict/statistics.h"

#include <math.h>

/*
 * The chance of a false verdict on the whole, and that of any false verdict on a function. The
 * latter is divided among functions by their shares, so that many cold ones cost the hot ones
 * nothing.
 */
static const double risk_of_whole = 0.01, risk_of_functions = 0.02, least_risk = 1e-9;

#define NO_COMPARISON        \
    ((struct ha_comparison){ \
        .cost = {NAN, NAN}, .low = NAN, .high = NAN, .ratio_low = NAN, .ratio_high = NAN})

static bool has_counts(const struct ha_diff_state *state, int side)
{
    return ha_side_event(&state->diff.sides[side]) &&
           ha_event_has_counts(ha_side_event(&state->diff.sides[side]));
}

/* Adds the unit's periods to those of each run, and gives its samples. */
static uint64_t add_hits(const struct ha_diff_state *state, int side, const struct ha_unit *unit,
                         double *runs)
{
    const struct ha_diff_side *about = &state->diff.sides[side];
    uint64_t samples = 0;
    for (uint32_t i = 0; unit && i < unit->copy_count; i++) {
        ha_vec_each (hit, &unit->copies[i]->hits) {
            uint32_t slot = hit->run < HA_MAX(about->subject->runs.count, 1)
                                ? state->sides[side].run_slot[hit->run]
                                : HA_NONE;
            if (hit->event == about->event && slot != HA_NONE) {
                runs[slot] += (double)hit->cost.period;
                samples += hit->cost.samples;
            }
        }
    }
    return samples;
}

/* Turns each run's period into the diff's unit, and gives their mean. */
static double to_unit(const struct ha_diff_state *state, int side, double *runs)
{
    const struct ha_diff_side *about = &state->diff.sides[side];
    const double *totals = state->sides[side].run_totals;
    double sum = 0;
    for (uint32_t run = 0; run < about->run_count; run++) {
        if (state->diff.unit == HA_COST_SHARE && has_counts(state, side))
            runs[run] = totals[run] > 0 ? 100 * runs[run] / totals[run] : 0;
        else
            runs[run] *= about->scale * about->run_count;
        sum += runs[run];
    }
    return sum / about->run_count;
}

/* The cost of `count` pairs together, or with NULL that of everything. */
static ha_error *add_up(struct ha_diff_state *state, const struct ha_pair *pairs, size_t count,
                        struct ha_comparison *comparison)
{
    *comparison = NO_COMPARISON;
    for (int side = 0; side < HA_SIDES && state->diff.unit != HA_COST_FUNCTION_SHARE; side++) {
        uint32_t run_count = state->diff.sides[side].run_count;
        if (!ha_side_event(&state->diff.sides[side]) || (!pairs && !has_counts(state, side)))
            continue;
        double *runs = ha_arena_new(&state->arena, double, run_count);
        NEED(comparison->runs[side] = runs);
        for (size_t i = 0; i < count; i++)
            comparison->samples[side] +=
                add_hits(state, side, ha_unit_of(state, &pairs[i], side), runs);
        if (!pairs) {
            memcpy(runs, state->sides[side].run_totals, run_count * sizeof *runs);
            comparison->samples[side] = ha_side_event(&state->diff.sides[side])->total.samples;
        }
        comparison->cost[side] = to_unit(state, side, runs);
    }
    return NULL;
}

static double share_of(const struct ha_diff_state *state, const struct ha_comparison *comparison,
                       int side)
{
    return (double)comparison->samples[side] /
           fmax((double)ha_side_event(&state->diff.sides[side])->total.samples, 1);
}

static void test(const struct ha_diff_state *state, double risk, struct ha_comparison *comparison)
{
    const struct ha_diff *diff = &state->diff;
    struct ha_test test = {
        .run_count = {diff->sides[HA_BASE].run_count, diff->sides[HA_NEW].run_count},
        .share = {share_of(state, comparison, HA_BASE), share_of(state, comparison, HA_NEW)},
        .is_share = diff->unit == HA_COST_SHARE,
        .is_sampled = true,
        .risk = fmax(risk, least_risk)};
    ha_compare_costs(&test, comparison);
}

static double weight_of(const struct ha_diff_state *state, const struct ha_comparison *comparison)
{
    return share_of(state, comparison, HA_BASE) + share_of(state, comparison, HA_NEW);
}

static void test_pairs(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    double weights = 0;
    ha_vec_each (pair, &state->all)
        weights += weight_of(state, &pair->cost);
    ha_vec_each (pair, &state->all) {
        double weight = weight_of(state, &pair->cost);
        if (weight > 0)
            test(state, risk_of_functions * weight / weights, &pair->cost);
        diff->totals.slower += pair->cost.verdict == HA_VERDICT_SLOWER;
        diff->totals.faster += pair->cost.verdict == HA_VERDICT_FASTER;
    }
}

static ha_error *compare_wall_clock(struct ha_diff_state *state)
{
    struct ha_test test = {.risk = risk_of_whole};
    struct ha_comparison comparison = NO_COMPARISON;
    for (int side = 0; side < HA_SIDES; side++) {
        const ha_subject *subject = state->diff.sides[side].subject;
        double *runs = ha_arena_new(&state->arena, double, subject->runs.count);
        NEED(comparison.runs[side] = runs);
        ha_vec_each (run, &subject->runs) {
            if (!run->duration)
                return NULL;
            runs[test.run_count[side]++] = (double)run->duration / 1e9;
        }
        if (test.run_count[side] < 2 || test.run_count[side] != state->diff.sides[side].run_count)
            return NULL;
    }
    ha_compare_costs(&test, &comparison);
    state->diff.wall_clock = comparison;
    return NULL;
}

ha_error *ha_weigh_pairs(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    bool narrowed = ha_is_narrowed(diff->options);
    diff->wall_clock = NO_COMPARISON;
    ha_vec_each (pair, &state->all)
        TRY(add_up(state, pair, 1, &pair->cost));
    TRY(add_up(state, narrowed ? state->all.items : NULL, narrowed ? state->all.count : 0,
               &diff->cost));
    if (!has_counts(state, HA_BASE) || !has_counts(state, HA_NEW))
        return NULL;
    diff->sampling_error_only = diff->sides[HA_BASE].run_count + diff->sides[HA_NEW].run_count == 2;
    test_pairs(state);
    test(state, risk_of_whole, &diff->cost);
    /* Shares add up to the same on both sides, whatever happened. */
    if (diff->unit == HA_COST_SHARE && !narrowed && (diff->totals.slower || diff->totals.faster))
        diff->cost.verdict = HA_VERDICT_UNKNOWN;
    return narrowed || diff->unit == HA_COST_SHARE ? NULL : compare_wall_clock(state);
}
