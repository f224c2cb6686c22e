/* Solves the data flow: runs the blocks until what is known at their entries settles. */
#include "analysis/values/spills.h"
#include "analysis/values/values.h"

enum { REGISTERS = HA_FIRST_VECTOR_REGISTER, MOST_PASSES = 24 };

/* For each register, the row that made its value, or HA_NONE. */
struct state {
    uint32_t registers[REGISTERS];
    struct ha_slots slots;
    bool reached;
    /* Of a block's entry: the solver's revision when it last ran, and whether it changed since. */
    uint32_t ran_at;
    bool is_stale;
};

struct solver {
    const struct ha_analysis *analysis;
    struct ha_step *steps;
    struct state *entries; /* one for each block */
    struct state stray;    /* at the indirect jumps that have no cases */
    bool *doubtful;        /* for each block: the call that ends it may never return */
    struct ha_slot_places places;
    uint32_t lost_in_calls;
    uint32_t revision; /* from 1; it rises when a value that entries may hold becomes another */
    bool changed;
};

/* For "lea rax, [rip+L03]" and "adr x0, L03", whose number has become a label. */
static void take_label_address(const struct ha_code *code, const struct ha_instruction *row,
                               struct ha_effect *effect)
{
    const struct ha_instruction *target = &code->rows[row->target];
    if (__builtin_popcount(effect->clobbers) != 1 || effect->memory.present || !target->address)
        return;
    effect->operation = HA_OP_SET;
    effect->destination = (uint8_t)__builtin_ctz(effect->clobbers);
    effect->value = target->address;
    effect->from_pc = true;
}

ha_error *ha_prepare_steps(const struct ha_analysis *analysis, struct ha_step **steps)
{
    const struct ha_code *code = analysis->code;
    NEED(*steps = ha_arena_new(analysis->arena, struct ha_step, (size_t)code->row_count + 1));
    for (uint32_t row = 0; row < code->row_count; row++) {
        struct ha_effect *effect = &(*steps)[row].effect;
        ha_effect_of(code->syntax, &code->rows[row], effect);
        if (analysis->has_thread_locals)
            (*steps)[row].thread_use = (uint8_t)ha_thread_use_of(&code->rows[row]);
        if (effect->operation_if_met && effect->operation_if_met != HA_OP_COMPARE)
            effect->operation = effect->operation_if_met;
        /* What a conditional return restores is not seen by the rows after it. */
        if (effect->condition && code->rows[row].flow == HA_FLOW_BRANCH)
            effect->clobbers = 0;
        if (code->rows[row].target != HA_NONE && code->rows[row].flow == HA_FLOW_NEXT)
            take_label_address(code, &code->rows[row], effect);
    }
    (*steps)[code->row_count].value = (struct ha_value){.kind = HA_VALUE_CONSTANT,
                                                        .number = analysis->image->global_pointer,
                                                        .made_from = {HA_NONE, HA_NONE},
                                                        .partial = true,
                                                        .shared = true,
                                                        .from_pc = true};
    return NULL;
}

static bool same_value(const struct ha_value *a, const struct ha_value *b)
{
    return a->kind == b->kind && a->number == b->number && a->table == b->table &&
           a->shift == b->shift && a->partial == b->partial && a->derived == b->derived;
}

static struct state nothing_known(void)
{
    struct state state = {.reached = true};
    memset(state.registers, 0xff, sizeof state.registers);
    return state;
}

/* Keeps in `known` what also holds in `state`. */
static void meet(struct solver *solver, struct state *known, const struct state *state)
{
    if (!known->reached) {
        *known = *state;
        known->ran_at = 0;
        solver->changed = true;
        return;
    }
    bool changed = false;
    for (size_t i = 0; i < REGISTERS; i++) {
        uint32_t old = known->registers[i], new = state->registers[i];
        if (old == new || old == HA_NONE ||
            (new != HA_NONE &&same_value(&solver->steps[old].value, &solver->steps[new].value)))
            continue;
        known->registers[i] = HA_NONE;
        changed = true;
    }
    changed |= ha_meet_slots(&solver->places, &known->slots, &state->slots, solver->steps,
                             solver->analysis->code->arch);
    known->is_stale |= changed;
    solver->changed |= changed;
}

/* The same for a path that may not exist, which must not cost the others their bases. */
static void meet_doubtful(struct solver *solver, struct state *known, struct state state)
{
    if (!known->reached)
        return;
    for (size_t i = 0; i < REGISTERS; i++) {
        if (ha_is_base(solver->steps, known->registers[i]))
            state.registers[i] = known->registers[i];
    }
    state.slots = known->slots;
    meet(solver, known, &state);
}

/* A compiler that knows the callee keeps bases in any register that it leaves alone. */
static uint32_t lost_in_call(const struct solver *solver, const struct state *state)
{
    uint32_t lost = solver->lost_in_calls;
    uint32_t results = (uint32_t)ha_convention_of(solver->analysis->code->arch)->results;
    for (uint32_t rest = lost & ~results; rest; rest &= rest - 1) {
        if (ha_is_base(solver->steps, state->registers[__builtin_ctz(rest)]))
            lost &= ~(rest & -rest);
    }
    return lost;
}

static void run_row(struct solver *solver, uint32_t index, struct state *state)
{
    struct ha_step *step = &solver->steps[index];
    struct ha_value before = step->value;
    uint32_t made = ha_evaluate(solver->analysis, solver->steps, index, state->registers);
    uint32_t lost = step->effect.clobbers;
    if (solver->analysis->code->rows[index].flow == HA_FLOW_CALL)
        lost |= lost_in_call(solver, state);
    for (; lost; lost &= lost - 1)
        state->registers[__builtin_ctz(lost)] = HA_NONE;
    if (made != HA_NONE && step->effect.destination < REGISTERS)
        state->registers[step->effect.destination] = made;
    const struct ha_instruction *row = &solver->analysis->code->rows[index];
    if (row->arch && !ha_traits_of(row->arch)->direct_addresses)
        ha_run_spills(&solver->places, &state->slots, row, solver->steps, &step->effect,
                      state->registers);
    if (same_value(&before, &step->value))
        return;
    solver->changed = true;
    /* A value that is lost leaves its register, which the successors' entries then notice. */
    solver->revision += state->ran_at && made != HA_NONE;
}

static void run_block(struct solver *solver, uint32_t index)
{
    const struct ha_code *code = solver->analysis->code;
    const struct ha_block *block = &code->blocks[index];
    const struct ha_instruction *last = &code->rows[block->first + block->count - 1];
    struct state state = solver->entries[index];
    solver->entries[index].ran_at = solver->revision;
    solver->entries[index].is_stale = false;
    for (uint32_t row = block->first; row < block->first + block->count; row++)
        run_row(solver, row, &state);
    for (uint32_t i = 0; i < block->successor_count; i++) {
        if (solver->doubtful[index])
            meet_doubtful(solver, &solver->entries[block->successors[i]], state);
        else
            meet(solver, &solver->entries[block->successors[i]], &state);
    }
    if (last->flow == HA_FLOW_JUMP && last->indirect && !block->successor_count)
        meet(solver, &solver->stray, &state);
}

static bool needs_run(const struct solver *solver, uint32_t block)
{
    const struct state *entry = &solver->entries[block];
    return entry->reached &&
           (entry->is_stale || entry->ran_at != solver->revision || solver->doubtful[block]);
}

/* Runs the blocks that are reached, and those that `orphans` marks as entered by a stray jump. */
static bool settle(struct solver *solver, const bool *orphans)
{
    for (unsigned pass = 0; pass < MOST_PASSES; pass++) {
        solver->changed = false;
        for (uint32_t block = 0; block < solver->analysis->code->block_count; block++) {
            if (orphans && orphans[block])
                meet(solver, &solver->entries[block], &solver->stray);
            if (needs_run(solver, block))
                run_block(solver, block);
        }
        if (!solver->changed)
            return true;
    }
    return false;
}

static bool is_filler(const struct ha_code *code, const struct ha_block *block)
{
    for (uint32_t row = block->first; row < block->first + block->count; row++) {
        if (!code->rows[row].padding && !ha_instruction_is_data(&code->rows[row]))
            return false;
    }
    return true;
}

static ha_error *settle_orphans(struct solver *solver, bool *settled)
{
    const struct ha_code *code = solver->analysis->code;
    HA_AUTO_FREE bool *orphans = calloc(code->block_count, sizeof *orphans);
    NEED(orphans);
    for (uint32_t block = 0; block < code->block_count; block++)
        orphans[block] = !solver->entries[block].reached && !is_filler(code, &code->blocks[block]);
    *settled = settle(solver, orphans);
    return NULL;
}

/* Exception handlers, say. What they hold stays with them, since no path from the entry has it. */
static void run_remaining_blocks(struct solver *solver, const struct state *entry, bool all)
{
    const struct ha_code *code = solver->analysis->code;
    for (uint32_t index = 0; index < code->block_count; index++) {
        const struct ha_block *block = &code->blocks[index];
        if (solver->entries[index].reached && !all)
            continue;
        struct state state = *entry;
        for (uint32_t row = block->first; row < block->first + block->count; row++)
            run_row(solver, row, &state);
    }
}

/* Padding after a call goes on only if the call does. */
static bool ends_in_call(const struct ha_code *code, const struct ha_block *block)
{
    uint32_t row = block->first + block->count - 1;
    while (row && code->rows[row].padding && !code->rows[row].label)
        row--;
    return block->successor_count == 1 && code->rows[row].flow == HA_FLOW_CALL;
}

/*
 * A call such as abort() seems to fall into whatever follows. It is doubted where that is reached
 * without it: the blocks are searched with such falls put off until nothing else is left.
 */
static ha_error *find_doubtful_calls(const struct ha_code *code, bool *doubtful)
{
    HA_AUTO_FREE bool *seen = calloc(code->block_count, sizeof *seen);
    HA_AUTO_FREE uint32_t *work = calloc(code->block_count, sizeof *work);
    HA_AUTO_FREE uint32_t *calls = calloc(code->block_count, sizeof *calls);
    NEED(seen && work && calls);
    seen[0] = true;
    for (size_t waiting = 1, call_count = 0, next_call = 0; waiting || next_call < call_count;) {
        bool is_put_off = !waiting;
        uint32_t index = is_put_off ? calls[next_call++] : work[--waiting];
        const struct ha_block *block = &code->blocks[index];
        if (!is_put_off && ends_in_call(code, block)) {
            calls[call_count++] = index;
            continue;
        }
        doubtful[index] = is_put_off && seen[block->successors[0]];
        for (uint32_t i = 0; i < block->successor_count; i++) {
            if (!seen[block->successors[i]])
                work[waiting++] = block->successors[i];
            seen[block->successors[i]] = true;
        }
    }
    return NULL;
}

ha_error *ha_solve_values(const struct ha_analysis *analysis, struct ha_step *steps, bool cautious)
{
    const struct ha_code *code = analysis->code;
    HA_AUTO_FREE struct state *entries = calloc(code->block_count, sizeof *entries);
    HA_AUTO_FREE bool *doubtful = calloc(code->block_count, sizeof *doubtful);
    NEED(entries && doubtful);
    TRY(find_doubtful_calls(code, doubtful));
    struct solver solver = {
        analysis,      steps,
        entries,       .doubtful = doubtful,
        .revision = 1, .lost_in_calls = ~(uint32_t)ha_convention_of(code->arch)->preserved};
    struct state entry = nothing_known();
    unsigned global_register = ha_traits_of(code->arch)->global_register;
    if (global_register && analysis->image->has_global_pointer) {
        entry.registers[global_register] = code->row_count;
        solver.lost_in_calls &= ~(1u << global_register);
    }
    entries[0] = entry;
    bool settled = settle(&solver, NULL);
    if (settled && cautious && solver.stray.reached)
        TRY(settle_orphans(&solver, &settled));
    run_remaining_blocks(&solver, &entry, !settled);
    return NULL;
}
