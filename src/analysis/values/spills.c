/* Stores to stack slots, loads from them, and moves of the stack pointer. */
#include "analysis/values/spills.h"

/* The registers that a plain load or store of whole words moves, in the order of their slots. */
static unsigned moved_registers(const struct ha_instruction *row, const struct ha_effect *effect,
                                uint8_t families[2])
{
    unsigned count = 0;
    if (!ha_has_role(row, HA_ROLE_WORD_ACCESS) ||
        (effect->memory.size && effect->memory.size < ha_arch_pointer_size(row->arch)))
        return 0;
    ha_each (token, row->tokens, row->token_count) {
        if (token->kind == HA_TOKEN_REGISTER && !token->in_memory && count < 2)
            families[count++] = (uint8_t)token->value;
    }
    return count;
}

/* Of the registers that a row moves as a pair. */
static unsigned size_of_each(const struct ha_instruction *row)
{
    struct ha_register first;
    return ha_register_find(row->arch, HA_SYNTAX_INTEL, ha_token_str(row->tokens), &first)
               ? first.shape
               : ha_arch_pointer_size(row->arch);
}

static void forget_based_on(const struct ha_slot_places *places, struct ha_slots *slots,
                            uint32_t bases)
{
    for (unsigned i = 0; i < places->count; i++)
        slots->known &= ~((bases >> places->at[i].base & 1) << i);
}

static void forget_overwritten(const struct ha_slot_places *places, struct ha_slots *slots,
                               uint8_t base, int64_t offset, int64_t size)
{
    for (unsigned i = 0; i < places->count; i++) {
        if (places->at[i].base == base && places->at[i].offset >= offset &&
            places->at[i].offset < offset + size)
            slots->known &= ~(1u << i);
    }
}

/* The slot's number, or the count if there is none. */
static unsigned find_slot(const struct ha_slot_places *places, uint8_t base, int64_t offset)
{
    unsigned i = 0;
    while (i < places->count && (places->at[i].base != base || places->at[i].offset != offset))
        i++;
    return i;
}

static void spill(struct ha_slot_places *places, struct ha_slots *slots, uint8_t base,
                  int64_t offset, uint32_t value)
{
    unsigned slot = find_slot(places, base, offset);
    if (slot == HA_MOST_SLOTS)
        return;
    places->count += slot == places->count;
    places->at[slot].base = base;
    places->at[slot].offset = (int32_t)offset;
    slots->known |= 1u << slot;
    slots->rows[slot] = value;
}

static void run_access(struct ha_slot_places *places, struct ha_slots *slots,
                       const struct ha_instruction *row, const struct ha_step *steps,
                       const struct ha_effect *effect, uint32_t *registers)
{
    const struct ha_memory_operand *memory = &effect->memory;
    bool is_from_top = memory->base == ha_convention_of(row->arch)->stack_pointer;
    int64_t offset = (int64_t)(int32_t)memory->displacement + (is_from_top ? slots->depth : 0);
    uint8_t families[2];
    unsigned count = moved_registers(row, effect, families), word = ha_arch_pointer_size(row->arch);
    int64_t size = memory->size ? memory->size : count ? size_of_each(row) : 16;
    if (memory->is_store) {
        forget_overwritten(places, slots, memory->base, offset, size * HA_MAX(count, 1));
    }
    if (size != word)
        return;
    for (unsigned i = 0; i < count && families[i] < HA_FIRST_VECTOR_REGISTER; i++, offset += word) {
        unsigned slot = find_slot(places, memory->base, offset);
        if (memory->is_store && ha_is_base(steps, registers[families[i]]))
            spill(places, slots, memory->base, offset, registers[families[i]]);
        else if (!memory->is_store && slots->known >> slot & 1)
            registers[families[i]] = slots->rows[slot];
    }
}

/* False if the row gives the stack pointer a value that is not known. */
static bool move_stack_pointer(struct ha_slots *slots, const struct ha_instruction *row,
                               const struct ha_effect *effect)
{
    uint8_t pointer = ha_convention_of(row->arch)->stack_pointer;
    uint32_t change;
    if (ha_has_role(row, HA_ROLE_PUSH))
        change = -ha_arch_pointer_size(row->arch);
    else if (ha_has_role(row, HA_ROLE_POP))
        change = ha_arch_pointer_size(row->arch);
    else if (effect->operation == HA_OP_ADD && effect->destination == pointer &&
             effect->source == pointer)
        change = (uint32_t)effect->value;
    else
        return row->flow == HA_FLOW_CALL || !(effect->clobbers >> pointer & 1);
    slots->depth = (int32_t)((uint32_t)slots->depth + change);
    return true;
}

void ha_run_spills(struct ha_slot_places *places, struct ha_slots *slots,
                   const struct ha_instruction *row, const struct ha_step *steps,
                   const struct ha_effect *effect, uint32_t *registers)
{
    const struct ha_convention *convention = ha_convention_of(row->arch);
    const struct ha_memory_operand *memory = &effect->memory;
    if (memory->present && !memory->is_opaque && memory->index == HA_NO_REGISTER &&
        (memory->base == convention->stack_pointer || memory->base == convention->frame_pointer) &&
        (memory->is_store || slots->known))
        run_access(places, slots, row, steps, effect, registers);
    uint32_t changed = effect->clobbers;
    if (move_stack_pointer(slots, row, effect))
        changed &= ~(1u << convention->stack_pointer);
    if (slots->known)
        forget_based_on(places, slots, changed);
}

bool ha_meet_slots(const struct ha_slot_places *places, struct ha_slots *known,
                   const struct ha_slots *other, const struct ha_step *steps, enum ha_arch arch)
{
    uint32_t before = known->known;
    for (unsigned i = 0; known->known >> i; i++) {
        /* A path at another depth comes from a call that does not return. */
        bool is_real = known->depth == other->depth ||
                       places->at[i].base != ha_convention_of(arch)->stack_pointer;
        if (is_real && known->known >> i & 1 &&
            (!(other->known >> i & 1) ||
             steps[known->rows[i]].value.number != steps[other->rows[i]].value.number))
            known->known &= ~(1u << i);
    }
    return known->known != before;
}
