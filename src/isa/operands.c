#include "isa/operands.h"

#include <strings.h>

static void add_token(struct ha_operand *operand, const struct ha_token *token)
{
    if (!operand->first)
        operand->first = token;
    operand->end = token + 1;
    if (token->in_memory) {
        operand->is_memory = true;
    } else if (token->kind == HA_TOKEN_REGISTER) {
        if (!operand->name && !operand->is_memory) {
            operand->name = token;
            operand->family = (uint8_t)token->value;
        }
    } else if (token->kind == HA_TOKEN_IMMEDIATE || token->kind == HA_TOKEN_ADDRESS) {
        if (!operand->number)
            operand->number = token;
    }
}

void ha_operands_of(enum ha_syntax syntax, const struct ha_instruction *row,
                    struct ha_operands *operands)
{
    static const struct ha_operand empty = {.family = HA_NO_REGISTER};
    unsigned used = row->token_count;
    while (used && row->tokens[used - 1].operand >= HA_MAX_OPERANDS)
        used--;
    unsigned count = used ? row->tokens[used - 1].operand + 1u : 0;
    bool reversed = syntax == HA_SYNTAX_ATT || syntax == HA_SYNTAX_GO;
    operands->count = count;
    operands->at[0] = operands->at[1] = operands->at[2] = empty;
    for (unsigned i = 3; i < count; i++)
        operands->at[i] = empty;
    for (const struct ha_token *token = row->tokens; used--; token++) {
        if (token->operand < count)
            add_token(&operands->at[reversed ? count - 1 - token->operand : token->operand], token);
    }
}

static ha_register_set registers_among(const struct ha_token *tokens, size_t count)
{
    ha_register_set set = 0;
    uint64_t previous = HA_NO_REGISTER;
    for (size_t i = 0; i < count; i++) {
        const struct ha_token *token = &tokens[i];
        if (token->kind != HA_TOKEN_REGISTER)
            continue;
        set |= ha_register_bit((unsigned)token->value);
        if (previous < token->value && !token->in_memory && token[-1].kind == HA_TOKEN_TEXT &&
            memchr(token[-1].text, '-', token[-1].size)) {
            while (++previous < HA_MIN(token->value, HA_FIRST_SPECIAL_REGISTER))
                set |= ha_register_bit((unsigned)previous);
        }
        previous = token->value;
    }
    return set;
}

ha_register_set ha_operand_registers(const struct ha_operand *operand)
{
    return operand->first ? registers_among(operand->first, (size_t)(operand->end - operand->first))
                          : 0;
}

ha_register_set ha_row_registers(const struct ha_instruction *row)
{
    return registers_among(row->tokens, row->token_count);
}

bool ha_operand_says(const struct ha_operand *operand, const char *text)
{
    size_t size = strlen(text);
    for (const struct ha_token *token = operand->first; token != operand->end; token++) {
        for (size_t i = 0; token->kind == HA_TOKEN_TEXT && i + size <= token->size; i++) {
            if (ha_lower(token->text[i]) == text[0] &&
                strncasecmp(token->text + i, text, size) == 0)
                return true;
        }
    }
    return false;
}
