/* A function's counts on its rows, and what they and the samples say about loops and waits. */
#include "analysis/analysis.h"
#include "isa/descriptor.h"
#include "model/select.h"

/* A row with this part of its function's samples is worth an explanation. */
enum { HOT_ONE_IN = 7, FEWEST_SAMPLES = 20 };

/* What all counted runs tell; else what all runs with branch records do. */
static unsigned kinds_of_runs(const ha_subject *subject)
{
    unsigned kinds = 0,
             wanted = ha_counted_runs(subject) ? HA_HAS_EXACT_COUNTS : HA_HAS_SAMPLED_COUNTS;
    ha_vec_each (run, &subject->runs) {
        if (run->count_kinds & wanted)
            kinds = kinds ? kinds & run->count_kinds : run->count_kinds;
    }
    return kinds;
}

/* The rows' executions are first kept as steps from one row to the next. */
static void add_places(struct ha_code *code, const struct ha_function *function, uint32_t runs)
{
    ha_vec_each (place, &function->counts) {
        uint32_t first = ha_code_row_at(code, place->offset);
        uint32_t last = ha_code_row_at(code, (uint64_t)place->offset + place->reach);
        struct ha_counts of_last = place->counts;
        if (first == HA_NONE || last == HA_NONE)
            continue;
        of_last.executions = 0;
        ha_counts_add(&code->counts[last], &of_last);
        code->counts[first].executions += place->counts.executions;
        if (last + 1 < code->row_count)
            code->counts[last + 1].executions -= place->counts.executions;
    }
    uint64_t executions = 0;
    ha_each (row, code->counts, code->row_count) {
        executions += row->executions;
        *row =
            (struct ha_counts){executions / runs,  row->taken / runs,      row->mispredicts / runs,
                               row->misses / runs, row->far_misses / runs, row->cycles / runs};
    }
}

static enum ha_count_kind kind_of_event(const struct ha_event *event)
{
    static const struct {
        const char *name;
        enum ha_count_kind kind;
    } kinds[] = {{"instructions", HA_HAS_EXECUTIONS},
                 {"branch-misses", HA_HAS_MISPREDICTS},
                 {"L1-dcache-load-misses", HA_HAS_MISSES},
                 {"cache-misses", HA_HAS_MISSES},
                 {"LLC-load-misses", HA_HAS_FAR_MISSES}};
    for (size_t i = 0; event->has_period && ha_event_has_counts(event) && i < HA_COUNT(kinds);
         i++) {
        if (ha_str_is(ha_event_bare_name(event->name), kinds[i].name))
            return kinds[i].kind;
    }
    return 0;
}

/* Every row of a block runs equally often, wherever its samples of `instructions` land. */
static void add_counter(struct ha_code *code, uint32_t event, enum ha_count_kind kind, size_t runs)
{
    code->count_kinds |= kind;
    ha_each (block, code->blocks, code->block_count) {
        for (uint32_t row = block->first; row < block->first + block->count; row++) {
            struct ha_counts *counts = &code->counts[row];
            uint64_t own = ha_row_cost(code, row)[event].period / runs;
            if (kind == HA_HAS_EXECUTIONS)
                counts->executions = block->cost[event].period / block->count / runs;
            else
                *(kind == HA_HAS_MISPREDICTS ? &counts->mispredicts
                  : kind == HA_HAS_MISSES    ? &counts->misses
                                             : &counts->far_misses) = own;
        }
    }
}

/* Each pass goes through the block of the loop that runs most. */
void ha_count_iterations(struct ha_code *code, const ha_subject *subject)
{
    if (!(code->count_kinds & HA_HAS_EXECUTIONS))
        return;
    ha_each (block, code->blocks, code->block_count) {
        code->most_executions =
            HA_MAX(code->most_executions, code->counts[block->first].executions);
        if (block->loop != HA_NONE && ha_has_whole_counts(code))
            code->loops[block->loop].iterations =
                HA_MAX(code->loops[block->loop].iterations, code->counts[block->first].executions);
    }
    uint32_t event = 0;
    while (event < code->event_count && !ha_event_tells_time(&subject->events.items[event]))
        event++;
    bool is_timed = event < code->event_count &&
                    (ha_counts_match_times(subject) || !(code->count_kinds & HA_HAS_EXACT_COUNTS));
    if (!is_timed)
        return;
    ha_each (loop, code->loops, code->loop_count) {
        double seconds =
            (double)loop->cost[event].period * subject->events.items[event].seconds_per_period;
        if (loop->iterations && !subject->per_operation_of)
            loop->seconds_each = seconds / (double)subject->runs.count / (double)loop->iterations;
    }
}

ha_error *ha_add_counts(struct ha_code *code, const struct ha_function *function,
                        const ha_subject *subject, struct ha_arena *arena)
{
    unsigned kinds = function->counts.count ? kinds_of_runs(subject) : 0;
    if (kinds) {
        NEED(code->counts = ha_arena_new(arena, struct ha_counts, code->row_count));
        code->count_kinds = kinds;
        add_places(code, function, HA_MAX(ha_counted_runs(subject), 1));
    }
    for (uint32_t event = 0; !kinds && event < code->event_count; event++) {
        enum ha_count_kind kind = kind_of_event(&subject->events.items[event]);
        if (!kind || kind & code->count_kinds || !subject->events.items[event].total.samples)
            continue;
        NEED(code->counts ||
             (code->counts = ha_arena_new(arena, struct ha_counts, code->row_count)));
        add_counter(code, event, kind, HA_MAX(subject->runs.count, 1));
    }
    return NULL;
}

bool ha_is_load(const struct ha_code *code, const struct ha_instruction *row)
{
    struct ha_effect effect;
    ha_effect_of(code->syntax, row, &effect);
    return effect.memory.present && !effect.memory.is_store && row->flow == HA_FLOW_NEXT;
}

/* A branch that decides between two ways through a loop, and whose ways begin with the samples. */
static bool is_waited_for_branch(const struct ha_code *code, const struct ha_block *block,
                                 uint32_t event, uint64_t least)
{
    uint32_t branch = block->first + block->count - 1;
    uint64_t samples = 0;
    if (code->rows[branch].flow != HA_FLOW_BRANCH || block->successor_count != 2 ||
        block->loop == HA_NONE)
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        const struct ha_block *next = &code->blocks[block->successors[i]];
        if (next->loop != block->loop || next->first == code->loops[block->loop].head)
            return false;
        samples += ha_row_cost(code, next->first)[event].samples;
    }
    if (!(code->count_kinds & HA_HAS_EXACT_COUNTS))
        return samples >= 2 * least;
    return samples >= least &&
           20 * code->counts[branch].mispredicts > code->counts[branch].executions;
}

void ha_mark_waits(struct ha_code *code, const ha_subject *subject)
{
    uint32_t event = 0;
    while (event < code->event_count && !subject->events.items[event].is_time)
        event++;
    uint64_t all = 0;
    for (uint32_t i = 0; event < code->event_count && i < code->block_count; i++)
        all += code->blocks[i].cost[event].samples;
    uint64_t least = HA_MAX(all / HOT_ONE_IN, FEWEST_SAMPLES);
    if (all < least || subject->events.items[event].precision != HA_EXACT)
        return;
    ha_each (block, code->blocks, code->block_count) {
        uint32_t last = block->first + block->count - 1;
        for (uint32_t i = block->first; i < last; i++) {
            struct ha_instruction *row = &code->rows[i];
            row->is_waited_for = ha_row_cost(code, i + 1)[event].samples >= least &&
                                 (ha_has_role(row, HA_ROLE_DIVIDES) || ha_is_load(code, row));
        }
        code->rows[last].is_waited_for = is_waited_for_branch(code, block, event, least);
    }
}
