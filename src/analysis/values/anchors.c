/*
 * Section anchors. GCC reaches a file's variables at distances from one address, which has the name
 * of whichever comes first. A diff goes by what the rows reach, and not by that name.
 */
#include "analysis/values/values.h"
#include "base/map.h"

static bool is_variable(const struct ha_reference *reference)
{
    return reference->to.kind == HA_REFERENT_DATA && reference->to.name;
}

static struct ha_anchoring *anchoring_of(struct ha_analysis *analysis, struct ha_instruction *row)
{
    if (!row->anchoring)
        row->anchoring = ha_arena_new(analysis->arena, struct ha_anchoring, 1);
    return row->anchoring;
}

/* The address that a row accesses or makes by adding a number to a register. */
static struct ha_value address_reached(const struct ha_analysis *analysis,
                                       const struct ha_step *steps, const struct ha_step *step)
{
    if (step->effect.memory.present)
        return ha_address_of_operand(analysis, steps, step);
    bool adds = step->effect.operation == HA_OP_ADD && step->value.kind != HA_VALUE_ENTRY;
    return adds ? step->value : ha_value_of(steps, HA_NONE);
}

static ha_error *note_reached(struct ha_analysis *analysis, const struct ha_step *steps,
                              uint32_t index)
{
    const struct ha_step *step = &steps[index];
    struct ha_value address = address_reached(analysis, steps, step);
    if (!address.kind || !address.derived || address.made_from[0] == HA_NONE)
        return NULL;
    struct ha_instruction *row = &analysis->code->rows[index];
    struct ha_reference reached = row->reference;
    bool is_access = step->effect.memory.present && address.kind == HA_VALUE_CONSTANT;
    if (!reached.to.kind && (address.from_pc || !analysis->image->position_independent))
        TRY(ha_describe(analysis, address.number, is_access ? HA_USE_MEMORY : HA_USE_VALUE, NULL,
                        &reached));
    if (is_variable(&reached)) {
        NEED(anchoring_of(analysis, row));
        row->anchoring->reached = reached;
    }
    return NULL;
}

/* Follows the registers that may hold one row's address, alone or with an index added. */
struct follower {
    const struct ha_code *code;
    const struct ha_step *steps;
    uint32_t *entries; /* for each block, a bit for each such register */
    bool *is_counted;  /* for each row */
    HA_VEC(uint32_t) work;
    uint64_t key;
    bool escapes, is_unsure;
};

static void follower_deinit(struct follower *follower)
{
    free(follower->entries);
    free(follower->is_counted);
    ha_vec_free(&follower->work);
}

static bool stores_one_of(const struct ha_instruction *row, uint32_t registers)
{
    ha_each (token, row->tokens, row->token_count) {
        if (token->kind == HA_TOKEN_REGISTER && !token->in_memory &&
            ha_register_bit((unsigned)token->value) & registers)
            return true;
    }
    return false;
}

static void count_use(struct follower *follower, uint32_t index)
{
    const struct ha_referent *to = &follower->code->rows[index].anchoring->reached.to;
    /* The number of a static local, as in "seen.3", depends on what else the file has. */
    ha_str whole = ha_str_of(to->name);
    uint64_t name = ha_hash_str(ha_str_cut(&whole, '.'));
    if (!follower->is_counted[index])
        follower->key += ha_hash_mix(name, (uint64_t)to->offset);
    follower->is_counted[index] = true;
}

/* For a row that reads one of the registers. Returns those that it puts the address into. */
static uint32_t read_base(struct follower *follower, uint32_t index, uint32_t held)
{
    const struct ha_instruction *row = &follower->code->rows[index];
    const struct ha_step *step = &follower->steps[index];
    const struct ha_effect *effect = &step->effect;
    const struct ha_memory_operand *memory = &effect->memory;
    bool is_copy = effect->operation == HA_OP_ADD && !effect->value && !effect->extension;
    bool adds_index =
        effect->operation == HA_OP_ADD_REGISTER && step->value.kind == HA_VALUE_INDEXED;
    if (is_copy || adds_index)
        return (uint32_t)ha_register_bit(effect->destination);
    bool is_itself_stored = memory->present && memory->is_store && stores_one_of(row, held);
    if (ha_row_reaches_variable(row) && !is_itself_stored)
        count_use(follower, index);
    else if (!is_itself_stored && memory->present && ha_register_bit(memory->base) & held)
        follower->is_unsure = true; /* on another path, the register holds something else */
    else
        follower->escapes = true;
    return 0;
}

/* The registers that code which is not followed may read after this row. */
static ha_register_set passed_on(const struct ha_code *code, uint32_t index)
{
    const struct ha_instruction *row = &code->rows[index];
    const struct ha_convention *convention = ha_convention_of(code->arch);
    if (row->flow == HA_FLOW_RETURN)
        return convention->results;
    if (row->flow == HA_FLOW_JUMP && row->indirect)
        return code->blocks[ha_code_block_of(code, index)].successor_count ? 0 : UINT32_MAX;
    bool leaves =
        row->flow == HA_FLOW_CALL || (row->flow != HA_FLOW_NEXT && row->target == HA_NONE);
    return leaves ? convention->arguments : 0;
}

static uint32_t follow_row(struct follower *follower, uint32_t index, uint32_t held)
{
    const struct ha_instruction *row = &follower->code->rows[index];
    const struct ha_effect *effect = &follower->steps[index].effect;
    struct ha_register_use use;
    ha_register_use_of(follower->code->syntax, row, &use);
    bool may_return = effect->condition && row->flow == HA_FLOW_BRANCH;
    uint32_t gained = use.reads & held && !may_return ? read_base(follower, index, held) : 0;
    follower->is_unsure |= (held & passed_on(follower->code, index)) != 0;
    /* A compiler that knows the callee keeps a base in any register that it leaves alone. */
    uint32_t lost = effect->condition ? 0 : effect->clobbers;
    if (row->flow == HA_FLOW_CALL)
        lost |= (uint32_t)ha_convention_of(follower->code->arch)->results;
    return (held & ~lost) | gained;
}

static ha_error *follow_from(struct follower *follower, const struct ha_block *block,
                             uint32_t first, uint32_t held)
{
    for (uint32_t row = first; held && row < block->first + block->count; row++)
        held = follow_row(follower, row, held);
    ha_each (next, block->successors, held ? block->successor_count : 0) {
        if (held & ~follower->entries[*next])
            NEED(ha_vec_push(&follower->work, *next));
        follower->entries[*next] |= held;
    }
    return NULL;
}

static ha_error *note_uses(struct ha_analysis *analysis, const struct ha_step *steps,
                           uint32_t taker)
{
    const struct ha_code *code = analysis->code;
    HA_SCOPED(follower_deinit)
    struct follower follower = {code, steps, calloc(code->block_count, sizeof(uint32_t)),
                                calloc(code->row_count, sizeof(bool))};
    NEED(follower.entries && follower.is_counted);
    TRY(follow_from(&follower, &code->blocks[ha_code_block_of(code, taker)], taker + 1,
                    (uint32_t)ha_register_bit(steps[taker].effect.destination)));
    while (follower.work.count && !follower.escapes) {
        uint32_t next = follower.work.items[--follower.work.count];
        TRY(follow_from(&follower, &code->blocks[next], code->blocks[next].first,
                        follower.entries[next]));
    }
    if (follower.escapes || !follower.key)
        return NULL;
    struct ha_anchoring *anchoring = anchoring_of(analysis, &code->rows[taker]);
    NEED(anchoring);
    anchoring->uses = follower.key;
    anchoring->is_unsure = follower.is_unsure;
    /* In an object file, each of the rows that build an address has its name. */
    struct ha_chain chain = {0};
    if (!steps[taker].value.derived)
        ha_gather_chain(analysis, steps, taker, &chain);
    ha_each (row, chain.rows, chain.count) {
        if (!(*row)->anchoring)
            (*row)->anchoring = anchoring;
    }
    return NULL;
}

ha_error *ha_note_anchors(struct ha_analysis *analysis, const struct ha_step *steps)
{
    enum { MOST_FOLLOWED = 256 };
    const struct ha_code *code = analysis->code;
    bool is_any_reached = false;
    for (uint32_t row = 0; row < code->row_count; row++) {
        TRY(note_reached(analysis, steps, row));
        is_any_reached |= code->rows[row].anchoring != NULL;
    }
    for (uint32_t row = 0, count = 0;
         is_any_reached && row < code->row_count && count < MOST_FOLLOWED; row++) {
        if (ha_takes_address(&code->rows[row], &steps[row])) {
            TRY(note_uses(analysis, steps, row));
            count++;
        }
    }
    return NULL;
}
