#include "timing/figures.h"

#include "model/scores.h"

/*
 * The chance of a false verdict on the whole. Runs that went on until their verdict was clear have
 * spent a part of it on stopping early, and keep the rest for noise with long tails.
 */
static const double risk_of_whole = 0.01, risk_if_open_ended = 0.001;

ha_error *ha_pair_runs(const ha_subject *const *subjects, struct ha_arena *arena,
                       struct ha_run_choice *choice)
{
    HA_AUTO_FREE struct ha_map unpaired = {0};
    uint32_t count = choice->count[HA_BASE];
    bool is_paired = count == choice->count[HA_NEW] && subjects[HA_BASE]->runs.count &&
                     subjects[HA_NEW]->runs.count;
    NEED(choice->partners = ha_arena_new(arena, uint32_t, count));
    for (uint32_t i = 0; is_paired && i < count; i++) {
        const struct ha_run *run = &subjects[HA_NEW]->runs.items[choice->runs[HA_NEW][i]];
        uint32_t *place = ha_map_place(&unpaired, run->series, run->round);
        NEED(place);
        *place = i;
    }
    for (uint32_t i = 0; is_paired && i < count; i++) {
        const struct ha_run *run = &subjects[HA_BASE]->runs.items[choice->runs[HA_BASE][i]];
        uint32_t *place = ha_map_place(&unpaired, run->series, run->round);
        NEED(place);
        choice->partners[i] = *place;
        is_paired = run->series && *place != HA_NONE;
        *place = HA_NONE;
    }
    choice->partners = is_paired ? choice->partners : NULL;
    ha_vec_each (run, &subjects[HA_BASE]->runs)
        choice->is_open_ended |= run->is_open_ended;
    return NULL;
}

struct ha_test ha_test_of_whole(const struct ha_run_choice *choice, size_t figures)
{
    return (struct ha_test){(choice->is_open_ended ? risk_if_open_ended : risk_of_whole) /
                                (double)HA_MAX(figures, 1),
                            choice->partners};
}

/* `values` has one for each run of each side, NAN where the run has none. It is overwritten. */
static ha_error *judge(const ha_subject *const *subjects, double *const *values, size_t figures,
                       struct ha_arena *arena, struct ha_figure *figure)
{
    struct ha_comparison *comparison = &figure->comparison;
    struct ha_run_choice choice = {0};
    *comparison = HA_NO_COMPARISON;
    for (int side = 0; side < HA_SIDES; side++) {
        NEED(choice.runs[side] = ha_arena_new(arena, uint32_t, subjects[side]->runs.count));
        double sum = 0;
        for (uint32_t run = 0; run < subjects[side]->runs.count; run++) {
            if (isnan(values[side][run]))
                continue;
            sum += values[side][choice.count[side]] = values[side][run];
            choice.runs[side][choice.count[side]++] = run;
        }
        comparison->runs[side] = values[side];
        comparison->run_count[side] = choice.count[side];
        comparison->cost[side] = choice.count[side] ? sum / choice.count[side] : NAN;
    }
    if (!choice.count[HA_BASE] || !choice.count[HA_NEW])
        return NULL;
    TRY(ha_pair_runs(subjects, arena, &choice));
    figure->test = ha_test_of_whole(&choice, figures);
    ha_compare_costs(&figure->test, comparison);
    return NULL;
}

static uint64_t wall_time_of(const struct ha_run *run)
{
    return run->is_whole ? run->duration : 0;
}

static uint64_t cpu_time_of(const struct ha_run *run)
{
    return run->cpu_time;
}

static ha_error *time_clock(const ha_subject *const *subjects,
                            uint64_t (*read)(const struct ha_run *), struct ha_arena *arena,
                            struct ha_figure *figure)
{
    double *values[HA_SIDES];
    figure->comparison = HA_NO_COMPARISON;
    for (int side = 0; side < HA_SIDES; side++) {
        NEED(values[side] = ha_arena_new(arena, double, subjects[side]->runs.count));
        for (size_t run = 0; run < subjects[side]->runs.count; run++) {
            if (!read(&subjects[side]->runs.items[run]))
                return NULL;
            values[side][run] = (double)read(&subjects[side]->runs.items[run]) / 1e9;
        }
    }
    return subjects[HA_BASE]->runs.count && subjects[HA_NEW]->runs.count
               ? judge(subjects, values, 1, arena, figure)
               : NULL;
}

/* Those that have scores, in the order in which the base, and then the new side, first gave one. */
static ha_error *list_benchmarks(const ha_subject *const *subjects, struct ha_arena *arena,
                                 struct ha_timing *timing)
{
    HA_AUTO_FREE struct ha_text_map known = {0};
    size_t most = subjects[HA_BASE]->benchmarks.count + subjects[HA_NEW]->benchmarks.count;
    NEED(timing->benchmarks = ha_arena_new(arena, struct ha_benchmark_figure, most));
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_each (score, &subjects[side]->scores) {
            const char *name = subjects[side]->benchmarks.items[score->benchmark];
            uint32_t *index = ha_text_map_place(&known, ha_str_of(name));
            NEED(index);
            if (*index == HA_NONE) {
                *index = (uint32_t)timing->benchmark_count++;
                timing->benchmarks[*index] = (struct ha_benchmark_figure){name, {HA_NONE, HA_NONE}};
            }
            uint32_t *number = timing->benchmarks[*index].number;
            timing->shared_count +=
                side == HA_NEW && number[HA_NEW] == HA_NONE && number[HA_BASE] != HA_NONE;
            number[side] = score->benchmark;
        }
    }
    return NULL;
}

ha_error *ha_time_sides(const ha_subject *const *subjects, struct ha_arena *arena,
                        struct ha_timing *timing)
{
    *timing = (struct ha_timing){0};
    TRY(time_clock(subjects, wall_time_of, arena, &timing->wall));
    TRY(time_clock(subjects, cpu_time_of, arena, &timing->cpu));
    TRY(list_benchmarks(subjects, arena, timing));
    for (size_t i = 0; i < timing->benchmark_count; i++) {
        struct ha_benchmark_figure *benchmark = &timing->benchmarks[i];
        double *values[HA_SIDES];
        for (int side = 0; side < HA_SIDES; side++) {
            NEED(values[side] = ha_arena_new(arena, double, subjects[side]->runs.count));
            ha_scores_by_run(subjects[side], benchmark->number[side], values[side]);
        }
        TRY(judge(subjects, values, timing->shared_count, arena, &benchmark->figure));
    }
    return NULL;
}
