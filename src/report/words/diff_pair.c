/* The wording of a pair in the table, and of its heading. */
#include "report/words/diff.h"
#include "report/words/units.h"

#include <math.h>

enum { CACHE_LINE = 64 };

void ha_put_pair_value(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair, int side)
{
    if (!pair->function[side] && !ha_is_remainder(pair))
        return;
    if (ha_diff_ranks_by_cost(diff))
        ha_put_diff_cost(out, diff, pair->cost.cost[side]);
    else
        ha_put_metric(out, diff, pair->metric[side]);
}

const char *ha_change_heading(const struct ha_diff *diff)
{
    return ha_diff_ranks_by_cost(diff) ? "Change" : ha_metric_words(diff)->title;
}

void ha_put_pair_change(struct ha_buffer *out, const struct ha_diff *diff,
                        const struct ha_pair *pair)
{
    const struct ha_comparison *cost = &pair->cost;
    const double *values = ha_diff_ranks_by_cost(diff) ? cost->cost : pair->metric;
    double change = values[HA_NEW] - values[HA_BASE];
    if (ha_diff_is_of_counts(diff)) {
        if (fabs(change) > 0 && !ha_is_remainder(pair))
            ha_put_diff_cost(out, diff, ha_put_sign(out, change));
    } else if (cost->verdict == HA_VERDICT_NO_CHANGE) {
        ha_put_no_change(out, cost);
    } else if (cost->verdict == HA_VERDICT_UNKNOWN && ha_was_tested(cost)) {
        ha_put(out, "unclear");
    } else if (isnan(change) || change == 0 || ha_costs_are_moot(diff) || ha_is_remainder(pair)) {
        return;
    } else if (ha_diff_ranks_by_cost(diff)) {
        ha_put_diff_cost(out, diff, ha_put_sign(out, change));
        ha_put(out, ha_was_tested(cost) ? " ± " : "");
        ha_put_diff_cost(out, diff, cost->high - change);
    } else {
        ha_put_metric(out, diff, ha_put_sign(out, change));
        ha_put_growth(out, values, " (", ")");
    }
}

static void put_row_counts(struct ha_buffer *out, const struct ha_row_counts *tally)
{
    static const char *const signs[HA_SIGN_NONE] = {"+", "−", "~", ">", "?"};
    size_t start = out->size;
    for (enum ha_sign sign = 0; sign < HA_SIGN_NONE; sign++) {
        if (tally->signs[sign]) {
            ha_putf(out, "%s%s", out->size > start ? " " : "", signs[sign]);
            ha_put_count(out, tally->signs[sign]);
        }
    }
    if (out->size == start)
        ha_put(out, "same text");
}

static void put_change_of_code(struct ha_buffer *out, const struct ha_row_counts *tally)
{
    const uint32_t *vector = tally->vector_bytes;
    if (vector[HA_BASE] && vector[HA_NEW] && vector[HA_BASE] != vector[HA_NEW])
        ha_putf(out, "vectors %u → %u bits", 8 * vector[HA_BASE], 8 * vector[HA_NEW]);
    else if (vector[HA_BASE] != vector[HA_NEW])
        ha_put(out, vector[HA_NEW] ? "vectorised" : "no longer vectorised");
    else if (tally->rewritten)
        ha_put(out, "rewritten");
    else
        put_row_counts(out, tally);
}

static unsigned alignment_of(unsigned place)
{
    return place ? place & -place : CACHE_LINE;
}

static void put_alignment(struct ha_buffer *out, const struct ha_pair *pair)
{
    const struct ha_symbol *a = pair->function[HA_BASE]->symbol,
                           *b = pair->function[HA_NEW]->symbol;
    unsigned from = a->address % CACHE_LINE, to = b->address % CACHE_LINE;
    if (!a->has_address || !b->has_address || from == to ||
        fmin(pair->cost.cost[HA_BASE], pair->cost.cost[HA_NEW]) == 0)
        return;
    if (alignment_of(from) != alignment_of(to))
        ha_putf(out, ", alignment %u → %u", alignment_of(from), alignment_of(to));
    else
        ha_putf(out, ", alignment %d+%u → %d+%u", CACHE_LINE, from, CACHE_LINE, to);
}

static const struct ha_cause *inlining_of(const struct ha_pair *pair)
{
    for (uint32_t i = 0; i < pair->cause_count; i++) {
        if (pair->causes[i].is_inlining)
            return &pair->causes[i];
    }
    return NULL;
}

static void put_status(struct ha_buffer *out, const struct ha_pair *pair)
{
    const struct ha_row_counts *tally = &pair->tally;
    if (pair->status == HA_STATUS_NOT_SAMPLED) {
        ha_put(out, !pair->function[HA_BASE]  ? "not sampled in base"
                    : !pair->function[HA_NEW] ? "not sampled in new"
                    : pair->varies            ? "made anew each run"
                                              : "no code");
    } else if (!pair->has_code && pair->status <= HA_STATUS_CHANGED) {
        ha_put(out, "no code");
    } else if (inlining_of(pair)) {
        ha_put(out, inlining_of(pair)->figure[HA_BASE] > 0 ? "callee inlined"
                                                           : "callee no longer inlined");
    } else if (pair->status == HA_STATUS_CHANGED) {
        put_change_of_code(out, tally);
    } else if (pair->status == HA_STATUS_RENAMED) {
        ha_put(out, tally->renamed_registers ? "registers renamed" : "stack slots renamed");
    } else if (pair->status <= HA_STATUS_EQUIVALENT && ha_verdict_differs(pair->cost.verdict)) {
        ha_put(out, "same code");
        put_alignment(out, pair);
    } else {
        ha_put(out, ha_status_name(pair->status));
    }
}

void ha_put_pair_code(struct ha_buffer *out, const struct ha_diff *diff, const struct ha_pair *pair)
{
    if (ha_is_remainder(pair))
        return;
    put_status(out, pair);
    double growth = pair->metric[HA_NEW] - pair->metric[HA_BASE];
    if (!ha_diff_ranks_by_cost(diff) || diff->metric != HA_METRIC_SIZE || !(fabs(growth) > 0))
        return;
    ha_put(out, ", ");
    ha_put_counted(out, (uint64_t)ha_put_sign(out, growth), "byte");
}

void ha_put_pair_name(struct ha_buffer *out, const struct ha_diff *diff, const struct ha_pair *pair)
{
    const struct ha_function *base = pair->function[HA_BASE], *changed = pair->function[HA_NEW];
    if (pair->benchmark)
        ha_putf(out, "%s · ", pair->benchmark);
    if (ha_is_remainder(pair) && pair->stands_for) {
        ha_put_counted(out, pair->stands_for, "other");
    } else if (ha_is_remainder(pair)) {
        ha_put(out, "not in any sample");
    } else if (base && changed && strcmp(base->name, changed->name) != 0) {
        ha_putf(out, "%s → %s", base->title, changed->title);
    } else if (base && changed && base->symbol->tier && changed->symbol->tier &&
               strcmp(base->title, changed->title) != 0) {
        ha_putf(out, "%s [%s → %s]", base->name, base->symbol->tier, changed->symbol->tier);
    } else {
        ha_put(out, pair->name);
    }
    const struct ha_function *any = changed ? changed : base;
    if (any && pair->is_ambiguous) {
        bool by_job = any->symbol->job && !diff->sides[changed != NULL].job;
        ha_putf(out, " (%s)", by_job ? any->symbol->job : ha_function_object(any));
    }
}

int ha_pair_direction(const struct ha_diff *diff, const struct ha_pair *pair)
{
    if (ha_diff_ranks_by_cost(diff))
        return ha_verdict_direction(pair->cost.verdict);
    return HA_ORDER(pair->metric[HA_NEW], pair->metric[HA_BASE]);
}

void ha_put_pair_facts(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair)
{
    const double *metric = pair->metric;
    if (!isnan(pair->cost.cost[HA_BASE]) || !isnan(pair->cost.cost[HA_NEW])) {
        ha_put(out, " · ");
        ha_put_diff_costs(out, diff, pair->cost.cost);
        ha_put(out, diff->is_per_operation ? " per operation" : "");
    }
    if (isnan(metric[HA_BASE]) || isnan(metric[HA_NEW]))
        return;
    ha_put(out, " · ");
    if (metric[HA_BASE] == metric[HA_NEW])
        ha_put_metric(out, diff, metric[HA_NEW]);
    else
        ha_put_metrics(out, diff, metric);
    ha_putf(out, " %ss", ha_metric_words(diff)->unit);
}
