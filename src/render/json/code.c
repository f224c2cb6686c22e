#include "render/json/code.h"

#include <math.h>

static void put_event(struct ha_buffer *out, const ha_subject *subject, uint32_t index)
{
    const struct ha_event *event = &subject->events.items[index];
    bool counts = ha_event_has_counts(event);
    ha_json_open(out, NULL, '{');
    ha_json_text(out, "name", event->name);
    if (counts || event->total.samples)
        ha_json_uint(out, "samples", event->total.samples);
    if (counts ? event->has_period : event->total.period != 0)
        ha_json_uint(out, "period", event->total.period);
    if (event->has_lost)
        ha_json_uint(out, "lost", event->lost);
    if (counts)
        ha_json_uint(out, "unattributed", event->unattributed.samples);
    if (event->frequency)
        ha_json_uint(out, "frequency", event->frequency);
    ha_json_number(out, "seconds", ha_seconds(subject, index, event->total));
    ha_json_close(out, '}');
}

void ha_json_events(struct ha_buffer *out, const char *key, const ha_subject *subject)
{
    ha_json_open(out, key, '[');
    for (uint32_t event = 0; event < subject->events.count; event++)
        put_event(out, subject, event);
    ha_json_close(out, ']');
}

static bool is_known(const struct ha_event *event, bool period)
{
    return ha_event_has_counts(event) && (!period || event->has_period);
}

/* An entry for each event, null where that one lacks it; left out where all do. */
static void put_counts(struct ha_buffer *out, const char *key, const ha_subject *subject,
                       const struct ha_cost *cost, bool period)
{
    bool any = false;
    ha_vec_each (event, &subject->events)
        any |= is_known(event, period);
    if (!any)
        return;
    ha_json_open(out, key, '[');
    for (size_t i = 0; i < subject->events.count; i++) {
        if (is_known(&subject->events.items[i], period))
            ha_json_uint(out, NULL, period ? cost[i].period : cost[i].samples);
        else
            ha_json_text(out, NULL, NULL);
    }
    ha_json_close(out, ']');
}

/* By the first event that measures time. */
static void put_seconds(struct ha_buffer *out, const char *key, const ha_subject *subject,
                        const struct ha_cost *cost)
{
    for (uint32_t i = 0; i < subject->events.count; i++) {
        double seconds = ha_seconds(subject, i, cost[i]);
        if (!isnan(seconds) && subject->events.items[i].total.samples) {
            ha_json_number(out, key, seconds);
            return;
        }
    }
}

static void put_totals(struct ha_buffer *out, const ha_subject *subject, const struct ha_cost *cost)
{
    put_counts(out, "samples", subject, cost, false);
    put_counts(out, "period", subject, cost, true);
    put_seconds(out, "seconds", subject, cost);
    if (!subject->events.count || isnan(ha_share(subject, 0, cost[0])))
        return;
    ha_json_open(out, "share", '[');
    for (uint32_t i = 0; i < subject->events.count; i++)
        ha_json_number(out, NULL, ha_share(subject, i, cost[i]));
    ha_json_close(out, ']');
}

static void put_metrics(struct ha_buffer *out, const struct ha_metrics *metrics)
{
    if (metrics->has_prolog_size)
        ha_json_uint(out, "prolog_size", metrics->prolog_size);
    if (metrics->has_instruction_count)
        ha_json_uint(out, "instruction_count", metrics->instruction_count);
    if (metrics->has_perf_score)
        ha_json_number(out, "perf_score", metrics->perf_score);
}

static void put_other_names(struct ha_buffer *out, const struct ha_function *function)
{
    const struct ha_symbol *symbol = function->symbol;
    ha_json_text(out, "signature", symbol->signature);
    if (strcmp(symbol->name, function->name) != 0)
        ha_json_text(out, "symbol", symbol->name);
    if (!symbol->aliases || !*symbol->aliases)
        return;
    ha_json_open(out, "aliases", '[');
    for (const char *const *alias = symbol->aliases; *alias; alias++)
        ha_json_text(out, NULL, *alias);
    ha_json_close(out, ']');
}

void ha_json_function_members(struct ha_buffer *out, const ha_subject *subject,
                              const struct ha_function *function)
{
    const struct ha_symbol *symbol = function->symbol;
    ha_json_text(out, "name", function->name);
    put_other_names(out, function);
    ha_json_text(out, "object", ha_function_object(function));
    ha_json_text(out, "arch", ha_arch_name(symbol->arch));
    ha_json_text(out, "tier", symbol->tier);
    ha_json_text(out, "variant", symbol->variant);
    ha_json_text(out, "job", symbol->job);
    if (symbol->has_address)
        ha_json_address(out, "address", symbol->address);
    if (symbol->has_size)
        ha_json_uint(out, "size", symbol->size);
    if (symbol->metrics)
        put_metrics(out, symbol->metrics);
    put_totals(out, subject, function->self);
    if (function->counts.count && ha_counted_runs(subject))
        ha_json_uint(out, "executions", ha_function_instructions(subject, function));
    if (function->has_calls)
        ha_json_uint(out, "calls", function->calls);
    if (function->total) {
        ha_json_open(out, "total", '{');
        put_totals(out, subject, function->total);
        ha_json_close(out, '}');
    }
}

void ha_json_cost_members(struct ha_buffer *out, const struct ha_json_listing *listing,
                          const struct ha_cost *cost)
{
    const struct ha_report *report = listing->report;
    const ha_subject *subject = report->subject;
    put_counts(out, "samples", subject, cost, false);
    put_counts(out, "period", subject, cost, true);
    bool stated = false;
    for (size_t i = 0; i < subject->events.count; i++)
        stated |= ha_event_has_counts(&subject->events.items[i]) || cost[i].samples;
    if (!stated)
        return;
    ha_json_open(out, "percent", '[');
    for (uint32_t i = 0; i < subject->events.count; i++)
        ha_json_number(out, NULL,
                       ha_percent(report, listing->function, i, cost[i], report->options->basis));
    ha_json_close(out, ']');
}

static void put_source(struct ha_buffer *out, const struct ha_function *function,
                       const struct ha_source *source)
{
    ha_json_open(out, "source", '{');
    ha_json_text(out, "file", source->file);
    if (source->line)
        ha_json_uint(out, "line", source->line);
    ha_json_text(out, "text", source->text);
    ha_json_text(out, "inlined", source->inlined);
    if (source->caller) {
        ha_json_open(out, "inlined_at", '[');
        for (const struct ha_source *call = source->caller; call; call = call->caller) {
            ha_json_open(out, NULL, '{');
            ha_json_text(out, "function", call->inlined ? call->inlined : function->name);
            ha_json_text(out, "file", call->file);
            ha_json_uint(out, "line", call->line);
            ha_json_close(out, '}');
        }
        ha_json_close(out, ']');
    }
    ha_json_close(out, '}');
}

static void put_callees(struct ha_buffer *out, const struct ha_json_listing *listing, uint32_t row)
{
    uint32_t count;
    const struct ha_callee *callees = ha_code_callees(listing->code, row, &count);
    if (!count)
        return;
    ha_json_open(out, "callees", '[');
    ha_each (callee, callees, count) {
        ha_json_open(out, NULL, '{');
        ha_json_text(out, "name", callee->function->name);
        ha_json_text(out, "tier", callee->function->symbol->tier);
        if (callee->count)
            ha_json_uint(out, "calls", callee->count);
        if (callee->cost)
            put_totals(out, listing->report->subject, callee->cost);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
}

static void put_place(struct ha_buffer *out, const struct ha_instruction *row,
                      struct ha_buffer *scratch)
{
    if (row->has_offset)
        ha_json_uint(out, "offset", row->offset);
    if (row->has_address)
        ha_json_address(out, "address", row->address);
    if (row->size)
        ha_json_uint(out, "size", row->size);
    if (row->bytes)
        ha_put_hex_bytes(scratch, row->bytes, row->size);
    ha_json_made(out, "bytes", scratch);
    if (row->label)
        ha_put_label(scratch, row);
    ha_json_made(out, "label", scratch);
}

static bool is_estimated(const ha_subject *subject)
{
    for (size_t i = 0; i < subject->events.count; i++) {
        if (subject->events.items[i].precision == HA_ESTIMATED)
            return true;
    }
    return false;
}

static void put_evidence(struct ha_buffer *out, const struct ha_code *code, uint32_t index)
{
    const struct ha_instruction *row = &code->rows[index];
    const struct ha_counts *counts = code->counts ? &code->counts[index] : &(struct ha_counts){0};
    if (code->count_kinds & HA_HAS_EXECUTIONS)
        ha_json_uint(out, "executions", counts->executions);
    if (code->count_kinds & HA_HAS_TAKEN && (row->flow == HA_FLOW_BRANCH || counts->taken))
        ha_json_uint(out, "taken", counts->taken);
    if (code->count_kinds & HA_HAS_MISPREDICTS)
        ha_json_uint(out, "mispredicts", counts->mispredicts);
    if (code->count_kinds & HA_HAS_MISSES)
        ha_json_uint(out, "misses", counts->misses);
    if (code->count_kinds & HA_HAS_FAR_MISSES)
        ha_json_uint(out, "last_level_misses", counts->far_misses);
    if (code->count_kinds & HA_HAS_CYCLES && counts->taken)
        ha_json_number(out, "cycles_since_branch", (double)counts->cycles / (double)counts->taken);
    if (row->is_in_chain)
        ha_json_bool(out, "in_chain", true);
    if (row->is_waited_for)
        ha_json_bool(out, "waited_for", true);
}

void ha_json_loop_counts(struct ha_buffer *out, const struct ha_code *code,
                         const struct ha_loop *loop)
{
    if (ha_has_whole_counts(code))
        ha_json_uint(out, "iterations", loop->iterations);
    if (loop->seconds_each > 0)
        ha_json_number(out, "seconds_each", loop->seconds_each);
    if (!loop->estimate)
        return;
    ha_json_open(out, "estimate", '{');
    ha_json_number(out, "cycles", loop->estimate->cycles);
    ha_json_text(out, "cpu", loop->estimate->cpu);
    ha_json_text(out, "bound", ha_bound_name(loop->estimate));
    ha_json_close(out, '}');
}

void ha_json_instruction_members(struct ha_buffer *out, const struct ha_json_listing *listing,
                                 uint32_t index)
{
    const struct ha_code *code = listing->code;
    const struct ha_instruction *row = &code->rows[index];
    struct ha_buffer *scratch = listing->scratch;
    put_place(out, row, scratch);
    ha_json_text(out, "mnemonic", row->mnemonic);
    ha_put_instruction(scratch, code, row);
    ha_json_made(out, "text", scratch);
    ha_put_target(scratch, code, row);
    ha_json_made(out, "target", scratch);
    ha_put_comment(scratch, row);
    ha_json_made(out, "comment", scratch);
    if (row->source)
        put_source(out, listing->function, row->source);
    put_evidence(out, code, index);
    if (code->event_count)
        ha_json_cost_members(out, listing, ha_row_cost(code, index));
    if (is_estimated(listing->report->subject))
        ha_json_bool(out, "estimated", true);
    put_callees(out, listing, index);
}
