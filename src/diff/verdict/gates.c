/* The --fail-on gates. They look at every pair that was asked for, listed or not. */
#include "diff/state.h"

#include <math.h>

static void put_percent(struct ha_buffer *out, double percent)
{
    if (isfinite(percent)) {
        ha_put(out, " by ");
        ha_put_fixed(out, percent, 1);
        ha_put_char(out, '%');
    }
}

static void check_changed(const struct ha_diff_state *state, double threshold,
                          struct ha_buffer *why)
{
    size_t count = 0;
    const struct ha_pair *first = NULL;
    ha_vec_each (pair, &state->all) {
        if (ha_status_differs(pair->status) && count++ == 0)
            first = pair;
    }
    if (count == 1)
        ha_putf(why, "the code of %s changed", first->name);
    else if (first)
        ha_putf(why, "the code of %s and %zu more changed", first->name, count - 1);
}

static bool grew_by(double base, double growth, double threshold)
{
    return growth > 1e-6 && 100 * growth > threshold * base;
}

/* Padding and the length of an address vary by themselves, so they are no growth. */
static void check_larger(const struct ha_diff_state *state, double threshold, struct ha_buffer *why)
{
    const struct ha_pair *worst = NULL;
    double base = 0, growth = 0;
    ha_vec_each (pair, &state->all) {
        if (pair->status == HA_STATUS_NOT_SAMPLED || isnan(pair->metric[0] + pair->metric[1]))
            continue;
        base += pair->metric[HA_BASE];
        double change = pair->status == HA_STATUS_EQUIVALENT ? 0 : ha_delta(pair->metric);
        growth += change;
        if (pair->function[HA_BASE] && grew_by(pair->metric[HA_BASE], change, threshold) &&
            (!worst || change > ha_delta(worst->metric)))
            worst = pair;
    }
    if (grew_by(base, growth, threshold)) {
        ha_put(why, "the code grew");
        put_percent(why, 100 * growth / base);
    } else if (worst) {
        ha_putf(why, "%s grew", worst->name);
        put_percent(why, 100 * ha_delta(worst->metric) / worst->metric[HA_BASE]);
    }
}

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

static void check_slower(const struct ha_diff_state *state, double threshold, struct ha_buffer *why)
{
    const struct ha_diff *diff = &state->diff;
    const struct ha_pair *function = find_slower_function(state, threshold);
    bool whole = is_slower_by(&diff->cost, threshold);
    if (whole || function) {
        const double *cost = whole ? diff->cost.cost : function->cost.cost;
        ha_putf(why, "%s is slower", whole ? "new" : function->name);
        put_percent(why, 100 * ha_delta(cost) / cost[HA_BASE]);
    } else if (diff->cost.verdict == HA_VERDICT_UNKNOWN && !diff->totals.slower &&
               !diff->totals.faster) {
        ha_warn(diff->warnings, "--fail-on slower cannot trip: %s",
                isnan(diff->cost.low)
                    ? "it needs counted samples on both sides"
                    : "there is too little to tell; add runs or make them longer");
    }
}

ha_error *ha_check_gates(struct ha_diff_state *state)
{
    const ha_options *options = state->diff.options;
    const struct {
        struct ha_gate gate;
        void (*check)(const struct ha_diff_state *state, double threshold, struct ha_buffer *why);
    } gates[] = {{options->fail_on_slower, check_slower},
                 {options->fail_on_larger, check_larger},
                 {options->fail_on_changed, check_changed}};
    HA_AUTO_FREE struct ha_buffer reasons = {0}, why = {0};
    for (size_t i = 0; i < HA_COUNT(gates); i++) {
        why.size = 0;
        if (gates[i].gate.on)
            gates[i].check(state, gates[i].gate.percent, &why);
        ha_put(&reasons, reasons.size && why.size ? "; " : "");
        ha_put_str(&reasons, ha_buffer_str(&why));
    }
    NEED(!why.failed && !reasons.failed);
    NEED(!reasons.size ||
         (state->diff.gate = ha_arena_str(&state->arena, ha_buffer_str(&reasons))));
    return NULL;
}
