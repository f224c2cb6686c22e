#include "analysis/estimate/assembly.h"

#include "isa/descriptor.h"

/* LLVM wants "dword ptr", and knows none of .NET's words for references. */
static void put_intel_text(struct ha_buffer *out, ha_str text)
{
    while (text.size) {
        size_t size = 0;
        while (size < text.size && ha_is_letter(text.data[size]))
            size++;
        ha_str word = ha_str_slice(text, 0, HA_MAX(size, 1));
        text = ha_str_from(text, word.size);
        if (ha_str_is(word, "gword") || ha_str_is(word, "bword"))
            ha_put(out, "qword ptr");
        else if (ha_str_ends(word, "word") || ha_str_ends(word, "byte") ||
                 ha_str_ends(word, "WORD") || ha_str_ends(word, "BYTE"))
            ha_putf(out, "%.*s ptr", HA_STR_ARGS(word));
        else if (!ha_str_is(word, "ptr") && !ha_str_is(word, "PTR"))
            ha_put_str(out, word);
    }
}

static void put_token(struct ha_buffer *out, const struct ha_instruction *row,
                      const struct ha_token *token, bool is_intel)
{
    bool is_x86 = ha_traits_of(row->arch)->wide_operands;
    bool is_place = token->kind == HA_TOKEN_LABEL ||
                    (token->kind >= HA_TOKEN_ADDRESS && !token->in_memory &&
                     (row->flow != HA_FLOW_NEXT || ha_has_role(row, HA_ROLE_PAGE)));
    if (is_place)
        ha_put(out, ".Lloop");
    else if (token->kind == HA_TOKEN_SYMBOL && is_x86)
        ha_put(out, token->text[0] == '$' ? "$1" : token->text[0] == '+' ? "+1" : "1");
    else if (token->kind == HA_TOKEN_TEXT && is_intel)
        put_intel_text(out, ha_token_str(token));
    else
        ha_put_str(out, ha_token_str(token));
}

static void put_row(struct ha_buffer *out, const struct ha_instruction *row, bool is_intel)
{
    size_t start = out->size;
    /* A prefix would be an instruction of its own. */
    ha_putf(out, "%s ", row->mnemonic);
    if (row->flow != HA_FLOW_NEXT && !row->indirect && ha_traits_of(row->arch)->wide_operands)
        ha_put(out, ".Lloop");
    else
        for (unsigned i = 0; i < row->token_count; i++)
            put_token(out, row, &row->tokens[i], is_intel);
    /* The text of a listing must not become a directive, such as .include. */
    for (size_t i = start; i < out->size; i++) {
        if (out->data[i] == ';' || out->data[i] == '"' || (uint8_t)out->data[i] < ' ')
            out->data[i] = ' ';
    }
    ha_put_char(out, '\n');
}

void ha_put_path_as_assembly(struct ha_buffer *out, const struct ha_loop_path *path)
{
    const struct ha_code *code = path->code;
    bool is_intel = ha_traits_of(code->arch)->has_syntaxes && code->syntax != HA_SYNTAX_ATT;
    ha_put(out, is_intel ? ".intel_syntax noprefix\n.Lloop:\n" : ".Lloop:\n");
    for (uint32_t i = 0; i < path->count; i++)
        put_row(out, &code->rows[path->rows[i]], is_intel);
}
