#include "model/code.h"

uint32_t ha_code_row_at(const struct ha_code *code, uint64_t offset)
{
    if (!code->row_count)
        return HA_NONE;
    /* Without branches, since those of a search cannot be predicted. */
    const struct ha_instruction *row = code->rows;
    for (uint32_t count = code->row_count; count > 1; count -= count / 2)
        row = row[count / 2].offset <= offset ? row + count / 2 : row;
    bool holds = row->has_offset && row->offset <= offset &&
                 (!row->size || offset - row->offset < row->size);
    return holds ? (uint32_t)(row - code->rows) : HA_NONE;
}

uint32_t ha_code_block_of(const struct ha_code *code, uint32_t row)
{
    return HA_FIRST_WHERE(i, code->block_count, code->blocks[i].first > row) - 1;
}

const struct ha_callee *ha_code_callees(const struct ha_code *code, uint32_t row, uint32_t *count)
{
    uint32_t first = HA_FIRST_WHERE(i, code->callee_count, code->callees[i].row >= row);
    *count = HA_FIRST_WHERE(i, code->callee_count, code->callees[i].row > row) - first;
    return *count ? &code->callees[first] : NULL;
}

ha_error *ha_code_copy(const struct ha_code *from, struct ha_arena *arena, struct ha_code *to)
{
    *to = (struct ha_code){.arch = from->arch,
                           .syntax = from->syntax,
                           .row_count = from->row_count,
                           .case_count = from->case_count};
    NEED(to->rows = ha_arena_copy(arena, from->rows, from->row_count, sizeof *to->rows));
    NEED(to->cases = ha_arena_copy(arena, from->cases, from->case_count, sizeof *to->cases));
    ha_each (row, to->rows, to->row_count)
        NEED(row->tokens =
                 ha_arena_copy(arena, row->tokens, row->token_count, sizeof *row->tokens));
    return NULL;
}

void ha_put_label(struct ha_buffer *out, const struct ha_instruction *row)
{
    ha_put(out, row->label <= 10 ? "L0" : "L");
    ha_put_decimal(out, row->label - 1);
}

void ha_put_mnemonic(struct ha_buffer *out, const struct ha_instruction *row)
{
    if (row->prefix) {
        ha_put(out, row->prefix);
        ha_put_char(out, ' ');
    }
    ha_put(out, row->mnemonic);
}

void ha_put_token(struct ha_buffer *out, const struct ha_code *code, const struct ha_token *token)
{
    if (token->kind == HA_TOKEN_LABEL)
        ha_put_label(out, &code->rows[token->value]);
    else
        ha_put_str(out, ha_token_str(token));
}

void ha_put_operands(struct ha_buffer *out, const struct ha_code *code,
                     const struct ha_instruction *row)
{
    for (unsigned i = 0; i < row->token_count; i++)
        ha_put_token(out, code, &row->tokens[i]);
}

void ha_put_instruction(struct ha_buffer *out, const struct ha_code *code,
                        const struct ha_instruction *row)
{
    ha_put_mnemonic(out, row);
    if (row->token_count)
        ha_put_char(out, ' ');
    ha_put_operands(out, code, row);
}

static bool operand_names_reference(const struct ha_instruction *row)
{
    const char *name = row->reference.to.name;
    for (unsigned i = 0; name && i < row->token_count; i++) {
        if (row->tokens[i].kind == HA_TOKEN_SYMBOL &&
            (row->tokens[i].text == name || ha_str_has(ha_token_str(&row->tokens[i]), name)))
            return row->reference.to.kind == HA_REFERENT_CODE ||
                   row->reference.to.kind == HA_REFERENT_DATA;
    }
    return false;
}

void ha_put_comment(struct ha_buffer *out, const struct ha_instruction *row)
{
    size_t start = out->size;
    if (!row->address_part && !row->reference.is_guess && !operand_names_reference(row))
        ha_put_referent(out, &row->reference.to);
    if (row->note && out->size > start)
        ha_put(out, "; ");
    if (row->note)
        ha_put(out, row->note);
}

void ha_put_target(struct ha_buffer *out, const struct ha_code *code,
                   const struct ha_instruction *row)
{
    if (row->target != HA_NONE)
        ha_put_label(out, &code->rows[row->target]);
    else if (row->flow != HA_FLOW_NEXT && row->reference.to.kind == HA_REFERENT_CODE)
        ha_put_referent_name(out, &row->reference.to);
}
