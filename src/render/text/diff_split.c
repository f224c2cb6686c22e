/* A pair's rows side by side. */
#include "render/text/diff_row.h"
#include "report/words/diff.h"

#include <math.h>

enum { LABEL_WIDTH = 6, HALF_WIDTH = 72 /* where there is no terminal to fit */ };

/* Each half is cut at its own edge. */
static void enter_half(struct ha_row_view *view, int side)
{
    struct ha_terminal *terminal = view->terminal;
    size_t half = view->diff->options->width ? view->diff->options->width / 2 : HALF_WIDTH;
    terminal->cut = false;
    terminal->width = side == HA_BASE              ? half - HA_MIN(half, 1)
                      : view->diff->options->width ? 2 * half
                                                   : SIZE_MAX;
    if (side == HA_BASE)
        return;
    ha_term_style(terminal, HA_STYLE_DIM);
    ha_term_tab(terminal, half, 0);
    ha_term_symbol(terminal, "│", '|');
}

static void put_half(struct ha_row_view *view, const struct ha_diff_row *row, int side)
{
    struct ha_terminal *terminal = view->terminal;
    const struct ha_instruction *instruction = ha_diff_instruction(view->code, row, side);
    ha_term_style(terminal, HA_STYLE_PLAIN);
    ha_row_view_cost(view, row->cost[side]);
    ha_term_space(terminal, 1);
    ha_row_view_sign(view, ha_row_sign(view->diff, row, side));
    ha_term_space(terminal, 1);
    size_t end = terminal->column + LABEL_WIDTH;
    if (instruction->label)
        ha_row_view_label(view, instruction);
    ha_term_tab(terminal, end, 1);
    ha_row_view_instruction(view, row, side);
}

/* Either row may be NULL. */
static void put_halves(struct ha_row_view *view, const struct ha_diff_row *const *rows)
{
    const struct ha_source *fresh[] = {ha_row_view_fresh_source(view, rows[HA_BASE], HA_BASE),
                                       ha_row_view_fresh_source(view, rows[HA_NEW], HA_NEW)};
    for (int side = 0; side < HA_SIDES && (fresh[HA_BASE] || fresh[HA_NEW]); side++) {
        enter_half(view, side);
        ha_row_view_cost(view, NAN);
        ha_term_space(view->terminal, 3);
        if (fresh[side])
            ha_row_view_source(view, fresh[side]);
        if (side == HA_NEW)
            ha_term_newline(view->terminal);
    }
    for (int side = 0; side < HA_SIDES; side++) {
        enter_half(view, side);
        if (rows[side])
            put_half(view, rows[side], side);
    }
    ha_term_newline(view->terminal);
}

static void put_fold(struct ha_row_view *view, const struct ha_stretch *stretch)
{
    for (int side = 0; side < HA_SIDES; side++) {
        struct ha_stretch own = *stretch;
        own.instructions[!side] = 0;
        enter_half(view, side);
        ha_row_view_cost(view, stretch->cost[side]);
        ha_term_space(view->terminal, 3 + LABEL_WIDTH);
        if (own.instructions[side])
            ha_row_view_fold_text(view, &own);
    }
    ha_term_newline(view->terminal);
}

/* Rows that only one side has stand beside those that only the other has. */
static void put_rows(struct ha_row_view *view, const struct ha_diff_row *first,
                     const struct ha_diff_row *end)
{
    for (const struct ha_diff_row *next[] = {first, first};;) {
        const struct ha_diff_row *rows[HA_SIDES];
        for (int side = 0; side < HA_SIDES; side++) {
            while (next[side] < end && next[side]->row[side] == HA_NONE)
                next[side]++;
            rows[side] = next[side] < end ? next[side] : NULL;
        }
        if (!rows[HA_BASE] && !rows[HA_NEW])
            return;
        bool together = rows[HA_BASE] == rows[HA_NEW];
        for (int side = 0; side < HA_SIDES; side++) {
            if (rows[side] && !together && rows[side]->row[!side] != HA_NONE)
                rows[side] = NULL;
            next[side] += rows[side] != NULL;
        }
        put_halves(view, rows);
    }
}

void ha_put_split_rows(struct ha_row_view *view)
{
    const struct ha_pair_code *code = view->code;
    for (int side = 0; side < HA_SIDES; side++) {
        enter_half(view, side);
        ha_term_style(view->terminal, HA_STYLE_DIM);
        ha_put(&view->terminal->scratch, side == HA_BASE ? "base" : "new");
        ha_term_made_right(view->terminal, HA_COST_WIDTH);
    }
    ha_term_newline(view->terminal);
    for (uint32_t i = 0; i < code->stretch_count; i++) {
        const struct ha_stretch *stretch = &code->stretches[i];
        if (stretch->kind == HA_STRETCH_SHOWN)
            put_rows(view, code->rows + stretch->first,
                     code->rows + stretch->first + stretch->count);
        else
            put_fold(view, stretch);
    }
}
