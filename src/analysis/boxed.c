/*
 * Pointers in the code of an unknown runtime: in a table, or as LuaJIT keeps them, in the payload
 * of a NaN under a tag.
 */
#include "analysis/steps.h"
#include "runtime/addresses.h"

enum { POINTER_BITS = 47, NAN_BITS = 13 };

static bool may_be_boxed(uint64_t number)
{
    return ~number >> (64 - NAN_BITS) == 0 &&
           ha_looks_like_a_pointer(number & ((1ull << POINTER_BITS) - 1));
}

static struct ha_token *immediate_of(const struct ha_instruction *row)
{
    ha_each (token, row->tokens, row->reference.to.kind ? 0 : row->token_count) {
        if (token->kind == HA_TOKEN_IMMEDIATE && !token->in_memory)
            return token;
    }
    return NULL;
}

static void mark(struct ha_instruction *row, uint64_t number)
{
    ha_mark_as_address(row, immediate_of(row));
    row->reference.address = number;
    row->reference.is_guess = true;
}

/* Whether the row stores the upper half of a word, and the next row the lower. */
static bool stores_halves(const struct ha_code *code, const struct ha_instruction *row)
{
    struct ha_effect upper, lower;
    ha_effect_of(code->syntax, row, &upper);
    ha_effect_of(code->syntax, row + 1, &lower);
    const struct ha_memory_operand *a = &upper.memory, *b = &lower.memory;
    return a->present && b->present && a->is_store && b->is_store && a->size == 4 && b->size == 4 &&
           a->base == b->base && a->index == b->index && a->displacement == b->displacement + 4;
}

void ha_find_boxed_pointers(const struct ha_code *code)
{
    for (uint32_t i = 0; i < code->row_count; i++) {
        struct ha_instruction *row = &code->rows[i];
        struct ha_token *number = immediate_of(row);
        const struct ha_token *next = i + 1 < code->row_count ? immediate_of(row + 1) : NULL;
        uint64_t joined = number && next ? number->value << 32 | (uint32_t)next->value : 0;
        if (number && ha_instruction_is_data(row) && row->size == 8 &&
            ha_looks_like_a_pointer(number->value)) {
            ha_mark_as_address(row, number);
        } else if (may_be_boxed(joined) && stores_halves(code, row)) {
            mark(row, joined);
            mark(row + 1, joined);
        } else if (number && number->value >> 32 != UINT32_MAX && may_be_boxed(number->value)) {
            mark(row, number->value);
        }
    }
}
