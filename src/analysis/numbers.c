/* Finds the operands that are whole addresses. */
#include "analysis/steps.h"
#include "base/limits.h"
#include "runtime/runtimes.h"

/* A loop may count up to 0 from below, with the end of its array in the operand. Else 0. */
static int64_t first_index(const struct ha_code *code, const struct ha_instruction *row,
                           const struct ha_memory_operand *memory)
{
    enum { REACH = 64, LOWEST = -(1 << 24) };
    bool has_base = memory->base != HA_NO_REGISTER;
    unsigned counter = has_base ? memory->base : memory->index;
    if (!memory->present || has_base == (memory->index != HA_NO_REGISTER))
        return 0;
    for (unsigned back = 0; row-- > code->rows && back < REACH; back++) {
        struct ha_effect effect;
        ha_effect_of(code->syntax, row, &effect);
        int64_t value = ha_sign_extend(effect.value, 8 * ha_arch_pointer_size(row->arch));
        if (effect.clobbers >> counter & 1)
            return effect.operation == HA_OP_SET && value < 0 && value > LOWEST
                       ? value * (1 << memory->shift)
                       : 0;
    }
    return 0;
}

/* An index whose range does not start at 0 moves the operand to before its table. */
static ha_error *describe_indexed(struct ha_analysis *analysis, uint64_t number,
                                  const struct ha_memory_operand *memory,
                                  struct ha_reference *reference)
{
    struct ha_reference after;
    TRY(ha_describe_number(analysis, number, reference));
    if (reference->to.kind || analysis->image->kind != HA_IMAGE_ELF ||
        memory->base != HA_NO_REGISTER)
        return NULL;
    TRY(ha_describe_number(analysis, (number | (HA_TABLE_BIAS - 1)) + 1, &after));
    if (after.to.kind && after.to.kind != HA_REFERENT_CODE)
        *reference =
            (struct ha_reference){HA_USE_VALUE, true, .address = number, {HA_REFERENT_UNNAMED}};
    return NULL;
}

/*
 * A JIT compiler puts an array's address into the operand if it fits. With a base register that
 * could also be a distance, unless the process has memory of its own there.
 */
static ha_error *describe_array(struct ha_analysis *analysis, uint64_t number,
                                const struct ha_memory_operand *memory,
                                struct ha_reference *reference)
{
    struct ha_referent mapped = {HA_REFERENT_UNNAMED};
    if (memory->base != HA_NO_REGISTER)
        TRY(ha_view_name(analysis->view, number, HA_USE_MEMORY, analysis->arena, &mapped));
    if (mapped.kind == HA_REFERENT_UNNAMED)
        *reference = (struct ha_reference){HA_USE_VALUE, true, .address = number, mapped};
    return NULL;
}

static ha_error *describe_token(struct ha_analysis *analysis, const struct ha_instruction *row,
                                const struct ha_token *token, struct ha_reference *reference)
{
    uint64_t number = ha_arch_pointer_size(row->arch) == 4 ? (uint32_t)token->value : token->value;
    *reference = (struct ha_reference){0};
    bool is_immediate = token->kind == HA_TOKEN_IMMEDIATE && !token->in_memory;
    if (is_immediate && !ha_has_role(row, HA_ROLE_TAKES_ADDRESS))
        return NULL;
    struct ha_effect effect;
    ha_effect_of(analysis->code->syntax, row, &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    bool is_narrow =
        memory->present && memory->size && memory->size < ha_arch_pointer_size(row->arch);
    if (is_immediate)
        return is_narrow ? NULL : ha_describe_made_number(analysis, row, number, reference);
    if (memory->present && !memory->is_opaque && memory->base == HA_NO_REGISTER &&
        memory->index == HA_NO_REGISTER)
        return ha_describe(analysis, number, row->indirect ? HA_USE_CELL : HA_USE_MEMORY, memory,
                           reference);
    bool is_generated = ha_is_generated(analysis->image, analysis->symbol);
    int64_t first = is_generated ? 0 : first_index(analysis->code, row, memory);
    TRY(describe_indexed(analysis, number + (uint64_t)first, memory, reference));
    bool is_access = memory->present && memory->size && !memory->is_opaque;
    return !reference->to.kind && is_access && number <= INT32_MAX && is_generated
               ? describe_array(analysis, number, memory, reference)
               : NULL;
}

/* Its name stands in the note. */
static ha_error *add_second(struct ha_analysis *analysis, struct ha_instruction *row,
                            struct ha_token *token, const struct ha_reference *found)
{
    HA_AUTO_FREE struct ha_buffer name = {0};
    ha_put_referent(&name, &found->to);
    NEED(!name.failed && (row->second = ha_arena_copy(analysis->arena, found, 1, sizeof *found)));
    if (name.size && !row->note)
        NEED(row->note = ha_arena_str(analysis->arena, ha_buffer_str(&name)));
    token->is_second = true;
    return NULL;
}

static ha_error *find_in_row(struct ha_analysis *analysis, struct ha_instruction *row)
{
    ha_each (token, row->tokens, row->token_count) {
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
        } else if (!row->second) {
            TRY(add_second(analysis, row, token, &found));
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

static ha_error *move_to_first_index(struct ha_analysis *analysis, struct ha_instruction *row)
{
    struct ha_effect effect;
    if (!row->reference.has_address || row->flow != HA_FLOW_NEXT)
        return NULL;
    ha_effect_of(analysis->code->syntax, row, &effect);
    int64_t first = first_index(analysis->code, row, &effect.memory);
    return first ? ha_describe(analysis, row->reference.address + (uint64_t)first, HA_USE_VALUE,
                               NULL, &row->reference)
                 : NULL;
}

ha_error *ha_find_absolute_addresses(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    bool is_object = analysis->image->relocatable;
    if (!ha_traits_of(code->arch)->wide_operands ||
        (analysis->image->position_independent && !is_object))
        return NULL;
    for (uint32_t row = 0; row < code->row_count; row++)
        TRY((is_object ? move_to_first_index : find_in_row)(analysis, &code->rows[row]));
    return NULL;
}
