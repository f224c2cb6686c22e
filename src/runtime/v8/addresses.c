/* Finds the addresses among the numbers of V8's code. */
#include "runtime/addresses.h"
#include "runtime/v8/v8.h"

/* V8 adds 1 to the address of a heap object. No number of JavaScript's is written like that. */
bool ha_v8_is_address(const struct ha_symbol *symbol, uint64_t number)
{
    /* WebAssembly has the same tiers, and 64-bit integers, but no script. */
    return symbol->object && number % 8 == 1 && ha_looks_like_a_pointer(number - 1) &&
           ha_v8_is_compiled(symbol);
}

/* V8 reaches the functions and data of its own binary as distances from r13. */
static void mark_distances_from_root(struct ha_code *code)
{
    ha_each (row, code->rows, code->row_count) {
        struct ha_token *token = ha_large_number(row, HA_TOKEN_DISPLACEMENT);
        if (token && ha_has_base_register(row, "r13"))
            ha_mark_as_address(row, token);
    }
}

/* A compiled pattern compares characters in 32 bits, and loads only addresses in 64. */
static void mark_addresses_in_pattern(struct ha_code *code)
{
    enum { MOVABS_SIZE = 10 };
    ha_each (row, code->rows, code->row_count) {
        struct ha_token *token = ha_large_number(row, HA_TOKEN_IMMEDIATE);
        if (token && row->size == MOVABS_SIZE && ha_str_starts(ha_str_of(row->mnemonic), "mov"))
            ha_mark_as_address(row, token);
        else if (row->reference.to.kind == HA_REFERENT_CONSTANT)
            row->reference.to = (struct ha_referent){HA_REFERENT_UNNAMED};
    }
}

ha_error *ha_v8_mark_addresses(const struct ha_symbol *symbol, struct ha_code *code)
{
    if (code->arch != HA_ARCH_X86_64)
        return NULL;
    if (ha_v8_is_compiled(symbol))
        mark_distances_from_root(code);
    else if (ha_str_starts(ha_str_of(symbol->name), HA_V8_PATTERN_PREFIX ":"))
        mark_addresses_in_pattern(code);
    return NULL;
}
