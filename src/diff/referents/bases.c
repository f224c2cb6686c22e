#include "diff/referents/bases.h"

#include "diff/align/keys.h"
#include "diff/values/paths.h"
#include "isa/operands.h"

enum { MOST_PASSES = 50 };

/* A set of places has a bit for each general register, and then bits that stack slots share. */
enum { SLOT_BITS = 64 - HA_FIRST_VECTOR_REGISTER };

static bool is_got(const struct ha_referent *to)
{
    return ha_compare_text(to->name, "_GLOBAL_OFFSET_TABLE_") == 0;
}

bool ha_may_make_base(const struct ha_instruction *row)
{
    const struct ha_referent *to = &row->reference.to;
    if (ha_traits_of(row->arch)->wide_operands)
        return is_got(to);
    return row->flow == HA_FLOW_NEXT &&
           (to->kind == HA_REFERENT_DATA || to->kind == HA_REFERENT_UNNAMED);
}

/*
 * A disassembler gives an anchor the name of the first variable, and no other any name. What is
 * added to a page or the GOT has a name unless analysis lost them.
 */
static bool makes_nameless_base(const struct ha_instruction *row, const struct ha_effect *effect,
                                const struct ha_image *image)
{
    const struct ha_reference *reference = &row->reference;
    bool is_listed = image->kind == HA_IMAGE_LISTING;
    bool loads_variable = effect->memory.present && effect->memory.base != HA_NO_REGISTER &&
                          effect->memory.base != HA_REGISTER_PC;
    if (ha_has_role(row, HA_ROLE_PAGE))
        return true;
    if (!ha_may_make_base(row) || loads_variable)
        return false;
    return is_got(&reference->to) || !reference->to.name || reference->to.positional ||
           (is_listed && reference->has_address);
}

static uint64_t bit_of(unsigned family)
{
    return ha_is_general(family) ? UINT64_C(1) << family : 0;
}

/* 32-bit x86 pushes arguments, so one slot has many offsets. A pair takes two slots. */
static uint64_t bits_of_slot(const struct ha_instruction *row, struct ha_slot slot, bool is_pair)
{
    uint32_t index = (uint32_t)slot.offset / ha_arch_pointer_size(row->arch);
    uint64_t bits = UINT64_C(1) << index % SLOT_BITS | (uint64_t)is_pair << (index + 1) % SLOT_BITS;
    return (ha_traits_of(row->arch)->wide_operands ? UINT64_MAX : bits) << HA_FIRST_VECTOR_REGISTER;
}

/* The places that may hold a base after the item. */
static uint64_t run_item(const struct ha_form *form, const struct ha_item *item,
                         const struct ha_image *image, uint64_t held, bool *adds_to_base)
{
    const struct ha_instruction *row = ha_item_row(form, item);
    struct ha_effect effect;
    ha_effect_of(form->code->syntax, row, &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    unsigned operation = effect.condition ? effect.operation_if_met : effect.operation;
    bool adds = operation == HA_OP_ADD || operation == HA_OP_ADD_REGISTER;
    uint64_t inputs = memory->present ? bit_of(memory->base) | bit_of(memory->index)
                      : adds          ? bit_of(effect.source) | bit_of(effect.other)
                                      : 0;
    bool is_slot = item->slot.base != HA_NO_REGISTER && memory->present;
    uint64_t slot = is_slot ? bits_of_slot(row, item->slot, item->slot.operand > 1) : 0;
    /* Its value is not known without symbols. */
    unsigned global = ha_traits_of(row->arch)->global_register;
    held |= global && !image->has_global_pointer ? bit_of(global) : 0;
    *adds_to_base = inputs & held;
    bool passes_on = adds ? *adds_to_base && !effect.value && !ha_row_has_reference(row)
                          : !memory->is_store && held & slot;
    if (memory->is_store && (uint32_t)ha_row_registers(row) & held)
        held |= slot;
    if (row->flow == HA_FLOW_CALL)
        held &= ~(uint64_t)(uint32_t)ha_convention_of(row->arch)->results;
    held &= effect.condition ? UINT64_MAX : ~(uint64_t)effect.clobbers;
    if (passes_on || makes_nameless_base(row, &effect, image))
        held |= effect.clobbers & ~bit_of(form->stack_pointer) & ~bit_of(form->frame_pointer);
    return held;
}

ha_error *ha_find_nameless_distances(const struct ha_form *form, const struct ha_image *image,
                                     bool *found)
{
    HA_AUTO_FREE uint64_t *before = calloc((size_t)form->count + 1, sizeof *before);
    NEED(before);
    bool grows = !ha_traits_of(form->code->arch)->direct_addresses;
    uint64_t *astray = &before[form->count]; /* at jumps that may lead anywhere */
    for (unsigned pass = 0; grows && pass < MOST_PASSES; pass++) {
        grows = false;
        for (uint32_t i = 0; i < form->count; i++) {
            const struct ha_item *item = &form->items[i];
            before[i] |= i && !ha_flow_goes_on(item[-1].flow) && !item->labelled ? *astray : 0;
            uint64_t after = run_item(form, item, image, before[i], &found[i]);
            if (item->flow == HA_FLOW_JUMP && ha_item_row(form, item)->indirect) {
                grows |= (after & ~*astray) != 0;
                *astray |= after;
            }
            ha_each_successor (to, form, i) {
                grows |= to <= i && after & ~before[to];
                before[to] |= after;
            }
        }
    }
    return NULL;
}
