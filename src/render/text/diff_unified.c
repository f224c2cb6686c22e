/* A pair's rows as a unified diff, with both sides' costs beside them. */
#include "render/text/diff_row.h"
#include "report/words/diff.h"

#include <math.h>

enum { INDENT = 4 };

static const double no_costs[HA_SIDES] = {NAN, NAN};

struct page {
    struct ha_row_view *view;
    bool sign_first;
    struct ha_map loops;   /* from a side and the row at a loop's head to the pair of loops */
    struct ha_map sources; /* holds each side and line of source */
    uint32_t last_label;
    uint64_t last_source;
};

static void page_deinit(struct page *page)
{
    ha_map_deinit(&page->loops);
    ha_map_deinit(&page->sources);
}

/* By its text, since an edit above a line changes its number. */
static uint64_t source_key(const struct ha_source *source)
{
    return source->text ? ha_hash_str(ha_str_trim(ha_str_of(source->text))) : source->line;
}

static bool remember(struct ha_map *map, int side, uint64_t key, uint32_t value)
{
    uint32_t *place = ha_map_place(map, (uint64_t)side, key);
    if (place)
        *place = value;
    return place != NULL;
}

static bool index_side(struct page *page, int side)
{
    const struct ha_pair_code *code = page->view->code;
    const struct ha_code *own = &code->code[side];
    bool fits = true;
    for (uint32_t i = 0; i < code->loop_count; i++) {
        if (code->loops[i].loop[side] != HA_NONE)
            fits &= remember(&page->loops, side, own->loops[code->loops[i].loop[side]].head, i);
    }
    for (uint32_t i = 0; i < own->row_count; i++) {
        if (own->rows[i].source)
            fits &= remember(&page->sources, side, source_key(own->rows[i].source), i);
    }
    return fits;
}

/* Everything to the left of the labels' column. */
static void start_line(struct page *page, const double *costs, char sign, enum ha_style style)
{
    struct ha_row_view *view = page->view;
    if (page->sign_first)
        ha_row_view_sign(view, sign);
    ha_term_style(view->terminal, style);
    for (int side = 0; side < HA_SIDES; side++)
        ha_row_view_cost(view, costs[side]);
    ha_term_space(view->terminal, view->diff->unit == HA_COST_NONE ? 0 : 2);
    if (!page->sign_first)
        ha_row_view_sign(view, sign);
    ha_term_space(view->terminal, 1);
}

static const double *block_costs(const struct ha_pair_code *code, const struct ha_diff_row *row)
{
    uint32_t index = (uint32_t)(row - code->rows);
    uint32_t block = HA_FIRST_WHERE(i, code->block_count, code->blocks[i].row >= index);
    return block < code->block_count ? code->blocks[block].cost : no_costs;
}

/* Carries the totals of the loop or the block that starts there. */
static void put_label_line(struct page *page, const struct ha_diff_row *row, int side)
{
    struct ha_row_view *view = page->view;
    const struct ha_instruction *instruction = ha_diff_instruction(view->code, row, side);
    if (!instruction || !instruction->label ||
        (instruction->label == page->last_label && !row->rewritten))
        return;
    page->last_label = instruction->label;
    uint32_t loop = ha_map_get(&page->loops, (uint64_t)side, row->row[side]);
    double costs[HA_SIDES];
    memcpy(costs, loop == HA_NONE ? block_costs(view->code, row) : view->code->loops[loop].cost,
           sizeof costs);
    costs[!side] = row->rewritten ? NAN : costs[!side];
    start_line(page, costs, row->rewritten ? ha_row_sign(view->diff, row, side) : ' ',
               HA_STYLE_DIM);
    size_t comment_column = view->terminal->column + INDENT + HA_COMMENT_COLUMN;
    ha_row_view_label(view, instruction);
    if (loop != HA_NONE || fmax(costs[HA_BASE], costs[HA_NEW]) > 0)
        ha_put(&view->terminal->scratch, loop == HA_NONE ? "block" : "loop");
    ha_row_view_comment(view, comment_column, HA_STYLE_DIM);
    ha_term_newline(view->terminal);
}

/* A line of source has a sign if the other side's code has nothing from a line like it. */
static void put_source_line(struct page *page, const struct ha_diff_row *row, int side,
                            bool if_changed)
{
    const struct ha_source *source = ha_row_view_fresh_source(page->view, row, side);
    if (!source || source_key(source) == page->last_source)
        return;
    bool changed = source->text && ha_map_get(&page->sources, !side, source_key(source)) == HA_NONE;
    if (if_changed && !changed)
        return;
    page->last_source = source_key(source);
    start_line(page, no_costs, changed ? "-+"[side] : ' ', HA_STYLE_DIM);
    ha_row_view_source(page->view, source);
    ha_term_newline(page->view->terminal);
}

static void put_line(struct page *page, const struct ha_diff_row *row, int side,
                     bool with_both_costs)
{
    struct ha_row_view *view = page->view;
    double costs[] = {row->cost[HA_BASE], row->cost[HA_NEW]};
    costs[!side] = with_both_costs ? costs[!side] : NAN;
    put_source_line(page, row, side, false);
    start_line(page, costs, ha_row_sign(view->diff, row, side), HA_STYLE_PLAIN);
    ha_term_space(view->terminal, INDENT);
    ha_row_view_instruction(view, row, side);
    ha_term_newline(view->terminal);
}

static bool has_label(const struct ha_pair_code *code, const struct ha_diff_row *row)
{
    const struct ha_instruction *a = ha_diff_instruction(code, row, HA_BASE);
    const struct ha_instruction *b = ha_diff_instruction(code, row, HA_NEW);
    return (a && a->label) || (b && b->label);
}

static bool is_edit(const struct ha_row_view *view, const struct ha_diff_row *row)
{
    return ha_row_sign(view->diff, row, HA_NEW) == '+';
}

/* Edited rows up to the next label: all that was, then all that is. Returns the row after them. */
static const struct ha_diff_row *put_edits(struct page *page, const struct ha_diff_row *first,
                                           const struct ha_diff_row *end)
{
    const struct ha_diff_row *after = first + 1;
    while (after < end && is_edit(page->view, after) && !has_label(page->view->code, after))
        after++;
    for (int side = 0; side < HA_SIDES; side++) {
        for (const struct ha_diff_row *row = first; row < after; row++) {
            if (row->row[side] != HA_NONE)
                put_line(page, row, side, false);
        }
    }
    return after;
}

static void put_rows(struct page *page, const struct ha_diff_row *row,
                     const struct ha_diff_row *end)
{
    while (row < end) {
        for (int side = 0; side < HA_SIDES; side++)
            put_label_line(page, row, side);
        if (is_edit(page->view, row)) {
            row = put_edits(page, row, end);
            continue;
        }
        put_source_line(page, row, HA_BASE, true);
        /* Noise that only the base has is worth a line only for its cost. */
        if (row->row[HA_NEW] != HA_NONE || row->cost[HA_BASE] > 0)
            put_line(page, row, row->row[HA_NEW] != HA_NONE, true);
        row++;
    }
}

static void put_fold(struct page *page, const struct ha_stretch *stretch)
{
    start_line(page, stretch->kind == HA_STRETCH_MOVED_AWAY ? no_costs : stretch->cost, ' ',
               HA_STYLE_DIM);
    ha_term_space(page->view->terminal, INDENT);
    ha_row_view_fold_text(page->view, stretch);
    ha_term_newline(page->view->terminal);
    page->last_source = 0;
}

static void put_remark(struct page *page, const double *costs, const char *text)
{
    struct ha_terminal *terminal = page->view->terminal;
    const char *dots = terminal->ascii ? "..." : "···";
    start_line(page, costs, ' ', HA_STYLE_DIM);
    ha_term_space(terminal, INDENT);
    ha_term_style(terminal, HA_STYLE_DIM);
    ha_putf(&terminal->scratch, "%s %s %s", dots, text, dots);
    ha_term_made(terminal);
    ha_term_newline(terminal);
    page->last_label = 0;
    page->last_source = 0;
}

static void put_headings(struct page *page)
{
    struct ha_terminal *terminal = page->view->terminal;
    ha_term_space(terminal, page->sign_first);
    ha_term_style(terminal, HA_STYLE_DIM);
    for (int side = 0; side < HA_SIDES; side++) {
        ha_put(&terminal->scratch, side == HA_BASE ? "base" : "new");
        ha_term_made_right(terminal, HA_COST_WIDTH);
    }
    ha_term_newline(terminal);
}

void ha_put_unified_rows(struct ha_row_view *view, bool sign_first)
{
    const struct ha_pair_code *code = view->code;
    HA_SCOPED(page_deinit) struct page page = {view, sign_first};
    view->terminal->out->failed |= !index_side(&page, HA_BASE) || !index_side(&page, HA_NEW);
    if (view->diff->unit != HA_COST_NONE)
        put_headings(&page);
    const struct ha_stretch *lead = code->lead;
    if (lead) {
        put_rows(&page, code->rows + lead->first, code->rows + lead->first + lead->count);
        put_remark(&page, no_costs, "that was where the cost moved most; now from the start");
    }
    for (uint32_t i = 0; i < code->stretch_count; i++) {
        const struct ha_stretch *stretch = &code->stretches[i];
        if (lead && stretch == lead)
            put_remark(&page, stretch->cost, "shown above");
        else if (stretch->kind == HA_STRETCH_SHOWN)
            put_rows(&page, code->rows + stretch->first,
                     code->rows + stretch->first + stretch->count);
        else
            put_fold(&page, stretch);
    }
}
