/* Finds the operands that are whole addresses. */
#include "analysis/steps.h"
#include "runtime/runtimes.h"

static ha_error *describe_token(struct ha_analysis *analysis, const struct ha_instruction *row,
                                const struct ha_token *token, struct ha_reference *reference)
{
    uint64_t number = ha_arch_pointer_size(row->arch) == 4 ? (uint32_t)token->value : token->value;
    *reference = (struct ha_reference){0};
    if (token->kind == HA_TOKEN_IMMEDIATE && !token->in_memory)
        return ha_has_role(row, HA_ROLE_TAKES_ADDRESS)
                   ? ha_describe_number(analysis, number, reference)
                   : NULL;
    struct ha_effect effect;
    ha_effect_of(analysis->code->syntax, row, &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    if (memory->present && !memory->is_opaque && memory->base == HA_NO_REGISTER &&
        memory->index == HA_NO_REGISTER)
        return ha_describe(analysis, number, row->indirect ? HA_USE_CELL : HA_USE_MEMORY, memory,
                           reference);
    return ha_describe_number(analysis, number, reference);
}

static ha_error *find_in_row(struct ha_analysis *analysis, struct ha_instruction *row)
{
    for (struct ha_token *token = row->tokens; token < row->tokens + row->token_count; token++) {
        if ((token->kind != HA_TOKEN_IMMEDIATE && token->kind != HA_TOKEN_DISPLACEMENT) ||
            token->value < HA_LOWEST_ADDRESS)
            continue;
        struct ha_reference found;
        TRY(describe_token(analysis, row, token, &found));
        if (!found.to.kind)
            continue;
        if (!row->reference.to.kind) {
            row->reference = found;
            token->kind = HA_TOKEN_ADDRESS;
        } else if (!row->reference.has_address || row->reference.address == found.address) {
            token->kind = HA_TOKEN_ADDRESS;
        } else if (found.to.name && !row->note) {
            /* A row has one reference, so a second address stays a number, with its name beside. */
            HA_AUTO_FREE struct ha_buffer name = {0};
            ha_put_referent(&name, &found.to);
            NEED(!name.failed && (row->note = ha_arena_str(analysis->arena, ha_buffer_str(&name))));
            token->named_in_note = true;
        }
    }
    return NULL;
}

/* A class's handle is passed to the runtime's helpers, or compared with what an object holds. */
static bool is_used_as_handle(const struct ha_code *code, uint32_t index)
{
    enum { REACH = 4 };
    struct ha_register_use made, use;
    ha_register_use_of(code->syntax, &code->rows[index], &made);
    for (uint32_t i = index + 1; i < HA_MIN(code->row_count, index + 1 + REACH); i++) {
        const struct ha_instruction *row = &code->rows[i];
        if (row->flow != HA_FLOW_NEXT)
            return row->flow == HA_FLOW_CALL && row->reference.to.name &&
                   ha_is_runtime_helper(ha_str_of(row->reference.to.name));
        ha_register_use_of(code->syntax, row, &use);
        struct ha_effect effect;
        ha_effect_of(code->syntax, row, &effect);
        if (use.reads & made.writes)
            return ha_has_role(row, HA_ROLE_COMPARES) && effect.memory.present &&
                   !effect.memory.displacement && effect.memory.index == HA_NO_REGISTER;
    }
    return false;
}

void ha_confirm_handles(const struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    for (uint32_t i = 0; ha_is_generated(analysis->image, analysis->symbol) && i < code->row_count;
         i++) {
        struct ha_reference *reference = &code->rows[i].reference;
        if (reference->is_guess && !code->rows[i].address_part && is_used_as_handle(code, i))
            reference->is_guess = false;
    }
}

ha_error *ha_find_absolute_addresses(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    if (!ha_traits_of(code->arch)->wide_operands || analysis->image->position_independent ||
        analysis->image->relocatable)
        return NULL;
    for (uint32_t row = 0; row < code->row_count; row++)
        TRY(find_in_row(analysis, &code->rows[row]));
    return NULL;
}
