/* Addresses that are built over several rows, folded into one reference. */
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

/* The value of a literal is no name, and gives way to what it is the address of. */
static bool is_named(const struct ha_instruction *row)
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
        if (is_named(row))
            continue;
        row->reference = *reference;
        row->address_part = i > 0 || !with_comment;
    }
}

/* A listing or a relocation may have named any one row of a chain. */
static const struct ha_instruction *named_row(const struct ha_analysis *analysis,
                                              const struct ha_step *steps, uint32_t last)
{
    struct ha_chain chain = {0};
    ha_gather_chain(analysis, steps, last, &chain);
    for (size_t i = 0; i < chain.count; i++) {
        if (is_named(chain.rows[i]) && chain.rows[i]->reference.to.kind &&
            !chain.rows[i]->address_part)
            return chain.rows[i];
    }
    return NULL;
}

/* Whether a number that is used as an address may vary by itself. A board's registers do not. */
static bool varies(const struct ha_analysis *analysis, const struct ha_value *address)
{
    const struct ha_image *image = analysis->image;
    if (ha_is_generated(image, analysis->symbol) && address->number >= HA_LOWEST_ADDRESS)
        return true;
    return address->from_pc ||
           (image->kind != HA_IMAGE_ELF && !image->position_independent && address->number >> 32);
}

static ha_error *describe(struct ha_analysis *analysis, const struct ha_value *address,
                          enum ha_use use, const struct ha_memory_operand *access,
                          struct ha_reference *reference)
{
    *reference = (struct ha_reference){0};
    if (address->from_pc || !analysis->image->position_independent)
        TRY(ha_describe(analysis, address->number, use, access, reference));
    if (!reference->to.kind && varies(analysis, address)) {
        reference->to.kind = HA_REFERENT_UNNAMED;
        reference->is_guess =
            !address->from_pc && !ha_is_generated(analysis->image, analysis->symbol);
    }
    return NULL;
}

/* Shares the reference of a row that uses `address` with the rows that built it. */
static void share_with_builders(struct ha_analysis *analysis, const struct ha_step *steps,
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

static ha_error *name_call_through_cell(struct ha_analysis *analysis, const struct ha_step *steps,
                                        struct ha_instruction *call, uint32_t load)
{
    struct ha_value address = ha_address_of_operand(analysis, steps, &steps[load]);
    struct ha_instruction *loader = &analysis->code->rows[load];
    struct ha_reference reference;
    address.from_pc |= loader->reference.has_address;
    TRY(describe(analysis, &address, HA_USE_CELL, NULL, &reference));
    const struct ha_instruction *named = reference.to.name || address.partial
                                             ? NULL
                                             : named_row(analysis, steps, address.made_from[0]);
    if (named && steps[load].effect.memory.displacement == 0)
        reference.to = named->reference.to;
    if (reference.to.kind != HA_REFERENT_CODE)
        return NULL;
    call->reference = reference;
    if (address.partial && loader != call && !is_named(loader)) {
        loader->reference = reference;
        loader->address_part = true;
    }
    share_with_builders(analysis, steps, address.partial ? loader : call, &address, &reference);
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
    TRY(describe(analysis, &address, HA_USE_BRANCH, NULL, &reference));
    const struct ha_instruction *named =
        reference.to.name ? NULL : named_row(analysis, steps, origin);
    if (named && named->reference.to.kind == HA_REFERENT_CODE)
        reference.to = named->reference.to;
    if (!reference.to.kind)
        return NULL;
    call->reference = reference;
    share_with_builders(analysis, steps, call, &address, &reference);
    return NULL;
}

/* A linker's veneer loads the pc from the word after it. */
static void name_own_cell(const struct ha_analysis *analysis, const struct ha_instruction *jump)
{
    uint32_t index = ha_row_starting_at(analysis, jump->reference.address);
    struct ha_instruction *cell = index == HA_NONE ? NULL : &analysis->code->rows[index];
    if (cell && ha_instruction_is_data(cell) && jump->reference.to.name && !is_named(cell)) {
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
    TRY(describe(analysis, base, HA_USE_VALUE, NULL, &anchor));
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
    TRY(describe(analysis, &base, HA_USE_VALUE, NULL, &anchor));
    if (!base.from_pc && anchor.to.kind != HA_REFERENT_DATA)
        return NULL;
    TRY(describe(analysis, address, HA_USE_VALUE, NULL, &used));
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
    TRY(describe(analysis, &address, exact ? HA_USE_MEMORY : HA_USE_VALUE, access, &reference));
    struct ha_value base = ha_value_of(steps, address.made_from[0]);
    bool is_elsewhere = base.number != address.number;
    if (!reference.to.kind || (!completes && !names_contents(reference.to.kind)))
        return NULL;
    if (completes || is_elsewhere || reference.to.kind == HA_REFERENT_CONSTANT)
        row->reference = reference;
    if (completes || reference.to.kind != HA_REFERENT_CONSTANT)
        share_with_builders(analysis, steps, row, &address, &reference);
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
    else if (!is_named(row) && (value->from_pc || (is_dereferenced && varies(analysis, value))))
        TRY(describe(analysis, value, HA_USE_VALUE, NULL, &reference));
    else if (!is_named(row) && !is_no_address(analysis, value))
        TRY(ha_describe_number(analysis, value->number, &reference));
    const struct ha_instruction *named =
        reference.to.name ? NULL : named_row(analysis, steps, index);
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
    TRY(describe(analysis, &address, HA_USE_VALUE, NULL, &reference));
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
    return describe(analysis, value, HA_USE_VALUE, NULL, &row->reference);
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
