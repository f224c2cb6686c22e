/* Calls and jumps through registers whose values are known. */
#include "analysis/values/values.h"

static ha_error *name_call_through_cell(struct ha_analysis *analysis, const struct ha_step *steps,
                                        struct ha_instruction *call, uint32_t load)
{
    struct ha_value address = ha_address_of_operand(analysis, steps, &steps[load]);
    struct ha_instruction *loader = &analysis->code->rows[load];
    struct ha_reference reference;
    address.from_pc |= loader->reference.has_address;
    TRY(ha_describe_value(analysis, &address, HA_USE_CELL, NULL, &reference));
    const struct ha_instruction *named =
        reference.to.name || address.partial
            ? NULL
            : ha_named_row_of_chain(analysis, steps, address.made_from[0]);
    if (named && steps[load].effect.memory.displacement == 0)
        reference.to = named->reference.to;
    if (reference.to.kind != HA_REFERENT_CODE)
        return NULL;
    call->reference = reference;
    if (address.partial && loader != call && !ha_is_row_named(loader)) {
        loader->reference = reference;
        loader->address_part = true;
    }
    ha_share_with_builders(analysis, steps, address.partial ? loader : call, &address, &reference);
    return NULL;
}

static ha_error *name_call_through_register(struct ha_analysis *analysis,
                                            const struct ha_step *steps, uint32_t index)
{
    struct ha_instruction *call = &analysis->code->rows[index];
    uint32_t origin = steps[index].branches;
    struct ha_value address = ha_value_of(steps, origin);
    struct ha_reference reference;
    address.number = ha_wrap(analysis, address.number + steps[index].effect.value);
    address.made_from[0] = origin;
    address.derived = !address.partial;
    TRY(ha_describe_value(analysis, &address, HA_USE_BRANCH, NULL, &reference));
    const struct ha_instruction *named =
        reference.to.name ? NULL : ha_named_row_of_chain(analysis, steps, origin);
    if (named && named->reference.to.kind == HA_REFERENT_CODE)
        reference.to = named->reference.to;
    if (!reference.to.kind)
        return NULL;
    call->reference = reference;
    ha_share_with_builders(analysis, steps, call, &address, &reference);
    return NULL;
}

/* A linker's veneer loads the pc from the word after it. */
static void name_own_cell(const struct ha_analysis *analysis, const struct ha_instruction *jump)
{
    uint32_t index = ha_row_starting_at(analysis, jump->reference.address);
    struct ha_instruction *cell = index == HA_NONE ? NULL : &analysis->code->rows[index];
    if (cell && ha_instruction_is_data(cell) && jump->reference.to.name && !ha_is_row_named(cell)) {
        ha_mark_number_as_address(cell, false);
        cell->reference = (struct ha_reference){HA_USE_VALUE, .to = jump->reference.to};
        cell->address_part = true;
    }
}

ha_error *ha_name_indirect_branches(struct ha_analysis *analysis, const struct ha_step *steps)
{
    for (uint32_t index = 0; index < analysis->code->row_count; index++) {
        struct ha_instruction *row = &analysis->code->rows[index];
        const struct ha_step *step = &steps[index];
        enum ha_value_kind through = ha_value_of(steps, step->branches).kind;
        if (row->indirect && row->reference.use == HA_USE_CELL && row->reference.has_address)
            name_own_cell(analysis, row);
        if (!row->indirect || row->reference.to.name)
            continue;
        if (step->effect.memory.present && step->effect.memory.base != HA_NO_REGISTER &&
            ha_address_of_operand(analysis, steps, step).kind == HA_VALUE_CONSTANT)
            TRY(name_call_through_cell(analysis, steps, row, index));
        else if (through == HA_VALUE_LOADED)
            TRY(name_call_through_cell(analysis, steps, row, step->branches));
        else if (through == HA_VALUE_CONSTANT)
            TRY(name_call_through_register(analysis, steps, index));
    }
    return NULL;
}
