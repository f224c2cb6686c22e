#include "runtime/addresses.h"

/* No field, table entry or small constant is as far from zero as this. */
enum { LEAST_ADDRESS = 1 << 24 };

bool ha_looks_like_a_pointer(uint64_t number)
{
    return number >> 32 && !(number >> 48) && number % 4 == 0 && number % 100000 != 0 &&
           number & 0xffff && __builtin_popcountll(number ^ number >> 1) > 6 &&
           (number >> 32 > 0xff || (number >> 16 & 0xffff) > 0xff) &&
           (number & 0xff00ff00ff00) != 0;
}

struct ha_token *ha_large_number(const struct ha_instruction *row, enum ha_token_kind kind)
{
    for (unsigned i = 0; !row->reference.to.kind && i < row->token_count; i++) {
        struct ha_token *token = &row->tokens[i];
        if (token->kind == kind && token->value + LEAST_ADDRESS >= 2 * (uint64_t)LEAST_ADDRESS)
            return token;
    }
    return NULL;
}

bool ha_has_base_register(const struct ha_instruction *row, const char *name)
{
    ha_each (t, row->tokens, row->token_count) {
        if (t->in_memory && t->kind == HA_TOKEN_REGISTER)
            return ha_str_ends(ha_token_str(t), name);
    }
    return false;
}

void ha_mark_as_address(struct ha_instruction *row, struct ha_token *token)
{
    token->kind = HA_TOKEN_ADDRESS;
    row->reference = (struct ha_reference){.use = HA_USE_VALUE,
                                           .has_address = true,
                                           .address = token->value,
                                           .to.kind = HA_REFERENT_UNNAMED};
}
