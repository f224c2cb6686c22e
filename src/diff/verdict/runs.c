/* Which runs count, and what a sample stands for in each. */
#include "diff/state.h"
#include "model/scores.h"

static size_t run_count_of(const ha_subject *subject)
{
    return HA_MAX(subject->runs.count, 1);
}

/* Sets the period of each of the subject's runs. Samples in no function are spread evenly. */
static void add_up_runs(const struct ha_diff_side *about, double *periods)
{
    const struct ha_event *event = ha_side_event(about);
    size_t count = run_count_of(about->subject), sampled = 0;
    double missing = ha_event_has_counts(event) ? (double)event->total.period : 0;
    ha_vec_each (function, &about->subject->functions) {
        ha_vec_each (hit, &(*function)->hits) {
            if (hit->event == about->event) {
                periods[hit->run] += (double)hit->cost.period;
                missing -= (double)hit->cost.period;
            }
        }
    }
    for (size_t run = 0; run < count; run++)
        sampled += periods[run] > 0;
    for (size_t run = 0; missing > 0 && run < count; run++)
        periods[run] += !sampled           ? missing / (double)count
                        : periods[run] > 0 ? missing / (double)sampled
                                           : 0;
}

static double weight_of_run(const struct ha_diff *diff, int side, uint32_t run, double period)
{
    const struct ha_event *event = ha_side_event(&diff->sides[side]),
                          *other = ha_side_event(&diff->sides[!side]);
    struct ha_scale scale =
        ha_subject_scale(diff->sides[side].subject, run, diff->sides[side].event);
    if (!ha_event_has_counts(event))
        return 1.0 / HA_PERCENT_UNIT;
    if (diff->unit >= HA_COST_SHARE)
        return period > 0 ? 100 / period : 0;
    if (diff->unit == HA_COST_SECONDS)
        return scale.seconds;
    if (!event->has_period && other && event->frequency && other->frequency)
        return scale.events * (double)HA_MIN(event->frequency, other->frequency) /
               (double)event->frequency;
    return scale.events;
}

static void count_run(struct ha_diff_state *state, int side, uint32_t run, double total)
{
    uint32_t slot = state->sides[side].run_slot[run] = state->runs.count[side]++;
    state->runs.runs[side][slot] = run;
    state->sides[side].run_totals[slot] = total;
}

/* Runs that hold other events alone do not count. */
static ha_error *weigh_per_run(struct ha_diff_state *state, int side)
{
    const struct ha_diff_side *about = &state->diff.sides[side];
    size_t count = run_count_of(about->subject);
    double *weights = state->sides[side].run_weights = ha_arena_new(&state->arena, double, count);
    NEED(weights);
    add_up_runs(about, weights);
    for (uint32_t run = 0; run < count; run++) {
        double period = weights[run];
        weights[run] = weight_of_run(&state->diff, side, run, period);
        if (period > 0 || about->subject->events.count == 1 ||
            (!state->runs.count[side] && run + 1 == count))
            count_run(state, side, run, period * weights[run]);
    }
    return NULL;
}

/*
 * A run counts if it has a score for every benchmark that the sides share; its total is their sum.
 */
static ha_error *weigh_per_operation(struct ha_diff_state *state, int side)
{
    const ha_subject *subject = state->diff.sides[side].subject;
    size_t count = subject->runs.count;
    HA_AUTO_FREE double *sums = calloc(2 * count, sizeof *sums);
    HA_AUTO_FREE bool *is_shared = calloc(subject->benchmarks.count, sizeof *is_shared);
    double *weights = state->sides[side].phase_weights =
        ha_arena_new(&state->arena, double, subject->phases.count);
    NEED(sums && is_shared && weights);
    for (size_t i = 0; i < state->timing.benchmark_count; i++) {
        const struct ha_benchmark_figure *benchmark = &state->timing.benchmarks[i];
        if (!ha_was_tested(&benchmark->figure.comparison))
            continue;
        is_shared[benchmark->number[side]] = true;
        ha_scores_by_run(subject, benchmark->number[side], sums + count);
        for (size_t run = 0; run < count; run++)
            sums[run] += sums[count + run];
    }
    TRY(ha_weigh_phases(subject, state->diff.sides[side].event, weights));
    for (size_t i = 0; i < subject->phases.count; i++)
        weights[i] *= is_shared[subject->phases.items[i].benchmark];
    for (uint32_t run = 0; run < count; run++) {
        if (!isnan(sums[run]))
            count_run(state, side, run, sums[run]);
    }
    return NULL;
}

/* Sets the side's scale, and gives whether any sample counts. */
static bool find_scale(struct ha_diff_state *state, int side)
{
    struct ha_diff_side *about = &state->diff.sides[side];
    double cost = 0, period = 0;
    ha_vec_each (function, &about->subject->functions) {
        ha_vec_each (hit, &(*function)->hits) {
            cost += (double)hit->cost.period * ha_hit_weight(state, side, hit);
            period += hit->event == about->event ? (double)hit->cost.period : 0;
        }
    }
    about->run_count = state->runs.count[side];
    about->scale = cost > 0 ? cost / period / about->run_count : 0;
    return cost > 0;
}

static ha_error *weigh_sides(struct ha_diff_state *state, bool *has_samples)
{
    *has_samples = true;
    for (int side = 0; side < HA_SIDES; side++) {
        struct ha_side_state *own = &state->sides[side];
        size_t count = run_count_of(state->diff.sides[side].subject);
        state->runs.count[side] = 0;
        own->phase_weights = NULL;
        if (state->diff.sides[side].event == HA_NONE) {
            *has_samples = false;
            continue;
        }
        NEED(own->run_slot = ha_arena_new(&state->arena, uint32_t, count));
        NEED(own->run_totals = ha_arena_new(&state->arena, double, count));
        NEED(state->runs.runs[side] = ha_arena_new(&state->arena, uint32_t, count));
        memset(own->run_slot, 0xff, count * sizeof *own->run_slot);
        TRY((state->diff.is_per_operation ? weigh_per_operation : weigh_per_run)(state, side));
        *has_samples &= find_scale(state, side);
    }
    return NULL;
}

ha_error *ha_weigh_runs(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    bool has_samples = false;
    diff->is_per_operation = state->timing.shared_count && diff->unit < HA_COST_SHARE;
    if (diff->is_per_operation)
        TRY(weigh_sides(state, &has_samples));
    /* Scores that were printed all at once do not tell which samples are whose. */
    diff->is_per_operation &= has_samples;
    if (!diff->is_per_operation)
        TRY(weigh_sides(state, &has_samples));
    const ha_subject *subjects[] = {diff->sides[HA_BASE].subject, diff->sides[HA_NEW].subject};
    return ha_pair_runs(subjects, &state->arena, &state->runs);
}
