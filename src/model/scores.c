#include "model/scores.h"

#include <math.h>

/* A benchmark that was on a processor for this much of its time is taken never to wait. */
static const double fully_busy = 0.9;

void ha_scores_by_run(const ha_subject *subject, uint32_t benchmark, double *seconds)
{
    for (size_t run = 0; run < subject->runs.count; run++)
        seconds[run] = NAN;
    double count = 0;
    ha_vec_each (score, &subject->scores) {
        if (score->benchmark != benchmark)
            continue;
        double *mean = &seconds[score->run];
        count = isnan(*mean) ? 1 : count + 1;
        *mean = count == 1 ? score->seconds : *mean + (score->seconds - *mean) / count;
    }
}

double ha_mean_score(const ha_subject *subject, uint32_t benchmark)
{
    double sum = 0, count = 0;
    ha_vec_each (score, &subject->scores) {
        sum += score->benchmark == benchmark ? score->seconds : 0;
        count += score->benchmark == benchmark;
    }
    return count > 0 ? sum / count : NAN;
}

/* One benchmark in one run. */
struct measurement {
    double score_sum, score_count, period, duration;
};

struct measurements {
    HA_VEC(struct measurement) all;
    struct ha_map index; /* by run and benchmark */
};

static void measurements_deinit(struct measurements *measurements)
{
    ha_vec_free(&measurements->all);
    ha_map_deinit(&measurements->index);
}

static ha_error *add_scores(const ha_subject *subject, struct measurements *measurements)
{
    ha_vec_each (score, &subject->scores) {
        uint32_t *at = ha_map_place(&measurements->index, score->run, score->benchmark);
        NEED(at);
        if (*at == HA_NONE) {
            *at = (uint32_t)measurements->all.count;
            NEED(ha_vec_push(&measurements->all, (struct measurement){0}));
        }
        measurements->all.items[*at].score_sum += score->seconds;
        measurements->all.items[*at].score_count++;
    }
    return NULL;
}

/* NULL unless the phase is measured and has a score. */
static struct measurement *measurement_of(const struct measurements *measurements,
                                          const struct ha_phase *phase)
{
    uint32_t at = ha_map_get(&measurements->index, phase->run, phase->benchmark);
    return phase->is_measured && at != HA_NONE ? &measurements->all.items[at] : NULL;
}

static double weight_of(const struct measurement *measurement, struct ha_scale scale)
{
    if (!measurement || measurement->period == 0)
        return 0;
    double score = measurement->score_sum / measurement->score_count;
    if (scale.seconds == 0)
        return scale.events * score / measurement->duration;
    double busy = measurement->period * scale.seconds / measurement->duration;
    return score * fmin(busy / fully_busy, 1) / measurement->period;
}

ha_error *ha_weigh_phases(const ha_subject *subject, uint32_t event, double *weights)
{
    while (subject->whole)
        subject = subject->whole;
    HA_SCOPED(measurements_deinit) struct measurements measurements = {0};
    TRY(add_scores(subject, &measurements));
    const struct ha_phase *phases = subject->phases.items;
    memset(weights, 0, subject->phases.count * sizeof *weights);
    ha_vec_each (function, &subject->functions) {
        ha_vec_each (hit, &(*function)->hits) {
            if (hit->event == event && hit->origin.phase != HA_NONE)
                weights[hit->origin.phase] += (double)hit->cost.period;
        }
    }
    for (size_t i = 0; i < subject->phases.count; i++) {
        struct measurement *measurement = measurement_of(&measurements, &phases[i]);
        if (measurement) {
            measurement->period += weights[i];
            measurement->duration += (double)(phases[i].end - phases[i].begin) / 1e9;
        }
    }
    for (size_t i = 0; i < subject->phases.count; i++)
        weights[i] = weight_of(measurement_of(&measurements, &phases[i]),
                               ha_subject_scale(subject, phases[i].run, event));
    return NULL;
}
