#include "render/text/diff_row.h"

#include "report/words/causes.h"
#include "report/words/diff.h"

enum { ADDRESS_WIDTH = 14, BYTES_WIDTH = 22, MNEMONIC_WIDTH = 8 };

static enum ha_style style_of(char sign, bool marked)
{
    if (sign == '-')
        return marked ? HA_STYLE_REMOVED_MARK : HA_STYLE_REMOVED;
    if (sign == '+')
        return marked ? HA_STYLE_ADDED_MARK : HA_STYLE_ADDED;
    if (sign == '~')
        return HA_STYLE_DIM;
    return marked ? HA_STYLE_LABEL : HA_STYLE_PLAIN;
}

void ha_row_view_sign(struct ha_row_view *view, char sign)
{
    ha_term_style(view->terminal, style_of(sign, false));
    if (sign == ' ')
        ha_term_space(view->terminal, 1);
    else
        ha_term_str(view->terminal, (ha_str){&sign, 1});
}

void ha_row_view_cost(struct ha_row_view *view, double cost)
{
    if (view->diff->unit == HA_COST_NONE)
        return;
    if (cost > (view->diff->unit >= HA_COST_SHARE ? 0.05 : 0))
        ha_put_diff_cost(&view->terminal->scratch, view->diff, cost);
    ha_term_made_right(view->terminal, HA_COST_WIDTH);
}

void ha_row_view_comment(struct ha_row_view *view, size_t column, enum ha_style style)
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

static void put_place(struct ha_row_view *view, const struct ha_instruction *row)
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

void ha_row_view_instruction(struct ha_row_view *view, const struct ha_diff_row *row, int side)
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
    ha_put_diff_row_evidence(&terminal->scratch, 0, view->diff, view->code, row, side);
    if (row->change == HA_CHANGE_REPLACED && !row->marks && !view->diff->options->bytes) {
        ha_put(&terminal->scratch, terminal->scratch.size ? "; " : "");
        ha_putf(&terminal->scratch, "%u bytes ", instruction->size);
        ha_put_hex_bytes(&terminal->scratch, instruction->bytes,
                         instruction->bytes ? instruction->size : 0);
    }
    ha_row_view_comment(view, start + HA_COMMENT_COLUMN,
                        marks & HA_MARK_COMMENT ? style_of(sign, true) : HA_STYLE_DIM);
}

const struct ha_source *ha_row_view_fresh_source(struct ha_row_view *view,
                                                 const struct ha_diff_row *row, int side)
{
    const struct ha_instruction *instruction =
        row ? ha_diff_instruction(view->code, row, side) : NULL;
    if (!instruction || !instruction->source || !view->diff->options->source ||
        ha_source_same(instruction->source, view->source[side]))
        return NULL;
    return view->source[side] = instruction->source;
}

void ha_row_view_source(struct ha_row_view *view, const struct ha_source *source)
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

void ha_row_view_fold_text(struct ha_row_view *view, const struct ha_stretch *stretch)
{
    struct ha_terminal *terminal = view->terminal;
    ha_term_style(terminal, HA_STYLE_DIM);
    ha_put(&terminal->scratch, terminal->ascii ? "... " : "··· ");
    ha_put_stretch(&terminal->scratch, view->code, stretch);
    ha_put(&terminal->scratch, terminal->ascii ? " ..." : " ···");
    ha_term_made(terminal);
    view->source[HA_BASE] = view->source[HA_NEW] = NULL;
}

void ha_row_view_label(struct ha_row_view *view, const struct ha_instruction *row)
{
    ha_term_style(view->terminal, HA_STYLE_LABEL);
    ha_put_label(&view->terminal->scratch, row);
    ha_put_char(&view->terminal->scratch, ':');
    ha_term_made(view->terminal);
}
