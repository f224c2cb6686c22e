/*
 * Thread-local variables. The linker puts their distances from the thread pointer into the code,
 * where nothing marks them, and each new variable changes the others'.
 */
#include "analysis/values/values.h"

static const struct ha_value unknown = {.made_from = {HA_NONE, HA_NONE}};
static const struct ha_value thread_pointer = {HA_VALUE_THREAD, .made_from = {HA_NONE, HA_NONE}};

static bool is_bare(const struct ha_value *value)
{
    return !value->number && !value->table;
}

/* A library asks the loader where its variables are. */
static bool asks_loader(const struct ha_instruction *row)
{
    const char *callee = row->flow == HA_FLOW_CALL ? row->reference.to.name : NULL;
    return callee && callee[0] == '_' &&
           ha_str_starts(ha_str_of(callee + strspn(callee, "_")), "tls_get_addr");
}

/* These linkers keep that call in a static program, where it has no name once that is stripped. */
static bool may_ask_loader(const struct ha_instruction *row)
{
    return row->flow == HA_FLOW_CALL && row->reference.to.positional &&
           (ha_arch_is_arm32(row->arch) || ha_arch_is_riscv(row->arch));
}

/* No other function is given the address of cells in the GOT. */
static bool is_pair_of_cells(const struct ha_analysis *analysis, struct ha_value argument)
{
    struct ha_referent pair = {0};
    if (argument.kind == HA_VALUE_CONSTANT && argument.from_pc && !argument.shared &&
        !argument.partial)
        ha_error_destroy(ha_view_name(analysis->view, argument.number, HA_USE_THREAD_PAIR,
                                      analysis->arena, &pair));
    return pair.kind;
}

bool ha_may_use_thread_locals(const struct ha_analysis *analysis)
{
    const struct ha_image *image = analysis->image;
    const struct ha_code *code = analysis->code;
    bool is_linked = image->kind == HA_IMAGE_ELF
                         ? !image->relocatable
                         : image->kind == HA_IMAGE_LISTING && !image->position_independent &&
                               code->rows[0].has_address;
    if (!is_linked || ha_is_generated(image, analysis->symbol))
        return false;
    ha_each (row, code->rows, code->row_count) {
        if (ha_thread_use_of(row) || asks_loader(row) || may_ask_loader(row))
            return true;
    }
    return false;
}

/* What a register holds, with the row that made it as its first part. */
static struct ha_value held(const struct ha_analysis *analysis, const struct ha_step *steps,
                            unsigned family, uint32_t maker)
{
    if (family && family == ha_traits_of(analysis->code->arch)->thread_register)
        return thread_pointer;
    struct ha_value value = ha_value_of(steps, maker);
    value.made_from[0] = maker;
    value.made_from[1] = HA_NONE;
    return value;
}

/*
 * The sum of two values, of which one is from the thread pointer. What is added to that pointer
 * itself and is not known may be a variable's distance, so the sum is `partial` until it gets one.
 */
static struct ha_value sum(struct ha_value a, struct ha_value b, unsigned shift, bool has_distance)
{
    if (b.kind == HA_VALUE_THREAD)
        return shift || a.kind == HA_VALUE_THREAD ? unknown : sum(b, a, 0, has_distance);
    if (a.kind != HA_VALUE_THREAD)
        return unknown;
    bool was_bare = is_bare(&a);
    if (!shift && b.kind == HA_VALUE_CONSTANT && !b.from_pc) {
        a.number += b.number;
    } else if (!shift && b.kind == HA_VALUE_LOADED && was_bare && !has_distance) {
        a.table = b.number;
    } else {
        a.partial |= was_bare && !has_distance;
        return a;
    }
    a.partial &= !was_bare;
    a.made_from[1] = b.made_from[0];
    return a;
}

static bool is_distance_below(const struct ha_analysis *analysis, uint64_t number)
{
    return ha_isa_of(analysis->code->arch)->linking->thread_header == HA_VARIABLES_BELOW &&
           (int32_t)number < 0;
}

static struct ha_value address_of(const struct ha_analysis *analysis, const struct ha_step *steps,
                                  const struct ha_step *step)
{
    const struct ha_memory_operand *memory = &step->effect.memory;
    bool is_relative = step->thread_use == HA_THREAD_RELATIVE;
    bool has_distance = is_distance_below(analysis, (uint64_t)memory->displacement);
    if (!memory->present || (memory->is_opaque && !is_relative))
        return unknown;
    struct ha_value address = held(analysis, steps, memory->base, step->base);
    if (is_relative)
        address = memory->base == HA_NO_REGISTER ? thread_pointer
                                                 : sum(thread_pointer, address, 0, has_distance);
    if (memory->index != HA_NO_REGISTER)
        address = sum(address, held(analysis, steps, memory->index, step->index), memory->shift,
                      has_distance);
    address.number += (uint64_t)memory->displacement;
    return address;
}

static struct ha_value asked_of_loader(const struct ha_step *steps, uint32_t argument)
{
    struct ha_value cell = ha_value_of(steps, argument);
    return cell.kind != HA_VALUE_CONSTANT || cell.shared
               ? unknown
               : (struct ha_value){HA_VALUE_THREAD, .made_from = {HA_NONE, argument},
                                   .is_pair = true, .table = cell.number};
}

struct ha_value ha_thread_value(const struct ha_analysis *analysis, struct ha_step *steps,
                                uint32_t index, const uint32_t *registers)
{
    struct ha_effect *effect = &steps[index].effect;
    const struct ha_instruction *row = &analysis->code->rows[index];
    enum ha_thread_use use = steps[index].thread_use;
    uint32_t argument = registers[ha_traits_of(row->arch)->loader_argument];
    if (asks_loader(row) ||
        (may_ask_loader(row) && is_pair_of_cells(analysis, ha_value_of(steps, argument)))) {
        effect->destination = (uint8_t)ha_lowest_register(ha_convention_of(row->arch)->results);
        return asked_of_loader(steps, argument);
    }
    if ((use == HA_THREAD_GIVEN || use == HA_THREAD_ADDED) && effect->clobbers) {
        uint8_t to = effect->destination = (uint8_t)__builtin_ctz(effect->clobbers);
        return use == HA_THREAD_GIVEN
                   ? thread_pointer
                   : sum(thread_pointer, held(analysis, steps, to, registers[to]), 0, false);
    }
    if ((effect->operation != HA_OP_ADD && effect->operation != HA_OP_ADD_REGISTER) ||
        (effect->operation == HA_OP_ADD && effect->extension))
        return unknown;
    struct ha_value value =
        held(analysis, steps, effect->source, ha_input(steps, effect, registers, effect->source));
    if (effect->operation == HA_OP_ADD_REGISTER)
        value = sum(
            value,
            held(analysis, steps, effect->other, ha_input(steps, effect, registers, effect->other)),
            effect->shift, is_distance_below(analysis, effect->value));
    value.number += effect->value;
    return value;
}

static ha_error *find_variable(struct ha_analysis *analysis, const struct ha_value *address,
                               struct ha_referent *variable)
{
    const struct ha_linking *linking = ha_isa_of(analysis->code->arch)->linking;
    struct ha_referent cell = {HA_REFERENT_UNNAMED};
    *variable = (struct ha_referent){0};
    if (address->table)
        TRY(ha_view_name(analysis->view, address->table,
                         address->is_pair ? HA_USE_THREAD_PAIR : HA_USE_THREAD_CELL,
                         analysis->arena, &cell));
    int64_t distance = ha_sign_extend(address->number + (uint64_t)cell.offset,
                                      8 * ha_arch_pointer_size(analysis->code->arch));
    if (!cell.kind)
        return NULL;
    if (analysis->image->kind == HA_IMAGE_ELF)
        return ha_view_name(analysis->view, (uint64_t)distance, HA_USE_THREAD, analysis->arena,
                            variable);
    /* A listing does not tell where the variables end, only on which side they are. */
    if (linking->thread_header == HA_VARIABLES_BELOW ? distance < 0
                                                     : distance >= linking->thread_header)
        *variable = (struct ha_referent){HA_REFERENT_DATA, true, HA_THREAD_BLOCK_NAME, distance};
    return NULL;
}

/*
 * Gives the name to the rows that made the distance. An address on the way that is of another
 * variable serves as an anchor, so its name may differ between builds by itself.
 */
static void share_name(struct ha_analysis *analysis, const struct ha_step *steps,
                       const struct ha_value *value, const struct ha_reference *reference)
{
    for (unsigned left = HA_LONGEST_CHAIN; left--; value = &steps[value->made_from[0]].value) {
        if (value->made_from[1] != HA_NONE)
            ha_attach_to_chain(analysis, steps, value->made_from[1], reference, false);
        if (value->made_from[0] == HA_NONE && value->is_pair)
            analysis->code->rows[value->made_from[1]].address_part = true;
        if (value->made_from[0] == HA_NONE)
            return;
        struct ha_instruction *earlier = &analysis->code->rows[value->made_from[0]];
        struct ha_referent *to = &earlier->reference.to;
        to->positional |=
            to->kind == HA_REFERENT_DATA && to->name && strcmp(to->name, reference->to.name) != 0;
    }
}

static ha_error *name_row(struct ha_analysis *analysis, const struct ha_step *steps, uint32_t index)
{
    struct ha_instruction *row = &analysis->code->rows[index];
    const struct ha_step *step = &steps[index];
    bool is_access = step->effect.memory.present && step->value.kind != HA_VALUE_THREAD;
    struct ha_value value = is_access ? address_of(analysis, steps, step) : step->value;
    struct ha_reference reference = {is_access ? HA_USE_MEMORY : HA_USE_VALUE};
    bool adds_number =
        step->effect.operation == HA_OP_ADD ? ha_has_number(row) : step->effect.value;
    bool adds_distance = adds_number || value.made_from[1] != HA_NONE;
    if (value.kind != HA_VALUE_THREAD || value.partial || !(is_access || adds_distance) ||
        (row->reference.to.kind && row->flow != HA_FLOW_CALL))
        return NULL;
    TRY(find_variable(analysis, &value, &reference.to));
    if (!reference.to.name)
        return NULL;
    if (row->flow == HA_FLOW_CALL) {
        /* For a whole module, the cell is that of whichever variable comes first. */
        reference.to.positional = true;
        ha_attach_to_chain(analysis, steps, value.made_from[1], &reference, true);
        return NULL;
    }
    row->reference = reference;
    if (is_access || adds_number)
        ha_mark_number_as_address(row, is_access);
    share_name(analysis, steps, &value, &reference);
    return NULL;
}

ha_error *ha_name_thread_locals(struct ha_analysis *analysis, const struct ha_step *steps)
{
    for (uint32_t row = 0; row < analysis->code->row_count; row++)
        TRY(name_row(analysis, steps, row));
    return NULL;
}
