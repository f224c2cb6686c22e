#include "diff/study.h"

#include "model/select.h"

#include <math.h>

static double metric_of(const struct ha_function *function, enum ha_metric metric)
{
    const struct ha_symbol *symbol = function->symbol;
    const struct ha_metrics *stated = symbol->metrics ? symbol->metrics : &(struct ha_metrics){0};
    switch (metric) {
    case HA_METRIC_SIZE:
        return symbol->has_size && !symbol->placeholder ? (double)symbol->size : NAN;
    case HA_METRIC_PROLOG:
        return stated->has_prolog_size ? (double)stated->prolog_size : NAN;
    case HA_METRIC_INSTRUCTIONS:
        return stated->has_instruction_count ? (double)stated->instruction_count : NAN;
    case HA_METRIC_PERF_SCORE:
        return stated->has_perf_score ? stated->perf_score : NAN;
    }
    return NAN;
}

static ha_error *choose_metric(struct ha_study *study)
{
    struct ha_diff *diff = &study->diff;
    diff->metric = diff->options->metric;
    for (int side = 0; side < HA_SIDES; side++) {
        bool stated = !study->sides[side].units.count;
        ha_vec_each (unit, &study->sides[side].units)
            stated |= !isnan(metric_of(unit->function, diff->metric));
        if (!stated && (diff->metric == HA_METRIC_PROLOG || diff->metric == HA_METRIC_PERF_SCORE))
            return ha_fail(
                "%s states no %s; --metric size and --metric instructions work for any code",
                diff->sides[side].name,
                diff->metric == HA_METRIC_PROLOG ? "prolog sizes" : "PerfScores");
        if (!stated)
            diff->metric = HA_METRIC_INSTRUCTIONS;
    }
    return NULL;
}

/* Without code, a listing's figures are all there is to compare. */
static enum ha_status status_by_figures(const struct ha_pair *pair)
{
    bool known = false, differs = false;
    for (enum ha_metric metric = 0; metric <= HA_METRIC_PERF_SCORE; metric++) {
        double change =
            metric_of(pair->function[HA_NEW], metric) - metric_of(pair->function[HA_BASE], metric);
        known |= !isnan(change);
        differs |= fabs(change) > 0;
    }
    if (!known)
        return HA_STATUS_NOT_SAMPLED;
    return differs ? HA_STATUS_CHANGED : HA_STATUS_IDENTICAL;
}

static enum ha_status first_status(const struct ha_study *study, const struct ha_pair *pair)
{
    bool sampled = study->sides[HA_BASE].is_sampled || study->sides[HA_NEW].is_sampled;
    if (!pair->function[HA_BASE] || !pair->function[HA_NEW]) {
        if (sampled)
            return HA_STATUS_NOT_SAMPLED;
        return pair->function[HA_NEW] ? HA_STATUS_ADDED : HA_STATUS_REMOVED;
    }
    if (!pair->problem)
        return HA_STATUS_UNEXAMINED;
    return sampled ? HA_STATUS_NOT_SAMPLED : status_by_figures(pair);
}

static ha_error *add_pair(struct ha_study *study, const struct ha_unit *base,
                          const struct ha_unit *changed)
{
    const ha_text_list *patterns = &study->diff.options->patterns;
    const struct ha_unit *units[] = {base, changed};
    struct ha_pair pair = {0};
    bool wanted = !patterns->count;
    for (int side = 0; side < HA_SIDES; side++) {
        if (!units[side])
            continue;
        pair.function[side] = units[side]->function;
        pair.name = units[side]->function->title;
        pair.metric[side] = metric_of(units[side]->function, study->diff.metric);
        pair.problem = units[side]->problem ? units[side]->problem : pair.problem;
        wanted |= ha_function_matches_any(units[side]->function, patterns);
    }
    if (!wanted)
        return NULL;
    pair.status = first_status(study, &pair);
    pair.has_code = !pair.problem && pair.status != HA_STATUS_NOT_SAMPLED;
    for (int side = 0; side < HA_SIDES; side++) {
        if (!units[side] && pair.status == HA_STATUS_NOT_SAMPLED)
            pair.metric[side] = NAN;
    }
    NEED(ha_vec_push(&study->all, pair));
    return NULL;
}

static ha_error *make_pairs(struct ha_study *study)
{
    ha_vec_each (unit, &study->sides[HA_BASE].units)
        TRY(add_pair(study, unit, unit->partner));
    ha_vec_each (unit, &study->sides[HA_NEW].units) {
        if (!unit->partner)
            TRY(add_pair(study, NULL, unit));
    }
    const ha_text_list *patterns = &study->diff.options->patterns;
    if (patterns->count && !study->all.count)
        return ha_fail_no_match(study->diff.sides[HA_NEW].subject, patterns->items[0]);
    return NULL;
}

static void add_to_totals(struct ha_totals *totals, const struct ha_pair *pair)
{
    totals->statuses[pair->status]++;
    totals->uncompared += pair->tally.uncompared > 0;
    if (pair->status == HA_STATUS_NOT_SAMPLED)
        return;
    bool has_both = pair->function[HA_BASE] && pair->function[HA_NEW];
    totals->without_code += has_both && !pair->has_code;
    double change = pair->metric[HA_NEW] - pair->metric[HA_BASE];
    if (isnan(change))
        return;
    totals->has_metric = true;
    for (int side = 0; side < HA_SIDES; side++)
        totals->metric[side] += pair->metric[side];
    totals->improved += has_both && change < 0;
    totals->regressed += has_both && change > 0;
    totals->unchanged += has_both && change == 0;
}

/* Code that cannot be decoded at all would pass for code that did not change. */
static ha_error *check_code_is_readable(const struct ha_study *study)
{
    for (int side = 0; side < HA_SIDES; side++) {
        const char *problem = NULL;
        bool readable = study->sides[side].is_sampled;
        ha_vec_each (unit, &study->sides[side].units) {
            readable |= !unit->problem || !unit->function->symbol->bytes;
            problem = unit->problem;
        }
        if (!readable && problem)
            return ha_fail("%s: %s", study->diff.sides[side].name, problem);
    }
    return NULL;
}

ha_error *ha_study_run(struct ha_study *study)
{
    study->diff.load = ha_load_pair;
    study->diff.threads = study->sides[HA_BASE].lister->threads;
    TRY(ha_choose_measure(study));
    for (int side = 0; side < HA_SIDES; side++)
        TRY(ha_gather_units(study, side));
    TRY(check_code_is_readable(study));
    TRY(choose_metric(study));
    TRY(ha_pair_units(study));
    TRY(make_pairs(study));
    TRY(ha_weigh_pairs(study));
    TRY(ha_rank_pairs(study));
    ha_vec_each (pair, &study->all)
        add_to_totals(&study->diff.totals, pair);
    return ha_check_gates(study);
}

void ha_study_deinit(struct ha_study *study)
{
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_free(&study->sides[side].units);
        ha_map_deinit(&study->sides[side].unit_of_function);
    }
    ha_links_deinit(&study->links);
    ha_vec_free(&study->all);
    ha_vec_free(&study->diff.pairs);
    ha_arena_deinit(&study->arena);
}
