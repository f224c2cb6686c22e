/* What each loop does and costs, and which loop on one side is which on the other. */
#include "diff/layout/layout.h"
#include "isa/descriptor.h"

#include <math.h>

uint32_t ha_layout_loop(const struct ha_layout *layout, int side, uint32_t row)
{
    const struct ha_code *code = &layout->result->code[side];
    if (row == HA_NONE || !code->loop_count)
        return HA_NONE;
    return code->blocks[ha_code_block_of(code, row)].loop;
}

/* A loop is vectorised if it calls nothing and at least this part of it works on vectors. */
enum { VECTOR_PART = 5 };
/* A function is, if such a loop takes this part of its cost. */
enum { HOT_PART = 4 };

static void add_to_mix(const struct ha_code *code, const struct ha_instruction *row,
                       struct ha_loop_mix *mix)
{
    struct ha_effect effect;
    ha_effect_of(code->syntax, row, &effect);
    mix->instructions++;
    mix->loads += effect.memory.present && !effect.memory.is_store;
    mix->stores += effect.memory.present && effect.memory.is_store;
    mix->branches += row->flow == HA_FLOW_BRANCH;
    mix->calls += row->flow == HA_FLOW_CALL;
    uint32_t bytes = ha_vector_bytes(row, effect.memory.present && !effect.memory.is_store);
    mix->vector_instructions += bytes > 0;
    mix->vector_bytes = HA_MAX(mix->vector_bytes, bytes);
}

static void measure_side(struct ha_layout *layout, int side)
{
    const struct ha_code *code = &layout->result->code[side];
    double *costs = layout->loop_costs[side];
    for (uint32_t b = 0; b < code->block_count; b++) {
        const struct ha_block *block = &code->blocks[b];
        for (uint32_t i = block->first; block->loop != HA_NONE && i < block->first + block->count;
             i++) {
            costs[block->loop] += ha_layout_cost(layout, side, i);
            if (!code->rows[i].padding)
                add_to_mix(code, &code->rows[i], &layout->mixes[side][block->loop]);
        }
    }
    for (uint32_t i = code->loop_count; i-- > 0;) {
        if (code->loops[i].parent != HA_NONE)
            costs[code->loops[i].parent] += costs[i];
        struct ha_loop_mix *mix = &layout->mixes[side][i];
        if (mix->calls || VECTOR_PART * (uint64_t)mix->vector_instructions < mix->instructions)
            mix->vector_bytes = mix->vector_instructions = 0;
    }
}

/* Words about vectors must be true of the hot code. An outer loop is what its main inner one is. */
static void find_vectors(struct ha_layout *layout, int side)
{
    const struct ha_code *code = &layout->result->code[side];
    const double *costs = layout->loop_costs[side];
    struct ha_loop_mix *mixes = layout->mixes[side];
    uint32_t *widest = &layout->result->tally.vector_bytes[side];
    double all = 0;
    for (uint32_t row = 0; code->loop_count && row < code->row_count; row++)
        all += ha_layout_cost(layout, side, row);
    for (uint32_t i = code->loop_count; i-- > 0;) {
        uint32_t parent = code->loops[i].parent;
        if (parent != HA_NONE && !(costs[i] < costs[parent] / 2))
            mixes[parent].vector_bytes = HA_MAX(mixes[parent].vector_bytes, mixes[i].vector_bytes);
        if (!(costs[i] < all / HOT_PART))
            *widest = HA_MAX(*widest, mixes[i].vector_bytes);
    }
}

ha_error *ha_measure_loops(struct ha_layout *layout)
{
    for (int side = 0; side < HA_SIDES; side++) {
        uint32_t count = layout->result->code[side].loop_count;
        NEED(layout->mixes[side] = ha_arena_new(layout->arena, struct ha_loop_mix, count));
        NEED(layout->loop_costs[side] = ha_arena_new(layout->arena, double, count));
        measure_side(layout, side);
        find_vectors(layout, side);
    }
    return NULL;
}

/* A loop, and the one on the other side with which it shares the most rows. */
struct choice {
    uint32_t loop, other, votes;
    uint32_t depth, vector_bytes, instructions;
    double cost;
    bool paired;
};

static ha_error *choose_by_rows(const struct ha_layout *layout, struct choice *const *choices)
{
    HA_AUTO_FREE struct ha_map votes = {0};
    ha_each_item (item, &layout->forms[HA_BASE]) {
        uint32_t loops[] = {ha_layout_loop(layout, HA_BASE, item->row),
                            item->partner ? ha_layout_loop(layout, HA_NEW, item->partner->row)
                                          : HA_NONE};
        if (loops[HA_BASE] == HA_NONE || loops[HA_NEW] == HA_NONE)
            continue;
        uint32_t *count = ha_map_place(&votes, loops[HA_BASE], loops[HA_NEW]);
        NEED(count);
        *count = *count == HA_NONE ? 1 : *count + 1;
        for (int side = 0; side < HA_SIDES; side++) {
            struct choice *choice = &choices[side][loops[side]];
            if (*count > choice->votes) {
                choice->votes = *count;
                choice->other = loops[!side];
            }
        }
    }
    for (uint32_t i = 0; i < layout->result->code[HA_BASE].loop_count; i++) {
        struct choice *choice = &choices[HA_BASE][i];
        if (choice->votes && choices[HA_NEW][choice->other].other == i)
            choice->paired = choices[HA_NEW][choice->other].paired = true;
    }
    return NULL;
}

/* By depth, then the loop that does the work before those that finish its remainder. */
static int compare_by_weight(const void *left, const void *right)
{
    const struct choice *a = *(struct choice *const *)left, *b = *(struct choice *const *)right;
    if (a->depth != b->depth)
        return HA_ORDER(a->depth, b->depth);
    if (a->cost > b->cost || a->cost < b->cost)
        return HA_ORDER(b->cost, a->cost);
    if (a->vector_bytes != b->vector_bytes)
        return HA_ORDER(b->vector_bytes, a->vector_bytes);
    return a->instructions != b->instructions ? HA_ORDER(b->instructions, a->instructions)
                                              : HA_ORDER(a->loop, b->loop);
}

/* Loops that share no rows pair by their weight. */
static ha_error *choose_by_weight(const struct ha_layout *layout, struct choice *const *choices)
{
    struct choice **left[HA_SIDES];
    uint32_t count[HA_SIDES] = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        uint32_t loop_count = layout->result->code[side].loop_count;
        NEED(left[side] = ha_arena_new(layout->arena, struct choice *, loop_count));
        for (uint32_t i = 0; i < loop_count; i++) {
            if (!choices[side][i].paired)
                left[side][count[side]++] = &choices[side][i];
        }
        ha_sort(left[side], count[side], sizeof(struct choice *), compare_by_weight);
    }
    for (uint32_t i = 0, j = 0; i < count[HA_BASE] && j < count[HA_NEW];) {
        struct choice *a = left[HA_BASE][i], *b = left[HA_NEW][j];
        /* Without costs or vectors, nothing says which of many loops is which. */
        bool is_telling = (a->cost > 0 && b->cost > 0) || (a->vector_bytes | b->vector_bytes) ||
                          HA_MIN(count[HA_BASE], count[HA_NEW]) == 1;
        if (a->depth == b->depth && is_telling) {
            a->paired = b->paired = true;
            a->other = b->loop;
            b->other = a->loop;
        }
        i += a->depth <= b->depth;
        j += b->depth <= a->depth;
    }
    return NULL;
}

static void add_loop_pair(struct ha_layout *layout, uint32_t base, uint32_t changed)
{
    struct ha_loop_pair *pair = &layout->result->loops[layout->result->loop_count++];
    *pair = (struct ha_loop_pair){.loop = {base, changed}, .cost = {NAN, NAN}};
    for (int side = 0; side < HA_SIDES; side++) {
        if (pair->loop[side] != HA_NONE) {
            pair->cost[side] = layout->loop_costs[side][pair->loop[side]];
            pair->mix[side] = layout->mixes[side][pair->loop[side]];
        }
    }
}

ha_error *ha_pair_loops(struct ha_layout *layout)
{
    const struct ha_code *code = layout->result->code;
    struct choice *choices[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        NEED(choices[side] = ha_arena_new(layout->arena, struct choice, code[side].loop_count));
        for (uint32_t i = 0; i < code[side].loop_count; i++)
            choices[side][i] = (struct choice){.loop = i,
                                               .other = HA_NONE,
                                               .depth = code[side].loops[i].depth,
                                               .vector_bytes = layout->mixes[side][i].vector_bytes,
                                               .instructions = layout->mixes[side][i].instructions,
                                               .cost = layout->loop_costs[side][i]};
    }
    TRY(choose_by_rows(layout, choices));
    if (layout->result->tally.rewritten)
        TRY(choose_by_weight(layout, choices));
    NEED(layout->result->loops = ha_arena_new(layout->arena, struct ha_loop_pair,
                                              (size_t)code[0].loop_count + code[1].loop_count));
    for (uint32_t i = 0; i < code[HA_NEW].loop_count; i++)
        add_loop_pair(layout, choices[HA_NEW][i].paired ? choices[HA_NEW][i].other : HA_NONE, i);
    for (uint32_t i = 0; i < code[HA_BASE].loop_count; i++) {
        if (!choices[HA_BASE][i].paired)
            add_loop_pair(layout, i, HA_NONE);
    }
    return NULL;
}
