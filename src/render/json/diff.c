/* A diff as JSON. Rows are never folded. */
#include "report/words/diff.h"
#include "render/diff_stream.h"
#include "render/json/code.h"
#include "render/writers.h"
#include "report/words/causes.h"

#include <math.h>

static const char *const side_keys[HA_SIDES] = {"base", "new"};

/* "key": {"base": ..., "new": ...}, left out if neither is known. */
static void put_figures(struct ha_buffer *out, const char *key, const double *figures)
{
    if (isnan(figures[HA_BASE]) && isnan(figures[HA_NEW]))
        return;
    ha_json_open(out, key, '{');
    for (int side = 0; side < HA_SIDES; side++)
        ha_json_number(out, side_keys[side], figures[side]);
    ha_json_close(out, '}');
}

static void put_bounds(struct ha_buffer *out, const char *key, double value, double low,
                       double high)
{
    ha_json_open(out, key, '{');
    ha_json_number(out, "value", value);
    ha_json_number(out, "low", low);
    ha_json_number(out, "high", high);
    ha_json_close(out, '}');
}

static void put_judged(struct ha_buffer *out, enum ha_verdict verdict,
                       const struct ha_comparison *comparison)
{
    const double *cost = comparison->cost;
    ha_json_text(out, "verdict", ha_verdict_name(verdict));
    put_figures(out, "cost", cost);
    if (!ha_was_tested(comparison))
        return;
    put_bounds(out, "interval", ha_delta(cost), comparison->low, comparison->high);
    put_bounds(out, "ratio", cost[HA_NEW] / cost[HA_BASE], comparison->ratio_low,
               comparison->ratio_high);
    put_figures(out, "runs",
                (double[]){comparison->run_count[HA_BASE], comparison->run_count[HA_NEW]});
    ha_json_open(out, "per_run", '{');
    for (int side = 0; side < HA_SIDES; side++) {
        ha_json_open(out, side_keys[side], '[');
        for (uint32_t run = 0; run < comparison->run_count[side]; run++)
            ha_json_number(out, NULL, comparison->runs[side][run]);
        ha_json_close(out, ']');
    }
    ha_json_close(out, '}');
}

static void put_clock(struct ha_buffer *out, const char *key,
                      const struct ha_comparison *comparison)
{
    if (!ha_was_tested(comparison))
        return;
    ha_json_open(out, key, '{');
    put_judged(out, comparison->verdict, comparison);
    ha_json_close(out, '}');
}

struct pair_writer {
    struct ha_buffer *out;
    const struct ha_pair_code *code;
    struct ha_json_listing listings[HA_SIDES];
};

static void put_marks(struct ha_buffer *out, unsigned marks)
{
    if (!(marks & (HA_MARK_COMMENT - 1)))
        return;
    ha_json_open(out, "operands", '[');
    for (unsigned operand = 0; 1u << operand < HA_MARK_COMMENT; operand++) {
        if (marks >> operand & 1)
            ha_json_uint(out, NULL, operand);
    }
    ha_json_close(out, ']');
}

static void put_data_changes(struct ha_buffer *out, const struct ha_data_changes *changes)
{
    ha_json_open(out, "data", '{');
    ha_json_uint(out, "count", changes->count);
    ha_json_open(out, "entries", '[');
    for (uint32_t i = 0; i < HA_MIN(changes->count, HA_MOST_DATA_CHANGES); i++) {
        ha_json_open(out, NULL, '{');
        ha_json_text(out, "entry", changes->first[i].entry);
        for (int side = 0; side < HA_SIDES; side++)
            ha_json_text(out, side_keys[side], changes->first[i].value[side]);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
    ha_json_close(out, '}');
}

static void put_row(const struct pair_writer *writer, const struct ha_diff_row *row)
{
    struct ha_buffer *out = writer->out;
    ha_json_open_line(out, '{');
    ha_json_text(out, "change", ha_change_name(row->change));
    for (int side = 0; side < HA_SIDES; side++) {
        if (row->row[side] == HA_NONE)
            continue;
        ha_json_open(out, side_keys[side], '{');
        ha_json_instruction_members(out, &writer->listings[side], row->row[side]);
        ha_json_close(out, '}');
    }
    put_figures(out, "cost", row->cost);
    if (row->under[HA_BASE] > 0 || row->under[HA_NEW] > 0)
        put_figures(out, "callee_cost", row->under);
    put_marks(out, row->marks);
    if (row->twin != HA_NONE)
        ha_json_uint(out, "twin", row->twin);
    if (row->inverted)
        ha_json_bool(out, "inverted", true);
    if (row->uncompared || row->unverified)
        ha_json_bool(out, "not_compared", true);
    if (row->unverified)
        ha_json_bool(out, "unverified", true);
    if (row->changes)
        put_data_changes(out, row->changes);
    ha_json_close(out, '}');
}

static void put_loop(const struct pair_writer *writer, const struct ha_loop_pair *loop)
{
    struct ha_buffer *out = writer->out;
    ha_json_open(out, NULL, '{');
    for (int side = 0; side < HA_SIDES; side++) {
        if (loop->loop[side] == HA_NONE)
            continue;
        const struct ha_code *code = &writer->code->code[side];
        const struct ha_instruction *head = &code->rows[code->loops[loop->loop[side]].head];
        const struct ha_loop_mix *mix = &loop->mix[side];
        ha_json_open(out, side_keys[side], '{');
        if (head->label)
            ha_put_label(writer->listings[side].scratch, head);
        ha_json_made(out, "label", writer->listings[side].scratch);
        ha_json_uint(out, "instructions", mix->instructions);
        ha_json_uint(out, "loads", mix->loads);
        ha_json_uint(out, "stores", mix->stores);
        ha_json_uint(out, "branches", mix->branches);
        ha_json_uint(out, "calls", mix->calls);
        ha_json_uint(out, "vector_bytes", mix->vector_bytes);
        ha_json_loop_counts(out, code, &code->loops[loop->loop[side]]);
        ha_json_close(out, '}');
    }
    put_figures(out, "cost", loop->cost);
    ha_json_close(out, '}');
}

static void put_structure(const struct pair_writer *writer)
{
    struct ha_buffer *out = writer->out;
    const struct ha_pair_code *code = writer->code;
    ha_json_open(out, "renamings", '[');
    for (uint32_t i = 0; i < code->renaming_count; i++) {
        ha_json_open(out, NULL, '{');
        for (int side = 0; side < HA_SIDES; side++)
            ha_json_text(out, side_keys[side], code->renamings[i].name[side]);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
    ha_json_open(out, "loops", '[');
    for (uint32_t i = 0; i < code->loop_count; i++)
        put_loop(writer, &code->loops[i]);
    ha_json_close(out, ']');
    ha_json_open(out, "blocks", '[');
    for (uint32_t i = 0; i < code->block_count; i++) {
        ha_json_open(out, NULL, '{');
        ha_json_uint(out, "row", code->blocks[i].row);
        put_figures(out, "cost", code->blocks[i].cost);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
}

static ha_error *put_code(const struct ha_diff *diff, const struct ha_pair *pair,
                          const struct ha_stream_item *item, struct ha_buffer *scratch)
{
    struct ha_pair_code code = {0};
    struct ha_report reports[HA_SIDES];
    struct pair_writer writer = {item->out, &code};
    for (int side = 0; side < HA_SIDES; side++) {
        reports[side] = (struct ha_report){.subject = diff->sides[side].subject,
                                           .options = diff->options,
                                           .shown = diff->sides[side].shown};
        writer.listings[side] = (struct ha_json_listing){&reports[side], pair->function[side],
                                                         &code.code[side], scratch};
    }
    if (pair->has_code) {
        TRY(ha_diff_load(diff, ha_load_for(item, false), pair, &code));
        put_structure(&writer);
    }
    ha_json_open(item->out, "rows", '[');
    for (uint32_t i = 0; i < code.row_count; i++)
        put_row(&writer, &code.rows[i]);
    ha_json_close(item->out, ']');
    return NULL;
}

static void put_causes(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair, struct ha_buffer *scratch)
{
    ha_json_open(out, "causes", '[');
    for (uint32_t i = 0; i < pair->cause_count; i++) {
        ha_json_open(out, NULL, '{');
        ha_json_text(out, "kind", ha_cause_kind_name(pair->causes[i].kind));
        ha_put_cause(scratch, diff, &pair->causes[i]);
        ha_json_made(out, "text", scratch);
        ha_json_bool(out, "measured", pair->causes[i].is_measured);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
}

static void put_parts(struct ha_buffer *out, const struct ha_pair *pair)
{
    ha_json_open(out, pair->parts->file ? "lines" : "handlers", '[');
    ha_each (part, pair->parts, pair->part_count) {
        ha_json_open(out, NULL, '{');
        ha_json_text(out, "file", part->file);
        ha_json_uint(out, part->file ? "line" : "case", part->number);
        ha_json_text(out, "text", part->text);
        put_figures(out, "cost", part->cost);
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
}

static ha_error *put_pair(const struct ha_diff *diff, const struct ha_pair *pair,
                          const struct ha_stream_item *item)
{
    struct ha_buffer *out = item->out;
    if (pair->is_context)
        return NULL;
    HA_AUTO_FREE struct ha_buffer scratch = {0};
    ha_put(out, item->index == 0 ? "\n{" : ",\n{");
    ha_json_text(out, "name", pair->namesake->name);
    ha_json_text(out, "status", ha_status_name(pair->status));
    ha_put_pair_code(&scratch, diff, pair);
    ha_json_made(out, "description", &scratch);
    ha_json_text(out, "problem", pair->problem);
    put_judged(out, pair->cost.verdict, &pair->cost);
    put_figures(out, "metric", pair->metric);
    put_causes(out, diff, pair, &scratch);
    if (pair->part_count)
        put_parts(out, pair);
    for (int side = 0; side < HA_SIDES; side++) {
        if (!pair->function[side])
            continue;
        ha_json_open(out, side_keys[side], '{');
        ha_json_function_members(out, diff->sides[side].subject, pair->function[side]);
        ha_json_close(out, '}');
    }
    TRY(put_code(diff, pair, item, &scratch));
    ha_json_close(out, '}');
    NEED(!scratch.failed);
    return NULL;
}

static void put_totals(struct ha_buffer *out, const struct ha_diff *diff)
{
    static const char *const metrics[] = {"size", "prolog", "instructions", "perfscore"};
    const struct ha_totals *totals = &diff->totals;
    ha_json_open(out, "totals", '{');
    for (enum ha_status status = 0; status < HA_STATUS_COUNT; status++)
        ha_json_uint(out, ha_status_name(status), totals->statuses[status]);
    ha_json_uint(out, "not_compared", totals->uncompared);
    ha_json_uint(out, "left_out", diff->unfolded_left_out);
    ha_json_close(out, '}');
    if (!totals->has_metric)
        return;
    ha_json_open(out, "metric", '{');
    ha_json_text(out, "name", metrics[diff->metric]);
    for (int side = 0; side < HA_SIDES; side++)
        ha_json_number(out, side_keys[side], totals->metric[side]);
    ha_json_uint(out, "regressed", totals->regressed);
    ha_json_uint(out, "improved", totals->improved);
    ha_json_uint(out, "unchanged", totals->unchanged);
    ha_json_close(out, '}');
}

static void put_side(struct ha_buffer *out, const struct ha_diff *diff, int side)
{
    const struct ha_diff_side *about = &diff->sides[side];
    ha_json_open(out, side_keys[side], '{');
    ha_json_text(out, "name", about->name);
    ha_json_text(out, "job", about->job);
    if (about->event != HA_NONE)
        ha_json_text(out, "event", about->subject->events.items[about->event].name);
    ha_json_events(out, "events", about->subject);
    ha_json_close(out, '}');
}

/* `diff` may be NULL. */
static ha_error *put_functions(struct ha_buffer *out, const struct ha_diff *diff,
                               const struct ha_sink *sink)
{
    ha_json_open(out, "functions", '[');
    if (diff) {
        TRY(ha_sink_flush(sink, out));
        TRY(ha_stream_pairs(diff, &diff->unfolded, put_pair, sink));
    }
    ha_json_close(out, ']');
    if (diff && ha_diff_ranks_by_cost(diff)) {
        ha_json_open(out, "others", '{');
        ha_json_uint(out, "count", diff->others.stands_for);
        put_figures(out, "cost", diff->others.cost.cost);
        ha_json_close(out, '}');
    }
    return NULL;
}

static ha_error *put_benchmarks(struct ha_buffer *out, const struct ha_diff *diff,
                                const struct ha_sink *sink)
{
    if (!diff->benchmarks.count)
        return NULL;
    ha_json_open(out, "benchmarks", '[');
    ha_vec_each (benchmark, &diff->benchmarks) {
        ha_json_open_line(out, '{');
        ha_json_text(out, "name", benchmark->name);
        put_judged(out, benchmark->cost.verdict, &benchmark->cost);
        TRY(put_functions(out, benchmark->diff, sink));
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
    return NULL;
}

ha_error *ha_write_diff_json(const struct ha_diff *diff, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer out = {0}, scratch = {0};
    ha_json_open(&out, NULL, '{');
    ha_json_uint(&out, "schema", 1);
    ha_json_text(&out, "kind", "diff");
    put_judged(&out, diff->verdict, &diff->cost);
    ha_put_verdict(&scratch, diff);
    ha_json_made(&out, "summary", &scratch);
    ha_json_text(&out, "unit", ha_cost_unit_name(diff->unit));
    if (diff->is_per_operation)
        ha_json_bool(&out, "per_operation", true);
    if (diff->lead && ha_is_of_single_runs(ha_diff_lead(diff)))
        ha_json_bool(&out, "sampling_error_only", true);
    ha_json_text(&out, "harness", diff->harness);
    put_clock(&out, "wall", &diff->wall);
    put_clock(&out, "cpu", &diff->cpu);
    for (int side = 0; side < HA_SIDES; side++)
        put_side(&out, diff, side);
    put_totals(&out, diff);
    TRY(put_benchmarks(&out, diff, sink));
    TRY(put_functions(&out, diff, sink));
    ha_json_warnings(&out, diff->warnings);
    ha_put(&out, "}\n");
    return ha_sink_flush(sink, &out);
}
