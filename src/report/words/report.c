#include "report/words/report.h"

#include "model/scores.h"
#include "report/groups.h"
#include "report/words/causes.h"
#include "report/words/names.h"
#include "report/words/units.h"

#include <math.h>

enum { NAMED_CALLEES = 4 };

static const char separator[] = " · ";

bool ha_event_is_shown(const struct ha_event *event)
{
    return !ha_event_has_counts(event) || event->total.samples;
}

static void put_event_summary(struct ha_buffer *out, const ha_subject *subject, uint32_t index)
{
    const struct ha_event *event = &subject->events.items[index];
    ha_put(out, event->name);
    if (event->frequency)
        ha_putf(out, "%s%llu Hz", separator, (unsigned long long)event->frequency);
    if (ha_event_is_counted(subject, index)) {
        ha_put(out, separator);
        ha_put_count(out, event->total.period);
        ha_put(out, " counted");
        return;
    }
    if (ha_event_has_counts(event) || event->total.samples) {
        ha_put(out, separator);
        ha_put_counted(out, event->total.samples, "sample");
    }
    if (event->lost) {
        ha_put(out, separator);
        ha_put_count(out, event->lost);
        ha_put(out, " lost");
    }
    if (event->total.period && (event->is_time || event->has_period)) {
        ha_put(out, separator);
        bool is_time = event->is_time || ha_event_tells_time(event);
        if (is_time)
            ha_put_seconds(out,
                           (double)event->total.period *
                               (ha_event_tells_time(event) ? event->seconds_per_period : 1e-9));
        else
            ha_put_quantity(out, (double)event->total.period);
        ha_put(out, is_time ? "" : " events");
        if (ha_event_tells_time(event) && subject->per_operation_of)
            ha_putf(out, " per operation of %s", subject->per_operation_of);
    }
    if (event->precision == HA_ESTIMATED)
        ha_putf(out, "%sinstructions' costs are estimates", separator);
    if (event->precision == HA_PERCENT_OF_FUNCTION)
        ha_putf(out, "%spercentages of each function", separator);
}

static uint32_t summarized_event(const struct ha_report *report)
{
    return report->event == HA_NONE ? 0 : report->event;
}

void ha_put_report_summary(struct ha_buffer *out, const struct ha_report *report)
{
    const ha_subject *subject = report->subject;
    if (subject->events.count)
        put_event_summary(out, subject, summarized_event(report));
    else
        ha_put_counted(out, report->entries.count + report->left_out, "function");
    if (subject->runs.count > 1) {
        ha_put(out, separator);
        ha_put_counted(out, subject->runs.count, "run");
    }
    if (subject->runs.count && ha_compare_text(subject->runs.items[0].sampler, "ptrace") == 0)
        ha_putf(out, "%sptrace sampler", separator);
    if (subject->arch)
        ha_putf(out, "%s%s", separator, ha_arch_title(subject->arch));
}

void ha_put_other_events(struct ha_buffer *out, const struct ha_report *report)
{
    const ha_subject *subject = report->subject;
    for (uint32_t event = 0; event < subject->events.count; event++) {
        if (event != summarized_event(report) && ha_event_is_shown(&subject->events.items[event])) {
            put_event_summary(out, subject, event);
            ha_put_char(out, '\n');
        }
    }
    for (uint32_t i = 0; !subject->per_operation_of && i < subject->benchmarks.count; i++) {
        double seconds = ha_mean_score(subject, i);
        if (isnan(seconds))
            continue;
        ha_putf(out, "%s%s", subject->benchmarks.items[i], separator);
        ha_put_seconds(out, seconds);
        ha_put(out, " per operation\n");
    }
}

/* "61.2%", then `between` and "1.22 s" if the event measures time. */
static void put_percent_and_time(struct ha_buffer *out, const struct ha_report *report,
                                 double percent, struct ha_cost cost, const char *between)
{
    double seconds = ha_seconds(report->subject, report->event, cost);
    ha_put_percent(out, &report->subject->events.items[report->event], percent);
    ha_put_char(out, '%');
    if (!isnan(seconds)) {
        ha_put(out, between);
        ha_put_seconds(out, seconds);
    }
}

static void put_metrics(struct ha_buffer *out, const struct ha_metrics *metrics)
{
    if (metrics->has_prolog_size)
        ha_putf(out, "%sprolog %u", separator, metrics->prolog_size);
    if (metrics->has_perf_score) {
        ha_putf(out, "%sPerfScore ", separator);
        ha_put_fixed(out, metrics->perf_score, 2);
    }
}

void ha_put_function_summary(struct ha_buffer *out, const struct ha_report *report,
                             const struct ha_function *function)
{
    const struct ha_symbol *symbol = function->symbol;
    uint32_t event = report->event;
    double share = event == HA_NONE ? NAN : ha_share(report->subject, event, function->self[event]);
    if (!isnan(share)) {
        ha_put(out, separator);
        if (function->self[event].samples)
            put_percent_and_time(out, report, share, function->self[event], separator);
        else
            ha_put(out, "no samples");
    }
    if (function->has_calls) {
        ha_put(out, separator);
        ha_put_counted(out, function->calls, "call");
    }
    if (function->counts.count && ha_counted_runs(report->subject)) {
        ha_put(out, separator);
        ha_put_quantity(out, (double)ha_function_instructions(report->subject, function));
        ha_put(out, " instructions run");
    }
    if (symbol->has_size) {
        ha_put(out, separator);
        ha_put_counted(out, symbol->size, "byte");
    }
    if (symbol->metrics)
        put_metrics(out, symbol->metrics);
    if (symbol->job)
        ha_putf(out, "%s%s", separator, symbol->job);
}

void ha_put_loop_summary(struct ha_buffer *out, const struct ha_report *report,
                         const struct ha_function *function, const struct ha_loop *loop)
{
    ha_put(out, loop->depth > 1 ? "inner loop" : "loop");
    struct ha_cost cost =
        report->event == HA_NONE ? (struct ha_cost){0} : loop->cost[report->event];
    if (cost.samples) {
        double percent = ha_percent(report, function, report->event, cost, report->options->basis);
        ha_put(out, ", ");
        put_percent_and_time(out, report, percent, cost, ", ");
    }
    ha_put_loop_counts(out, loop);
}

/* "getNode ← get", up to but without the function that they are all in. */
static void put_inlined(struct ha_buffer *out, const struct ha_source *source)
{
    enum { MOST_CALLERS = 3 };
    ha_put(out, source->inlined);
    unsigned left = ha_source_depth(source) - 1;
    for (unsigned shown = 0; (source = source->caller) && source->inlined; shown++) {
        /* The outermost is the one that the function's own line calls. */
        if (--left > 1 && shown + 1 >= MOST_CALLERS) {
            ha_put(out, shown + 1 == MOST_CALLERS ? " ← …" : "");
            continue;
        }
        ha_put(out, " ← ");
        ha_put_collapsed(out, source->inlined, HA_MOST_COLLAPSED);
    }
}

void ha_put_source_summary(struct ha_buffer *out, const struct ha_report *report,
                           const struct ha_function *function, const struct ha_code *code,
                           uint32_t row, bool is_own)
{
    const struct ha_source *source =
        is_own ? ha_own_source(code->rows[row].source) : code->rows[row].source;
    struct ha_cost *const *costs = is_own ? code->own_line_costs : code->line_costs;
    size_t start = out->size;
    if (source->file)
        ha_put(out, ha_basename(source->file));
    if (source->line)
        ha_putf(out, "%s%u", source->file ? ":" : "line ", source->line);
    struct ha_cost cost =
        report->event == HA_NONE ? (struct ha_cost){0} : costs[row][report->event];
    if (!source->inlined && !cost.samples)
        return;
    ha_put(out, out->size > start ? " (" : "(");
    if (source->inlined) {
        ha_put(out, "inlined ");
        put_inlined(out, source);
        ha_put(out, cost.samples ? ", " : "");
    }
    if (cost.samples) {
        ha_put_percent(out, &report->subject->events.items[report->event],
                       ha_percent(report, function, report->event, cost, report->options->basis));
        ha_put_char(out, '%');
    }
    ha_put_char(out, ')');
}

static void put_callee_cost(struct ha_buffer *out, const struct ha_report *report,
                            const struct ha_callee *callees, uint32_t count)
{
    uint64_t calls = 0;
    struct ha_cost cost = {0};
    for (uint32_t i = 0; i < count; i++) {
        calls += callees[i].count;
        if (callees[i].cost && report->event != HA_NONE)
            ha_cost_add(&cost, callees[i].cost[report->event]);
    }
    if (calls)
        ha_put_counted(out, calls, "call");
    if (!callees->cost || report->event == HA_NONE)
        return;
    ha_put(out, calls ? ", " : "");
    if (ha_event_tells_time(&report->subject->events.items[report->event]))
        ha_put_seconds(out, ha_seconds(report->subject, report->event, cost));
    else
        put_percent_and_time(out, report, ha_share(report->subject, report->event, cost), cost, "");
}

/* Whether the row already names all that it was seen to reach, as the tiers of one method. */
static bool names_its_callees(const struct ha_instruction *row, const struct ha_callee *callees,
                              uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        if (strcmp(callees[i].function->name, callees[0].function->name) != 0)
            return false;
    }
    return row->reference.to.kind == HA_REFERENT_CODE;
}

void ha_put_row_remarks(struct ha_buffer *out, const struct ha_report *report,
                        const struct ha_code *code, uint32_t row)
{
    size_t start = out->size;
    ha_put_comment(out, &code->rows[row]);
    ha_put_row_evidence(out, start, code, row);
    uint32_t count = 0;
    const struct ha_callee *callees =
        code->callee_count ? ha_code_callees(code, row, &count) : NULL;
    if (!count)
        return;
    ha_put(out, out->size > start ? "; " : "");
    if (names_its_callees(&code->rows[row], callees, count)) {
        put_callee_cost(out, report, callees, count);
        ha_put(out, callees->cost ? " inclusive" : "");
        return;
    }
    for (uint32_t i = 0; i < HA_MIN(count, NAMED_CALLEES); i++) {
        ha_putf(out, "%s%s (", i ? ", " : "→ ", callees[i].function->title);
        put_callee_cost(out, report, &callees[i], 1);
        ha_put_char(out, ')');
    }
    if (count > NAMED_CALLEES)
        ha_putf(out, " and %u more", count - NAMED_CALLEES);
}

void ha_put_warm_up(struct ha_buffer *out, const struct ha_report *report)
{
    struct ha_cost cost = {0};
    uint64_t count = 0;
    ha_vec_each (entry, &report->entries) {
        count += entry->is_warm_up;
        if (entry->is_warm_up)
            ha_cost_add(&cost, entry->function->self[report->event]);
    }
    if (!count)
        return;
    ha_put_counted(out, count, "early tier");
    ha_put(out, " of code that was compiled again: ");
    ha_put_percent(out, &report->subject->events.items[report->event],
                   ha_share(report->subject, report->event, cost));
    ha_put(out, "%; --all shows them");
}

void ha_put_remainder(struct ha_buffer *out, const struct ha_report *report)
{
    if (!report->left_out && !report->leaves_out_kernel)
        return;
    if (report->left_out) {
        ha_put_count(out, report->left_out);
        ha_putf(out, " more %s%s", ha_grouping_noun(report->by), report->left_out == 1 ? "" : "s");
    }
    if (report->leaves_out_kernel)
        ha_put(out, report->left_out ? " and the kernel" : "the kernel");
    double share = report->event == HA_NONE
                       ? NAN
                       : ha_share(report->subject, report->event, report->left_out_cost);
    if (!isnan(share)) {
        ha_put(out, ": ");
        ha_put_percent(out, &report->subject->events.items[report->event], share);
        ha_put_char(out, '%');
    }
}
