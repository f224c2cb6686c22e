/* When to follow registers, and in what order to use what that shows. */
#include "analysis/values/values.h"

/* A table found in one round can make the code of another reachable. */
enum { MOST_TABLE_ROUNDS = 4, ROWS_BACK_TO_THE_TABLE = 8 };

/* Most indirect jumps are tail calls, which neither index a table nor add to one's entry. */
static bool computes_its_target(const struct ha_code *code, uint32_t jump)
{
    for (uint32_t row = jump + 1; row-- > 0 && jump - row <= ROWS_BACK_TO_THE_TABLE;) {
        struct ha_effect effect;
        ha_effect_of(code->syntax, &code->rows[row], &effect);
        if (effect.operation == HA_OP_ADD_REGISTER ||
            (effect.memory.present && effect.memory.index != HA_NO_REGISTER))
            return true;
    }
    return false;
}

static bool has_cases(const struct ha_code *code, uint32_t jump)
{
    uint32_t first = HA_FIRST_WHERE(i, code->case_count, code->cases[i].from >= jump);
    return first < code->case_count && code->cases[first].from == jump;
}

static bool has_jump_without_cases(const struct ha_code *code)
{
    for (uint32_t index = 0; index < code->row_count; index++) {
        const struct ha_instruction *row = &code->rows[index];
        if (row->indirect && row->flow != HA_FLOW_CALL &&
            (!row->reference.use || row->reference.use == HA_USE_VALUE) &&
            !has_cases(code, index) && computes_its_target(code, index))
            return true;
    }
    return false;
}

/*
 * As code does that keeps a GOT entry in a register. Virtual calls alone are not worth following.
 */
static bool may_call_known_pointer(const struct ha_code *code)
{
    bool calls_register = false, mentions_code = false;
    ha_each (row, code->rows, code->row_count) {
        calls_register |=
            row->indirect && row->token_count && !row->tokens[row->token_count - 1].in_memory;
        mentions_code |= row->flow == HA_FLOW_NEXT && row->reference.to.kind == HA_REFERENT_CODE;
    }
    return calls_register && mentions_code;
}

static ha_error *find_all_tables(struct ha_analysis *analysis, struct ha_step *steps)
{
    bool found = true;
    for (unsigned round = 0; found && round < MOST_TABLE_ROUNDS; round++) {
        TRY(ha_solve_values(analysis, steps, false));
        TRY(ha_find_tables(analysis, steps, &found));
        if (found)
            TRY(ha_find_blocks(analysis->code, analysis->arena));
        found &= has_jump_without_cases(analysis->code);
    }
    return NULL;
}

ha_error *ha_follow_registers(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    if (!code->arch)
        return NULL;
    /*
     * Where compilers put a whole address into one instruction, only JIT code builds any in steps.
     */
    bool builds_addresses =
        !ha_traits_of(code->arch)->direct_addresses || analysis->image->kind != HA_IMAGE_ELF;
    analysis->has_thread_locals = ha_may_use_thread_locals(analysis);
    bool has_pointers =
        builds_addresses || analysis->has_thread_locals || may_call_known_pointer(code);
    bool has_tables = has_jump_without_cases(code);
    bool has_data = analysis->with_data && analysis->image->kind == HA_IMAGE_ELF &&
                    (builds_addresses || ha_may_index_data(code));
    if (!has_pointers && !has_tables && !has_data)
        return NULL;
    struct ha_step *steps;
    TRY(ha_prepare_steps(analysis, &steps));
    if (has_tables)
        TRY(find_all_tables(analysis, steps));
    if (!has_pointers && !has_data)
        return NULL;
    TRY(ha_solve_values(analysis, steps, true));
    if (analysis->has_thread_locals)
        TRY(ha_name_thread_locals(analysis, steps));
    if (has_pointers)
        TRY(ha_name_indirect_branches(analysis, steps));
    if (builds_addresses)
        TRY(ha_fold_addresses(analysis, steps));
    if (!ha_traits_of(code->arch)->wide_operands && analysis->image->kind == HA_IMAGE_ELF)
        TRY(ha_name_first_elements(analysis, steps));
    ha_name_other_table_uses(analysis);
    if (!has_data)
        return NULL;
    ha_note_table_uses(analysis, steps);
    return ha_traits_of(code->arch)->wide_operands ? NULL : ha_note_anchors(analysis, steps);
}
