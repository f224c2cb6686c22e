#include "diff/diff.h"

#include "base/parallel.h"
#include "diff/state.h"

#include "model/narrow.h"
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

static ha_error *choose_metric(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    diff->metric = diff->options->metric;
    for (int side = 0; side < HA_SIDES; side++) {
        bool stated = !state->sides[side].units.count;
        ha_vec_each (unit, &state->sides[side].units)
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

static enum ha_status first_status(const struct ha_diff_state *state, const struct ha_pair *pair)
{
    bool sampled = state->sides[HA_BASE].is_sampled || state->sides[HA_NEW].is_sampled;
    if (!pair->function[HA_BASE] || !pair->function[HA_NEW]) {
        if (sampled && !ha_unit_of(state, pair, pair->function[HA_NEW] != NULL)->is_only_here)
            return HA_STATUS_NOT_SAMPLED;
        return pair->function[HA_NEW] ? HA_STATUS_ADDED : HA_STATUS_REMOVED;
    }
    if (!pair->problem)
        return HA_STATUS_UNEXAMINED;
    return sampled ? HA_STATUS_NOT_SAMPLED : status_by_figures(pair);
}

/* As "f.constprop.0" is of "f". The original may be NULL. */
static bool is_clone_of(const struct ha_function *clone, const struct ha_function *original)
{
    return original && strlen(clone->name) > strlen(original->name) &&
           ha_str_starts(ha_str_of(clone->name), original->name) &&
           ha_stem_key(clone->name, false) == ha_stem_key(original->name, false);
}

static ha_error *add_pair(struct ha_diff_state *state, const struct ha_unit *base,
                          const struct ha_unit *changed)
{
    const ha_text_list *patterns = &state->diff.options->patterns;
    const struct ha_unit *units[] = {base, changed};
    struct ha_pair pair = {.owner = &state->diff};
    bool wanted = !patterns->count;
    for (int side = 0; side < HA_SIDES; side++) {
        if (!units[side])
            continue;
        pair.function[side] = units[side]->function;
        if (!is_clone_of(pair.function[side], pair.namesake))
            pair.namesake = pair.function[side];
        pair.name = pair.namesake->title;
        pair.metric[side] = metric_of(units[side]->function, state->diff.metric);
        pair.problem = units[side]->problem ? units[side]->problem : pair.problem;
        wanted |= ha_is_chosen(&state->choice, units[side]->function);
        for (const struct ha_guest *guest = units[side]->guests; guest; guest = guest->next) {
            pair.metric[side] += metric_of(guest->unit->function, state->diff.metric);
            wanted |= ha_is_chosen(&state->choice, guest->unit->function);
        }
    }
    if (!wanted)
        return NULL;
    pair.status = first_status(state, &pair);
    pair.has_code = !pair.problem;
    for (int side = 0; side < HA_SIDES; side++) {
        if (!units[side] && pair.status == HA_STATUS_NOT_SAMPLED)
            pair.metric[side] = NAN;
    }
    NEED(ha_vec_push(&state->all, pair));
    return NULL;
}

static ha_error *make_pairs(struct ha_diff_state *state)
{
    state->choice = (struct ha_name_choice){&state->diff.options->patterns};
    for (int side = 0; side < HA_SIDES; side++)
        ha_note_exact_names(&state->choice, state->diff.sides[side].subject);
    ha_vec_each (unit, &state->sides[HA_BASE].units) {
        if (!unit->is_guest)
            TRY(add_pair(state, unit, unit->partner));
    }
    ha_vec_each (unit, &state->sides[HA_NEW].units) {
        if (!unit->partner && !unit->is_guest)
            TRY(add_pair(state, NULL, unit));
    }
    return NULL;
}

static void add_to_totals(struct ha_totals *totals, const struct ha_pair *pair)
{
    totals->statuses[pair->status]++;
    totals->uncompared += pair->tally.uncompared > 0;
    totals->with_unread_data += pair->tally.has_unread_data;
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
static ha_error *check_code_is_readable(const struct ha_diff_state *state)
{
    for (int side = 0; side < HA_SIDES; side++) {
        const char *problem = NULL;
        bool readable = state->sides[side].is_sampled;
        ha_vec_each (unit, &state->sides[side].units) {
            readable |= !unit->problem || !unit->function->symbol->bytes;
            problem = unit->problem;
        }
        if (!readable && problem)
            return ha_fail("%s: %s", state->diff.sides[side].name, problem);
    }
    return NULL;
}

/* The stages that a benchmark's own diff has too. */
static ha_error *compare_sides(struct ha_diff_state *state)
{
    for (int side = 0; side < HA_SIDES; side++)
        TRY(ha_lister_create(&state->listing_options, state->diff.sides[side].subject,
                             &state->sides[side].lister));
    TRY(ha_weigh_runs(state));
    for (int side = 0; side < HA_SIDES; side++)
        TRY(ha_gather_units(state, side));
    TRY(check_code_is_readable(state));
    TRY(choose_metric(state));
    TRY(ha_pair_units(state));
    TRY(make_pairs(state));
    TRY(ha_weigh_pairs(state));
    TRY(ha_examine_pairs(state));
    TRY(ha_explain_pairs(state));
    TRY(ha_rank_pairs(state));
    ha_vec_each (pair, &state->all)
        add_to_totals(&state->diff.totals, pair);
    return NULL;
}

static struct ha_diff_state *create_state(const ha_options *options)
{
    struct ha_diff_state *state = calloc(1, sizeof *state);
    if (state) {
        state->listing_options = *options;
        state->inquiry = (struct ha_inquiry){&state->links, {&state->listing_options}};
        state->diff = (struct ha_diff){.options = options,
                                       .wall = HA_NO_COMPARISON,
                                       .cpu = HA_NO_COMPARISON,
                                       .warnings = &state->warnings,
                                       .threads = ha_thread_count(options->threads)};
    }
    return state;
}

/* Gives `own` the parts of the whole's sides that the benchmark ran in, and its measure. */
static ha_error *narrow_to(const struct ha_diff_state *whole, struct ha_benchmark_figure *figure,
                           struct ha_diff_state *own, bool *has_samples)
{
    own->listing_options = whole->listing_options;
    own->timing = (struct ha_timing){
        .benchmarks = figure, .benchmark_count = 1, .shared_count = whole->timing.shared_count};
    own->diff.unit = whole->diff.unit;
    own->diff.lead = HA_LEAD_COST;
    own->diff.verdict = figure->figure.comparison.verdict;
    own->diff.harness = whole->diff.harness;
    own->diff.warnings = whole->diff.warnings;
    *has_samples = true;
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_diff_side *about = &whole->diff.sides[side];
        TRY(ha_narrow_to_benchmark(about->subject, figure->number[side], &own->sides[side].part));
        own->diff.sides[side] =
            (struct ha_diff_side){own->sides[side].part, about->name, about->job, about->event};
        own->sides[side].is_sampled = true;
        *has_samples &= ha_side_event(&own->diff.sides[side])->total.samples > 0;
    }
    return NULL;
}

static ha_error *compare_benchmark(struct ha_diff_state *whole, struct ha_benchmark *benchmark)
{
    struct ha_benchmark_figure *figure = whole->timing.benchmarks;
    while (figure->name != benchmark->name)
        figure++;
    struct ha_diff_state *own = create_state(whole->diff.options);
    NEED(own);
    bool has_samples;
    ha_error *error = narrow_to(whole, figure, own, &has_samples);
    /* --base-function may name one that this benchmark does not run. */
    if (!error && has_samples && !(error = compare_sides(own)))
        benchmark->diff = &own->diff;
    else
        ha_diff_destroy(&own->diff);
    return ha_warn_instead(NULL, error);
}

static ha_error *open_sides(struct ha_diff_state *state, const ha_subject *const *subjects)
{
    const ha_options *options = state->diff.options;
    for (int side = 0; side < HA_SIDES; side++) {
        const ha_subject *subject = subjects[side];
        TRY(ha_subject_load_deferred(subject));
        TRY(ha_narrow(subject, options, &state->sides[side].part));
        state->diff.sides[side] = (struct ha_diff_side){
            state->sides[side].part ? state->sides[side].part : subject, subject->name};
        ha_warnings_add(&state->warnings, &subject->warnings);
    }
    state->warnings.listener = options->on_warning;
    state->warnings.context = options->warning_context;
    return ha_match_sides(state);
}

static ha_error *run_stages(struct ha_diff_state *state, const ha_subject *const *subjects)
{
    struct ha_diff *diff = &state->diff;
    TRY(open_sides(state, subjects));
    TRY(ha_time_runs(state));
    TRY(ha_choose_measure(state));
    TRY(compare_sides(state));
    if (diff->options->patterns.count && !state->all.count)
        return ha_fail_no_match(diff->sides[HA_NEW].subject, diff->options->patterns.items[0]);
    TRY(ha_reach_verdict(state));
    for (size_t i = 0; diff->is_per_operation && i < state->timing.shared_count; i++)
        TRY(compare_benchmark(state, &diff->benchmarks.items[i]));
    TRY(ha_list_benchmarks_pairs(state));
    return ha_check_gates(state);
}

ha_error *ha_diff_create(const ha_options *options, const ha_subject *base,
                         const ha_subject *changed, struct ha_diff **diff)
{
    struct ha_diff_state *state = create_state(options);
    NEED(state);
    ha_error *error = run_stages(state, (const ha_subject *[]){base, changed});
    if (error)
        ha_diff_destroy(&state->diff);
    else
        *diff = &state->diff;
    return error;
}

void ha_diff_destroy(struct ha_diff *diff)
{
    struct ha_diff_state *state = (struct ha_diff_state *)diff;
    if (!state)
        return;
    ha_vec_each (benchmark, &diff->benchmarks)
        ha_diff_destroy(benchmark->diff);
    ha_vec_free(&diff->benchmarks);
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_free(&state->sides[side].units);
        ha_map_deinit(&state->sides[side].unit_of_function);
        ha_lister_destroy(state->sides[side].lister);
        ha_subject_destroy(state->sides[side].part);
    }
    ha_links_deinit(&state->links);
    ha_inquiry_deinit(&state->inquiry);
    ha_vec_free(&state->all);
    ha_vec_free(&diff->pairs);
    ha_vec_free(&diff->unfolded);
    ha_warnings_deinit(&state->warnings);
    ha_image_list_deinit(&state->opened);
    for (size_t i = 0; i < HA_COUNT(state->worker_arenas); i++)
        ha_arena_deinit(&state->worker_arenas[i]);
    ha_arena_deinit(&state->arena);
    free(state);
}

ha_error *ha_diff_load(const struct ha_diff *diff, struct ha_load load, const struct ha_pair *pair,
                       struct ha_pair_code *code)
{
    TRY(ha_load_pair((const struct ha_diff_state *)pair->owner, load, pair, code));
    code->status = pair->status;
    return NULL;
}
