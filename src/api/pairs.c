/* A diff's verdict, pairs and rows as data. */
#include "api/report.h"
#include "report/words/causes.h"
#include "report/words/diff.h"

struct hotasm_pair_code {
    const struct ha_diff *diff;
    struct ha_arena arena;
    struct ha_pair_code code;
    hotasm_code sides[HA_SIDES];
};

static int hand_over_figure(enum ha_cost_unit unit, struct ha_comparison own, hotasm_figure *figure)
{
    return HA_HAND_OVER(figure, ha_verdict_name(own.verdict), ha_cost_unit_name(unit),
                        {own.cost[HA_BASE], own.cost[HA_NEW]}, own.low, own.high, own.ratio_low,
                        own.ratio_high);
}

static const struct ha_pair *pair_at(const hotasm_report *report, size_t index)
{
    return report->diff && index < report->diff->unfolded.count
               ? &report->diff->unfolded.items[index]
               : NULL;
}

int hotasm_get_diff_figure(const hotasm_report *report, hotasm_figure *figure)
{
    if (!report->diff)
        return 0;
    struct ha_comparison whole = report->diff->cost;
    whole.verdict = report->diff->verdict;
    return hand_over_figure(report->diff->unit, whole, figure);
}

int hotasm_get_wall_figure(const hotasm_report *report, hotasm_figure *figure)
{
    return report->diff && ha_was_tested(&report->diff->wall) &&
           hand_over_figure(HA_COST_SECONDS, report->diff->wall, figure);
}

int hotasm_get_cpu_figure(const hotasm_report *report, hotasm_figure *figure)
{
    return report->diff && ha_was_tested(&report->diff->cpu) &&
           hand_over_figure(HA_COST_SECONDS, report->diff->cpu, figure);
}

int hotasm_get_benchmark(const hotasm_report *report, size_t index, hotasm_benchmark *benchmark,
                         hotasm_figure *figure)
{
    if (!report->diff || index >= report->diff->benchmarks.count)
        return 0;
    const struct ha_benchmark *own = &report->diff->benchmarks.items[index];
    hand_over_figure(HA_COST_SECONDS, own->cost, figure);
    return HA_HAND_OVER(benchmark, own->name, own->diff ? &report->benchmarks[index] : NULL);
}

int hotasm_get_pair(const hotasm_report *report, size_t index, hotasm_pair *pair)
{
    const struct ha_pair *own = pair_at(report, index);
    return own && HA_HAND_OVER(pair, own->name, ha_status_name(own->status),
                               {ha_function_out(own->function[HA_BASE]),
                                ha_function_out(own->function[HA_NEW])},
                               own->has_code, own->problem, own->is_context);
}

int hotasm_get_cause(hotasm_report *report, size_t pair, size_t index, hotasm_cause *cause)
{
    const struct ha_pair *own = pair_at(report, pair);
    if (!own || index >= own->cause_count)
        return 0;
    report->text.size = 0;
    ha_put_cause(&report->text, report->diff, &own->causes[index]);
    return HA_HAND_OVER(cause, ha_cause_kind_name(own->causes[index].kind),
                        ha_buffer_text(&report->text), own->causes[index].is_measured);
}

int hotasm_get_pair_figure(const hotasm_report *report, size_t index, hotasm_figure *figure)
{
    const struct ha_pair *own = pair_at(report, index);
    return own && hand_over_figure(report->diff->unit, own->cost, figure);
}

static ha_error *load(hotasm_report *report, const struct ha_pair *pair, hotasm_pair_code *made)
{
    const struct ha_diff *diff = made->diff = report->diff;
    TRY(ha_diff_load(diff, (struct ha_load){0, &made->arena, .with_source = true, .is_shown = true},
                     pair, &made->code));
    for (int side = 0; side < HA_SIDES; side++) {
        if (!report->callees[side].subject)
            TRY(ha_selection_init(&report->callees[side], report->options,
                                  diff->sides[side].subject));
        made->sides[side] = (hotasm_code){.selection = &report->callees[side],
                                          .subject = diff->sides[side].subject,
                                          .function = pair->function[side],
                                          .code = made->code.code[side]};
        TRY(ha_spell_code(&made->sides[side]));
    }
    return NULL;
}

hotasm_error *hotasm_pair_code_load(hotasm_report *report, size_t index, hotasm_pair_code **code)
{
    const struct ha_pair *pair = pair_at(report, index);
    if (!pair)
        return ha_fail("the report has no pair %zu", index);
    hotasm_pair_code *made = calloc(1, sizeof *made);
    NEED(made);
    ha_error *error = load(report, pair, made);
    if (error)
        hotasm_pair_code_destroy(made);
    else
        *code = made;
    return error;
}

void hotasm_pair_code_destroy(hotasm_pair_code *code)
{
    if (!code)
        return;
    for (int side = 0; side < HA_SIDES; side++)
        ha_arena_deinit(&code->sides[side].arena);
    ha_arena_deinit(&code->arena);
    free(code);
}

const hotasm_code *hotasm_pair_side(const hotasm_pair_code *code, hotasm_side side)
{
    return &code->sides[side == HOTASM_NEW];
}

int hotasm_get_diff_row(const hotasm_pair_code *code, size_t index, hotasm_diff_row *row)
{
    if (index >= code->code.row_count)
        return 0;
    const struct ha_diff_row *own = &code->code.rows[index];
    const struct ha_stretch *stretches = code->code.stretches;
    size_t after = HA_FIRST_WHERE(i, code->code.stretch_count, stretches[i].first > index);
    return HA_HAND_OVER(
        row, ha_change_name(own->change),
        {ha_index_out(own->row[HA_BASE]), ha_index_out(own->row[HA_NEW])},
        {own->cost[HA_BASE], own->cost[HA_NEW]}, ha_index_out(own->twin),
        own->marks & (HA_MARK_COMMENT - 1), own->unverified, own->changes ? own->changes->count : 0,
        {ha_row_sign(code->diff, own, HA_BASE), ha_row_sign(code->diff, own, HA_NEW)},
        after && stretches[after - 1].kind != HA_STRETCH_SHOWN);
}

int hotasm_get_data_change(const hotasm_pair_code *code, size_t row, size_t index,
                           hotasm_data_change *change)
{
    const struct ha_data_changes *changes =
        row < code->code.row_count ? code->code.rows[row].changes : NULL;
    if (!changes || index >= HA_MIN(changes->count, HA_MOST_DATA_CHANGES))
        return 0;
    const struct ha_data_change *own = &changes->first[index];
    return HA_HAND_OVER(change, own->entry, {own->value[HA_BASE], own->value[HA_NEW]});
}
