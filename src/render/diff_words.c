/* The wording of a diff's summary and of its table. */
#include "render/diff_words.h"

#include "render/units.h"

#include <math.h>

enum { CACHE_LINE = 64, FEW_SAMPLES = 300 };

static const struct {
    const char *title, *unit, *more, *less;
} metrics[] = {
    [HA_METRIC_SIZE] = {"Size", "byte", "larger", "smaller"},
    [HA_METRIC_PROLOG] = {"Prolog size", "prolog byte", "larger", "smaller"},
    [HA_METRIC_INSTRUCTIONS] = {"Instructions", "instruction", "longer", "shorter"},
    [HA_METRIC_PERF_SCORE] = {"PerfScore", "PerfScore point", "worse", "better"},
};

void ha_put_diff_cost(struct ha_buffer *out, const struct ha_diff *diff, double cost)
{
    if (isnan(cost))
        return;
    if (diff->unit == HA_COST_SECONDS) {
        ha_put_seconds(out, cost);
    } else if (diff->unit == HA_COST_EVENTS) {
        ha_put_quantity(out, cost);
    } else {
        ha_put_fixed(out, cost, 1);
        ha_put_char(out, '%');
    }
}

void ha_put_diff_costs(struct ha_buffer *out, const struct ha_diff *diff, const double *costs)
{
    ha_put_diff_cost(out, diff, costs[HA_BASE]);
    ha_put(out, isnan(costs[HA_BASE]) || isnan(costs[HA_NEW]) ? "" : " → ");
    ha_put_diff_cost(out, diff, costs[HA_NEW]);
}

/* Writes the sign, and gives the size. */
static double put_sign(struct ha_buffer *out, double value)
{
    ha_put(out, value < 0 ? "−" : "+");
    return fabs(value);
}

static void put_metric(struct ha_buffer *out, const struct ha_diff *diff, double value)
{
    if (isnan(value))
        return;
    if (diff->metric == HA_METRIC_PERF_SCORE)
        ha_put_fixed(out, value, 2);
    else
        ha_put_count(out, (uint64_t)value);
}

static void put_metrics(struct ha_buffer *out, const struct ha_diff *diff, const double *values)
{
    put_metric(out, diff, values[HA_BASE]);
    ha_put(out, " → ");
    put_metric(out, diff, values[HA_NEW]);
}

static void put_growth(struct ha_buffer *out, const double *values, const char *before,
                       const char *after)
{
    if (!(values[HA_BASE] > 0 && values[HA_NEW] > 0))
        return;
    ha_put(out, before);
    double percent = put_sign(out, 100 * ha_delta(values) / values[HA_BASE]);
    ha_put_fixed(out, percent, percent < 0.01 ? 4 : percent < 1 ? 2 : 1);
    ha_put_char(out, '%');
    ha_put(out, after);
}

static uint32_t count_differing(const struct ha_totals *totals)
{
    uint32_t count = 0;
    for (enum ha_status status = 0; status < HA_STATUS_COUNT; status++)
        count += ha_status_differs(status) ? totals->statuses[status] : 0;
    return count;
}

static void put_code_verdict(struct ha_buffer *out, const struct ha_diff *diff)
{
    const struct ha_totals *totals = &diff->totals;
    double change = ha_delta(totals->metric);
    if (diff->unit == HA_COST_NONE && fabs(change) >= 0.005) {
        ha_put(out, "new is ");
        put_metric(out, diff, fabs(change));
        ha_putf(out, " %s%s %s (", metrics[diff->metric].unit, fabs(change) == 1 ? "" : "s",
                change > 0 ? metrics[diff->metric].more : metrics[diff->metric].less);
        put_metrics(out, diff, totals->metric);
        put_growth(out, totals->metric, ", ", "");
        ha_put_char(out, ')');
    } else if (count_differing(totals)) {
        ha_put(out, "the code differs in ");
        ha_put_counted(out, count_differing(totals), "function");
    } else if (totals->without_code || totals->statuses[HA_STATUS_UNEXAMINED] ||
               totals->statuses[HA_STATUS_NOT_SAMPLED]) {
        ha_put(out, "no change was found in what could be compared");
    } else if (totals->statuses[HA_STATUS_EQUIVALENT]) {
        ha_put(out, "the code is equivalent: only addresses, padding or comments differ");
    } else {
        ha_put(out, "the code is identical");
    }
}

static void put_runs(struct ha_buffer *out, const struct ha_diff *diff)
{
    uint32_t base = diff->sides[HA_BASE].run_count, changed = diff->sides[HA_NEW].run_count;
    if (base != changed)
        ha_putf(out, "%u and ", base);
    ha_put_counted(out, changed, "run");
    ha_put(out, base == changed ? " each" : "");
}

static void put_ratio(struct ha_buffer *out, double ratio)
{
    ha_put_fixed(out, ratio, ratio < 9.995 ? 2 : ratio < 99.95);
}

/* " (1.51 to 1.66; 5 runs each)"; `inverse` gives base over new. */
static void put_interval(struct ha_buffer *out, const struct ha_diff *diff, bool inverse)
{
    const struct ha_comparison *cost = &diff->cost;
    double low = inverse ? 1 / cost->ratio_high : cost->ratio_low;
    double high = inverse ? 1 / cost->ratio_low : cost->ratio_high;
    ha_put(out, " (");
    if (low > 0 && isfinite(low)) {
        ha_put(out, isfinite(high) ? "" : "at least ");
        put_ratio(out, low);
        if (isfinite(high)) {
            ha_put(out, " to ");
            put_ratio(out, high);
        }
        ha_put(out, "; ");
    }
    put_runs(out, diff);
    ha_put_char(out, ')');
}

static void put_share_verdict(struct ha_buffer *out, const struct ha_diff *diff)
{
    const struct ha_totals *totals = &diff->totals;
    if (totals->slower || totals->faster) {
        ha_put(out, "shares moved: up in ");
        ha_put_counted(out, totals->slower, "function");
        ha_putf(out, ", down in %u", totals->faster);
    } else {
        ha_put(out, "no function's share changed measurably");
    }
    ha_put(out, " (");
    put_runs(out, diff);
    ha_put_char(out, ')');
}

void ha_put_verdict(struct ha_buffer *out, const struct ha_diff *diff)
{
    const struct ha_comparison *cost = &diff->cost;
    bool faster = cost->verdict == HA_VERDICT_FASTER;
    double ratio = cost->cost[!faster] / cost->cost[faster];
    if (isnan(cost->low)) {
        put_code_verdict(out, diff);
        return;
    }
    if (diff->unit == HA_COST_SHARE && !ha_is_narrowed(diff->options)) {
        put_share_verdict(out, diff);
        return;
    }
    bool differs = ha_verdict_differs(cost->verdict);
    ha_put(out, differs                                 ? "new is "
                : cost->verdict == HA_VERDICT_NO_CHANGE ? "no measurable change: new takes "
                                                        : "too little to tell: new takes ");
    if (isfinite(ratio)) {
        put_ratio(out, ratio);
        ha_put(out, "× ");
    }
    ha_put(out, !differs ? isfinite(ratio) ? "as long" : "longer" : faster ? "faster" : "slower");
    put_interval(out, diff, faster);
}

static void put_sides(struct ha_buffer *out, const struct ha_diff *diff)
{
    const struct ha_diff_side *sides = diff->sides;
    bool one_input = strcmp(sides[HA_BASE].name, sides[HA_NEW].name) == 0;
    for (int side = 0; side < HA_SIDES; side++) {
        const char *job = sides[side].job;
        ha_put(out, side == HA_BASE ? "base: " : "new:  ");
        ha_put(out, one_input && job ? job : sides[side].name);
        const ha_subject *subject = sides[side].subject;
        if (subject->runs.count > 1 &&
            ha_compare_text(subject->runs.items[0].name, subject->name) == 0)
            ha_putf(out, " and %zu more", subject->runs.count - 1);
        ha_putf(out, "%s%s", job && !one_input ? " · " : "", job && !one_input ? job : "");
        if (sides[side].event != HA_NONE) {
            const struct ha_event *event = &sides[side].subject->events.items[sides[side].event];
            ha_putf(out, " · %s", event->name);
            if (diff->unit < HA_COST_SHARE || ha_is_narrowed(diff->options)) {
                ha_put(out, isnan(diff->cost.cost[side]) ? "" : " · ");
                ha_put_diff_cost(out, diff, diff->cost.cost[side]);
            }
            if (ha_event_has_counts(event) && diff->unit != HA_COST_FUNCTION_SHARE) {
                ha_put(out, " · ");
                ha_put_counted(out, diff->cost.samples[side], "sample");
            }
        }
        ha_put_char(out, '\n');
    }
}

static void put_counts(struct ha_buffer *out, const struct ha_diff *diff)
{
    static const struct {
        enum ha_status status;
        const char *words;
    } order[] = {
        {HA_STATUS_CHANGED, "changed"},
        {HA_STATUS_REORDERED, "reordered"},
        {HA_STATUS_RENAMED, "with registers renamed"},
        {HA_STATUS_ADDED, "added"},
        {HA_STATUS_REMOVED, "removed"},
        {HA_STATUS_EQUIVALENT, "equivalent"},
        {HA_STATUS_IDENTICAL, "identical"},
        {HA_STATUS_NOT_SAMPLED, "not sampled"},
        {HA_STATUS_UNEXAMINED, "compared by size alone"},
    };
    const struct ha_totals *totals = &diff->totals;
    const char *before = "Functions: ";
    for (size_t i = 0; i < HA_COUNT(order); i++) {
        if (totals->statuses[order[i].status]) {
            ha_put(out, before);
            ha_put_count(out, totals->statuses[order[i].status]);
            bool no_samples =
                order[i].status == HA_STATUS_NOT_SAMPLED && diff->unit == HA_COST_NONE;
            ha_putf(out, " %s", no_samples ? "without code" : order[i].words);
            before = ", ";
        }
    }
    ha_put(out, before[0] == ',' ? "\n" : "");
    if (diff->unit != HA_COST_NONE || !(totals->regressed + totals->improved))
        return;
    ha_putf(out, "%s: ", metrics[diff->metric].title);
    ha_put_count(out, totals->regressed);
    ha_put(out, " regressed, ");
    ha_put_count(out, totals->improved);
    ha_put(out, " improved, ");
    ha_put_count(out, totals->unchanged);
    ha_put(out, " unchanged\n");
}

static void put_cost_caveats(struct ha_buffer *out, const struct ha_diff *diff)
{
    const struct ha_comparison *wall = &diff->wall_clock;
    if (isnan(diff->cost.low)) {
        if (diff->unit >= HA_COST_SHARE)
            ha_putf(out, "Costs are shares of %s, which say nothing about time.\n",
                    diff->unit == HA_COST_SHARE ? "each side's total" : "each function");
        return;
    }
    if (diff->sampling_error_only)
        ha_put(out, "With one run a side only sampling error is known, not how much runs vary.\n");
    if (HA_MAX(diff->cost.samples[HA_BASE], diff->cost.samples[HA_NEW]) < FEW_SAMPLES)
        ha_put(out, "There are few samples; run for longer, or raise -F.\n");
    if (ha_verdict_differs(wall->verdict) && wall->verdict != diff->cost.verdict) {
        ha_put(out, "Wall-clock time, which includes waiting, went from ");
        ha_put_seconds(out, wall->cost[HA_BASE]);
        ha_put(out, " to ");
        ha_put_seconds(out, wall->cost[HA_NEW]);
        ha_put(out, ".\n");
    }
}

void ha_put_diff_notes(struct ha_buffer *out, const struct ha_diff *diff)
{
    put_sides(out, diff);
    put_counts(out, diff);
    put_cost_caveats(out, diff);
    if (diff->totals.without_code) {
        ha_put(out, "Only figures were compared, not code, for ");
        ha_put_counted(out, diff->totals.without_code, "function");
        ha_put(out, ".\n");
    }
    if (diff->totals.uncompared) {
        ha_put(out, "Addresses without a name were not compared, in ");
        ha_put_counted(out, diff->totals.uncompared, "function");
        ha_put(out, diff->options->strict ? ".\n" : "; --strict shows them.\n");
    }
}

void ha_put_left_out(struct ha_buffer *out, const struct ha_diff *diff)
{
    if (!diff->left_out)
        return;
    ha_put_counted(out, diff->left_out, "more function");
    ha_putf(out, " differ%s; %s", diff->left_out == 1 ? "s" : "",
            diff->options->top ? "raise --top to see more" : "--min-percent 0 lists all");
}

void ha_put_pair_value(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair, int side)
{
    if (!pair->function[side])
        return;
    if (ha_diff_ranks_by_cost(diff))
        ha_put_diff_cost(out, diff, pair->cost.cost[side]);
    else
        put_metric(out, diff, pair->metric[side]);
}

void ha_put_pair_change(struct ha_buffer *out, const struct ha_diff *diff,
                        const struct ha_pair *pair)
{
    const struct ha_comparison *cost = &pair->cost;
    const double *values = ha_diff_ranks_by_cost(diff) ? cost->cost : pair->metric;
    double change = values[HA_NEW] - values[HA_BASE];
    if (cost->verdict == HA_VERDICT_NO_CHANGE) {
        ha_put(out, "no change");
    } else if (cost->verdict == HA_VERDICT_UNKNOWN && !isnan(cost->low)) {
        ha_put(out, "unclear");
    } else if (isnan(change) || change == 0) {
        return;
    } else if (ha_diff_ranks_by_cost(diff)) {
        ha_put_diff_cost(out, diff, put_sign(out, change));
        ha_put(out, isnan(cost->low) ? "" : " ± ");
        ha_put_diff_cost(out, diff, cost->high - change);
    } else {
        put_metric(out, diff, put_sign(out, change));
        put_growth(out, values, " (", ")");
    }
}

static void put_row_counts(struct ha_buffer *out, const struct ha_tally *tally)
{
    const uint32_t *rows = tally->rows;
    const struct {
        const char *sign;
        uint32_t count;
    } counts[] = {{"+", rows[HA_CHANGE_ADDED]},
                  {"−", rows[HA_CHANGE_REMOVED]},
                  {"~", rows[HA_CHANGE_OPERAND] + rows[HA_CHANGE_REPLACED]}};
    size_t start = out->size;
    for (size_t i = 0; i < HA_COUNT(counts); i++) {
        if (counts[i].count) {
            ha_putf(out, "%s%s", out->size > start ? " " : "", counts[i].sign);
            ha_put_count(out, counts[i].count);
        }
    }
    if (rows[HA_CHANGE_MOVED])
        ha_putf(out, "%s%u moved", out->size > start ? ", " : "", rows[HA_CHANGE_MOVED]);
    if (out->size == start)
        ha_put(out, "same text");
}

static void put_change_of_code(struct ha_buffer *out, const struct ha_tally *tally)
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
    if (!a->has_address || !b->has_address || from == to)
        return;
    if (alignment_of(from) != alignment_of(to))
        ha_putf(out, ", alignment %u → %u", alignment_of(from), alignment_of(to));
    else
        ha_putf(out, ", alignment %d+%u → %d+%u", CACHE_LINE, from, CACHE_LINE, to);
}

static void put_status(struct ha_buffer *out, const struct ha_pair *pair)
{
    const struct ha_tally *tally = &pair->tally;
    if (pair->status == HA_STATUS_NOT_SAMPLED) {
        ha_put(out, !pair->function[HA_BASE]  ? "not sampled in base"
                    : !pair->function[HA_NEW] ? "not sampled in new"
                                              : "no code");
    } else if (pair->status > HA_STATUS_CHANGED) {
        ha_put(out, ha_status_name(pair->status));
    } else if (!pair->has_code) {
        ha_put(out, "no code");
    } else if (pair->status == HA_STATUS_CHANGED) {
        put_change_of_code(out, tally);
    } else if (pair->status == HA_STATUS_RENAMED) {
        ha_put(out, tally->renamed_registers ? "registers renamed" : "stack slots renamed");
    } else if (pair->status != HA_STATUS_REORDERED && ha_verdict_differs(pair->cost.verdict)) {
        ha_put(out, "same code");
        put_alignment(out, pair);
    } else {
        ha_put(out, ha_status_name(pair->status));
    }
}

void ha_put_pair_code(struct ha_buffer *out, const struct ha_diff *diff, const struct ha_pair *pair)
{
    put_status(out, pair);
    double growth = pair->metric[HA_NEW] - pair->metric[HA_BASE];
    if (!ha_diff_ranks_by_cost(diff) || diff->metric != HA_METRIC_SIZE || !(fabs(growth) > 0))
        return;
    ha_put(out, ", ");
    ha_put_counted(out, (uint64_t)put_sign(out, growth), "byte");
}

void ha_put_pair_name(struct ha_buffer *out, const struct ha_diff *diff, const struct ha_pair *pair)
{
    const struct ha_function *base = pair->function[HA_BASE], *changed = pair->function[HA_NEW];
    if (base && changed && strcmp(base->name, changed->name) != 0) {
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
        return (pair->cost.verdict == HA_VERDICT_SLOWER) -
               (pair->cost.verdict == HA_VERDICT_FASTER);
    return HA_ORDER(pair->metric[HA_NEW], pair->metric[HA_BASE]);
}

void ha_put_pair_facts(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair)
{
    const double *metric = pair->metric;
    if (!isnan(pair->cost.cost[HA_BASE]) || !isnan(pair->cost.cost[HA_NEW])) {
        ha_put(out, " · ");
        ha_put_diff_costs(out, diff, pair->cost.cost);
    }
    if (isnan(metric[HA_BASE]) || isnan(metric[HA_NEW]))
        return;
    ha_put(out, " · ");
    if (metric[HA_BASE] == metric[HA_NEW])
        put_metric(out, diff, metric[HA_NEW]);
    else
        put_metrics(out, diff, metric);
    ha_putf(out, " %ss", metrics[diff->metric].unit);
}

const char *ha_metric_title(const struct ha_diff *diff)
{
    return metrics[diff->metric].title;
}
