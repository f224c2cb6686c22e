/* The verdict on the whole: that of the benchmarks, else of wall time, else of processor time. */
#include "diff/state.h"
#include "harness/evidence.h"

ha_error *ha_time_runs(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    const ha_subject *subjects[] = {diff->sides[HA_BASE].subject, diff->sides[HA_NEW].subject};
    TRY(ha_time_sides(subjects, &state->arena, &state->timing));
    for (int side = 0; side < HA_SIDES && !diff->harness; side++)
        diff->harness = ha_harness_of(subjects[side]);
    if (!diff->harness && !ha_is_partial(diff->options)) {
        diff->wall = state->timing.wall.comparison;
        diff->cpu = state->timing.cpu.comparison;
    }
    return NULL;
}

static double size_of_change(const struct ha_comparison *cost)
{
    double change = fabs(log(cost->cost[HA_NEW] / cost->cost[HA_BASE]));
    return isnan(change) ? -1 : change;
}

/* Those with a verdict of a change first, and last those that a side lacks. */
static int largest_first(const void *left, const void *right)
{
    const struct ha_benchmark *a = left, *b = right;
    if (ha_was_tested(&a->cost) != ha_was_tested(&b->cost))
        return ha_was_tested(&a->cost) ? -1 : 1;
    if (ha_verdict_differs(a->cost.verdict) != ha_verdict_differs(b->cost.verdict))
        return ha_verdict_differs(a->cost.verdict) ? -1 : 1;
    int order = HA_ORDER(size_of_change(&b->cost), size_of_change(&a->cost));
    return order ? order : strcmp(a->name, b->name);
}

static enum ha_verdict verdict_of_benchmarks(const struct ha_diff *diff)
{
    static const enum ha_verdict by_weight[] = {HA_VERDICT_SLOWER, HA_VERDICT_FASTER,
                                                HA_VERDICT_UNKNOWN};
    for (size_t i = 0; i < HA_COUNT(by_weight); i++) {
        ha_vec_each (benchmark, &diff->benchmarks) {
            if (ha_was_tested(&benchmark->cost) && benchmark->cost.verdict == by_weight[i])
                return by_weight[i];
        }
    }
    return HA_VERDICT_NO_CHANGE;
}

static enum ha_lead choose_lead(const struct ha_diff_state *state)
{
    const struct ha_diff *diff = &state->diff;
    bool is_asked_for = ha_is_partial(diff->options) || diff->unit == HA_COST_SHARE ||
                        (diff->options->event && diff->unit == HA_COST_EVENTS);
    if (is_asked_for && ha_was_tested(&diff->cost))
        return HA_LEAD_COST;
    if (state->timing.shared_count)
        return HA_LEAD_BENCHMARKS;
    if (ha_was_tested(&diff->wall))
        return HA_LEAD_WALL;
    if (ha_was_tested(&diff->cpu))
        return HA_LEAD_CPU;
    return ha_was_tested(&diff->cost) ? HA_LEAD_COST : HA_LEAD_NONE;
}

ha_error *ha_reach_verdict(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    for (size_t i = 0; i < state->timing.benchmark_count; i++) {
        const struct ha_benchmark_figure *own = &state->timing.benchmarks[i];
        NEED(ha_vec_push(&diff->benchmarks,
                         (struct ha_benchmark){own->name, own->figure.comparison}));
    }
    ha_vec_sort(&diff->benchmarks, largest_first);
    diff->lead = choose_lead(state);
    if (diff->lead)
        diff->verdict = diff->lead == HA_LEAD_BENCHMARKS ? verdict_of_benchmarks(diff)
                                                         : ha_diff_lead(diff)->verdict;
    /* Without a clock, the samples tell the processor time. */
    if (!ha_was_tested(&diff->cpu) && diff->unit == HA_COST_SECONDS && !diff->harness &&
        !ha_is_partial(diff->options))
        diff->cpu = diff->cost;
    return NULL;
}
