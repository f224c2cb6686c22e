/* Causes from the code and the shape of the samples. Each rule says nothing unless it is sure. */
#include "analysis/analysis.h"
#include "diff/causes/causes.h"
#include "isa/descriptor.h"

enum { FEWEST_SAMPLES = 60 };

static ha_error *add_cause(struct ha_case_file *file, struct ha_cause cause)
{
    cause.weight = 1;
    cause.is_same_code = file->is_same_code;
    cause.is_worse = file->slower;
    NEED(ha_vec_push(&file->causes, cause));
    return NULL;
}

/* How the cost lies on the rows of the same code. */
struct shape {
    double distance;    /* between the sides' shares, from 0 to 1 */
    double noise;       /* the distance that sampling alone gives */
    double after_loads; /* the slower side's share on rows that may have waited for memory */
    double *growth;     /* by the slower side's row: the part of the change that is there */
};

static bool walks_memory(const struct ha_code *code, uint32_t row)
{
    struct ha_effect effect;
    ha_effect_of(code->syntax, &code->rows[row], &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    return ha_is_load(code, &code->rows[row]) && !code->rows[row].prefix &&
           !code->rows[row].reference.to.kind &&
           memory->base != ha_convention_of(code->arch)->stack_pointer;
}

static ha_error *find_shape(const struct ha_case_file *file, struct shape *shape)
{
    const struct ha_region_side *slow = &file->sides[file->slower],
                                *fast = &file->sides[!file->slower];
    NEED(shape->growth = ha_arena_new(file->scratch, double, slow->code->row_count));
    ha_each (row, file->code->rows, file->code->row_count) {
        uint32_t own = row->row[file->slower];
        if (!ha_is_in_region(slow, own))
            continue;
        double more = row->cost[file->slower], less = fmax(row->cost[!file->slower], 0);
        double share = (more / slow->cost + less / fast->cost) / 2;
        shape->distance += fabs(more / slow->cost - less / fast->cost) / 2;
        shape->noise += 0.4 * sqrt(share * (1 / (double)slow->samples + 1 / (double)fast->samples));
        shape->after_loads += own && walks_memory(slow->code, own - 1) ? more / slow->cost : 0;
        shape->growth[own] = (more - less) / (slow->cost - fast->cost);
    }
    return NULL;
}

/* The block that is entered from a branch which decides between two ways through the region. */
static uint32_t branch_into(const struct ha_region_side *side, const struct ha_block *block)
{
    const struct ha_code *code = side->code;
    uint32_t last = block->first + block->count - 1;
    if (code->rows[last].flow != HA_FLOW_BRANCH || block->successor_count != 2 ||
        !ha_is_in_region(side, last))
        return HA_NONE;
    for (uint32_t i = 0; i < 2; i++) {
        if (!ha_is_in_region(side, code->blocks[block->successors[i]].first))
            return HA_NONE;
    }
    return last;
}

static ha_error *blame_branch(struct ha_case_file *file, const struct shape *shape)
{
    const struct ha_region_side *slow = &file->sides[file->slower];
    const struct ha_code *code = slow->code;
    ha_each (block, code->blocks, code->block_count) {
        uint32_t branch = branch_into(slow, block);
        double growth[2] = {0};
        for (uint32_t i = 0; branch != HA_NONE && i < 2; i++) {
            const struct ha_block *next = &code->blocks[block->successors[i]];
            growth[i] = shape->growth[next->first];
            if (next->count > 1 && !ha_is_load(code, &code->rows[next->first]) &&
                !ha_has_role(&code->rows[next->first], HA_ROLE_DIVIDES))
                growth[i] += shape->growth[next->first + 1];
        }
        if (growth[0] + growth[1] < 0.55 || fmin(growth[0], growth[1]) < 0.1)
            continue;
        struct ha_cause cause = {HA_CAUSE_MISPREDICTS, .figure = {NAN, NAN}};
        NEED(cause.what = ha_row_text(file, file->slower, branch));
        return add_cause(file, cause);
    }
    return NULL;
}

static bool has_inner_branch(const struct ha_region_side *side)
{
    for (uint32_t i = 0; i < side->code->block_count; i++) {
        if (branch_into(side, &side->code->blocks[i]) != HA_NONE)
            return true;
    }
    return false;
}

static ha_error *blame_load(struct ha_case_file *file, const struct shape *shape)
{
    const struct ha_code *code = file->sides[file->slower].code;
    for (uint32_t row = 1; row < code->row_count; row++) {
        const struct ha_instruction *load = &code->rows[row - 1];
        if (shape->growth[row] < 0.8 || code->rows[row].label || !walks_memory(code, row - 1) ||
            ha_has_role(load, HA_ROLE_DIVIDES) || ha_has_role(load, HA_ROLE_MULTIPLIES))
            continue;
        struct ha_cause cause = {HA_CAUSE_CACHE_MISSES, .figure = {NAN, NAN}, .unit = "cache"};
        NEED(cause.what = ha_row_text(file, file->slower, row - 1));
        return add_cause(file, cause);
    }
    return NULL;
}

static ha_error *explain_same_code(struct ha_case_file *file)
{
    struct shape shape = {0};
    TRY(find_shape(file, &shape));
    const struct ha_region_side *sides = file->sides;
    bool is_alike = shape.distance < fmin(0.05 + 1.5 * shape.noise, 0.2);
    if (!is_alike && fabs(file->change) > 0.4 && sides->loop != HA_NONE) {
        TRY(shape.distance > 0.25 ? blame_load(file, &shape) : NULL);
        return file->causes.count ? NULL : blame_branch(file, &shape);
    }
    /* Waiting for memory, and mispredicting more of the same branches, also keep the shape. */
    if (!is_alike || shape.after_loads > 0.6 || fabs(file->change) < 0.25 ||
        (has_inner_branch(sides) && shape.distance > 0.02 + shape.noise) ||
        ha_lines_spanned(&sides[HA_BASE]) != ha_lines_spanned(&sides[HA_NEW]))
        return NULL;
    return add_cause(file, (struct ha_cause){file->slower ? HA_CAUSE_MORE_WORK : HA_CAUSE_LESS_WORK,
                                             .figure = {sides[HA_BASE].cost, sides[HA_NEW].cost}});
}

/* Whether a model's ratio is near enough to the measured one to be its cause. */
static bool fits(const struct ha_case_file *file, double base, double changed, double factor)
{
    double modelled = log(changed / base);
    return modelled * file->change > 0 && fabs(modelled) > 0.2 &&
           fabs(modelled - file->change) < log(factor);
}

static ha_error *explain_other_code(struct ha_case_file *file)
{
    const struct ha_region_side *a = &file->sides[HA_BASE], *b = &file->sides[HA_NEW];
    const struct ha_region_side *slow = &file->sides[file->slower],
                                *fast = &file->sides[!file->slower];
    struct ha_cause cause = {HA_CAUSE_INSTRUCTIONS, .figure = {NAN, NAN},
                             .vector_bytes = {a->mix.vector_bytes, b->mix.vector_bytes}};
    if (fast->mix.vector_bytes > slow->mix.vector_bytes)
        return add_cause(file, cause);
    /* An iteration must mean the same on both sides, and have one way through it. */
    if (!(a->estimate.cycles > 0 && b->estimate.cycles > 0) ||
        a->mix.vector_bytes != b->mix.vector_bytes || slow->mix.branches > 1 ||
        fast->mix.branches > 1 || !fits(file, a->estimate.cycles, b->estimate.cycles, 2))
        return NULL;
    cause.unit = "iteration";
    if (slow->estimate.is_by_chain && slow->estimate.chain_cycles > 1.3 * fast->estimate.cycles) {
        cause.kind = HA_CAUSE_DEPENDENCY;
        NEED(cause.what = ha_chain_text(file, file->slower));
    } else if (slow->estimate.busiest != HA_NONE && fast->estimate.busiest == HA_NONE) {
        cause.kind = HA_CAUSE_THROUGHPUT;
        NEED(cause.what = ha_row_text(file, file->slower, slow->estimate.busiest));
    } else if (slow->estimate.is_by_chain || a->mix.loads != b->mix.loads ||
               !fits(file, a->mix.instructions, b->mix.instructions, 1.5)) {
        return NULL;
    }
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_region_side *own = &file->sides[side];
        if (cause.kind == HA_CAUSE_INSTRUCTIONS)
            cause.figure[side] = own->mix.instructions;
        else if (own->estimate.cpu)
            cause.figure[side] = cause.kind == HA_CAUSE_DEPENDENCY ? own->estimate.chain_cycles
                                                                   : own->estimate.cycles;
    }
    return add_cause(file, cause);
}

ha_error *ha_find_likely_causes(struct ha_case_file *file)
{
    if (!ha_has_clearly_moved(&file->pair->cost) ||
        file->sides[file->slower].samples < FEWEST_SAMPLES)
        return NULL;
    if (!file->is_same_code)
        return file->sides->loop == HA_NONE ? NULL : explain_other_code(file);
    return file->sides[!file->slower].samples < FEWEST_SAMPLES ? NULL : explain_same_code(file);
}

ha_error *ha_find_lone_run(struct ha_case_file *file)
{
    const double *costs = file->pair->cost.cost;
    if (!ha_has_clearly_moved(&file->pair->cost) || costs[!file->slower] != 0 ||
        file->sides[file->slower].samples < FEWEST_SAMPLES)
        return NULL;
    return add_cause(file, (struct ha_cause){file->slower ? HA_CAUSE_MORE_WORK : HA_CAUSE_LESS_WORK,
                                             .figure = {costs[HA_BASE], costs[HA_NEW]}});
}
