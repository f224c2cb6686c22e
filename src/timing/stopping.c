/*
 * A verdict that is looked for after every pair of runs would be found by chance in the end. So a
 * change may stop the runs only if a stricter test, which holds however often it is repeated, finds
 * it too. Stopping for want of a change claims none, and needs no such test.
 */
#include "timing/stopping.h"

enum { FEWEST_RUNS = 5 };

/* Of the figure's own risk. */
static const double part_for_stopping = 0.5;
/* Narrower than "no change" needs, so that a change of 3% does not pass for none. */
static const double narrow_enough = 0.02;

static bool surely_trips(const struct ha_comparison *comparison, struct ha_gate slower)
{
    return slower.on && comparison->verdict == HA_VERDICT_SLOWER &&
           comparison->low > slower.percent / 100 * comparison->cost[HA_BASE];
}

/* Whether the whole interval lies on one side of the gate's limit. */
static bool decides(const struct ha_comparison *comparison, struct ha_gate slower)
{
    double limit = fmax(slower.percent / 100, narrow_enough) * comparison->cost[HA_BASE];
    return !slower.on || comparison->high <= limit || surely_trips(comparison, slower);
}

/* Whether it claims no more than the stricter test allows. */
static bool is_confirmed(const struct ha_figure *figure)
{
    if (!ha_verdict_differs(figure->comparison.verdict))
        return true;
    struct ha_test strict = figure->test;
    struct ha_comparison again = figure->comparison;
    strict.at_any_time = true;
    strict.risk *= part_for_stopping;
    ha_compare_costs(&strict, &again);
    return again.verdict == figure->comparison.verdict;
}

static bool is_settled(const struct ha_figure *figure, struct ha_gate slower)
{
    const struct ha_comparison *comparison = &figure->comparison;
    return comparison->run_count[HA_BASE] >= FEWEST_RUNS && is_confirmed(figure) &&
           decides(comparison, slower) &&
           (ha_verdict_differs(comparison->verdict) || ha_reach_of(comparison) <= narrow_enough);
}

bool ha_timing_is_settled(const struct ha_timing *timing, struct ha_gate slower)
{
    for (size_t i = 0; i < timing->benchmark_count; i++) {
        const struct ha_figure *figure = &timing->benchmarks[i].figure;
        if (ha_was_tested(&figure->comparison) && !is_settled(figure, slower))
            return false;
    }
    if (timing->shared_count)
        return true;
    const struct ha_figure *wall = &timing->wall, *cpu = &timing->cpu;
    if (!ha_was_tested(&wall->comparison) || !ha_was_tested(&cpu->comparison))
        return is_settled(ha_was_tested(&wall->comparison) ? wall : cpu, slower);
    /* A program that mostly waits has too little processor time for a narrow interval. */
    bool is_slight = cpu->comparison.high <= HA_LEAST_CHANGE * wall->comparison.cost[HA_BASE];
    return is_settled(wall, slower) && is_confirmed(cpu) &&
           (is_slight || surely_trips(&wall->comparison, slower) ||
            decides(&cpu->comparison, slower));
}
