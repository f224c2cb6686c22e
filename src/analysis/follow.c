/* When to follow registers, and in what order to use what that shows. */
#include "analysis/values.h"

/* A table found in one round can make the code of another reachable. */
enum { MOST_TABLE_ROUNDS = 4 };

static bool has_indirect_jump(const struct ha_code *code)
{
    for (const struct ha_instruction *row = code->rows; row < code->rows + code->row_count; row++) {
        if (row->indirect && row->flow != HA_FLOW_CALL && !row->reference.use)
            return true;
    }
    return false;
}

/* As code does that keeps a GOT entry in a register. Virtual calls alone are not worth following.
 */
static bool may_call_known_pointer(const struct ha_code *code)
{
    bool calls_register = false, mentions_code = false;
    for (const struct ha_instruction *row = code->rows; row < code->rows + code->row_count; row++) {
        calls_register |=
            row->indirect && row->token_count && !row->tokens[row->token_count - 1].in_memory;
        mentions_code |= row->flow == HA_FLOW_NEXT && row->reference.to.kind == HA_REFERENT_CODE;
    }
    return calls_register && mentions_code;
}

ha_error *ha_follow_registers(struct ha_analysis *analysis)
{
    struct ha_code *code = analysis->code;
    /* Compilers for x86-64 put a whole address into one instruction, and most code is theirs. */
    bool builds_addresses = code->arch != HA_ARCH_X86_64 || analysis->image->kind != HA_IMAGE_ELF;
    if (!code->arch ||
        (!builds_addresses && !has_indirect_jump(code) && !may_call_known_pointer(code)))
        return NULL;
    struct ha_step *steps;
    TRY(ha_prepare_steps(analysis, &steps));
    bool found = has_indirect_jump(code);
    for (unsigned round = 0; found && round < MOST_TABLE_ROUNDS; round++) {
        TRY(ha_solve_values(analysis, steps, false));
        TRY(ha_find_tables(analysis, steps, &found));
        if (found)
            TRY(ha_find_blocks(code, analysis->arena));
    }
    TRY(ha_solve_values(analysis, steps, true));
    TRY(ha_name_indirect_branches(analysis, steps));
    return builds_addresses ? ha_fold_addresses(analysis, steps) : NULL;
}
