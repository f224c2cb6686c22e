/* Finds the pointers among the numbers of compiled code that the JVM has not told of. */
#include "runtime/addresses.h"
#include "model/facts.h"
#include "runtime/java/java.h"

enum { USE_REACH = 8 };

static const struct ha_token *plain_register(const struct ha_instruction *row)
{
    ha_each (t, row->tokens, row->token_count) {
        if (t->kind == HA_TOKEN_REGISTER && !t->in_memory)
            return t;
    }
    return NULL;
}

/* Whether the next use of the row's register expands it to an address, as [r12+rcx*8] does. */
static bool is_expanded_next(const struct ha_code *code, const struct ha_instruction *row)
{
    const struct ha_token *own = plain_register(row);
    size_t reach = HA_MIN((size_t)(code->rows + code->row_count - row - 1), USE_REACH);
    for (; own && reach-- && ha_flow_goes_on(row->flow) && row->flow != HA_FLOW_CALL; row++) {
        const struct ha_instruction *next = row + 1;
        bool is_used = false;
        ha_each (t, next->tokens, next->token_count) {
            if (t->kind != HA_TOKEN_REGISTER || t->value != own->value)
                continue;
            if (t->in_memory && ha_has_base_register(next, "r12") &&
                t + 1 < next->tokens + next->token_count && ha_str_has(ha_token_str(t + 1), "8"))
                return true;
            is_used = true;
        }
        if (is_used)
            return false;
    }
    return false;
}

/* HotSpot keeps the heap's base in r12, and a pointer into the heap in 32 bits. */
static ha_error *mark_compressed_pointers(struct ha_code *code)
{
    HA_AUTO_FREE struct ha_map pointers = {0};
    ha_each (row, code->rows, code->row_count) {
        const struct ha_token *token = ha_large_number(row, HA_TOKEN_IMMEDIATE);
        if (!token || !ha_str_starts(ha_str_of(row->mnemonic), "mov") ||
            !is_expanded_next(code, row))
            continue;
        uint32_t *place = ha_map_place(&pointers, (uint32_t)token->value, 0);
        NEED(place);
        *place = 0;
    }
    ha_each (row, code->rows, code->row_count) {
        struct ha_token *token = ha_large_number(row, HA_TOKEN_IMMEDIATE);
        if (token && ha_map_get(&pointers, (uint32_t)token->value, 0) != HA_NONE)
            ha_mark_as_address(row, token);
    }
    return NULL;
}

/* Any of them may be a class, an object or a base, unless it is a small negative number. */
static void doubt_large_numbers(struct ha_code *code)
{
    ha_each (row, code->rows, code->row_count) {
        struct ha_token *token = ha_large_number(row, HA_TOKEN_IMMEDIATE);
        if (token && token->value >> 24 != 0xff) {
            ha_mark_as_address(row, token);
            row->reference.is_guess = true;
        }
    }
}

ha_error *ha_java_mark_addresses(const struct ha_symbol *symbol, struct ha_code *code)
{
    if (code->arch != HA_ARCH_X86_64 || !symbol->tier)
        return NULL;
    if (ha_str_starts(ha_str_of(symbol->tier), "C2"))
        TRY(mark_compressed_pointers(code));
    /* Every method has a safepoint poll. Without that site, the JVM ended before it was asked. */
    if (!symbol->listed && (!symbol->facts || !symbol->facts->sites.count))
        doubt_large_numbers(code);
    return NULL;
}
