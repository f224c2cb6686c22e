/* A diff as a page. */
#include "report/words/diff.h"
#include "model/select.h"
#include "render/diff_stream.h"
#include "render/html/writer.h"
#include "render/writers.h"
#include "report/words/causes.h"
#include "report/words/units.h"

#include <math.h>

struct on_side {
    const struct ha_diff *diff;
    uint32_t event;
    double scale; /* from a period in this function to the diff's unit */
    double callee_scale;
};

/* A side's only event, as far as the page knows, is the one that is compared. */
static void put_cost(struct ha_html *html, const char *key, const struct ha_diff *diff,
                     uint64_t samples, double cost)
{
    if (!samples || isnan(cost))
        return;
    ha_json_open(html->out, key, '[');
    ha_json_open(html->out, NULL, '[');
    ha_json_uint(html->out, NULL, samples);
    ha_json_number(html->out, NULL, cost);
    ha_json_text(html->out, NULL, "");
    ha_put_diff_cost(&html->scratch, diff, cost);
    ha_html_made(html, NULL);
    ha_put(html->out, "]]");
}

static void put_costs(struct ha_html *html, const char *key, const void *context,
                      const struct ha_cost *cost)
{
    const struct on_side *on = context;
    if (on->event != HA_NONE)
        put_cost(html, key, on->diff, cost[on->event].samples,
                 (double)cost[on->event].period * on->scale);
}

/* The rows tell the scale, which differs between functions where only shares of each are known. */
static struct on_side side_of(const struct ha_diff *diff, const struct ha_pair_code *code, int side)
{
    struct on_side on = {diff, diff->sides[side].event, NAN, diff->sides[side].scale};
    ha_each (row, code->rows, code->row_count) {
        if (row->row[side] != HA_NONE && row->cost[side] > 0) {
            on.scale = row->cost[side] /
                       (double)ha_row_cost(&code->code[side], row->row[side])[on.event].period;
            break;
        }
    }
    return on;
}

static void put_remarks(struct ha_buffer *out, const void *context, const struct ha_code *code,
                        uint32_t row)
{
    size_t start = out->size;
    ha_put_comment(out, &code->rows[row]);
    ha_put_row_evidence(out, start, code, row);
    const struct on_side *on = context;
    uint32_t count;
    const struct ha_callee *callees = ha_code_callees(code, row, &count);
    double under = 0;
    for (uint32_t i = 0; i < count && callees[i].cost && on->event != HA_NONE; i++)
        under += (double)callees[i].cost[on->event].period * on->callee_scale;
    if (under > 0) {
        ha_put(out, out->size > start ? "; " : "");
        ha_put_diff_cost(out, on->diff, under);
        ha_put(out, " in callees");
    }
}

static void put_row_number(struct ha_buffer *out, uint32_t row)
{
    ha_json_int(out, NULL, row == HA_NONE ? -1 : (int64_t)row);
}

/* The positions of the tokens that differ; -1 stands for the mnemonic, and -2 for the comment. */
static void put_marks(struct ha_buffer *out, const struct ha_instruction *row, unsigned marks)
{
    ha_json_open(out, NULL, '[');
    if (marks & HA_MARK_MNEMONIC)
        ha_json_int(out, NULL, -1);
    if (marks & HA_MARK_COMMENT)
        ha_json_int(out, NULL, -2);
    for (uint16_t i = 0; row && i < row->token_count; i++) {
        if (ha_token_is_marked(&row->tokens[i], marks))
            ha_json_uint(out, NULL, i);
    }
    ha_json_close(out, ']');
}

static void put_step(struct ha_buffer *out, const struct ha_pair_code *code,
                     const struct ha_diff_row *row)
{
    ha_json_open(out, NULL, '[');
    for (int side = 0; side < HA_SIDES; side++)
        put_row_number(out, row->row[side]);
    if (row->change != HA_CHANGE_SAME || row->unverified) {
        bool is_only_unverified = row->unverified && row->change < HA_CHANGE_OPERAND;
        ha_json_text(out, NULL, is_only_unverified ? "unverified" : ha_change_name(row->change));
        ha_json_open(out, NULL, '[');
        for (int side = 0; side < HA_SIDES && row->marks; side++)
            put_marks(out, ha_diff_instruction(code, row, side), row->marks);
        ha_json_close(out, ']');
        if (row->twin != HA_NONE)
            put_row_number(
                out, HA_MIN(code->rows[row->twin].row[HA_BASE], code->rows[row->twin].row[HA_NEW]));
    }
    ha_json_close(out, ']');
}

static void put_fold(struct ha_html *html, const struct ha_diff *diff,
                     const struct ha_pair_code *code, const struct ha_stretch *stretch)
{
    ha_json_open(html->out, NULL, '{');
    ha_json_uint(html->out, "first", stretch->first);
    ha_json_uint(html->out, "count", stretch->count);
    ha_put_stretch(&html->scratch, code, stretch);
    ha_html_made(html, "text");
    ha_json_open(html->out, "costs", '[');
    for (int side = 0; side < HA_SIDES; side++) {
        if (stretch->cost[side] > 0)
            ha_put_diff_cost(&html->scratch, diff, stretch->cost[side]);
        ha_html_made(html, NULL);
    }
    ha_put(html->out, "]}");
}

static void put_alignment(struct ha_html *html, const struct ha_diff *diff, size_t item,
                          const struct ha_pair_code *code)
{
    ha_html_open_data(html, "alignment-%zu", item);
    ha_put_pair_notes(&html->scratch, diff, &diff->pairs.items[item], code, "the Unfold button");
    ha_html_made_lines(html, "notes");
    ha_json_open(html->out, "steps", '[');
    for (uint32_t i = 0; i < code->row_count; i++)
        put_step(html->out, code, &code->rows[i]);
    ha_json_close(html->out, ']');
    ha_json_open(html->out, "folds", '[');
    for (uint32_t i = 0; i < code->stretch_count; i++) {
        if (code->stretches[i].kind != HA_STRETCH_SHOWN)
            put_fold(html, diff, code, &code->stretches[i]);
    }
    ha_json_close(html->out, ']');
    ha_html_close_data(html);
}

static ha_error *put_pair_code(const struct ha_diff *diff, const struct ha_pair *pair,
                               const struct ha_stream_item *item)
{
    /* Where one side's code is missing, the other's stands alone. */
    if (!pair->has_code && !pair->problem)
        return NULL;
    HA_AUTO_HTML struct ha_html html = {item->out};
    struct ha_pair_code code;
    TRY(ha_diff_load(diff, ha_load_for(item, true), pair, &code));
    for (int side = 0; side < HA_SIDES; side++) {
        struct on_side on = side_of(diff, &code, side);
        TRY(ha_html_code(&html, item->index, (size_t)side, pair->function[side], &code.code[side],
                         &(struct ha_html_costs){put_costs, put_remarks, &on}));
    }
    if (pair->has_code)
        put_alignment(&html, diff, item->index, &code);
    return NULL;
}

static void put_plotted(struct ha_html *html, const struct ha_diff *diff, double cost)
{
    ha_json_open(html->out, NULL, '[');
    ha_json_number(html->out, NULL, cost);
    ha_put_diff_cost(&html->scratch, diff, cost);
    ha_html_made(html, NULL);
    ha_json_close(html->out, ']');
}

static void put_plot(struct ha_html *html, const struct ha_diff *diff,
                     const struct ha_comparison *cost)
{
    if (!cost->runs[HA_BASE] || !cost->runs[HA_NEW] ||
        !(cost->cost[HA_BASE] + cost->cost[HA_NEW] > 0))
        return;
    ha_json_open(html->out, "plot", '{');
    ha_json_open(html->out, "runs", '[');
    for (int side = 0; side < HA_SIDES; side++) {
        ha_json_open(html->out, NULL, '[');
        for (uint32_t run = 0; run < cost->run_count[side]; run++)
            put_plotted(html, diff, cost->runs[side][run]);
        ha_json_close(html->out, ']');
    }
    ha_json_close(html->out, ']');
    ha_json_open(html->out, "means", '[');
    for (int side = 0; side < HA_SIDES; side++)
        put_plotted(html, diff, cost->cost[side]);
    ha_put(html->out, "]}");
}

static void put_routine(struct ha_html *html, const struct ha_diff *diff,
                        const struct ha_pair *pair, int side)
{
    const struct ha_function *function = pair->function[side];
    uint32_t event = diff->sides[side].event;
    if (!function) {
        ha_json_text(html->out, NULL, NULL);
        return;
    }
    ha_json_open(html->out, NULL, '{');
    ha_html_identity(html, (pair->owner ? pair->owner : diff)->sides[side].subject, event,
                     function);
    if (function->symbol->has_size)
        ha_put_counted(&html->scratch, function->symbol->size, "byte");
    ha_html_made(html, "facts");
    if (diff->unit == HA_COST_FUNCTION_SHARE && event != HA_NONE)
        put_cost(html, "cost", diff, function->self[event].samples, 100);
    else
        put_cost(html, "cost", diff, pair->cost.samples[side], pair->cost.cost[side]);
    ha_json_close(html->out, '}');
}

static void put_made_cell(struct ha_html *html, double value)
{
    ha_json_open(html->out, NULL, '[');
    ha_html_made(html, NULL);
    ha_json_number(html->out, NULL, value);
    ha_json_close(html->out, ']');
}

static void put_cells(struct ha_html *html, const struct ha_diff *diff, const struct ha_pair *pair)
{
    const double *values = ha_diff_ranks_by_cost(diff) ? pair->cost.cost : pair->metric;
    ha_json_open(html->out, "cells", '[');
    for (int side = 0; side < HA_SIDES; side++) {
        ha_put_pair_value(&html->scratch, diff, pair, side);
        put_made_cell(html, values[side]);
    }
    ha_put_pair_change(&html->scratch, diff, pair);
    put_made_cell(html, ha_delta(values));
    ha_json_close(html->out, ']');
}

static void put_item(struct ha_html *html, const struct ha_diff *diff, const struct ha_pair *pair)
{
    ha_json_open(html->out, NULL, '{');
    ha_put_pair_name(&html->scratch, diff, pair);
    ha_html_made(html, "name");
    ha_put_pair_code(&html->scratch, diff, pair);
    ha_html_made(html, "detail");
    ha_put_pair_facts(&html->scratch, diff, pair);
    ha_html_made(html, "facts");
    ha_html_text(html, "problem", pair->problem);
    ha_put_causes(&html->scratch, diff, pair);
    ha_html_made_lines(html, "why");
    ha_put_part_table(&html->scratch, diff, pair);
    ha_html_made_lines(html, "parts");
    ha_json_int(html->out, "direction", ha_pair_direction(diff, pair));
    put_cells(html, diff, pair);
    ha_json_open(html->out, "routines", '[');
    for (int side = 0; side < HA_SIDES; side++)
        put_routine(html, diff, pair, side);
    ha_json_close(html->out, ']');
    put_plot(html, diff, &pair->cost);
    ha_json_close(html->out, '}');
}

static void put_side(struct ha_html *html, const struct ha_diff_side *side)
{
    ha_json_open(html->out, NULL, '{');
    ha_html_text(html, "name", side->name);
    ha_json_uint(html->out, "event", 0);
    ha_json_open(html->out, "events", '[');
    if (side->event != HA_NONE) {
        const struct ha_event *event = &side->subject->events.items[side->event];
        ha_json_open(html->out, NULL, '{');
        ha_html_str(html, "name", ha_event_bare_name(event->name));
        if (ha_event_has_counts(event))
            ha_json_uint(html->out, "samples", event->total.samples);
        ha_json_close(html->out, '}');
    }
    ha_put(html->out, "]}");
}

static double put_frame_cost(struct ha_buffer *out, const void *context, int side,
                             struct ha_cost cost)
{
    const struct ha_diff *diff = context;
    double value = (double)cost.period * diff->sides[side].scale;
    ha_put_diff_cost(out, diff, value);
    return value;
}

static ha_error *put_flame(struct ha_html *html, const struct ha_diff *diff)
{
    for (int side = 0; side < HA_SIDES; side++) {
        if (diff->sides[side].event == HA_NONE || !diff->sides[side].subject->stacks.count)
            return NULL;
    }
    HA_AUTO_FLAME struct ha_flame flame = {.by_object = true};
    TRY(ha_flame_of_diff(&flame, diff, NULL));
    return ha_html_flame(html, &flame, HA_SIDES, put_frame_cost, diff);
}

static void put_benchmarks(struct ha_html *html, const struct ha_diff *diff)
{
    ha_json_open(html->out, "benchmarks", '[');
    ha_vec_each (benchmark, &diff->benchmarks) {
        ha_json_open(html->out, NULL, '{');
        ha_html_text(html, "name", benchmark->name);
        ha_json_int(html->out, "direction", ha_verdict_direction(benchmark->cost.verdict));
        ha_json_open(html->out, "cells", '[');
        for (int side = 0; side < HA_SIDES; side++) {
            ha_put_benchmark_cost(&html->scratch, benchmark, side);
            ha_html_made(html, NULL);
        }
        ha_put_benchmark_change(&html->scratch, benchmark);
        ha_html_made(html, NULL);
        ha_put(html->out, "]}");
    }
    ha_json_close(html->out, ']');
}

static ha_error *write_frame(const struct ha_diff *diff, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer out = {0};
    HA_AUTO_HTML struct ha_html html = {&out};
    /* The plot of runs and the flame graph are of what the verdict is about. */
    const struct ha_diff *first = diff->benchmarks.count && diff->benchmarks.items[0].diff
                                      ? diff->benchmarks.items[0].diff
                                      : diff;
    ha_html_begin(&html, "diff", diff->options);
    ha_putf(&html.scratch, "%s → %s", diff->sides[HA_BASE].name, diff->sides[HA_NEW].name);
    ha_html_made(&html, "title");
    ha_put_verdict(&html.scratch, diff);
    ha_html_made(&html, "headline");
    ha_json_int(&out, "direction", ha_verdict_direction(diff->verdict));
    put_benchmarks(&html, diff);
    ha_put_diff_notes(&html.scratch, diff, "the Noise button");
    ha_html_made_lines(&html, "notes");
    ha_put_left_out(&html.scratch, diff);
    ha_html_made_lines(&html, "remainder");
    if (diff->lead > HA_LEAD_COST)
        put_plot(&html, &(struct ha_diff){.unit = HA_COST_SECONDS}, ha_diff_lead(diff));
    else if (!ha_costs_are_moot(diff))
        put_plot(&html, diff, &diff->cost);
    ha_json_open(&out, "sides", '[');
    for (int side = 0; side < HA_SIDES; side++)
        put_side(&html, &diff->sides[side]);
    ha_putf(&out, "],\"headings\":[\"Base\",\"New\",\"%s\"]", ha_change_heading(diff));
    ha_json_open(&out, "items", '[');
    ha_vec_each (pair, &diff->pairs)
        put_item(&html, diff, pair);
    ha_json_close(&out, ']');
    TRY(put_flame(&html, first));
    ha_html_close_data(&html);
    return ha_sink_flush(sink, &out);
}

ha_error *ha_write_diff_html(const struct ha_diff *diff, const struct ha_sink *sink)
{
    TRY(write_frame(diff, sink));
    TRY(ha_stream_pairs(diff, &diff->pairs, put_pair_code, sink));
    return ha_html_end(diff->warnings, sink);
}
