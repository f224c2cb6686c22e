/* The rows that build one address, and how they share its name. */
#include "analysis/values/values.h"

void ha_gather_chain(const struct ha_analysis *analysis, const struct ha_step *steps, uint32_t row,
                     struct ha_chain *chain)
{
    if (row >= analysis->code->row_count || chain->count + 2 > HA_LONGEST_CHAIN ||
        (steps[row].value.shared && chain->count))
        return;
    const struct ha_value *value = &steps[row].value;
    chain->rows[chain->count++] = &analysis->code->rows[row];
    uint32_t literal = value->literal ? ha_row_starting_at(analysis, value->table) : HA_NONE;
    if (literal != HA_NONE && ha_instruction_is_data(&analysis->code->rows[literal]))
        chain->rows[chain->count++] = &analysis->code->rows[literal];
    for (size_t i = 0; i < HA_COUNT(value->made_from) && !value->literal; i++)
        ha_gather_chain(analysis, steps, value->made_from[i], chain);
}

void ha_mark_number_as_address(struct ha_instruction *row, bool in_memory)
{
    ha_each (token, row->tokens, row->token_count) {
        if (token->kind == HA_TOKEN_ADDRESS && (token->in_memory || !in_memory))
            return;
        if (token->kind == HA_TOKEN_DISPLACEMENT ||
            (token->kind == HA_TOKEN_IMMEDIATE && (token->in_memory || !in_memory))) {
            token->kind = HA_TOKEN_ADDRESS;
            return;
        }
    }
}

bool ha_is_row_named(const struct ha_instruction *row)
{
    const struct ha_referent *to = &row->reference.to;
    if (ha_compare_text(to->name, HA_NAMELESS_POINTER) == 0)
        return false;
    return (to->name && to->kind != HA_REFERENT_CONSTANT) || to->kind == HA_REFERENT_TABLE ||
           row->target != HA_NONE || (row->address_part && to->name);
}

void ha_attach_to_chain(struct ha_analysis *analysis, const struct ha_step *steps, uint32_t last,
                        const struct ha_reference *reference, bool with_comment)
{
    struct ha_chain chain = {0};
    if (ha_value_of(steps, last).shared && !with_comment)
        return;
    ha_gather_chain(analysis, steps, last, &chain);
    for (size_t i = 0; i < chain.count; i++) {
        struct ha_instruction *row = chain.rows[i];
        ha_mark_number_as_address(row, false);
        if (ha_is_row_named(row))
            continue;
        row->reference = *reference;
        row->address_part = i > 0 || !with_comment;
    }
}

const struct ha_instruction *ha_named_row_of_chain(const struct ha_analysis *analysis,
                                                   const struct ha_step *steps, uint32_t last)
{
    struct ha_chain chain = {0};
    ha_gather_chain(analysis, steps, last, &chain);
    for (size_t i = 0; i < chain.count; i++) {
        if (ha_is_row_named(chain.rows[i]) && chain.rows[i]->reference.to.kind &&
            !chain.rows[i]->address_part)
            return chain.rows[i];
    }
    return NULL;
}

bool ha_address_varies(const struct ha_analysis *analysis, const struct ha_value *address)
{
    const struct ha_image *image = analysis->image;
    if (ha_is_generated(image, analysis->symbol) && address->number >= HA_LOWEST_ADDRESS)
        return true;
    return address->from_pc ||
           (image->kind != HA_IMAGE_ELF && !image->position_independent && address->number >> 32);
}

ha_error *ha_describe_value(struct ha_analysis *analysis, const struct ha_value *address,
                            enum ha_use use, const struct ha_memory_operand *access,
                            struct ha_reference *reference)
{
    *reference = (struct ha_reference){0};
    if (address->from_pc || !analysis->image->position_independent)
        TRY(ha_describe(analysis, address->number, use, access, reference));
    if (!reference->to.kind && ha_address_varies(analysis, address)) {
        reference->to.kind = HA_REFERENT_UNNAMED;
        reference->is_guess =
            !address->from_pc && !ha_is_generated(analysis->image, analysis->symbol);
    }
    return NULL;
}

void ha_share_with_builders(struct ha_analysis *analysis, const struct ha_step *steps,
                            struct ha_instruction *user, const struct ha_value *address,
                            const struct ha_reference *reference)
{
    uint32_t origin = address->made_from[0];
    struct ha_value built = ha_value_of(steps, origin);
    if (address->partial)
        ha_mark_number_as_address(user, !user->indirect || ha_traits_of(user->arch)->wide_operands);
    if (address->partial || !address->derived) {
        ha_attach_to_chain(analysis, steps, origin, reference, false);
    } else if (built.kind == HA_VALUE_CONSTANT && built.number == address->number &&
               !built.derived) {
        bool user_has_comment = user->reference.to.name && !ha_traits_of(user->arch)->wide_operands;
        ha_attach_to_chain(analysis, steps, origin, reference, !user_has_comment);
    }
}
