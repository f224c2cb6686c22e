#include "report/fold.h"

enum {
    CONTEXT_ROWS = 4,
    SHORTEST_FOLD = 12,
    SMALL_LOOP_ROWS = 48, /* a hot loop of at most this many rows is shown whole */
    WARM_ONE_IN = 500,    /* a row with less of its function's cost than this is cold */
};

static bool is_warm(const struct ha_cost *cost, const struct ha_cost *whole, uint32_t event_count)
{
    for (uint32_t event = 0; event < event_count; event++) {
        if (cost[event].period && cost[event].period >= whole[event].period / WARM_ONE_IN)
            return true;
    }
    return false;
}

static void keep_around(bool *folded, const struct ha_code *code, uint32_t first, uint32_t last)
{
    first -= HA_MIN(first, CONTEXT_ROWS);
    last = HA_MIN(last + CONTEXT_ROWS, code->row_count - 1);
    memset(folded + first, false, last - first + 1);
}

/* Returns whether anything is warm. */
static bool keep_warm_rows(bool *folded, const struct ha_function *function,
                           const struct ha_code *code)
{
    bool any = false;
    for (uint32_t row = 0; row < code->row_count; row++) {
        if (is_warm(ha_row_cost(code, row), function->self, code->event_count)) {
            keep_around(folded, code, row, row);
            any = true;
        }
    }
    for (uint32_t i = 0; i < code->callee_count; i++) {
        const struct ha_callee *callee = &code->callees[i];
        if (!callee->cost || is_warm(callee->cost, function->total, code->event_count))
            keep_around(folded, code, callee->row, callee->row);
    }
    ha_each (loop, code->loops, code->loop_count) {
        if (is_warm(loop->cost, function->self, code->event_count))
            keep_around(folded, code, loop->head,
                        loop->last - loop->head < SMALL_LOOP_ROWS ? loop->last : loop->head);
    }
    return any;
}

static void unfold_short_stretches(bool *folded, uint32_t count)
{
    for (uint32_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && folded[end];)
            end++;
        if (end - first < SHORTEST_FOLD)
            memset(folded + first, false, end - first);
    }
}

bool *ha_fold_cold_rows(const struct ha_report *report, const struct ha_function *function,
                        const struct ha_code *code, struct ha_arena *arena)
{
    bool *folded = ha_arena_new(arena, bool, code->row_count);
    if (!folded || !report->fold || !code->event_count)
        return folded;
    memset(folded, true, code->row_count);
    if (!keep_warm_rows(folded, function, code))
        memset(folded, false, code->row_count);
    /* A conditional jump means little without the row that it decides by. */
    for (uint32_t row = 1; row < code->row_count; row++)
        folded[row - 1] &= folded[row] || code->rows[row].flow != HA_FLOW_BRANCH;
    unfold_short_stretches(folded, code->row_count);
    return folded;
}

struct ha_row_span ha_leading_rows(const struct ha_report *report, const struct ha_code *code,
                                   const bool *folded)
{
    enum { ROWS_ON_A_SCREEN = 30 };
    struct ha_row_span best = {0};
    uint64_t most = 0, all = 0;
    uint32_t shown = 0, shown_before = 0;
    for (uint32_t first = 0, end;
         report->fold && report->event != HA_NONE && first < code->row_count; first = end + 1) {
        uint64_t period = 0;
        for (end = first; end < code->row_count && !folded[end]; end++)
            period += ha_row_cost(code, end)[report->event].period;
        if (period > most) {
            most = period;
            best = (struct ha_row_span){first, end};
            shown_before = shown;
        }
        all += period;
        shown += end - first;
    }
    return shown_before > ROWS_ON_A_SCREEN && most > all / 4 ? best : (struct ha_row_span){0};
}
