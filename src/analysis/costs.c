/* A function's samples and calls, placed on its rows and added up. */
#include "analysis/analysis.h"

static void add_costs(const struct ha_code *code, struct ha_cost *sum, const struct ha_cost *more)
{
    for (uint32_t event = 0; event < code->event_count; event++)
        ha_cost_add(&sum[event], more[event]);
}

/* A sample in a gap of a text listing goes to the row before it, so that none is lost. */
static uint32_t row_near(const struct ha_code *code, uint64_t offset)
{
    uint32_t after = HA_FIRST_WHERE(i, code->row_count, code->rows[i].offset > offset);
    return after ? after - 1 : 0;
}

ha_error *ha_add_up_structure(struct ha_code *code, struct ha_arena *arena)
{
    size_t events = code->event_count;
    struct ha_cost *next =
        ha_arena_new(arena, struct ha_cost, events * (code->block_count + code->loop_count));
    NEED(next);
    for (uint32_t loop = 0; loop < code->loop_count; loop++, next += events)
        code->loops[loop].cost = next;
    ha_each (block, code->blocks, code->block_count) {
        block->cost = next;
        next += events;
        for (uint32_t row = block->first; events && row < block->first + block->count; row++)
            add_costs(code, block->cost, ha_row_cost(code, row));
        for (uint32_t loop = block->loop; loop != HA_NONE; loop = code->loops[loop].parent)
            add_costs(code, code->loops[loop].cost, block->cost);
    }
    return NULL;
}

static uint64_t line_identity(const struct ha_source *source)
{
    const char *text = source->line      ? source->file
                       : source->inlined ? source->inlined
                                         : source->text;
    return ha_hash_str(ha_str_of(text ? text : ""));
}

/* Gives the sum of all rows that have `source`, after adding the row's cost to it. */
static struct ha_cost *add_to_line(const struct ha_code *code, uint32_t row, bool is_own,
                                   struct ha_map *first_row, struct ha_arena *arena)
{
    const struct ha_source *source = code->rows[row].source;
    struct ha_cost **sums = is_own ? code->own_line_costs : code->line_costs;
    source = is_own ? ha_own_source(source) : source;
    uint32_t *first =
        ha_map_place(first_row, line_identity(source), 2 * (uint64_t)source->line + is_own);
    if (!first)
        return NULL;
    *first = HA_MIN(*first, row);
    sums[row] =
        *first == row ? ha_arena_new(arena, struct ha_cost, code->event_count) : sums[*first];
    if (sums[row])
        add_costs(code, sums[row], ha_row_cost(code, row));
    return sums[row];
}

ha_error *ha_add_up_lines(struct ha_code *code, struct ha_arena *arena)
{
    HA_AUTO_FREE struct ha_map first_row = {0};
    code->line_costs = code->own_line_costs = NULL;
    for (uint32_t row = 0; code->event_count && row < code->row_count; row++) {
        if (!code->rows[row].source)
            continue;
        if (!code->line_costs)
            NEED((code->line_costs = ha_arena_new(arena, struct ha_cost *, code->row_count)) &&
                 (code->own_line_costs = ha_arena_new(arena, struct ha_cost *, code->row_count)));
        NEED(add_to_line(code, row, false, &first_row, arena) &&
             add_to_line(code, row, true, &first_row, arena));
    }
    return NULL;
}

static unsigned fitness_as_caller(const struct ha_instruction *row, const struct ha_arc *arc)
{
    const struct ha_referent *named = &row->reference.to;
    if (row->flow != HA_FLOW_CALL)
        return 0;
    if (named->kind != HA_REFERENT_CODE || !named->name)
        return 2;
    return ha_str_starts(ha_str_of(named->name), arc->callee->name) ? 3 : 1;
}

/* The call that an arc comes from, or HA_NONE: a broken stack can point anywhere. */
static uint32_t calling_row(const struct ha_code *code, const struct ha_arc *arc)
{
    uint32_t best = HA_NONE,
             last = row_near(code, (uint64_t)arc->offset + HA_MAX(arc->size, 1) - 1);
    unsigned best_fitness = 0;
    for (uint32_t row = row_near(code, arc->offset); row <= last; row++) {
        unsigned fitness = fitness_as_caller(&code->rows[row], arc);
        if (fitness > best_fitness) {
            best = row;
            best_fitness = fitness;
        }
    }
    return best;
}

static int by_row_then_heat(const void *left, const void *right)
{
    const struct ha_callee *a = left, *b = right;
    if (a->row != b->row)
        return HA_ORDER(a->row, b->row);
    uint64_t a_heat = a->cost ? a->cost->period : a->count,
             b_heat = b->cost ? b->cost->period : b->count;
    return a_heat != b_heat ? HA_ORDER(b_heat, a_heat)
                            : HA_ORDER(a->function->index, b->function->index);
}

static ha_error *add_to_callee(const struct ha_code *code, struct ha_callee *callee,
                               const struct ha_arc *arc, struct ha_arena *arena)
{
    callee->count += arc->count;
    if (!arc->cost || !code->event_count)
        return NULL;
    if (!callee->cost)
        NEED(callee->cost = ha_arena_new(arena, struct ha_cost, code->event_count));
    add_costs(code, callee->cost, arc->cost);
    return NULL;
}

static ha_error *add_callees(struct ha_code *code, const struct ha_function *function,
                             struct ha_arena *arena)
{
    HA_AUTO_FREE struct ha_map known = {0};
    NEED(code->callees = ha_arena_new(arena, struct ha_callee, function->arcs.count));
    ha_vec_each (arc, &function->arcs) {
        uint32_t row = calling_row(code, arc);
        bool is_interrupt =
            ha_image_is_kernel(arc->callee->image) && !ha_image_is_kernel(function->image);
        if (row == HA_NONE || is_interrupt)
            continue;
        uint32_t *index = ha_map_place(&known, row, (uintptr_t)arc->callee);
        NEED(index);
        if (*index == HA_NONE) {
            *index = code->callee_count++;
            code->callees[*index] = (struct ha_callee){.row = row, .function = arc->callee};
        }
        TRY(add_to_callee(code, &code->callees[*index], arc, arena));
    }
    ha_sort(code->callees, code->callee_count, sizeof *code->callees, by_row_then_heat);
    return NULL;
}

ha_error *ha_add_costs(struct ha_code *code, const struct ha_function *function,
                       uint32_t event_count, struct ha_arena *arena)
{
    code->event_count = event_count;
    NEED(code->costs = ha_arena_new(arena, struct ha_cost, (size_t)code->row_count * event_count));
    if (!code->row_count)
        return NULL;
    ha_vec_each (hit, &function->hits) {
        uint32_t row = function->hits_by_row ? HA_MIN(hit->offset, code->row_count - 1)
                                             : row_near(code, hit->offset);
        ha_cost_add(&ha_row_cost(code, row)[hit->event], hit->cost);
    }
    TRY(ha_add_up_structure(code, arena));
    return add_callees(code, function, arena);
}
