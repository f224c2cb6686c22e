/* The value that one row makes of its inputs. */
#include "analysis/values/values.h"

enum { MOST_REPLACED = 4 };

static const struct ha_value unknown = {.made_from = {HA_NONE, HA_NONE}};

static struct ha_value constant(uint64_t number)
{
    return (struct ha_value){HA_VALUE_CONSTANT, number, {HA_NONE, HA_NONE}};
}

static bool has_number(const struct ha_value *value)
{
    return value->kind == HA_VALUE_CONSTANT || value->kind == HA_VALUE_INDEXED;
}

/* The value of row `from` with `amount` added. */
static struct ha_value offset_by(const struct ha_step *steps, uint32_t from, uint64_t amount)
{
    struct ha_value value = ha_value_of(steps, from);
    if (value.kind == HA_VALUE_UNKNOWN || value.kind == HA_VALUE_LOADED)
        return unknown;
    value.number += amount;
    if (value.kind == HA_VALUE_ENTRY)
        return value;
    value.derived = !value.partial;
    value.partial = value.shared = value.literal = value.completes = false;
    value.made_from[0] = from;
    value.made_from[1] = HA_NONE;
    return value;
}

/* The sum of two registers, of which the second is shifted. */
static struct ha_value sum_of(const struct ha_step *steps, uint32_t first, uint32_t second,
                              unsigned shift)
{
    struct ha_value a = ha_value_of(steps, first), b = ha_value_of(steps, second), sum;
    if (a.kind == HA_VALUE_CONSTANT && b.kind == HA_VALUE_ENTRY) {
        b.number = a.number + (b.number << shift);
        b.shift += shift;
        return b;
    }
    if (shift == 0 && b.kind == HA_VALUE_CONSTANT && (a.kind != HA_VALUE_CONSTANT || b.from_pc) &&
        !(a.kind == HA_VALUE_CONSTANT && a.from_pc))
        return sum_of(steps, second, first, 0);
    if (a.kind != HA_VALUE_CONSTANT)
        return unknown;
    sum = offset_by(steps, first, 0);
    sum.partial = a.partial;
    if (b.kind != HA_VALUE_CONSTANT) {
        sum.kind = HA_VALUE_INDEXED;
        return sum;
    }
    sum.number += b.number << shift;
    /* Arm's position-independent code adds a literal to the address of the GOT. */
    if (b.literal && a.from_pc) {
        sum.made_from[0] = second;
        sum.derived = false;
    }
    return sum;
}

/* 32-bit x86 adds an index and a table's offset to the GOT. What the index is does not matter. */
static uint32_t as_index(const struct ha_step *steps, uint32_t row, uint32_t beside,
                         uint64_t displacement)
{
    bool is_got = ha_is_base(steps, beside) && displacement;
    return is_got && ha_value_of(steps, row).kind == HA_VALUE_ENTRY ? HA_NONE : row;
}

static struct ha_value displaced_sum(const struct ha_step *steps, uint32_t first, uint32_t second,
                                     unsigned shift, uint64_t displacement)
{
    return sum_of(steps, as_index(steps, first, second, displacement),
                  as_index(steps, second, first, displacement), shift % 64);
}

struct ha_value ha_address_of_operand(const struct ha_analysis *analysis,
                                      const struct ha_step *steps, const struct ha_step *step)
{
    const struct ha_memory_operand *memory = &step->effect.memory;
    struct ha_value address = constant(0);
    if (!memory->present || memory->is_opaque)
        return unknown;
    if (memory->base != HA_NO_REGISTER && memory->index != HA_NO_REGISTER) {
        address = displaced_sum(steps, step->base, step->index, memory->shift,
                                (uint64_t)memory->displacement);
    } else if (memory->base != HA_NO_REGISTER) {
        address = offset_by(steps, step->base, 0);
        address.partial = ha_value_of(steps, step->base).partial;
    } else if (memory->index != HA_NO_REGISTER && !memory->shift &&
               ha_value_of(steps, step->index).literal) {
        /* Arm's "ldr r0, [pc, r0]", whose pc is in the displacement. */
        address = offset_by(steps, step->index, 0);
        address.from_pc = true;
        address.derived = false;
    } else if (memory->index != HA_NO_REGISTER) {
        address.kind = HA_VALUE_INDEXED;
    }
    address.number = ha_wrap(analysis, address.number + (uint64_t)memory->displacement);
    const struct ha_reference *site = &analysis->code->rows[step - steps].reference;
    if (analysis->image->relocatable && ha_traits_of(analysis->code->arch)->wide_operands &&
        site->has_address && memory->index != HA_NO_REGISTER)
        address.number = site->address;
    return has_number(&address) ? address : unknown;
}

static bool is_in_got(const struct ha_referent *to)
{
    return to->name && (ha_str_ends(ha_str_of(to->name), "@got") ||
                        strcmp(to->name, "_GLOBAL_OFFSET_TABLE_") == 0);
}

/* In an object file, a literal that holds an address has only the addend yet. */
static void relocate_literal(const struct ha_analysis *analysis, struct ha_value *value)
{
    uint32_t index = ha_row_starting_at(analysis, value->table);
    const struct ha_reference *site =
        index == HA_NONE ? NULL : &analysis->code->rows[index].reference;
    if (site && site->has_address && site->use == HA_USE_VALUE && !is_in_got(&site->to)) {
        value->number = site->address;
        value->from_pc = true;
    }
}

struct ha_value ha_value_loaded(const struct ha_analysis *analysis, const struct ha_step *steps,
                                const struct ha_step *step)
{
    const struct ha_memory_operand *memory = &step->effect.memory;
    const struct ha_symbol *symbol = analysis->symbol;
    struct ha_value address = ha_address_of_operand(analysis, steps, step), value = unknown;
    value.made_from[0] = address.made_from[0];
    if (address.kind == HA_VALUE_INDEXED && memory->size && memory->size <= 8) {
        value.kind = HA_VALUE_ENTRY;
        value.table = address.number;
        value.entry_size = memory->size;
        value.is_signed = memory->is_signed;
    } else if (address.kind == HA_VALUE_CONSTANT) {
        value.literal = !ha_traits_of(symbol->arch)->wide_operands &&
                        ha_symbol_offset(symbol, address.number) < symbol->size &&
                        ha_read_integer(analysis, address.number, memory->size, &value.number);
        value.kind = value.literal ? HA_VALUE_CONSTANT : HA_VALUE_LOADED;
        value.table = address.number;
        value.number = value.literal ? value.number : address.number;
    }
    if (value.literal && analysis->image->relocatable)
        relocate_literal(analysis, &value);
    return value;
}

/* 32-bit x86 gets the pc from a call, by a thunk or a pop, and adds the distance to the GOT. */
static bool finds_the_got(const struct ha_analysis *analysis, const struct ha_instruction *row,
                          const struct ha_effect *effect)
{
    if (!analysis->image->has_global_pointer || !ha_has_role(row, HA_ROLE_FINDS_GOT))
        return false;
    uint32_t pc = (uint32_t)(analysis->image->global_pointer - effect->value);
    uint32_t after_call = ha_row_starting_at(analysis, pc);
    return after_call != HA_NONE && after_call &&
           analysis->code->rows[after_call - 1].flow == HA_FLOW_CALL;
}

/* Assembly adds the distance to its own table there. The thunk gives the address of this row. */
static bool follows_thunk(const struct ha_analysis *analysis, const struct ha_instruction *row)
{
    if (row == analysis->code->rows || !row->has_address || analysis->image->relocatable ||
        row[-1].reference.use != HA_USE_BRANCH || !ha_has_role(row, HA_ROLE_FINDS_GOT))
        return false;
    const struct ha_reference *callee = &row[-1].reference;
    uint64_t code;
    if (callee->to.name && !callee->to.positional)
        return ha_str_starts(ha_str_of(callee->to.name), HA_PC_THUNK_NAME);
    return ha_read_integer(analysis, callee->address, 4, &code) && ha_is_pc_thunk((uint32_t)code);
}

static struct ha_value value_set(const struct ha_instruction *row, const struct ha_effect *effect)
{
    struct ha_value value = constant(effect->value);
    value.from_pc = effect->from_pc;
    value.partial = ha_has_role(row, HA_ROLE_PAGE) || ha_has_role(row, HA_ROLE_UPPER);
    return value;
}

static struct ha_value value_inserted(const struct ha_step *steps, uint32_t from,
                                      const struct ha_effect *effect)
{
    struct ha_value old = ha_value_of(steps, from);
    if (old.kind != HA_VALUE_CONSTANT)
        return unknown;
    struct ha_value value = constant((old.number & ~effect->mask) | effect->value);
    value.made_from[0] = from;
    return value;
}

/* In an object file the operand is still blank, and the relocation gives the whole address. */
static struct ha_value value_relocated(const struct ha_instruction *row,
                                       const struct ha_effect *effect, struct ha_value blank)
{
    if (ha_traits_of(row->arch)->uses_got_register &&
        ha_compare_text(row->reference.to.name, "_GLOBAL_OFFSET_TABLE_") == 0)
        blank = constant(0);
    else if (effect->operation != HA_OP_SET && effect->operation != HA_OP_INSERT)
        return blank;
    if (!row->reference.has_address || blank.kind != HA_VALUE_CONSTANT)
        return unknown;
    blank.number = row->reference.address;
    blank.from_pc = true;
    return blank;
}

static struct ha_value value_plus_pc(const struct ha_step *steps, uint32_t from,
                                     const struct ha_effect *effect)
{
    struct ha_value value = offset_by(steps, from, effect->pc + effect->value);
    value.from_pc = true;
    value.derived = false;
    return effect->pc && !effect->shift ? value : unknown;
}

/* Only a table's entry is followed through a change of width. */
static struct ha_value extended(struct ha_value value, const struct ha_effect *effect)
{
    value.is_signed |= effect->extension < 0 && -effect->extension == value.entry_size;
    return value.kind == HA_VALUE_ENTRY || value.kind == HA_VALUE_INDEXED ? value : unknown;
}

static struct ha_value value_added(const struct ha_step *steps, const struct ha_effect *effect,
                                   uint32_t source, uint32_t other)
{
    if (effect->other == HA_REGISTER_PC || effect->source == HA_REGISTER_PC)
        return value_plus_pc(steps, effect->other == HA_REGISTER_PC ? source : other, effect);
    struct ha_value value = displaced_sum(steps, source, other, effect->shift, effect->value);
    value.number += effect->value;
    value.completes = value.partial && value.from_pc && effect->value;
    value.partial &= !value.completes;
    value.derived |= value.completes;
    return effect->extension ? extended(value, effect) : value;
}

static struct ha_value entry_shifted(struct ha_value value, unsigned shift)
{
    if (value.kind != HA_VALUE_ENTRY || value.number || shift > 4)
        return unknown;
    value.shift += shift;
    return value;
}

/*
 * What was made under a condition is known only to the rows under the same one. Those under the
 * opposite one see what it replaced.
 */
uint32_t ha_input(const struct ha_step *steps, const struct ha_effect *effect,
                  const uint32_t *registers, unsigned family)
{
    uint32_t maker = family < HA_FIRST_VECTOR_REGISTER ? registers[family] : HA_NONE;
    for (unsigned i = 0; i < MOST_REPLACED && maker != HA_NONE && effect->condition &&
                         steps[maker].effect.condition == (effect->condition ^ 1);
         i++)
        maker = steps[maker].replaced;
    unsigned condition = maker == HA_NONE ? 0 : steps[maker].effect.condition;
    return !condition || condition == effect->condition ? maker : HA_NONE;
}

/* Adding 0 to a page completes an address, unless the page is just being moved elsewhere. */
static bool is_copy(const struct ha_step *steps, const struct ha_instruction *row,
                    const struct ha_effect *effect, uint32_t source)
{
    struct ha_value value = ha_value_of(steps, source);
    if (effect->operation != HA_OP_ADD || effect->value || effect->extension ||
        (effect->width == 4 && value.number >> 32))
        return false;
    /* A real move would be compressed. */
    bool is_addi = row->size == 4 && ha_has_role(row, HA_ROLE_ADDS_ZERO);
    return !value.partial ||
           (row->mnemonic[0] == 'm' && !is_addi && effect->destination != effect->source);
}

static struct ha_value value_made(const struct ha_analysis *analysis, const struct ha_step *steps,
                                  uint32_t index, const uint32_t *registers)
{
    const struct ha_instruction *row = &analysis->code->rows[index];
    const struct ha_effect *effect = &steps[index].effect;
    uint32_t source = ha_input(steps, effect, registers, effect->source);
    switch (effect->operation) {
    case HA_OP_SET:
        return value_set(row, effect);
    case HA_OP_INSERT:
        return value_inserted(steps, ha_input(steps, effect, registers, effect->destination),
                              effect);
    case HA_OP_ADD:
        if (effect->extension)
            return extended(ha_value_of(steps, source), effect);
        if (finds_the_got(analysis, row, effect))
            return steps[analysis->code->row_count].value;
        if (follows_thunk(analysis, row))
            return (struct ha_value){HA_VALUE_CONSTANT,
                                     row->address + effect->value,
                                     {HA_NONE, HA_NONE},
                                     .from_pc = true};
        return offset_by(steps, source, effect->value);
    case HA_OP_ADD_REGISTER:
        return value_added(steps, effect, source,
                           ha_input(steps, effect, registers, effect->other));
    case HA_OP_SHIFT:
        return entry_shifted(ha_value_of(steps, source), effect->shift);
    case HA_OP_LOAD:
        return ha_value_loaded(analysis, steps, &steps[index]);
    default:
        return unknown;
    }
}

uint32_t ha_evaluate(const struct ha_analysis *analysis, struct ha_step *steps, uint32_t index,
                     const uint32_t registers[HA_FIRST_VECTOR_REGISTER])
{
    struct ha_step *step = &steps[index];
    const struct ha_effect *effect = &step->effect;
    const struct ha_instruction *row = &analysis->code->rows[index];
    step->base =
        effect->memory.present ? ha_input(steps, effect, registers, effect->memory.base) : HA_NONE;
    step->index =
        effect->memory.present ? ha_input(steps, effect, registers, effect->memory.index) : HA_NONE;
    step->branches = ha_input(steps, effect, registers, effect->branches);
    step->replaced =
        effect->destination < HA_FIRST_VECTOR_REGISTER ? registers[effect->destination] : HA_NONE;
    if (analysis->has_thread_locals) {
        struct ha_value local = ha_thread_value(analysis, steps, index, registers);
        bool is_moved = effect->operation == HA_OP_ADD && !step->thread_use && !ha_has_number(row);
        if (local.kind == HA_VALUE_THREAD && !is_moved) {
            step->value = local;
            return index;
        }
        step->value = unknown;
    }
    if (effect->operation == HA_OP_OTHER || effect->operation == HA_OP_COMPARE)
        return HA_NONE;
    if (is_copy(steps, row, effect, ha_input(steps, effect, registers, effect->source))) {
        step->value = unknown;
        return effect->condition ? HA_NONE : ha_input(steps, effect, registers, effect->source);
    }
    struct ha_value value = value_made(analysis, steps, index, registers);
    if (analysis->image->relocatable && row->reference.to.kind)
        value = value_relocated(row, effect, value);
    if (value.kind == HA_VALUE_CONSTANT && effect->width == 4)
        value.number = (uint32_t)value.number;
    value.number = ha_wrap(analysis, value.number);
    step->value = value;
    return value.kind == HA_VALUE_UNKNOWN ? HA_NONE : index;
}
