/* What a row does, by its instruction set's descriptor: to values, and to which registers. */
#include "isa/statement.h"

static const struct ha_isa *take_apart(enum ha_syntax syntax, const struct ha_instruction *row,
                                       struct ha_statement *statement)
{
    if (ha_instruction_is_data(row) || row->padding)
        return NULL;
    statement->row = row;
    statement->syntax =
        syntax == HA_SYNTAX_GO || ha_arch_is_x86(row->arch) ? syntax : HA_SYNTAX_INTEL;
    statement->mnemonic = ha_word_of_text(row->mnemonic);
    ha_operands_of(statement->syntax, row, &statement->operands);
    return row->arch ? ha_isa_of(row->arch) : NULL;
}

void ha_effect_of(enum ha_syntax syntax, const struct ha_instruction *row, struct ha_effect *effect)
{
    static const struct ha_effect nothing = {
        .destination = HA_NO_REGISTER,
        .source = HA_NO_REGISTER,
        .other = HA_NO_REGISTER,
        .branches = HA_NO_REGISTER,
        .memory = {.base = HA_NO_REGISTER, .index = HA_NO_REGISTER, .element = HA_ELEMENT_UNKNOWN}};
    struct ha_statement statement;
    const struct ha_isa *isa = take_apart(syntax, row, &statement);
    *effect = nothing;
    if (isa)
        isa->effect(&statement, effect);
    else if (row->undecoded)
        effect->clobbers = UINT32_MAX;
}

void ha_register_use_of(enum ha_syntax syntax, const struct ha_instruction *row,
                        struct ha_register_use *use)
{
    const ha_register_set constant = HA_REGISTER(HA_REGISTER_PC) | HA_REGISTER(HA_REGISTER_ZERO);
    struct ha_statement statement;
    const struct ha_isa *isa = take_apart(syntax, row, &statement);
    *use = (struct ha_register_use){0};
    if (isa)
        isa->use(&statement, use);
    else if (row->undecoded)
        ha_use_fixed(~constant, ~constant, use);
    use->fixed |= (use->reads | use->writes) & constant;
    use->writes &= ~constant;
}
