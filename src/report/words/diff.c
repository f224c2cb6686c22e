/* The wording of a diff's summary. */
#include "report/words/diff.h"

#include "report/words/units.h"

#include <math.h>

enum { FEW_SAMPLES = 300, NOTABLE_PERCENT = 5 };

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
        ha_put_metric(out, diff, fabs(change));
        ha_putf(out, " %s%s %s (", ha_metric_words(diff)->unit, fabs(change) == 1 ? "" : "s",
                change > 0 ? ha_metric_words(diff)->more : ha_metric_words(diff)->less);
        ha_put_metrics(out, diff, totals->metric);
        ha_put_growth(out, totals->metric, ", ", "");
        ha_put_char(out, ')');
    } else if (count_differing(totals) == totals->statuses[HA_STATUS_UNVERIFIED] &&
               count_differing(totals)) {
        ha_put(out, "the code may differ in ");
        ha_put_counted(out, count_differing(totals), "function");
    } else if (count_differing(totals)) {
        ha_put(out, "the code differs in ");
        ha_put_counted(out, count_differing(totals), "function");
    } else if (totals->without_code || totals->statuses[HA_STATUS_NOT_SAMPLED]) {
        ha_put(out, "no change was found in what could be compared");
    } else if (totals->statuses[HA_STATUS_EQUIVALENT]) {
        ha_put(out, "the code is equivalent: only addresses, padding or comments differ");
    } else {
        ha_put(out, "the code is identical");
    }
}

/* Hot code that only one side's listing holds may be the larger part of the story. */
static void put_unpaired_shares(struct ha_buffer *out, const struct ha_diff *diff)
{
    double shares[HA_SIDES] = {0};
    ha_vec_each (pair, &diff->pairs) {
        for (int side = 0; side < HA_SIDES; side++)
            shares[side] +=
                pair->function[!side] || ha_is_remainder(pair) ? 0 : fmax(pair->cost.cost[side], 0);
    }
    if (diff->unit != HA_COST_SHARE || fmax(shares[HA_BASE], shares[HA_NEW]) < NOTABLE_PERCENT)
        return;
    for (int side = 0; side < HA_SIDES; side++) {
        if (shares[side] > 0) {
            ha_put(out, side == HA_NEW && shares[HA_BASE] > 0 ? " and " : "; ");
            ha_put_diff_cost(out, diff, shares[side]);
            ha_put(out, side == HA_BASE ? " of base" : " of new");
        }
    }
    ha_put(out, " is in functions that the other side does not list");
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
    ha_put_runs_of(out, &diff->cost);
}

void ha_put_verdict(struct ha_buffer *out, const struct ha_diff *diff)
{
    if (!diff->lead) {
        ha_put(out, diff->harness ? "no verdict on time; " : "");
        put_code_verdict(out, diff);
        put_unpaired_shares(out, diff);
    } else if (diff->unit == HA_COST_SHARE && diff->lead == HA_LEAD_COST &&
               !ha_is_narrowed(diff->options)) {
        put_share_verdict(out, diff);
    } else {
        ha_put_time_verdict(out, diff);
    }
}

/* The one that is compared, or else the only one; NULL if there are none or several. */
static const char *job_of(const struct ha_diff_side *side)
{
    const char *only = NULL;
    ha_vec_each (function, &side->subject->functions) {
        const char *job = (*function)->symbol->job;
        if (side->job || !job || (only && strcmp(only, job) != 0))
            return side->job;
        only = job;
    }
    return only;
}

static void put_event_of_side(struct ha_buffer *out, const struct ha_diff *diff, int side)
{
    const ha_subject *subject = diff->sides[side].subject;
    const struct ha_event *event = &subject->events.items[diff->sides[side].event];
    ha_putf(out, " · %s", event->name);
    if (ha_is_narrowed(diff->options) || (diff->unit < HA_COST_SHARE && !diff->is_per_operation)) {
        ha_put(out, isnan(diff->cost.cost[side]) ? "" : " · ");
        ha_put_diff_cost(out, diff, diff->cost.cost[side]);
    }
    if (ha_event_has_counts(event) && diff->unit != HA_COST_FUNCTION_SHARE) {
        ha_put(out, " · ");
        if (ha_diff_is_of_counts(diff))
            ha_put(out, "counted");
        else
            ha_put_counted(out, diff->cost.samples[side], "sample");
    }
    if (event->lost) {
        ha_put(out, " · ");
        ha_put_count(out, event->lost);
        ha_put(out, " lost");
    }
    if (!ha_event_has_counts(event) && subject->runs.count == 1 && subject->runs.items[0].command)
        ha_putf(out, " · %s", subject->runs.items[0].command);
}

bool ha_notes_have_scores(const struct ha_diff *diff)
{
    return diff->is_per_operation && diff->benchmarks.count == 1;
}

static void put_sides(struct ha_buffer *out, const struct ha_diff *diff)
{
    const struct ha_diff_side *sides = diff->sides;
    bool one_input = strcmp(sides[HA_BASE].name, sides[HA_NEW].name) == 0;
    for (int side = 0; side < HA_SIDES; side++) {
        const char *job = one_input ? sides[side].job : job_of(&sides[side]);
        ha_put(out, side == HA_BASE ? "base: " : "new:  ");
        ha_put(out, one_input && job ? job : sides[side].name);
        const ha_subject *subject = sides[side].subject;
        if (subject->runs.count > 1 &&
            ha_compare_text(subject->runs.items[0].name, subject->name) == 0)
            ha_putf(out, " and %zu more", subject->runs.count - 1);
        ha_putf(out, "%s%s", job && !one_input ? " · " : "", job && !one_input ? job : "");
        if (ha_notes_have_scores(diff)) {
            ha_put(out, " · ");
            ha_put_benchmark_cost(out, diff->benchmarks.items, side);
            ha_put(out, " per operation");
        }
        if (ha_was_tested(&diff->wall)) {
            ha_put(out, " · wall ");
            ha_put_seconds(out, diff->wall.cost[side]);
        }
        if (sides[side].event != HA_NONE)
            put_event_of_side(out, diff, side);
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
        {HA_STATUS_UNVERIFIED, "unverified"},
        {HA_STATUS_ADDED, "added"},
        {HA_STATUS_REMOVED, "removed"},
        {HA_STATUS_EQUIVALENT, "equivalent"},
        {HA_STATUS_IDENTICAL, "identical"},
        {HA_STATUS_NOT_SAMPLED, "not sampled"},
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
    ha_putf(out, "%s: ", ha_metric_words(diff)->title);
    ha_put_count(out, totals->regressed);
    ha_put(out, " regressed, ");
    ha_put_count(out, totals->improved);
    ha_put(out, " improved, ");
    ha_put_count(out, totals->unchanged);
    ha_put(out, " unchanged\n");
}

static void put_harness_caveats(struct ha_buffer *out, const struct ha_diff *diff)
{
    if (diff->is_per_operation)
        ha_put(out, "Costs are per operation.\n");
    else if (diff->lead)
        ha_put(out, "The scores were printed all at once, so the functions' costs are those of "
                    "whole runs. Flush the output after each, or run one benchmark at a time.\n");
    else if (diff->benchmarks.count)
        ha_put(out, "No benchmark has a score on both sides. Use `hotasm compare`, or record both "
                    "with --score auto.\n");
    else
        ha_putf(out,
                "A run of %s takes as long whatever the speed. For its scores, use `hotasm "
                "compare`, or record with --score auto or --score REGEX.\n",
                diff->harness);
}

static void put_cost_caveats(struct ha_buffer *out, const struct ha_diff *diff)
{
    const struct ha_comparison *lead = ha_diff_lead(diff);
    if (diff->harness && !ha_notes_have_scores(diff))
        put_harness_caveats(out, diff);
    if (!lead) {
        if (diff->unit >= HA_COST_SHARE)
            ha_putf(out, "Costs are shares of %s, which say nothing about time.\n",
                    diff->unit == HA_COST_SHARE ? "each side's total" : "each function");
        return;
    }
    if (ha_is_of_single_runs(lead) && !ha_diff_is_of_counts(diff))
        ha_put(out,
               "One run a side does not show how much runs vary; they are taken to vary by 10%.\n");
    if (HA_MAX(diff->cost.samples[HA_BASE], diff->cost.samples[HA_NEW]) < FEW_SAMPLES)
        ha_put(out, "There are few samples; run for longer, or raise -F.\n");
    if (diff->lead == HA_LEAD_CPU ||
        (diff->lead == HA_LEAD_COST && diff->unit == HA_COST_SECONDS && !diff->is_per_operation))
        ha_put(out, "This is processor time; time spent waiting is not in it.\n");
}

void ha_put_diff_notes(struct ha_buffer *out, const struct ha_diff *diff, const char *strict)
{
    put_sides(out, diff);
    put_counts(out, diff);
    put_cost_caveats(out, diff);
    if (diff->totals.without_code) {
        ha_put(out, "Only figures were compared, not code, for ");
        ha_put_counted(out, diff->totals.without_code, "function");
        ha_put(out, ".\n");
    }
    if (diff->totals.with_unread_data)
        ha_put(out, "Data was compared by its names alone, since the inputs do not hold it.\n");
    if (diff->totals.uncompared) {
        ha_put(out, "Addresses without a name were not compared, in ");
        ha_put_counted(out, diff->totals.uncompared, "function");
        if (!diff->options->strict)
            ha_putf(out, "; %s shows them", strict);
        ha_put(out, ".\n");
    }
}

void ha_put_left_out(struct ha_buffer *out, const struct ha_diff *diff)
{
    bool has_minor = false;
    ha_vec_each (pair, &diff->pairs)
        has_minor |= pair->is_minor;
    if (diff->left_out) {
        ha_put_counted(out, diff->left_out, "more function");
        ha_putf(out, " differ%s; %s", diff->left_out == 1 ? "s" : "",
                diff->options->top ? "raise --top to see more" : "--min-percent 0 lists all");
    }
    if (has_minor)
        ha_putf(out, "%s-f NAME shows the code of any", diff->left_out ? ", and " : "");
}
