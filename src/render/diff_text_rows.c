#include "render/diff_text.h"
#include "render/diff_words.h"
#include "render/terminal.h"

#include <math.h>

enum {
    COST_WIDTH = 9,
    ADDRESS_WIDTH = 14,
    BYTES_WIDTH = 22,
    INDENT = 4,
    LABEL_WIDTH = 6,
    MNEMONIC_WIDTH = 8,
    COMMENT_COLUMN = 44, /* counted from the labels' column */
    HALF_WIDTH = 72,     /* of a side-by-side diff that has no terminal to fit */
};

static const double no_costs[HA_SIDES] = {NAN, NAN};

struct view {
    const struct ha_diff *diff;
    const struct ha_pair_code *code;
    struct ha_terminal *terminal;
    bool sign_first;
    size_t code_column;
    uint32_t *pair_of_loop[HA_SIDES];
    uint32_t last_label;
    const struct ha_source *source[HA_SIDES]; /* the last one shown */
};

static enum ha_style style_of(char sign, bool marked)
{
    if (sign == '-')
        return marked ? HA_STYLE_REMOVED_MARK : HA_STYLE_REMOVED;
    if (sign == '+')
        return marked ? HA_STYLE_ADDED_MARK : HA_STYLE_ADDED;
    return marked ? HA_STYLE_LABEL : HA_STYLE_PLAIN;
}

static void put_sign(struct view *view, char sign)
{
    ha_term_style(view->terminal, style_of(sign, false));
    if (sign == ' ')
        ha_term_space(view->terminal, 1);
    else
        ha_term_str(view->terminal, (ha_str){&sign, 1});
}

static void put_cost(struct view *view, double cost)
{
    if (view->diff->unit == HA_COST_NONE)
        return;
    if (cost > 0)
        ha_put_diff_cost(&view->terminal->scratch, view->diff, cost);
    ha_term_made_right(view->terminal, COST_WIDTH);
}

/* Everything to the left of the labels' column. */
static void start_line(struct view *view, const double *costs, char sign, enum ha_style style)
{
    if (view->sign_first)
        put_sign(view, sign);
    ha_term_style(view->terminal, style);
    for (int side = 0; side < HA_SIDES; side++)
        put_cost(view, costs[side]);
    ha_term_space(view->terminal, view->diff->unit == HA_COST_NONE ? 0 : 2);
    if (!view->sign_first)
        put_sign(view, sign);
    ha_term_space(view->terminal, 1);
    view->code_column = view->terminal->column;
}

/* Writes the scratch buffer, if it holds anything, as a comment. */
static void put_comment(struct view *view, size_t column, enum ha_style style)
{
    struct ha_terminal *terminal = view->terminal;
    if (!terminal->scratch.size)
        return;
    size_t latest = terminal->width - HA_MIN(terminal->width, terminal->scratch.size + 2);
    ha_term_tab(terminal, HA_MIN(column, latest), 2);
    ha_term_style(terminal, style);
    ha_term_text(terminal, "; ");
    ha_term_made(terminal);
}

static void put_place(struct view *view, const struct ha_instruction *row)
{
    struct ha_terminal *terminal = view->terminal;
    ha_term_style(terminal, HA_STYLE_DIM);
    if (view->diff->options->addresses && (row->has_address || row->has_offset)) {
        uint64_t place = row->has_address ? row->address : row->offset;
        ha_put_hex(&terminal->scratch, place, 1);
        ha_term_made_right(terminal, place >> 32 ? ADDRESS_WIDTH : ADDRESS_WIDTH / 2 + 1);
        ha_term_space(terminal, 2);
    }
    if (row->bytes && view->diff->options->bytes) {
        size_t end = terminal->column + BYTES_WIDTH;
        ha_put_hex_bytes(&terminal->scratch, row->bytes, row->size);
        ha_term_made(terminal);
        ha_term_tab(terminal, end, 1);
    }
}

static void put_instruction(struct view *view, const struct ha_diff_row *row, int side)
{
    struct ha_terminal *terminal = view->terminal;
    const struct ha_instruction *instruction = ha_diff_instruction(view->code, row, side);
    char sign = ha_row_sign(view->diff, row, side);
    unsigned marks = sign == ' ' ? 0 : row->marks;
    enum ha_style plain =
        sign == ' ' && instruction->padding ? HA_STYLE_DIM : style_of(sign, false);
    put_place(view, instruction);
    size_t start = terminal->column;
    ha_term_style(terminal, marks & HA_MARK_MNEMONIC ? style_of(sign, true) : plain);
    ha_put_mnemonic(&terminal->scratch, instruction);
    ha_term_made(terminal);
    ha_term_style(terminal, plain);
    ha_term_tab(terminal, start + MNEMONIC_WIDTH, 1);
    for (unsigned i = 0; i < instruction->token_count; i++) {
        const struct ha_token *token = &instruction->tokens[i];
        ha_term_style(terminal, ha_token_is_marked(token, marks) ? style_of(sign, true) : plain);
        ha_put_token(&terminal->scratch, &view->code->code[side], token);
        ha_term_made(terminal);
    }
    ha_term_style(terminal, plain);
    ha_put_comment(&terminal->scratch, instruction);
    if (row->change == HA_CHANGE_REPLACED && !row->marks && !view->diff->options->bytes) {
        ha_put(&terminal->scratch, terminal->scratch.size ? "; " : "");
        ha_putf(&terminal->scratch, "%u bytes ", instruction->size);
        ha_put_hex_bytes(&terminal->scratch, instruction->bytes,
                         instruction->bytes ? instruction->size : 0);
    }
    put_comment(view, start + COMMENT_COLUMN - INDENT,
                marks & HA_MARK_COMMENT ? style_of(sign, true) : HA_STYLE_DIM);
}

static const struct ha_loop_pair *loop_at(const struct view *view, const struct ha_diff_row *row,
                                          int side)
{
    const struct ha_code *code = &view->code->code[side];
    uint32_t loop =
        code->loop_count ? code->blocks[ha_code_block_of(code, row->row[side])].loop : HA_NONE;
    if (loop == HA_NONE || code->loops[loop].head != row->row[side])
        return NULL;
    return &view->code->loops[view->pair_of_loop[side][loop]];
}

static const double *block_costs(const struct view *view, const struct ha_diff_row *row)
{
    const struct ha_pair_code *code = view->code;
    uint32_t index = (uint32_t)(row - code->rows);
    uint32_t block = HA_FIRST_WHERE(i, code->block_count, code->blocks[i].row >= index);
    return block < code->block_count ? code->blocks[block].cost : no_costs;
}

/* Carries the totals of the loop or the block that starts there. */
static void put_label_line(struct view *view, const struct ha_diff_row *row, int side)
{
    const struct ha_instruction *instruction = ha_diff_instruction(view->code, row, side);
    bool apart = view->code->tally.rewritten && row->row[!side] == HA_NONE;
    if (!instruction || !instruction->label || (instruction->label == view->last_label && !apart))
        return;
    view->last_label = instruction->label;
    const struct ha_loop_pair *loop = loop_at(view, row, side);
    double costs[HA_SIDES];
    memcpy(costs, loop ? loop->cost : block_costs(view, row), sizeof costs);
    costs[!side] = apart ? NAN : costs[!side];
    start_line(view, costs, apart ? ha_row_sign(view->diff, row, side) : ' ', HA_STYLE_DIM);
    ha_term_style(view->terminal, HA_STYLE_LABEL);
    ha_put_label(&view->terminal->scratch, instruction);
    ha_put_char(&view->terminal->scratch, ':');
    ha_term_made(view->terminal);
    ha_put(&view->terminal->scratch, loop ? "loop" : fmax(costs[0], costs[1]) > 0 ? "block" : "");
    put_comment(view, view->code_column + COMMENT_COLUMN, HA_STYLE_DIM);
    ha_term_newline(view->terminal);
}

/* The source of the row's instruction, unless that side has just shown it. */
static const struct ha_source *fresh_source(struct view *view, const struct ha_diff_row *row,
                                            int side)
{
    const struct ha_instruction *instruction =
        row ? ha_diff_instruction(view->code, row, side) : NULL;
    if (!instruction || !instruction->source ||
        ha_source_same(instruction->source, view->source[side]))
        return NULL;
    return view->source[side] = instruction->source;
}

/* Its place, and of a listing's several lines of text the first. */
static void put_source(struct view *view, const struct ha_source *source)
{
    struct ha_buffer *line = &view->terminal->scratch;
    ha_str text = ha_str_trim(ha_str_of(source->text ? source->text : ""));
    ha_putf(line, "; %s", source->file ? ha_basename(source->file) : "");
    if (source->line)
        ha_putf(line, "%s%u  ", source->file ? ":" : "line ", source->line);
    ha_put_str(line, ha_str_trim(ha_str_cut(&text, '\n')));
    ha_put(line, text.size ? " …" : "");
    ha_term_style(view->terminal, HA_STYLE_SOURCE);
    ha_term_made(view->terminal);
}

static void put_source_lines(struct view *view, const struct ha_diff_row *row)
{
    const struct ha_source *before[] = {view->source[HA_BASE], view->source[HA_NEW]};
    const struct ha_source *fresh[] = {fresh_source(view, row, HA_BASE),
                                       fresh_source(view, row, HA_NEW)};
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_source *other = fresh[!side] ? fresh[!side] : before[!side];
        if (!fresh[side])
            continue;
        bool shared = other && (other->text ? ha_compare_text(other->text, fresh[side]->text) == 0
                                            : other->line == fresh[side]->line);
        if (shared && (side == HA_BASE || !fresh[HA_BASE]))
            continue;
        start_line(view, no_costs, shared ? ' ' : "-+"[side], HA_STYLE_DIM);
        put_source(view, fresh[side]);
        ha_term_newline(view->terminal);
    }
}

static void put_unified_row(struct view *view, const struct ha_diff_row *row)
{
    bool one_line = row->row[HA_NEW] != HA_NONE && !ha_row_stands_out(view->diff, row);
    bool twins = row->change == HA_CHANGE_MOVED && row->twin != HA_NONE;
    for (int side = 0; side < HA_SIDES; side++)
        put_label_line(view, row, side);
    put_source_lines(view, row);
    for (int side = one_line; side < HA_SIDES; side++) {
        double costs[] = {row->cost[HA_BASE], row->cost[HA_NEW]};
        costs[!side] = one_line || twins ? costs[!side] : NAN;
        bool is_idle_noise =
            ha_row_sign(view->diff, row, side) == ' ' && side == HA_BASE && !(costs[side] > 0);
        if (row->row[side] == HA_NONE || is_idle_noise)
            continue;
        start_line(view, costs, ha_row_sign(view->diff, row, side), HA_STYLE_PLAIN);
        ha_term_space(view->terminal, INDENT);
        put_instruction(view, row, side);
        ha_term_newline(view->terminal);
    }
}

static void put_fold_text(struct view *view, const struct ha_stretch *stretch)
{
    struct ha_terminal *terminal = view->terminal;
    ha_term_style(terminal, HA_STYLE_DIM);
    ha_put(&terminal->scratch, terminal->ascii ? "... " : "··· ");
    ha_put_stretch(&terminal->scratch, view->code, stretch);
    ha_put(&terminal->scratch, terminal->ascii ? " ..." : " ···");
    ha_term_made(terminal);
    view->source[HA_BASE] = view->source[HA_NEW] = NULL;
}

static void put_unified_stretch(struct view *view, const struct ha_stretch *stretch)
{
    if (stretch->kind != HA_STRETCH_SHOWN) {
        start_line(view, stretch->kind == HA_STRETCH_MOVED_AWAY ? no_costs : stretch->cost, ' ',
                   HA_STYLE_DIM);
        ha_term_space(view->terminal, INDENT);
        put_fold_text(view, stretch);
        ha_term_newline(view->terminal);
        return;
    }
    for (uint32_t i = 0; i < stretch->count; i++)
        put_unified_row(view, &view->code->rows[stretch->first + i]);
}

/* Side by side, each half is cut at its own edge. */
static void enter_half(struct view *view, int side)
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

static void put_half(struct view *view, const struct ha_diff_row *row, int side)
{
    struct ha_terminal *terminal = view->terminal;
    const struct ha_instruction *instruction = ha_diff_instruction(view->code, row, side);
    ha_term_style(terminal, HA_STYLE_PLAIN);
    put_cost(view, row->cost[side]);
    ha_term_space(terminal, 1);
    put_sign(view, ha_row_sign(view->diff, row, side));
    ha_term_space(terminal, 1);
    size_t end = terminal->column + LABEL_WIDTH;
    if (instruction->label) {
        ha_term_style(terminal, HA_STYLE_LABEL);
        ha_put_label(&terminal->scratch, instruction);
        ha_put_char(&terminal->scratch, ':');
        ha_term_made(terminal);
    }
    ha_term_tab(terminal, end, 1);
    put_instruction(view, row, side);
}

/* Either row may be NULL. */
static void put_halves(struct view *view, const struct ha_diff_row *const *rows)
{
    const struct ha_source *fresh[] = {fresh_source(view, rows[HA_BASE], HA_BASE),
                                       fresh_source(view, rows[HA_NEW], HA_NEW)};
    for (int side = 0; side < HA_SIDES && (fresh[HA_BASE] || fresh[HA_NEW]); side++) {
        enter_half(view, side);
        put_cost(view, NAN);
        ha_term_space(view->terminal, 3);
        if (fresh[side])
            put_source(view, fresh[side]);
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

/* Rows that only one side has stand beside those that only the other has. */
static void put_split_stretch(struct view *view, const struct ha_stretch *stretch)
{
    const struct ha_diff_row *end = view->code->rows + stretch->first + stretch->count;
    const struct ha_diff_row *next[] = {end - stretch->count, end - stretch->count};
    for (int side = 0; side < HA_SIDES && stretch->kind != HA_STRETCH_SHOWN; side++) {
        enter_half(view, side);
        put_cost(view, stretch->cost[side]);
        ha_term_space(view->terminal, 3 + LABEL_WIDTH);
        struct ha_stretch own = *stretch;
        own.instructions[!side] = 0;
        if (own.instructions[side])
            put_fold_text(view, &own);
        if (side == HA_NEW)
            ha_term_newline(view->terminal);
    }
    while (stretch->kind == HA_STRETCH_SHOWN) {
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

static void put_headings(struct view *view, bool split)
{
    for (int side = 0; side < HA_SIDES; side++) {
        if (split)
            enter_half(view, side);
        ha_term_space(view->terminal, side == HA_BASE && view->sign_first);
        ha_term_style(view->terminal, HA_STYLE_DIM);
        ha_put(&view->terminal->scratch, side == HA_BASE ? "base" : "new");
        ha_term_made_right(view->terminal, COST_WIDTH);
    }
    ha_term_newline(view->terminal);
}

void ha_put_pair_rows(struct ha_buffer *out, const struct ha_diff *diff,
                      const struct ha_pair_code *code, bool plain)
{
    HA_AUTO_TERMINAL struct ha_terminal terminal = ha_terminal_of(out, diff->options);
    HA_AUTO_FREE uint32_t *pairs = calloc(2 * (size_t)code->loop_count + 1, sizeof *pairs);
    if (!pairs) {
        out->failed = true;
        return;
    }
    terminal.color &= !plain;
    terminal.width = plain ? SIZE_MAX : terminal.width;
    struct view view = {diff, code, &terminal, plain,
                        .pair_of_loop = {pairs, pairs + code->loop_count}};
    for (uint32_t i = 0; i < 2 * code->loop_count; i++) {
        uint32_t loop = code->loops[i / 2].loop[i % 2];
        if (loop != HA_NONE)
            view.pair_of_loop[i % 2][loop] = i / 2;
    }
    bool split = diff->options->side_by_side && !plain;
    if (split || diff->unit != HA_COST_NONE)
        put_headings(&view, split);
    for (uint32_t i = 0; i < code->stretch_count; i++)
        (split ? put_split_stretch : put_unified_stretch)(&view, &code->stretches[i]);
}
