#include "analysis/estimate/path.h"

#include "isa/descriptor.h"

enum { DIVISION_CYCLES = 13, DIVIDER_BUSY_CYCLES = 6, MULTIPLICATION_CYCLES = 3, ISSUE_WIDTH = 4 };

static double weight_of(const struct ha_code *code, uint32_t block)
{
    if (code->counts && code->count_kinds & HA_HAS_EXECUTIONS)
        return (double)code->counts[code->blocks[block].first].executions;
    return code->event_count ? (double)code->blocks[block].cost->samples : 0;
}

/* How often a branch to `to` was taken, as far as is known. */
static double weight_of_edge(const struct ha_code *code, const struct ha_block *from,
                             uint32_t index)
{
    const struct ha_counts *last =
        code->counts ? &code->counts[from->first + from->count - 1] : NULL;
    if (!last || !(code->count_kinds & HA_HAS_TAKEN) || from->successor_count != 2)
        return weight_of(code, from->successors[index]);
    return (double)(index ? last->taken : last->executions - HA_MIN(last->taken, last->executions));
}

/* A block that only lies between the others wins a tie, so that the path leaves nothing out. */
static uint32_t next_block(const struct ha_code *code, uint32_t index)
{
    const struct ha_block *block = &code->blocks[index];
    uint32_t best = HA_NONE;
    double most = -1;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t next = block->successors[i];
        double weight = weight_of_edge(code, block, i);
        bool is_warm_fall = !i && !code->counts && weight > 0;
        if (code->blocks[next].loop == block->loop && weight > most) {
            best = next;
            most = is_warm_fall ? 8 * weight : weight;
        }
    }
    return best;
}

static double rough_latency(const struct ha_code *code, const struct ha_instruction *row)
{
    struct ha_effect effect;
    ha_effect_of(code->syntax, row, &effect);
    double load = effect.memory.present && !effect.memory.is_store ? HA_LOAD_CYCLES : 0;
    if (ha_has_role(row, HA_ROLE_COPY))
        return load;
    if (ha_has_role(row, HA_ROLE_DIVIDES))
        return load + DIVISION_CYCLES;
    return load + (ha_has_role(row, HA_ROLE_MULTIPLIES) ? MULTIPLICATION_CYCLES : 1);
}

/* False if the path cannot be modelled. */
static bool add_block(struct ha_loop_path *path, const struct ha_block *block)
{
    for (uint32_t i = block->first; i < block->first + block->count; i++) {
        const struct ha_instruction *row = &path->code->rows[i];
        if (row->padding)
            continue;
        if (row->flow == HA_FLOW_CALL || ha_instruction_is_data(row) ||
            path->count == HA_LONGEST_PATH)
            return false;
        path->latencies[path->count] = rough_latency(path->code, row);
        path->rows[path->count++] = i;
    }
    return true;
}

static uint32_t hottest_block(const struct ha_code *code, uint32_t loop)
{
    uint32_t best = ha_code_block_of(code, code->loops[loop].head);
    for (uint32_t i = best;
         i < code->block_count && code->blocks[i].first <= code->loops[loop].last; i++) {
        if (code->blocks[i].loop == loop && weight_of(code, i) > weight_of(code, best))
            best = i;
    }
    return best;
}

ha_error *ha_find_loop_path(const struct ha_code *code, uint32_t loop, struct ha_arena *arena,
                            struct ha_loop_path *path)
{
    *path = (struct ha_loop_path){code};
    if (loop + 1 < code->loop_count && code->loops[loop + 1].parent == loop)
        return NULL;
    NEED((path->rows = ha_arena_new(arena, uint32_t, HA_LONGEST_PATH)) &&
         (path->latencies = ha_arena_new(arena, double, HA_LONGEST_PATH)));
    /* After enough steps the walk is on its cycle, which then starts at its topmost block. */
    uint32_t at = hottest_block(code, loop),
             steps = HA_MIN(code->loops[loop].row_count, HA_LONGEST_PATH);
    for (uint32_t i = 0; i < steps && at != HA_NONE; i++)
        at = next_block(code, at);
    uint32_t start = at;
    for (uint32_t i = 0; i < steps && at != HA_NONE; i++, at = next_block(code, at))
        start = HA_MIN(start, at);
    bool fits = at != HA_NONE;
    at = start;
    for (uint32_t i = 0; fits && (!i || at != start); i++, at = next_block(code, at))
        fits = i < steps && add_block(path, &code->blocks[at]);
    path->count = fits ? path->count : 0;
    return NULL;
}

ha_error *ha_guess_estimate(const struct ha_code *code, uint32_t loop, struct ha_arena *arena,
                            struct ha_estimate *estimate)
{
    struct ha_loop_path path;
    TRY(ha_find_loop_path(code, loop, arena, &path));
    *estimate =
        (struct ha_estimate){.cycles = (double)path.count / ISSUE_WIDTH, .busiest = HA_NONE};
    double dividing = 0;
    for (uint32_t i = 0; i < path.count; i++) {
        if (!ha_has_role(&code->rows[path.rows[i]], HA_ROLE_DIVIDES))
            continue;
        dividing += DIVIDER_BUSY_CYCLES;
        if (dividing > estimate->cycles) {
            estimate->cycles = dividing;
            estimate->busiest = path.rows[i];
        }
    }
    return path.count ? ha_find_chain(&path, arena, estimate) : NULL;
}
