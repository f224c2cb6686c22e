#include "diff/verdict/statistics.h"

#include <math.h>

enum { FEWEST_SAMPLES = 20, BISECTIONS = 48, FRACTION_TERMS = 200 };

/* At this many degrees of freedom, t is as good as normal. */
static const double endless_freedom = 1000;
/*
 * The least relative change that gets a verdict. One run a side cannot show how much runs vary, and
 * on most machines they vary by several percent.
 */
static const double least_change = 0.01, least_change_of_one_run = 0.10;
/* An interval that is wider than this part of the cost rules out too little to say "no change". */
static const double widest_no_change = 0.5;

/* The regularised incomplete beta function, by its continued fraction. */
static double incomplete_beta(double a, double b, double x)
{
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(b, a, 1 - x);
    int sign;
    double front = exp(lgamma_r(a + b, &sign) - lgamma_r(a, &sign) - lgamma_r(b, &sign) +
                       a * log(x) + b * log1p(-x));
    double c = 1, d = 1 / (1 - (a + b) * x / (a + 1)), value = d;
    for (int m = 1; m < FRACTION_TERMS; m++) {
        const double terms[] = {m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)),
                                -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))};
        for (size_t i = 0; i < HA_COUNT(terms); i++) {
            d = 1 / (1 + terms[i] * d);
            c = 1 + terms[i] / c;
            value *= c * d;
        }
        if (fabs(c * d - 1) < 1e-12)
            break;
    }
    return front * value / a;
}

double ha_critical_t(double risk, double freedom)
{
    double low = log(1e-3), high = log(1e12);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2, t = exp(middle);
        bool exceeded_more = incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t * t)) > risk;
        *(exceeded_more ? &low : &high) = middle;
    }
    return exp(high);
}

static double mean_of(const double *values, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

static double variance_of(const double *values, uint32_t count)
{
    double mean = mean_of(values, count), sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (values[i] - mean) * (values[i] - mean);
    return sum / (count - 1);
}

/*
 * Sets the variance of each side's mean, as its runs show it, and gives the degrees of freedom. A
 * side with one run is taken to vary as the other does.
 */
static double spread_of_runs(const struct ha_test *test, const struct ha_comparison *comparison,
                             double *variance)
{
    const uint32_t *count = test->run_count;
    for (int side = 0; side < HA_SIDES; side++) {
        int from = count[side] > 1 ? side : !side;
        variance[side] =
            count[from] > 1 ? variance_of(comparison->runs[from], count[from]) / count[side] : 0;
    }
    double sum = variance[0] + variance[1];
    if (count[0] == count[1] || count[0] == 1 || count[1] == 1 || sum == 0)
        return count[0] + count[1] - 2;
    return sum * sum /
           (variance[0] * variance[0] / (count[0] - 1) +
            variance[1] * variance[1] / (count[1] - 1));
}

/* The variance of a side's mean that comes from counting samples. Few runs can agree by chance. */
static double spread_of_sampling(const struct ha_test *test, const struct ha_comparison *comparison,
                                 int side)
{
    int from = comparison->samples[side] ? side : !side;
    if (!test->is_sampled || !comparison->samples[from])
        return 0;
    double weight = comparison->cost[from] / (double)comparison->samples[from];
    bool whole_is_known = test->is_share || test->run_count[0] + test->run_count[1] > 2;
    double by_chance = whole_is_known ? 1 - fmin(test->share[side], 1) : 1;
    return weight * weight * ((double)comparison->samples[side] * by_chance + 1);
}

/* Fieller's interval, which leaves out 1 exactly when that of the difference leaves out 0. */
static void bound_ratio(struct ha_comparison *comparison, const double *margin)
{
    double a = comparison->cost[HA_BASE], b = comparison->cost[HA_NEW];
    double firm_a = a * a - margin[HA_BASE], firm_b = b * b - margin[HA_NEW];
    double reach = a * b + sqrt(fmax(a * a * b * b - firm_a * firm_b, 0));
    comparison->ratio_low = firm_b > 0 && reach > 0 ? firm_b / reach : 0;
    comparison->ratio_high = firm_a > 0 ? reach / firm_a : NAN;
}

static enum ha_verdict verdict_of(const struct ha_test *test,
                                  const struct ha_comparison *comparison)
{
    bool one_run = test->run_count[0] + test->run_count[1] == 2;
    double change = ha_delta(comparison->cost), margin = comparison->high - change;
    double least = fmin(comparison->cost[0], comparison->cost[1]);
    double most = fmax(comparison->cost[0], comparison->cost[1]);
    if (test->is_sampled ? comparison->samples[0] + comparison->samples[1] < FEWEST_SAMPLES
                         : one_run)
        return HA_VERDICT_UNKNOWN;
    if (fabs(change) <= margin || fabs(change) < least_change * least)
        return margin <= widest_no_change * most ? HA_VERDICT_NO_CHANGE : HA_VERDICT_UNKNOWN;
    if (one_run && fabs(change) < least_change_of_one_run * least)
        return HA_VERDICT_UNKNOWN;
    return change > 0 ? HA_VERDICT_SLOWER : HA_VERDICT_FASTER;
}

void ha_compare_costs(const struct ha_test *test, struct ha_comparison *comparison)
{
    double between_runs[HA_SIDES], margin[HA_SIDES]; /* squared */
    for (int side = 0; side < HA_SIDES; side++)
        comparison->cost[side] = mean_of(comparison->runs[side], test->run_count[side]);
    double freedom = spread_of_runs(test, comparison, between_runs);
    double t = freedom > 0 ? ha_critical_t(test->risk, freedom) : 0;
    double z = ha_critical_t(test->risk, endless_freedom);
    double sampling[] = {spread_of_sampling(test, comparison, HA_BASE),
                         spread_of_sampling(test, comparison, HA_NEW)};
    bool runs_decide =
        t * t * (between_runs[0] + between_runs[1]) > z * z * (sampling[0] + sampling[1]);
    for (int side = 0; side < HA_SIDES; side++)
        margin[side] = runs_decide ? t * t * between_runs[side] : z * z * sampling[side];
    double change = ha_delta(comparison->cost), reach = sqrt(margin[0] + margin[1]);
    comparison->low = change - reach;
    comparison->high = change + reach;
    bound_ratio(comparison, margin);
    comparison->verdict = verdict_of(test, comparison);
}
