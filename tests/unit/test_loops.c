/* Blocks, loops and arrows of random control flow, against plain reachability. */
#include "analysis/steps.h"
#include "check.h"
#include "report/arrows.h"

enum { ROWS = 40, TRIALS = 400 };

static void make_random_code(uint64_t *seed, struct ha_instruction *rows, struct ha_code *code,
                             struct ha_arena *arena)
{
    static const enum ha_flow flows[] = {HA_FLOW_NEXT,   HA_FLOW_NEXT,  HA_FLOW_NEXT,
                                         HA_FLOW_CALL,   HA_FLOW_JUMP,  HA_FLOW_BRANCH,
                                         HA_FLOW_BRANCH, HA_FLOW_RETURN};
    for (size_t i = 0; i < ROWS; i++) {
        rows[i] = HA_INSTRUCTION_INIT;
        rows[i].mnemonic = "op";
        rows[i].flow = flows[random_below(seed, HA_COUNT(flows))];
        if (rows[i].flow == HA_FLOW_JUMP || rows[i].flow == HA_FLOW_BRANCH)
            rows[i].target = (uint32_t)random_below(seed, ROWS);
    }
    *code = (struct ha_code){.rows = rows, .row_count = ROWS};
    assert_ok(ha_find_blocks(code, arena));
    assert_ok(ha_find_loops(code, arena));
}

/* reaches[a] has bit b if some path of one step or more leads from row a to row b. */
static void find_paths(const struct ha_instruction *rows, uint64_t reaches[ROWS])
{
    for (size_t i = 0; i < ROWS; i++) {
        reaches[i] = ha_flow_goes_on(rows[i].flow) && i + 1 < ROWS ? 1ull << (i + 1) : 0;
        reaches[i] |= rows[i].target == HA_NONE ? 0 : 1ull << rows[i].target;
    }
    for (size_t via = 0; via < ROWS; via++) {
        for (size_t i = 0; i < ROWS; i++)
            reaches[i] |= reaches[i] >> via & 1 ? reaches[via] : 0;
    }
}

static uint32_t outermost_loop(const struct ha_code *code, uint32_t row)
{
    uint32_t loop = code->blocks[ha_code_block_of(code, row)].loop;
    while (loop != HA_NONE && code->loops[loop].parent != HA_NONE)
        loop = code->loops[loop].parent;
    return loop;
}

static void rows_share_a_loop_exactly_if_they_share_a_cycle(void **state)
{
    for (uint64_t trial = 0, seed = 7; trial < TRIALS; trial++) {
        HA_AUTO_ARENA struct ha_arena arena = {0};
        struct ha_instruction rows[ROWS];
        struct ha_code code;
        uint64_t reaches[ROWS];
        make_random_code(&seed, rows, &code, &arena);
        find_paths(rows, reaches);
        for (uint32_t a = 0; a < ROWS; a++) {
            for (uint32_t b = 0; b < ROWS; b++) {
                uint32_t loop = outermost_loop(&code, a);
                assert_int_equal(loop != HA_NONE && loop == outermost_loop(&code, b),
                                 reaches[a] >> b & reaches[b] >> a & 1);
            }
        }
        for (const struct ha_loop *loop = code.loops; loop < code.loops + code.loop_count; loop++) {
            assert_true(rows[loop->head].label);
            assert_true(loop->parent == HA_NONE ||
                        loop->row_count < code.loops[loop->parent].row_count);
        }
    }
}

static void arrows_of_a_lane_share_no_row(void **state)
{
    for (uint64_t trial = 0, seed = 11; trial < TRIALS; trial++) {
        HA_AUTO_ARENA struct ha_arena arena = {0};
        struct ha_instruction rows[ROWS];
        struct ha_code code;
        struct ha_arrows arrows;
        uint64_t taken[3] = {0};
        make_random_code(&seed, rows, &code, &arena);
        assert_ok(ha_lay_out_arrows(&code, NULL, HA_COUNT(taken), &arena, &arrows));
        assert_true(arrows.count || !code.label_count);
        for (const struct ha_arrow *arrow = arrows.items; arrow < arrows.items + arrows.count;
             arrow++) {
            uint64_t span = (2ull << arrow->last) - (1ull << arrow->first);
            assert_in_range(arrow->lane, 0, HA_COUNT(taken) - 1);
            assert_false(taken[arrow->lane] & span);
            taken[arrow->lane] |= span;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_share_a_loop_exactly_if_they_share_a_cycle),
        cmocka_unit_test(arrows_of_a_lane_share_no_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
