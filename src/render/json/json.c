/* A report as JSON. */
#include "model/scores.h"
#include "render/json/code.h"
#include "render/stream.h"
#include "render/writers.h"

static void put_loops(struct ha_buffer *out, const struct ha_json_listing *listing)
{
    const struct ha_code *code = listing->code;
    ha_json_open(out, "loops", '[');
    ha_each (loop, code->loops, code->loop_count) {
        ha_json_open_line(out, '{');
        if (code->rows[loop->head].label)
            ha_put_label(listing->scratch, &code->rows[loop->head]);
        ha_json_made(out, "label", listing->scratch);
        ha_json_uint(out, "first", loop->head);
        ha_json_uint(out, "last", loop->last);
        ha_json_uint(out, "depth", loop->depth);
        if (code->event_count)
            ha_json_cost_members(out, listing, loop->cost);
        ha_json_loop_counts(out, code, loop);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
}

/* In the order of their first rows. Rows of one line share its sum. */
static void put_lines(struct ha_buffer *out, const struct ha_json_listing *listing)
{
    const struct ha_code *code = listing->code;
    HA_AUTO_FREE struct ha_map written = {0};
    ha_json_open(out, "lines", '[');
    for (uint32_t row = 0; row < code->row_count; row++) {
        const struct ha_source *own =
            code->rows[row].source ? ha_own_source(code->rows[row].source) : NULL;
        uint32_t *seen = own && own->line
                             ? ha_map_place(&written, (uintptr_t)code->own_line_costs[row], 0)
                             : &(uint32_t){0};
        out->failed |= !seen;
        if (!seen || *seen != HA_NONE)
            continue;
        *seen = row;
        ha_json_open_line(out, '{');
        ha_json_text(out, "file", own->file);
        ha_json_uint(out, "line", own->line);
        ha_json_cost_members(out, listing, code->own_line_costs[row]);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
}

static void put_listing(struct ha_buffer *out, const struct ha_json_listing *listing)
{
    if (listing->code->loop_count)
        put_loops(out, listing);
    if (listing->code->own_line_costs)
        put_lines(out, listing);
    ha_json_open(out, "instructions", '[');
    for (uint32_t row = 0; row < listing->code->row_count; row++) {
        ha_json_open_line(out, '{');
        ha_json_instruction_members(out, listing, row);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
}

/* `context` is the first entry that is written. Placeholders count as unattributed instead. */
static ha_error *put_entry(const void *context, const struct ha_report *report,
                           const struct ha_code *code, const struct ha_stream_item *item)
{
    const struct ha_entry *entry = &report->entries.items[item->index];
    if (entry->function->symbol->placeholder)
        return NULL;
    ha_put(item->out, entry == context ? "\n{" : ",\n{");
    ha_json_function_members(item->out, report->subject, entry->function);
    if (entry->depth)
        ha_json_uint(item->out, "depth", entry->depth);
    HA_AUTO_FREE struct ha_buffer scratch = {0};
    if (code)
        put_listing(item->out, &(struct ha_json_listing){report, entry->function, code, &scratch});
    ha_json_close(item->out, '}');
    return NULL;
}

static void put_problems(struct ha_buffer *out, const struct ha_report *report)
{
    ha_json_open(out, "problems", '[');
    ha_vec_each (entry, &report->entries) {
        if (!entry->problem)
            continue;
        ha_json_open_line(out, '{');
        ha_json_text(out, "function", entry->function->name);
        ha_json_text(out, "reason", entry->problem);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
}

static const struct ha_entry *first_written(const struct ha_report *report)
{
    ha_vec_each (entry, &report->entries) {
        if (!entry->function->symbol->placeholder)
            return entry;
    }
    return NULL;
}

static void put_benchmarks(struct ha_buffer *out, const ha_subject *subject)
{
    if (!subject->scores.count)
        return;
    ha_json_open(out, "benchmarks", '[');
    for (uint32_t i = 0; i < subject->benchmarks.count; i++) {
        double seconds = ha_mean_score(subject, i);
        if (isnan(seconds))
            continue;
        ha_json_open(out, NULL, '{');
        ha_json_text(out, "name", subject->benchmarks.items[i]);
        ha_json_number(out, "seconds", seconds);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
    ha_json_text(out, "per_operation_of", subject->per_operation_of);
}

ha_error *ha_write_json(const struct ha_report *report, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer out = {0};
    ha_put(&out, "{\"schema\":1,\"kind\":\"report\"");
    ha_json_events(&out, "events", report->subject);
    put_benchmarks(&out, report->subject);
    ha_json_open(&out, "functions", '[');
    TRY(ha_sink_flush(sink, &out));
    TRY(ha_stream_entries(report, false, put_entry, first_written(report), sink));
    ha_put(&out, "\n]");
    put_problems(&out, report);
    ha_json_warnings(&out, report->warnings);
    ha_put(&out, "}\n");
    return ha_sink_flush(sink, &out);
}
