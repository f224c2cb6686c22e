/*
 * Causes from counts. Time is repeats times the cycles of each, and those are modelled as the sum
 * of the core's work, mispredictions and cache misses. Each part is weighed by what it adds.
 */
#include "diff/causes/causes.h"

/* Rough costs in cycles. A load that seldom misses walks through memory, and is prefetched. */
static const double mispredict_cycles = 15, miss_cycles = 5, far_miss_cycles = 25,
                    instruction_cycles = 0.3, prefetched = 0.1, most_for_a_walk = 0.26;
/* A part must explain this much of the change. */
static const double least_part = 0.2;

enum part { CORE, MISPREDICTS, MISSES, PARTS };

struct totals {
    double repeats, instructions, chain;
    double events[PARTS], cycles[PARTS];
};

struct weighing {
    struct ha_case_file *file;
    struct totals totals[HA_SIDES];
    const char *unit;       /* that the sides' repeats have in common; NULL if they have none */
    double scale[HA_SIDES]; /* from a total to one for the same work on both sides */
    bool is_simulated;
};

static double cycles_of(const struct ha_counts *counts, enum part part)
{
    if (part == MISPREDICTS)
        return mispredict_cycles * (double)counts->mispredicts;
    bool is_walk = (double)counts->misses < most_for_a_walk * (double)counts->executions;
    return (is_walk ? prefetched : 1) *
           (miss_cycles * (double)counts->misses + far_miss_cycles * (double)counts->far_misses);
}

static uint64_t calls_of(const struct ha_code *code)
{
    return code->blocks[0].loop == HA_NONE ? code->counts[0].executions : 0;
}

static struct totals add_up(const struct ha_region_side *side, bool has_models)
{
    const struct ha_code *code = side->code;
    struct totals totals = {
        (double)(side->loop == HA_NONE ? calls_of(code) : code->loops[side->loop].iterations)};
    for (uint32_t row = 0; row < code->row_count; row++) {
        if (!ha_is_in_region(side, row))
            continue;
        totals.instructions += (double)code->counts[row].executions;
        totals.events[MISPREDICTS] += (double)code->counts[row].mispredicts;
        totals.events[MISSES] += (double)(code->counts[row].misses + code->counts[row].far_misses);
        for (enum part part = MISPREDICTS; part < PARTS; part++)
            totals.cycles[part] += cycles_of(&code->counts[row], part);
    }
    totals.chain = side->estimate.chain_cycles * totals.repeats;
    totals.cycles[CORE] = has_models ? side->estimate.cycles * totals.repeats
                                     : instruction_cycles * totals.instructions;
    return totals;
}

/* Unrolling and vectors make fewer iterations of more instructions each. */
static bool have_same_repeats(const struct weighing *weighing)
{
    const struct totals *a = &weighing->totals[HA_BASE], *b = &weighing->totals[HA_NEW];
    const struct ha_region_side *sides = weighing->file->sides;
    double repeats = log(b->repeats / a->repeats);
    double each = log(b->instructions / a->instructions) - repeats;
    if (!isfinite(repeats) || weighing->file->is_same_code)
        return isfinite(repeats);
    return sides[HA_BASE].mix.vector_bytes == sides[HA_NEW].mix.vector_bytes &&
           (fabs(repeats) < 0.2 || fabs(each) < 0.3 || repeats * each > 0);
}

/* How many times as much work the new side did, and in what that is counted. */
static double find_work(struct weighing *weighing, struct ha_cause *cause)
{
    const struct ha_case_file *file = weighing->file;
    bool is_loop = file->sides[HA_BASE].loop != HA_NONE;
    bool by_instructions = file->is_same_code && !is_loop;
    if (have_same_repeats(weighing) && !by_instructions)
        weighing->unit = is_loop ? "iteration" : "call";
    cause->unit = by_instructions ? "instruction" : weighing->unit ? weighing->unit : "call";
    for (int side = 0; side < HA_SIDES; side++) {
        const struct totals *totals = &weighing->totals[side];
        cause->figure[side] = by_instructions  ? totals->instructions
                              : weighing->unit ? totals->repeats
                                               : (double)calls_of(file->sides[side].code);
        if (file->state->diff.unit == HA_COST_SECONDS)
            cause->seconds_each[side] = file->sides[side].cost / cause->figure[side];
    }
    double work = cause->figure[HA_NEW] / cause->figure[HA_BASE];
    /* Inlining changes what a call is. */
    bool is_joined = ha_unit_of(file->state, file->pair, HA_BASE)->was_inlined ||
                     ha_unit_of(file->state, file->pair, HA_NEW)->was_inlined;
    return isfinite(work) && work > 0 && !(is_joined && !(is_loop && weighing->unit)) ? work : 1;
}

static ha_error *add_cause(struct weighing *weighing, struct ha_cause cause)
{
    cause.is_same_code = weighing->file->is_same_code;
    cause.is_worse = weighing->file->slower;
    NEED(ha_vec_push(&weighing->file->causes, cause));
    return NULL;
}

static double ratio_of(const struct weighing *weighing, double base, double changed)
{
    return log(changed * weighing->scale[HA_NEW] / (base * weighing->scale[HA_BASE]));
}

static double rate_of(const struct ha_code *code, uint32_t row, enum part part, bool is_far)
{
    const struct ha_counts *counts = row == HA_NONE ? NULL : &code->counts[row];
    if (!counts || !counts->executions)
        return NAN;
    return (double)(part == MISPREDICTS ? counts->mispredicts
                    : is_far            ? counts->far_misses
                                        : counts->misses) /
           (double)counts->executions;
}

/* The row that has most of the slower side's extra events. */
static const struct ha_diff_row *worst_row(const struct weighing *weighing, enum part part)
{
    const struct ha_case_file *file = weighing->file;
    const struct ha_diff_row *best = NULL;
    double most = 0;
    ha_each (row, file->code->rows, file->code->row_count) {
        double cycles[HA_SIDES] = {0};
        for (int side = 0; side < HA_SIDES; side++) {
            if (ha_is_in_region(&file->sides[side], row->row[side]))
                cycles[side] = weighing->scale[side] *
                               cycles_of(&file->sides[side].code->counts[row->row[side]], part);
        }
        if (cycles[file->slower] - cycles[!file->slower] > most) {
            most = cycles[file->slower] - cycles[!file->slower];
            best = row;
        }
    }
    return best;
}

static ha_error *blame_events(struct weighing *weighing, enum part part, double weight)
{
    const struct ha_case_file *file = weighing->file;
    const struct ha_diff_row *row = worst_row(weighing, part);
    struct ha_cause cause = {part == MISPREDICTS ? HA_CAUSE_MISPREDICTS : HA_CAUSE_CACHE_MISSES,
                             weight, true, weighing->is_simulated};
    if (!row)
        return NULL;
    double near[HA_SIDES], far[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        near[side] = rate_of(file->sides[side].code, row->row[side], part, false);
        far[side] = rate_of(file->sides[side].code, row->row[side], part, true);
    }
    bool is_far = part == MISSES && fabs(ha_delta(far)) > 2 * fabs(ha_delta(near));
    memcpy(cause.figure, is_far ? far : near, sizeof cause.figure);
    cause.unit = is_far ? "last-level cache" : "cache";
    NEED(cause.what = ha_row_text(file, file->slower, row->row[file->slower]));
    return add_cause(weighing, cause);
}

static ha_error *blame_core(struct weighing *weighing, double weight)
{
    const struct ha_case_file *file = weighing->file;
    const struct totals *a = &weighing->totals[HA_BASE], *b = &weighing->totals[HA_NEW];
    const struct ha_estimate *slower = &file->sides[file->slower].estimate;
    double core = ratio_of(weighing, a->cycles[CORE], b->cycles[CORE]);
    bool has_other_vectors =
        file->sides[HA_BASE].mix.vector_bytes != file->sides[HA_NEW].mix.vector_bytes;
    double by_count = ratio_of(weighing, a->instructions, b->instructions) / core;
    struct ha_cause cause = {HA_CAUSE_THROUGHPUT, weight, slower->cpu != NULL,
                             .unit = weighing->unit};
    if (slower->is_by_chain && ratio_of(weighing, a->chain, b->chain) / core >= 0.6 &&
        !(has_other_vectors && by_count >= 0.5))
        cause.kind = HA_CAUSE_DEPENDENCY;
    else if (by_count >= 0.5 && (slower->busiest == HA_NONE || by_count >= 0.8))
        cause.kind = HA_CAUSE_INSTRUCTIONS;
    for (int side = 0; side < HA_SIDES; side++) {
        const struct totals *own = &weighing->totals[side];
        double total = cause.kind == HA_CAUSE_INSTRUCTIONS ? own->instructions
                       : cause.kind == HA_CAUSE_DEPENDENCY ? own->chain
                                                           : own->cycles[CORE];
        cause.figure[side] = total / (weighing->unit ? own->repeats : 1);
        cause.vector_bytes[side] = file->sides[side].mix.vector_bytes;
    }
    cause.is_measured |= cause.kind == HA_CAUSE_INSTRUCTIONS;
    if (cause.kind == HA_CAUSE_DEPENDENCY)
        NEED(cause.what = ha_chain_text(file, file->slower));
    else if (cause.kind == HA_CAUSE_THROUGHPUT && slower->busiest != HA_NONE)
        NEED(cause.what = ha_row_text(file, file->slower, slower->busiest));
    return add_cause(weighing, cause);
}

static ha_error *blame_parts(struct weighing *weighing)
{
    const struct totals *totals = weighing->totals;
    double sums[HA_SIDES] = {0}, change = weighing->file->change;
    for (int side = 0; side < HA_SIDES; side++) {
        for (enum part part = CORE; part < PARTS; part++)
            sums[side] += weighing->scale[side] * totals[side].cycles[part];
    }
    /* The logarithmic mean divides the logarithm of the sums' ratio exactly among the parts. */
    double mean = fabs(ha_delta(sums)) > 1e-9 * sums[HA_BASE]
                      ? ha_delta(sums) / log(sums[HA_NEW] / sums[HA_BASE])
                      : sums[HA_BASE];
    for (enum part part = CORE; part < PARTS; part++) {
        double weight = (weighing->scale[HA_NEW] * totals[HA_NEW].cycles[part] -
                         weighing->scale[HA_BASE] * totals[HA_BASE].cycles[part]) /
                        mean / change;
        if (weight >= least_part && weight * fabs(change) >= 0.02)
            TRY(part == CORE ? blame_core(weighing, weight) : blame_events(weighing, part, weight));
    }
    return NULL;
}

/* What the model underrates: a walk that left the cache, or more instructions beside a chain. */
static ha_error *blame_the_rest(struct weighing *weighing)
{
    const struct ha_case_file *file = weighing->file;
    struct totals *a = &weighing->totals[HA_BASE], *b = &weighing->totals[HA_NEW];
    const struct totals *slower = &weighing->totals[file->slower];
    double sign = file->slower ? 1 : -1;
    for (enum part part = MISSES; part > CORE; part--) {
        if (sign * ratio_of(weighing, a->events[part] + 1, b->events[part] + 1) > 1 &&
            slower->events[part] > 0.003 * slower->instructions)
            return blame_events(weighing, part, least_part);
    }
    double more = ratio_of(weighing, a->instructions, b->instructions);
    if (more / file->change >= 0.5 && fabs(more) > 0.02) {
        struct ha_cause cause = {HA_CAUSE_INSTRUCTIONS, least_part, true, .unit = weighing->unit,
                                 .vector_bytes = {file->sides[HA_BASE].mix.vector_bytes,
                                                  file->sides[HA_NEW].mix.vector_bytes}};
        for (int side = 0; side < HA_SIDES; side++)
            cause.figure[side] = weighing->totals[side].instructions /
                                 (weighing->unit ? weighing->totals[side].repeats : 1);
        return add_cause(weighing, cause);
    }
    struct ha_cause moved = {HA_CAUSE_ALIGNMENT, least_part,
                             .figure = {ha_lines_spanned(&file->sides[HA_BASE]),
                                        ha_lines_spanned(&file->sides[HA_NEW])}};
    bool is_explained = file->is_same_code && fabs(more) < 0.01 && fabs(file->change) < 0.8 &&
                        ha_has_clearly_moved(&file->pair->cost) &&
                        sign * ha_delta(moved.figure) > 0 && moved.figure[!file->slower] > 0;
    return is_explained ? add_cause(weighing, moved) : NULL;
}

ha_error *ha_find_counted_causes(struct ha_case_file *file, bool *has_counts)
{
    const struct ha_region_side *sides = file->sides;
    unsigned kinds = sides[HA_BASE].code->count_kinds;
    struct weighing weighing = {file, .is_simulated = kinds & HA_HAS_EXACT_COUNTS};
    *has_counts =
        ha_has_whole_counts(sides[HA_BASE].code) && kinds == sides[HA_NEW].code->count_kinds;
    bool is_of_same_work = true;
    bool has_models = sides[HA_BASE].estimate.cycles > 0 && sides[HA_NEW].estimate.cycles > 0 &&
                      !sides[HA_BASE].estimate.cpu == !sides[HA_NEW].estimate.cpu;
    for (int side = 0; *has_counts && side < HA_SIDES; side++) {
        const ha_subject *subject = file->state->diff.sides[side].subject;
        weighing.totals[side] = add_up(&sides[side], has_models);
        is_of_same_work &= weighing.is_simulated ? ha_counts_match_times(subject)
                                                 : !file->state->diff.is_per_operation;
        *has_counts = weighing.totals[side].instructions > 0;
    }
    if (!*has_counts)
        return NULL;
    struct ha_cause work = {.is_measured = true};
    double times = find_work(&weighing, &work);
    if (!(*has_counts = is_of_same_work || weighing.unit))
        return NULL;
    weighing.scale[HA_BASE] = times;
    weighing.scale[HA_NEW] = 1;
    work.kind = times > 1 ? HA_CAUSE_MORE_WORK : HA_CAUSE_LESS_WORK;
    work.weight = log(times) / file->change;
    if (is_of_same_work && work.weight >= least_part)
        TRY(add_cause(&weighing, work));
    if (!is_of_same_work || work.weight < 1 - least_part)
        TRY(blame_parts(&weighing));
    /* Without a count of the work, the samples may yet show that there was more. */
    *has_counts = is_of_same_work || file->causes.count;
    return file->causes.count || !is_of_same_work ? NULL : blame_the_rest(&weighing);
}
