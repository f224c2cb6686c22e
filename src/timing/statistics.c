#include "timing/statistics.h"

#include "timing/student.h"

/*
 * Pairing takes drift out, but halves the degrees of freedom. So a few runs are judged apart, some
 * more in both ways, each at half the risk, and from there on in pairs.
 */
enum { FEWEST_PAIRS = 4, ENOUGH_PAIRS = 8 };

/* At this many degrees of freedom, t is as good as normal. */
static const double endless_freedom = 1000;
/* An interval that reaches further from no change than this rules out too little to say so. */
static const double widest_no_change = 0.05;

/* Of a mean: what slow runs that did not come up are taken to add at most. */
static const double most_in_unseen_tail = 0.25;

/*
 * Variances of the two means and their covariance, or those times the square of a critical value.
 */
struct margins {
    double of[HA_SIDES], shared;
};

static double square(double value)
{
    return value * value;
}

static double margin_of_change(struct margins margins)
{
    return sqrt(fmax(margins.of[HA_BASE] + margins.of[HA_NEW] - 2 * margins.shared, 0));
}

static struct margins wider(struct margins a, struct margins b)
{
    return margin_of_change(a) >= margin_of_change(b) ? a : b;
}

static double mean_of(const double *values, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

static double variance_of(const struct ha_comparison *comparison, int side)
{
    double sum = 0;
    for (uint32_t i = 0; i < comparison->run_count[side]; i++)
        sum += square(comparison->runs[side][i] - comparison->cost[side]);
    return sum / (comparison->run_count[side] - 1);
}

/*
 * The margins for a critical value, from the variances of the means. Times have a long tail of slow
 * runs, and a side whose tail did not come up looks both faster and steadier than it is. So where
 * the side that varies more is the faster, t is raised by the first term of the Cornish-Fisher
 * expansion, as if each side's own noise had the skew of an exponential distribution.
 */
static struct margins margins_at(double t, struct margins variances,
                                 const struct ha_comparison *comparison)
{
    int faster = ha_delta(comparison->cost) < 0;
    double own = fmax(variances.of[faster] - variances.shared, 0),
           other = fmax(variances.of[!faster] - variances.shared, 0);
    if (own > other) {
        double skew = 2 * (pow(own, 1.5) - pow(other, 1.5)) / pow(own + other, 1.5);
        double more = skew * (2 * t * t + 1) / (6 * sqrt(comparison->run_count[faster]));
        t += fmin(more,
                  most_in_unseen_tail * comparison->cost[faster] / margin_of_change(variances));
    }
    return (struct margins){{t * t * variances.of[0], t * t * variances.of[1]},
                            t * t * variances.shared};
}

/* Welch's test, which lets the sides vary unequally. One with one run varies as the other does. */
static struct margins margins_apart(const struct ha_comparison *comparison, double risk)
{
    const uint32_t *count = comparison->run_count;
    double variance[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++)
        variance[side] = variance_of(comparison, count[side] > 1 ? side : !side) / count[side];
    double sum = variance[0] + variance[1], freedom = count[0] + count[1] - 2;
    if (count[0] > 1 && count[1] > 1 && sum > 0)
        freedom = square(sum) /
                  (square(variance[0]) / (count[0] - 1) + square(variance[1]) / (count[1] - 1));
    return margins_at(ha_critical_t(risk, freedom), (struct margins){{variance[0], variance[1]}},
                      comparison);
}

static struct margins margins_in_pairs(const struct ha_test *test,
                                       const struct ha_comparison *comparison, double risk)
{
    double count = comparison->run_count[HA_BASE], covariance = 0;
    for (uint32_t i = 0; i < comparison->run_count[HA_BASE]; i++)
        covariance += (comparison->runs[HA_BASE][i] - comparison->cost[HA_BASE]) *
                      (comparison->runs[HA_NEW][test->partners[i]] - comparison->cost[HA_NEW]);
    double t =
        test->at_any_time ? ha_critical_t_at_any_time(risk, count) : ha_critical_t(risk, count - 1);
    if (isinf(t))
        return (struct margins){{INFINITY, INFINITY}};
    struct margins variances = {
        {variance_of(comparison, HA_BASE) / count, variance_of(comparison, HA_NEW) / count},
        covariance / (count - 1) / count};
    return margins_at(t, variances, comparison);
}

static struct margins margins_of_runs(const struct ha_test *test,
                                      const struct ha_comparison *comparison)
{
    uint32_t pairs = test->partners ? comparison->run_count[HA_BASE] : 0;
    if (test->at_any_time && pairs < FEWEST_PAIRS)
        return (struct margins){{INFINITY, INFINITY}};
    if (ha_is_of_single_runs(comparison)) {
        double least = fmin(comparison->cost[HA_BASE], comparison->cost[HA_NEW]);
        double half = square(HA_SPREAD_OF_ONE_RUN * least) / 2;
        return (struct margins){{half, half}};
    }
    if (pairs < FEWEST_PAIRS)
        return margins_apart(comparison, test->risk);
    if (pairs >= ENOUGH_PAIRS || test->at_any_time)
        return margins_in_pairs(test, comparison, test->risk);
    struct margins apart = margins_apart(comparison, test->risk / 2);
    struct margins paired = margins_in_pairs(test, comparison, test->risk / 2);
    return margin_of_change(apart) < margin_of_change(paired) ? apart : paired;
}

/* From counting samples. Few runs can agree better than that by chance. */
static struct margins margins_of_sampling(const struct ha_test *test,
                                          const struct ha_comparison *comparison)
{
    struct margins margins = {0};
    double z = ha_critical_t(test->risk, endless_freedom);
    for (int side = 0; side < HA_SIDES; side++) {
        int from = comparison->samples[side] ? side : !side;
        double weight = comparison->cost[from] / fmax((double)comparison->samples[from], 1);
        bool whole_is_known = test->is_share || !ha_is_of_single_runs(comparison);
        double by_chance = whole_is_known ? 1 - fmin(test->share[side], 1) : 1;
        margins.of[side] = square(z * weight) * ((double)comparison->samples[side] * by_chance + 1);
    }
    return margins;
}

/* Fieller's interval, which leaves out 1 exactly when that of the difference leaves out 0. */
static void bound_ratio(struct ha_comparison *comparison, struct margins margins)
{
    double a = comparison->cost[HA_BASE], b = comparison->cost[HA_NEW];
    double firm_a = a * a - margins.of[HA_BASE], firm_b = b * b - margins.of[HA_NEW];
    double product = a * b - margins.shared;
    double reach = product + sqrt(fmax(product * product - firm_a * firm_b, 0));
    comparison->ratio_low = firm_b > 0 && reach > 0 ? firm_b / reach : 0;
    comparison->ratio_high = firm_a > 0 ? reach / firm_a : NAN;
}

static enum ha_verdict verdict_of(const struct ha_test *test,
                                  const struct ha_comparison *comparison)
{
    double change = ha_delta(comparison->cost);
    double least = fmin(comparison->cost[HA_BASE], comparison->cost[HA_NEW]);
    if (test->is_sampled &&
        comparison->samples[HA_BASE] + comparison->samples[HA_NEW] < HA_FEWEST_SAMPLES)
        return HA_VERDICT_UNKNOWN;
    if ((comparison->low > 0 || comparison->high < 0) && fabs(change) >= HA_LEAST_CHANGE * least)
        return change > 0 ? HA_VERDICT_SLOWER : HA_VERDICT_FASTER;
    return ha_reach_of(comparison) <= widest_no_change ? HA_VERDICT_NO_CHANGE : HA_VERDICT_UNKNOWN;
}

void ha_compare_costs(const struct ha_test *test, struct ha_comparison *comparison)
{
    for (int side = 0; side < HA_SIDES; side++)
        comparison->cost[side] = mean_of(comparison->runs[side], comparison->run_count[side]);
    struct margins margins = margins_of_runs(test, comparison);
    if (test->is_sampled)
        margins = wider(margins, margins_of_sampling(test, comparison));
    if (test->is_exact)
        margins = (struct margins){0};
    double change = ha_delta(comparison->cost), margin = margin_of_change(margins);
    comparison->low = change - margin;
    comparison->high = change + margin;
    bound_ratio(comparison, margins);
    comparison->verdict = verdict_of(test, comparison);
}
