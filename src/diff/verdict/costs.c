/* The cost of each pair and of the whole in each run, and the verdicts on them. */
#include "diff/state.h"

/*
 * The chance of any false verdict on a function. It is divided among functions by their shares, so
 * that many cold ones cost the hot ones nothing.
 */
static const double risk_of_functions = 0.005, least_risk = 1e-9;

static bool has_counts(const struct ha_diff_state *state, int side)
{
    return ha_side_event(&state->diff.sides[side]) &&
           ha_event_has_counts(ha_side_event(&state->diff.sides[side]));
}

/* Adds `share` of the unit's cost to that of each run, and gives as much of its samples. */
static uint64_t add_hits(const struct ha_diff_state *state, int side, const struct ha_unit *unit,
                         double share, double *runs)
{
    uint64_t samples = 0;
    for (uint32_t i = 0; unit && i < unit->copy_count; i++) {
        ha_vec_each (hit, &unit->copies[i]->hits) {
            double weight = share * ha_hit_weight(state, side, hit);
            if (weight > 0) {
                runs[state->sides[side].run_slot[hit->run]] += (double)hit->cost.period * weight;
                samples += hit->cost.samples;
            }
        }
    }
    samples = (uint64_t)llround(share * (double)samples);
    for (const struct ha_guest *guest = unit ? unit->guests : NULL; guest; guest = guest->next)
        samples += add_hits(state, side, guest->unit, guest->share, runs);
    return samples;
}

double ha_unit_cost(const struct ha_diff_state *state, int side, const struct ha_unit *unit)
{
    double sum = 0;
    for (uint32_t i = 0; unit && i < unit->copy_count; i++) {
        ha_vec_each (hit, &unit->copies[i]->hits)
            sum += (double)hit->cost.period * ha_hit_weight(state, side, hit);
    }
    return sum / HA_MAX(state->diff.sides[side].run_count, 1);
}

/* The cost of `count` pairs together, or with NULL that of everything. */
static ha_error *add_up(struct ha_diff_state *state, const struct ha_pair *pairs, size_t count,
                        struct ha_comparison *comparison)
{
    *comparison = HA_NO_COMPARISON;
    for (int side = 0; side < HA_SIDES && state->diff.unit != HA_COST_FUNCTION_SHARE; side++) {
        uint32_t run_count = state->diff.sides[side].run_count;
        if (!ha_side_event(&state->diff.sides[side]) || (!pairs && !has_counts(state, side)))
            continue;
        double *runs = ha_arena_new(&state->arena, double, run_count), sum = 0;
        NEED(comparison->runs[side] = runs);
        comparison->run_count[side] = run_count;
        for (size_t i = 0; i < count; i++)
            comparison->samples[side] +=
                add_hits(state, side, ha_unit_of(state, &pairs[i], side), 1, runs);
        if (!pairs) {
            memcpy(runs, state->sides[side].run_totals, run_count * sizeof *runs);
            comparison->samples[side] = ha_side_event(&state->diff.sides[side])->total.samples;
        }
        for (uint32_t run = 0; run < run_count; run++)
            sum += runs[run];
        comparison->cost[side] = sum / run_count;
    }
    return NULL;
}

static double share_of(const struct ha_diff_state *state, const struct ha_comparison *comparison,
                       int side)
{
    return (double)comparison->samples[side] /
           fmax((double)ha_side_event(&state->diff.sides[side])->total.samples, 1);
}

static void test_sampled(const struct ha_diff_state *state, double risk,
                         struct ha_comparison *comparison)
{
    struct ha_test test = {
        .risk = fmax(risk, least_risk),
        .partners = state->runs.partners,
        .is_exact = ha_diff_is_of_counts(&state->diff),
        .is_sampled = true,
        .share = {share_of(state, comparison, HA_BASE), share_of(state, comparison, HA_NEW)},
        .is_share = state->diff.unit == HA_COST_SHARE};
    ha_compare_costs(&test, comparison);
}

static double weight_of(const struct ha_diff_state *state, const struct ha_comparison *comparison)
{
    return share_of(state, comparison, HA_BASE) + share_of(state, comparison, HA_NEW);
}

static void test_pairs(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    double weights = 0, risk = risk_of_functions / (double)HA_MAX(state->timing.shared_count, 1);
    ha_vec_each (pair, &state->all)
        weights += weight_of(state, &pair->cost);
    ha_vec_each (pair, &state->all) {
        double weight = weight_of(state, &pair->cost);
        if (weight > 0)
            test_sampled(state, risk * weight / weights, &pair->cost);
        diff->totals.slower += pair->cost.verdict == HA_VERDICT_SLOWER;
        diff->totals.faster += pair->cost.verdict == HA_VERDICT_FASTER;
    }
}

/* Where a clock or a harness tells the total, the samples only divide it. */
static void test_whole(struct ha_diff_state *state, bool is_summed)
{
    struct ha_diff *diff = &state->diff;
    struct ha_test test =
        ha_test_of_whole(&state->runs, diff->is_per_operation ? state->timing.shared_count : 1);
    if (!is_summed && diff->is_per_operation) {
        ha_compare_costs(&test, &diff->cost);
    } else if (!is_summed && diff->unit == HA_COST_SECONDS && ha_was_tested(&diff->cpu)) {
        memcpy(diff->cpu.samples, diff->cost.samples, sizeof diff->cost.samples);
        diff->cost = diff->cpu;
    } else {
        test_sampled(state, test.risk, &diff->cost);
    }
}

ha_error *ha_weigh_pairs(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    bool is_summed =
        ha_is_narrowed(diff->options) ||
        (diff->is_per_operation && (ha_is_partial(diff->options) || diff->unit != HA_COST_SECONDS));
    ha_vec_each (pair, &state->all)
        TRY(add_up(state, pair, 1, &pair->cost));
    TRY(add_up(state, is_summed ? state->all.items : NULL, is_summed ? state->all.count : 0,
               &diff->cost));
    if (!has_counts(state, HA_BASE) || !has_counts(state, HA_NEW) || ha_costs_are_moot(diff))
        return NULL;
    test_pairs(state);
    test_whole(state, is_summed);
    /* Shares add up to the same on both sides, whatever happened. */
    if (diff->unit == HA_COST_SHARE && !is_summed && (diff->totals.slower || diff->totals.faster))
        diff->cost.verdict = HA_VERDICT_UNKNOWN;
    return NULL;
}
