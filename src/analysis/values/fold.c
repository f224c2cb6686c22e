/* Addresses that are built over several rows, folded into one reference. */
#include "analysis/values/values.h"

static bool names_contents(enum ha_referent_kind kind)
{
    return kind == HA_REFERENT_DATA || kind == HA_REFERENT_BOX || kind == HA_REFERENT_CONSTANT;
}

/* A file's later anchors are evenly spaced, and so lie anywhere in a variable. */
static bool may_be_later_anchor(const struct ha_instruction *user, const struct ha_reference *base)
{
    return base->to.kind == HA_REFERENT_DATA && base->to.offset &&
           !ha_traits_of(user->arch)->wide_operands;
}

/* GCC reaches a file's variables from one anchor, by distances that change as others are added. */
static ha_error *mark_distance_from_anchor(struct ha_analysis *analysis, struct ha_instruction *row,
                                           const struct ha_value *base)
{
    const struct ha_referent *used = &row->reference.to;
    struct ha_reference anchor;
    if (used->kind != HA_REFERENT_DATA || analysis->image->kind != HA_IMAGE_ELF)
        return NULL;
    TRY(ha_describe_value(analysis, base, HA_USE_VALUE, NULL, &anchor));
    if (ha_compare_text(anchor.to.name, used->name) != 0 || may_be_later_anchor(row, &anchor))
        ha_mark_number_as_address(row, true);
    return NULL;
}

/* The same where the row makes the address of another object, or indexes one. */
static ha_error *name_beside_anchor(struct ha_analysis *analysis, const struct ha_step *steps,
                                    struct ha_instruction *row, const struct ha_value *address,
                                    bool in_memory)
{
    struct ha_value base = ha_value_of(steps, address->made_from[0]);
    struct ha_reference anchor, used;
    /* On x86 only assembly has anchors, which it makes from the pc and not from the GOT. */
    bool is_own_address = base.from_pc && base.made_from[0] == HA_NONE;
    if (analysis->image->kind != HA_IMAGE_ELF || base.number == address->number ||
        row->reference.to.kind || (ha_traits_of(row->arch)->wide_operands && !is_own_address))
        return NULL;
    TRY(ha_describe_value(analysis, &base, HA_USE_VALUE, NULL, &anchor));
    if (!base.from_pc && anchor.to.kind != HA_REFERENT_DATA)
        return NULL;
    TRY(ha_describe_value(analysis, address, HA_USE_VALUE, NULL, &used));
    /* What lies below may be an array's address less the first value of its index. */
    bool is_named = address->number > base.number
                        ? anchor.to.kind == HA_REFERENT_DATA || used.to.kind == HA_REFERENT_DATA
                        : used.to.kind == HA_REFERENT_DATA && !used.to.offset &&
                              address->kind == HA_VALUE_CONSTANT;
    is_named &= used.to.kind != HA_REFERENT_CODE && anchor.to.kind != HA_REFERENT_CODE &&
                ha_compare_text(anchor.to.name, used.to.name) != 0;
    if (is_named || (may_be_later_anchor(row, &anchor) && used.to.kind == HA_REFERENT_DATA)) {
        row->reference = used;
        ha_mark_number_as_address(row, in_memory);
    }
    return NULL;
}

/*
 * A row that completes an address gets the comment. One that uses a finished address gets it only
 * if it says more than the row that finished it: a field at an offset, or a constant's value.
 */
static ha_error *fold_memory_operand(struct ha_analysis *analysis, const struct ha_step *steps,
                                     uint32_t index)
{
    struct ha_instruction *row = &analysis->code->rows[index];
    const struct ha_memory_operand *access = &steps[index].effect.memory;
    struct ha_value address = ha_address_of_operand(analysis, steps, &steps[index]);
    bool completes = address.partial || !address.derived, exact = address.kind == HA_VALUE_CONSTANT;
    if (address.made_from[0] == HA_NONE || row->reference.to.kind)
        return NULL;
    /* Such a distance passes for an index, and then the row's own number is no place. */
    if (!exact && analysis->loads_distances && !access->shift &&
        ha_traits_of(row->arch)->wide_operands)
        return NULL;
    if (!exact && !completes)
        return address.kind == HA_VALUE_INDEXED
                   ? name_beside_anchor(analysis, steps, row, &address, true)
                   : NULL;
    struct ha_reference reference;
    TRY(ha_describe_value(analysis, &address, exact ? HA_USE_MEMORY : HA_USE_VALUE, access,
                          &reference));
    struct ha_value base = ha_value_of(steps, address.made_from[0]);
    bool is_elsewhere = base.number != address.number;
    if (!reference.to.kind || (!completes && !names_contents(reference.to.kind)))
        return NULL;
    if (completes || is_elsewhere || reference.to.kind == HA_REFERENT_CONSTANT)
        row->reference = reference;
    if (completes || reference.to.kind != HA_REFERENT_CONSTANT)
        ha_share_with_builders(analysis, steps, row, &address, &reference);
    return !completes && is_elsewhere ? mark_distance_from_anchor(analysis, row, &base) : NULL;
}

static ha_error *note_folded_number(struct ha_analysis *analysis, struct ha_instruction *row,
                                    const struct ha_value *value)
{
    if (value->made_from[0] != HA_NONE && !value->literal && !row->note)
        NEED(row->note =
                 ha_arena_printf(analysis->arena, "= 0x%llx", (unsigned long long)value->number));
    return NULL;
}

/*
 * A linker needs two rows or a literal for an address. And the literals of code that adds the pc to
 * some are all distances, even in a fixed-address program.
 */
static bool is_no_address(const struct ha_analysis *analysis, const struct ha_value *value)
{
    if (analysis->image->kind != HA_IMAGE_ELF || ha_traits_of(analysis->code->arch)->wide_operands)
        return false;
    return value->literal ? analysis->loads_distances : value->made_from[0] == HA_NONE;
}

static ha_error *fold_value(struct ha_analysis *analysis, const struct ha_step *steps,
                            uint32_t index, bool is_dereferenced)
{
    struct ha_instruction *row = &analysis->code->rows[index];
    const struct ha_value *value = &steps[index].value;
    struct ha_reference reference = row->reference;
    if (row->address_part || (value->made_from[0] == HA_NONE && value->from_pc && !value->shared &&
                              !value->literal && steps[index].effect.operation != HA_OP_ADD))
        return NULL;
    if (value->shared)
        reference = (struct ha_reference){HA_USE_VALUE,
                                          true,
                                          .address = value->number,
                                          {HA_REFERENT_DATA, .name = "_GLOBAL_OFFSET_TABLE_"}};
    else if (!ha_is_row_named(row) &&
             (value->from_pc || (is_dereferenced && ha_address_varies(analysis, value))))
        TRY(ha_describe_value(analysis, value, HA_USE_VALUE, NULL, &reference));
    else if (!ha_is_row_named(row) && !is_no_address(analysis, value))
        TRY(ha_describe_made_number(analysis, row, value->number, &reference));
    const struct ha_instruction *named =
        reference.to.name ? NULL : ha_named_row_of_chain(analysis, steps, index);
    if (named)
        reference.to = named->reference.to;
    if (!reference.to.kind)
        return note_folded_number(analysis, row, value);
    ha_attach_to_chain(analysis, steps, index, &reference, !named || ha_instruction_is_data(named));
    return NULL;
}

/* The pc that is added to what `load` gives, on some way on from row `at`; or 0. */
static uint64_t pc_added_to(const struct ha_code *code, const struct ha_step *steps,
                            const struct ha_effect *load, uint32_t at, unsigned *rows_left)
{
    uint8_t held = load->destination;
    for (; at < code->row_count && *rows_left; at++) {
        const struct ha_effect *effect = &steps[at].effect;
        const struct ha_instruction *row = &code->rows[at];
        --*rows_left;
        if (effect->operation == HA_OP_ADD_REGISTER && !effect->shift &&
            ((effect->source == held && effect->other == HA_REGISTER_PC) ||
             (effect->source == HA_REGISTER_PC && effect->other == held)))
            return effect->pc;
        bool is_alternative = effect->condition && load->condition;
        if ((effect->clobbers & ha_register_bit(held) && !is_alternative) ||
            row->flow == HA_FLOW_CALL)
            return 0;
        uint64_t pc =
            row->flow == HA_FLOW_NEXT ? 0 : pc_added_to(code, steps, load, row->target, rows_left);
        if (pc || !ha_flow_goes_on(row->flow))
            return pc;
    }
    return 0;
}

/* Where paths load different distances for one "add r0, pc", each load stands for its address. */
static ha_error *fold_joined_literal(struct ha_analysis *analysis, const struct ha_step *steps,
                                     uint32_t load)
{
    unsigned rows_left = 64;
    uint64_t pc = pc_added_to(analysis->code, steps, &steps[load].effect, load + 1, &rows_left);
    struct ha_value address = {HA_VALUE_CONSTANT, ha_wrap(analysis, steps[load].value.number + pc),
                               .from_pc = true};
    struct ha_reference reference;
    if (!pc || analysis->image->relocatable)
        return NULL;
    TRY(ha_describe_value(analysis, &address, HA_USE_VALUE, NULL, &reference));
    ha_attach_to_chain(analysis, steps, load, &reference, true);
    return NULL;
}

/* "lea eax, [ebx+eax*4+table]" */
static ha_error *fold_indexed_value(struct ha_analysis *analysis, const struct ha_value *value,
                                    struct ha_instruction *row)
{
    if (row->reference.to.kind)
        return NULL;
    ha_mark_number_as_address(row, true);
    return ha_describe_value(analysis, value, HA_USE_VALUE, NULL, &row->reference);
}

enum { EXTENDED = 1, DEREFERENCED = 2 };

static void mark_uses(const struct ha_code *code, const struct ha_step *steps, uint8_t *uses)
{
    ha_each (step, steps, code->row_count) {
        if (step->base != HA_NONE)
            uses[step->base] |= DEREFERENCED;
        if (step->value.kind == HA_VALUE_CONSTANT && !step->value.derived && !step->value.literal &&
            step->value.made_from[0] != HA_NONE)
            uses[step->value.made_from[0]] |= EXTENDED;
    }
}

/* Whether registers get bare distances: Arm's from the pc, or 32-bit x86's from the GOT. */
static bool loads_distances(const struct ha_code *code, const struct ha_step *steps)
{
    ha_each (step, steps, code->row_count) {
        bool adds_pc = step->effect.operation == HA_OP_ADD_REGISTER &&
                       step->value.kind == HA_VALUE_CONSTANT && step->value.from_pc;
        if (adds_pc ? ha_value_of(steps, step->value.made_from[0]).literal
                    : ha_takes_got_distance(&code->rows[step - steps]))
            return true;
    }
    return false;
}

ha_error *ha_fold_addresses(struct ha_analysis *analysis, const struct ha_step *steps)
{
    const struct ha_code *code = analysis->code;
    uint8_t *uses = ha_arena_new(analysis->arena, uint8_t, (size_t)code->row_count + 1);
    NEED(uses);
    mark_uses(code, steps, uses);
    analysis->loads_distances = loads_distances(code, steps);
    for (uint32_t row = 0; row < code->row_count; row++)
        TRY(fold_memory_operand(analysis, steps, row));
    for (uint32_t row = 0; row < code->row_count; row++) {
        const struct ha_value *value = &steps[row].value;
        bool finished = !value->derived && !value->partial && !(uses[row] & EXTENDED);
        if (value->literal && !(uses[row] & EXTENDED))
            TRY(fold_joined_literal(analysis, steps, row));
        if (value->completes)
            TRY(fold_indexed_value(analysis, value, &code->rows[row]));
        else if (value->kind == HA_VALUE_CONSTANT && (finished || value->shared))
            TRY(fold_value(analysis, steps, row, uses[row] & DEREFERENCED));
        else if (value->derived && steps[row].effect.operation == HA_OP_ADD &&
                 (value->kind == HA_VALUE_CONSTANT || value->kind == HA_VALUE_INDEXED))
            TRY(name_beside_anchor(analysis, steps, &code->rows[row], value, false));
    }
    return NULL;
}
