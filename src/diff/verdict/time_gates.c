/* The gates on time. */
#include "diff/verdict/gate.h"

static bool is_slower_by(const struct ha_comparison *comparison, double threshold)
{
    return comparison->verdict == HA_VERDICT_SLOWER &&
           100 * ha_delta(comparison->cost) > threshold * comparison->cost[HA_BASE];
}

/*
 * The noise of other functions can hide in the whole what is plain in one. But time that only went
 * from one function to another, as inlining makes it, is no loss.
 */
static const struct ha_pair *find_slower_function(const struct ha_diff_state *state,
                                                  double threshold)
{
    const struct ha_diff *diff = &state->diff;
    const struct ha_pair *worst = NULL;
    double loss = 0, sure_loss = 0;
    ha_vec_each (pair, &state->all) {
        double change = ha_delta(pair->cost.cost);
        if (!ha_verdict_differs(pair->cost.verdict))
            continue;
        loss += change;
        sure_loss += pair->cost.low;
        if (is_slower_by(&pair->cost, diff->unit == HA_COST_SHARE ? threshold : 0) &&
            (!worst || change > ha_delta(worst->cost.cost)))
            worst = pair;
    }
    if (diff->unit == HA_COST_SHARE)
        return worst;
    loss = fmin(loss, ha_delta(diff->cost.cost));
    return sure_loss > 0 && 100 * loss > threshold * diff->cost.cost[HA_BASE] ? worst : NULL;
}

/* A figure that a gate looks at, and how a message calls it. */
struct watched {
    const char *name, *measure;
    const struct ha_comparison *figure;
};

/* False past the last. Some may be untested. */
static bool watched_at(const struct ha_diff *diff, size_t index, struct watched *watched)
{
    const struct watched wholes[] = {{"new", "", &diff->wall},
                                     {"new", " in processor time", &diff->cpu},
                                     {"new", "", &diff->cost}};
    if (diff->lead == HA_LEAD_BENCHMARKS && index < diff->benchmarks.count)
        *watched = (struct watched){diff->benchmarks.items[index].name, "",
                                    &diff->benchmarks.items[index].cost};
    else if (diff->lead != HA_LEAD_BENCHMARKS && index < HA_COUNT(wholes))
        *watched = wholes[index];
    else
        return false;
    return true;
}

static double percent_slower(const struct ha_comparison *figure)
{
    return 100 * ha_delta(figure->cost) / figure->cost[HA_BASE];
}

/* Gives false if there is a figure to judge. */
static bool explain_lack_of_figures(const struct ha_diff *diff, struct ha_buffer *why)
{
    const struct ha_comparison *lead = ha_diff_lead(diff);
    if (!lead && diff->benchmarks.count)
        ha_put(why, "no benchmark has a score on both sides; use `hotasm compare`, or record both "
                    "with --score auto");
    else if (!lead && diff->harness)
        ha_putf(why,
                "the profiles are of %s, which takes as long whatever the speed, and lack its "
                "scores; use `hotasm compare`, or record with --score auto or --score REGEX",
                diff->harness);
    else if (!lead)
        ha_put(why, "it needs counted samples on both sides; use `hotasm compare`, or `hotasm "
                    "record` for each");
    else if (diff->lead == HA_LEAD_COST &&
             lead->samples[HA_BASE] + lead->samples[HA_NEW] < HA_FEWEST_SAMPLES)
        ha_put(why, "there are almost no samples; run for longer, or raise -F");
    return why->size;
}

static bool find_slower(const struct ha_diff_state *state, double threshold, struct watched *found)
{
    for (size_t i = 0; watched_at(&state->diff, i, found); i++) {
        if (is_slower_by(found->figure, threshold))
            return true;
    }
    const struct ha_pair *pair =
        state->diff.lead == HA_LEAD_BENCHMARKS ? NULL : find_slower_function(state, threshold);
    if (pair)
        *found = (struct watched){pair->name, "", &pair->cost};
    return pair;
}

void ha_check_slower(const struct ha_diff_state *state, double threshold,
                     struct ha_gate_result result)
{
    struct watched found;
    if (find_slower(state, threshold, &found)) {
        ha_putf(result.tripped, "%s is slower", found.name);
        ha_put_by_percent(result.tripped, percent_slower(found.figure));
        ha_put(result.tripped, found.measure);
        return;
    }
    if (explain_lack_of_figures(&state->diff, result.undecided))
        return;
    for (size_t i = 0; watched_at(&state->diff, i, &found); i++) {
        if (!ha_was_tested(found.figure) || !ha_is_of_single_runs(found.figure) ||
            !(percent_slower(found.figure) > fmax(threshold, 100 * HA_LEAST_CHANGE)))
            continue;
        ha_putf(result.undecided, "%s took longer", found.name);
        ha_put_by_percent(result.undecided, percent_slower(found.figure));
        ha_putf(result.undecided,
                "%s, but one run a side cannot tell that from noise; use `hotasm compare`, or give "
                "several runs with --vs",
                found.measure);
        return;
    }
}

void ha_check_unknown(const struct ha_diff_state *state, double threshold,
                      struct ha_gate_result result)
{
    const struct ha_diff *diff = &state->diff;
    if (explain_lack_of_figures(diff, result.undecided))
        return;
    const char *name = diff->verdict == HA_VERDICT_UNKNOWN ? "new" : NULL;
    ha_vec_each (benchmark, &diff->benchmarks) {
        if (diff->lead == HA_LEAD_BENCHMARKS && ha_was_tested(&benchmark->cost) &&
            benchmark->cost.verdict == HA_VERDICT_UNKNOWN)
            name = benchmark->name;
    }
    if (name)
        ha_putf(
            result.tripped,
            "the runs vary too much to tell whether %s is slower; add runs, or raise --max-time",
            name);
}
