/* Pointers that start before an array or mark its end, and so seem to lead to its neighbour. */
#include "analysis/values/values.h"
#include "isa/operands.h"

/* How many rows after the one that makes it a bound, or a pointer's first use, is looked for. */
enum { BOUND_REACH = 200, STEP_REACH = 64 };

static bool steps_before_access(const struct ha_instruction *row)
{
    const struct ha_token *last = row->token_count ? &row->tokens[row->token_count - 1] : NULL;
    return last && ha_str_ends(ha_token_str(last), "!");
}

/* The row that first uses what `taker` makes, if that is to reach memory; else HA_NONE. */
static uint32_t first_access(const struct ha_code *code, uint32_t taker, struct ha_effect *effect)
{
    ha_effect_of(code->syntax, &code->rows[taker], effect);
    unsigned pointer = effect->destination;
    for (uint32_t i = taker + 1; i < HA_MIN(code->row_count, taker + STEP_REACH); i++) {
        const struct ha_instruction *row = &code->rows[i];
        if (row->flow == HA_FLOW_RETURN ||
            (row->flow == HA_FLOW_CALL &&
             !(ha_register_bit(pointer) & ha_convention_of(code->arch)->preserved)))
            break;
        if (!(ha_row_registers(row) & ha_register_bit(pointer)))
            continue;
        ha_effect_of(code->syntax, row, effect);
        if (effect->operation != HA_OP_ADD || !effect->value || effect->destination == pointer)
            return effect->memory.present && effect->memory.base == pointer ? i : HA_NONE;
    }
    return HA_NONE;
}

/* The small number that was last put into the register before the row; else 0. */
static uint64_t start_of_index(const struct ha_code *code, uint32_t access, unsigned index)
{
    enum { LARGEST_START = 64 };
    for (uint32_t i = access; index != HA_NO_REGISTER && i-- && access - i < 2 * STEP_REACH;) {
        struct ha_effect effect;
        if (!(ha_row_registers(&code->rows[i]) & ha_register_bit(index)))
            continue;
        ha_effect_of(code->syntax, &code->rows[i], &effect);
        if (effect.clobbers & ha_register_bit(index))
            return effect.operation == HA_OP_SET && effect.value <= LARGEST_START ? effect.value
                                                                                  : 0;
    }
    return 0;
}

/*
 * The variable that a pointer first leads to, if it starts before that: by the distance in
 * "ldr r3, [r2, #4]!", or by an index from 1. An index may as well count down, so it must lead to a
 * variable's or a string's start, from an address that is none. Otherwise `first` is left alone.
 */
static ha_error *describe_first(struct ha_analysis *analysis, uint32_t taker, uint64_t address,
                                struct ha_reference *first)
{
    const struct ha_code *code = analysis->code;
    const struct ha_referent *own = &code->rows[taker].reference.to;
    struct ha_effect effect;
    uint32_t access = first_access(code, taker, &effect);
    if (access == HA_NONE)
        return NULL;
    const struct ha_memory_operand *memory = &effect.memory;
    bool is_indexed = !steps_before_access(&code->rows[access]);
    if (is_indexed && (memory->displacement || (own->kind == HA_REFERENT_DATA && !own->offset)))
        return NULL;
    uint64_t step = is_indexed ? start_of_index(code, access, memory->index) << memory->shift
                               : (uint64_t)memory->displacement;
    struct ha_reference found = {0};
    if (step)
        TRY(ha_describe(analysis, ha_wrap(analysis, address + step), HA_USE_VALUE, NULL, &found));
    bool is_text = found.to.kind == HA_REFERENT_STRING && step == 1 && own->kind != found.to.kind;
    if (is_text || (found.to.kind == HA_REFERENT_DATA && !(is_indexed && found.to.offset)))
        *first = found;
    return NULL;
}

ha_error *ha_name_first_elements(struct ha_analysis *analysis, const struct ha_step *steps)
{
    const struct ha_code *code = analysis->code;
    for (uint32_t i = 0; i < code->row_count; i++) {
        struct ha_reference first = {0};
        struct ha_chain chain = {0};
        const struct ha_value *value = &steps[i].value;
        bool moves_address = value->kind == HA_VALUE_CONSTANT && value->derived && value->from_pc &&
                             steps[i].effect.operation == HA_OP_ADD;
        if (moves_address || ha_takes_address(&code->rows[i], &steps[i]))
            TRY(describe_first(analysis, i, value->number, &first));
        if (!first.to.kind)
            continue;
        ha_gather_chain(analysis, steps, i, &chain);
        for (size_t k = 0; k < (value->derived ? 1 : chain.count); k++) {
            chain.rows[k]->reference = first;
            chain.rows[k]->address_part = k > 0;
            ha_mark_number_as_address(chain.rows[k], false);
        }
    }
    return NULL;
}

static bool compares(const struct ha_instruction *row)
{
    return row->flow == HA_FLOW_BRANCH || ha_has_role(row, HA_ROLE_COMPARES);
}

/* `partners` gets the registers of the rows that compare with it. */
static bool is_only_compared(const struct ha_code *code, uint32_t index, ha_register_set *partners)
{
    struct ha_register_use made, use;
    bool is_compared = compares(&code->rows[index]);
    *partners = is_compared ? ha_row_registers(&code->rows[index]) : 0;
    ha_register_use_of(code->syntax, &code->rows[index], &made);
    for (uint32_t i = index + 1; made.writes && i < HA_MIN(code->row_count, index + BOUND_REACH);
         i++) {
        const struct ha_instruction *row = &code->rows[i];
        if (!(ha_row_registers(row) & made.writes)) {
            if (row->flow == HA_FLOW_CALL &&
                !(made.writes & ha_convention_of(code->arch)->preserved))
                break;
            continue;
        }
        ha_register_use_of(code->syntax, row, &use);
        if (!(use.reads & made.writes))
            break;
        if (!compares(row) || ha_has_index(row) || row->tokens[0].in_memory ||
            row->tokens[row->token_count - 1].in_memory)
            return false;
        is_compared = true;
        *partners |= ha_row_registers(row) & ~made.writes;
    }
    return is_compared;
}

static bool advances(const struct ha_code *code, const struct ha_instruction *row,
                     ha_register_set pointers)
{
    struct ha_effect effect;
    if (!(ha_row_registers(row) & pointers))
        return false;
    ha_effect_of(code->syntax, row, &effect);
    if (effect.memory.present)
        return effect.destination != effect.memory.base &&
               ha_register_bit(effect.memory.base) & effect.clobbers & pointers;
    return effect.operation == HA_OP_ADD && effect.value && effect.destination == effect.source &&
           ha_register_bit(effect.source) & pointers;
}

/*
 * The end of an array is the start of whatever the linker put next. Unlike a list's head, it is
 * compared with a pointer that advances.
 */
static ha_error *name_end(struct ha_analysis *analysis, uint32_t index, ha_register_set pointers)
{
    const struct ha_code *code = analysis->code;
    struct ha_reference *bound = &code->rows[index].reference;
    uint32_t first = index - HA_MIN(index, BOUND_REACH),
             end = HA_MIN(index + BOUND_REACH, code->row_count);
    struct ha_referent last;
    bool is_taken = false, is_walked = false;
    if (bound->to.offset || analysis->image->kind != HA_IMAGE_ELF)
        return NULL;
    TRY(ha_view_name(analysis->view, bound->address - 1, HA_USE_VALUE, analysis->arena, &last));
    ha_each (row, code->rows + first, last.kind == HA_REFERENT_DATA ? end - first : 0) {
        is_taken |=
            ha_takes_data_address(row) && ha_compare_text(row->reference.to.name, last.name) == 0;
        is_walked = is_walked || advances(code, row, pointers);
    }
    if (is_taken && is_walked) {
        bound->to = last;
        bound->to.offset++;
    }
    return NULL;
}

static bool has_negative_displacement(const struct ha_instruction *row)
{
    ha_each (token, row->tokens, row->token_count) {
        if (token->kind == HA_TOKEN_DISPLACEMENT && (int64_t)token->value < 0)
            return true;
    }
    return false;
}

/* How far below the row's address one of the next rows, `stepper`, makes another; or 0. */
static uint64_t step_back(const struct ha_code *code, uint32_t index, uint32_t *stepper)
{
    enum { REACH = 8 };
    for (uint32_t i = index + 1; i < HA_MIN(code->row_count, index + REACH); i++) {
        struct ha_effect made, effect;
        if (code->rows[i].flow != HA_FLOW_NEXT || code->rows[i].label)
            break;
        if (!has_negative_displacement(&code->rows[i]))
            continue;
        ha_effect_of(code->syntax, &code->rows[index], &made);
        ha_effect_of(code->syntax, &code->rows[i], &effect);
        if (effect.operation == HA_OP_ADD && effect.source == made.destination) {
            *stepper = i;
            return -effect.value;
        }
    }
    return 0;
}

/* Whether the address that the row makes is next stored, or put into a vector to be stored. */
static bool is_only_kept(const struct ha_code *code, uint32_t maker)
{
    struct ha_effect made, effect;
    ha_effect_of(code->syntax, &code->rows[maker], &made);
    for (uint32_t i = maker + 1;
         i < HA_MIN(code->row_count, maker + STEP_REACH) && code->rows[i].flow == HA_FLOW_NEXT;
         i++) {
        if (!(ha_row_registers(&code->rows[i]) & ha_register_bit(made.destination)))
            continue;
        ha_effect_of(code->syntax, &code->rows[i], &effect);
        if (effect.operation != HA_OP_ADD || !effect.value)
            return !effect.clobbers &&
                   (!effect.memory.present ||
                    (effect.memory.is_store && effect.memory.base != made.destination)) &&
                   !compares(&code->rows[i]);
    }
    return false;
}

enum { SMALLEST_ARRAY = 16 };

/* What lies at the first and the last byte of a range, and after it. */
struct range {
    uint64_t size;
    struct ha_referent first, last, next;
};

static bool is_one_thing(const struct range *range)
{
    const struct ha_referent *first = &range->first;
    if (first->kind == HA_REFERENT_STRING)
        return strlen(first->name) + 1 == range->size && range->next.kind != HA_REFERENT_DATA;
    return first->kind == HA_REFERENT_DATA && !first->offset && range->size >= SMALLEST_ARRAY &&
           ha_compare_text(first->name, range->last.name) == 0 &&
           ha_compare_text(first->name, range->next.name) != 0;
}

static bool is_nameless_array(const struct range *range)
{
    enum ha_referent_kind kind = range->first.kind;
    return range->size >= SMALLEST_ARRAY &&
           (kind == HA_REFERENT_UNNAMED || kind == HA_REFERENT_STRING) &&
           range->last.kind != HA_REFERENT_DATA && range->next.kind != HA_REFERENT_DATA;
}

/*
 * For a range, x86 code may take the end and count back to the start. An index from 1 looks the
 * same, so what lies between must be one whole string, or one object of more than an element.
 * Without symbols, neither address may be read through.
 */
static ha_error *name_end_of_range(struct ha_analysis *analysis, uint32_t index)
{
    const struct ha_code *code = analysis->code;
    struct ha_reference *end = &code->rows[index].reference;
    uint32_t stepper;
    struct range range = {step_back(code, index, &stepper), .next = end->to};
    if (range.size < 2)
        return NULL;
    uint64_t start = end->address - range.size;
    TRY(ha_view_name(analysis->view, start, HA_USE_VALUE, analysis->arena, &range.first));
    TRY(ha_view_name(analysis->view, end->address - 1, HA_USE_VALUE, analysis->arena, &range.last));
    if (is_one_thing(&range))
        end->to = range.first;
    else if (is_nameless_array(&range) && is_only_kept(code, index) && is_only_kept(code, stepper))
        end->to = (struct ha_referent){HA_REFERENT_UNNAMED};
    else
        return NULL;
    end->address = start;
    end->to.offset = (int64_t)range.size;
    return NULL;
}

/* On x86 one row takes a whole address, so no values need to be followed. */
static ha_error *name_edges_of_arrays(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    bool applies = ha_traits_of(code->arch)->wide_operands &&
                   analysis->image->kind == HA_IMAGE_ELF && !analysis->image->relocatable;
    for (uint32_t i = 0; applies && i < code->row_count; i++) {
        struct ha_reference *reference = &code->rows[i].reference;
        if (!ha_takes_data_address(&code->rows[i]) || !reference->has_address)
            continue;
        TRY(name_end_of_range(analysis, i));
        if (code->loop_count)
            TRY(describe_first(analysis, i, reference->address, reference));
    }
    return NULL;
}

ha_error *ha_find_bounds(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    uint64_t lowest = UINT64_MAX;
    TRY(name_edges_of_arrays(analysis));
    for (uint32_t i = 0; code->loop_count && i < code->row_count; i++) {
        if (ha_takes_data_address(&code->rows[i]) && code->rows[i].reference.has_address)
            lowest = HA_MIN(lowest, code->rows[i].reference.address);
    }
    for (uint32_t i = 0; lowest != UINT64_MAX && i < code->row_count; i++) {
        struct ha_instruction *row = &code->rows[i];
        ha_register_set partners = 0;
        row->is_bound = ha_takes_data_address(row) && row->reference.address > lowest &&
                        is_only_compared(code, i, &partners);
        TRY(row->is_bound ? name_end(analysis, i, partners) : NULL);
    }
    return NULL;
}
