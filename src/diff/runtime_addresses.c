#include "diff/runtime_addresses.h"

#include "base/map.h"

/* No field, table entry or small constant is as far from zero as this. */
enum { LEAST_ADDRESS = 1 << 24, USE_REACH = 8 };

static bool is_large(const struct ha_token *token)
{
    return token->value + LEAST_ADDRESS >= 2 * (uint64_t)LEAST_ADDRESS;
}

static void mark(struct ha_instruction *row, struct ha_token *token)
{
    token->kind = HA_TOKEN_ADDRESS;
    row->reference = (struct ha_reference){.use = HA_USE_VALUE,
                                           .has_address = true,
                                           .address = token->value,
                                           .to.kind = HA_REFERENT_UNNAMED};
}

/* NULL if the row has none, or if it is known to refer to something. */
static struct ha_token *large_number(const struct ha_instruction *row, enum ha_token_kind kind)
{
    for (unsigned i = 0; !row->reference.to.kind && i < row->token_count; i++) {
        if (row->tokens[i].kind == kind && is_large(&row->tokens[i]))
            return &row->tokens[i];
    }
    return NULL;
}

/* The first register of an address, if it is the one named. */
static const struct ha_token *base_register(const struct ha_instruction *row, const char *name)
{
    for (const struct ha_token *t = row->tokens; t < row->tokens + row->token_count; t++) {
        if (t->in_memory && t->kind == HA_TOKEN_REGISTER)
            return ha_str_ends(ha_token_str(t), name) ? t : NULL;
    }
    return NULL;
}

/* V8 reaches the functions and data of its own binary as distances from r13. */
static ha_error *mark_distances_from_root(struct ha_code *code)
{
    for (struct ha_instruction *row = code->rows; row < code->rows + code->row_count; row++) {
        struct ha_token *token = large_number(row, HA_TOKEN_DISPLACEMENT);
        if (token && base_register(row, "r13"))
            mark(row, token);
    }
    return NULL;
}

/* A compiled pattern compares characters in 32 bits, and loads only addresses in 64. */
static ha_error *mark_addresses_in_pattern(struct ha_code *code)
{
    enum { MOVABS_SIZE = 10 };
    for (struct ha_instruction *row = code->rows; row < code->rows + code->row_count; row++) {
        struct ha_token *token = large_number(row, HA_TOKEN_IMMEDIATE);
        if (token && row->size == MOVABS_SIZE && ha_str_starts(ha_str_of(row->mnemonic), "mov"))
            mark(row, token);
        else if (row->reference.to.kind == HA_REFERENT_CONSTANT)
            row->reference.to = (struct ha_referent){HA_REFERENT_UNNAMED};
    }
    return NULL;
}

static const struct ha_token *plain_register(const struct ha_instruction *row)
{
    for (const struct ha_token *t = row->tokens; t < row->tokens + row->token_count; t++) {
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
        for (const struct ha_token *t = next->tokens; t < next->tokens + next->token_count; t++) {
            if (t->kind != HA_TOKEN_REGISTER || t->value != own->value)
                continue;
            if (t->in_memory && base_register(next, "r12") &&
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
    for (struct ha_instruction *row = code->rows; row < code->rows + code->row_count; row++) {
        const struct ha_token *token = large_number(row, HA_TOKEN_IMMEDIATE);
        if (!token || !ha_str_starts(ha_str_of(row->mnemonic), "mov") ||
            !is_expanded_next(code, row))
            continue;
        uint32_t *place = ha_map_place(&pointers, (uint32_t)token->value, 0);
        NEED(place);
        *place = 0;
    }
    for (struct ha_instruction *row = code->rows; row < code->rows + code->row_count; row++) {
        struct ha_token *token = large_number(row, HA_TOKEN_IMMEDIATE);
        if (token && ha_map_get(&pointers, (uint32_t)token->value, 0) != HA_NONE)
            mark(row, token);
    }
    return NULL;
}

ha_error *ha_mark_runtime_addresses(const struct ha_function *function, struct ha_code *code)
{
    static const struct {
        const char *tier;
        ha_error *(*mark)(struct ha_code *code);
    } rules[] = {{"sparkplug", mark_distances_from_root},
                 {"maglev", mark_distances_from_root},
                 {"turbofan", mark_distances_from_root},
                 {"C2", mark_compressed_pointers}};
    const char *tier = function->symbol->tier;
    if (code->arch != HA_ARCH_X86_64)
        return NULL;
    if (function->image->kind == HA_IMAGE_JIT &&
        ha_str_starts(ha_str_of(function->name), "RegExp:"))
        return mark_addresses_in_pattern(code);
    for (size_t i = 0; tier && i < HA_COUNT(rules); i++) {
        if (ha_str_starts(ha_str_of(tier), rules[i].tier))
            return rules[i].mark(code);
    }
    return NULL;
}
