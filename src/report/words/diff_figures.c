#include "report/words/diff_figures.h"

#include "report/words/units.h"

#include <math.h>

const struct ha_metric_words *ha_metric_words(const struct ha_diff *diff)
{
    static const struct ha_metric_words words[] = {
        [HA_METRIC_SIZE] = {"Size", "byte", "larger", "smaller"},
        [HA_METRIC_PROLOG] = {"Prolog size", "prolog byte", "larger", "smaller"},
        [HA_METRIC_INSTRUCTIONS] = {"Instructions", "instruction", "longer", "shorter"},
        [HA_METRIC_PERF_SCORE] = {"PerfScore", "PerfScore point", "worse", "better"},
    };
    return &words[diff->metric];
}

void ha_put_diff_cost(struct ha_buffer *out, const struct ha_diff *diff, double cost)
{
    if (isnan(cost))
        return;
    if (diff->unit == HA_COST_SECONDS && diff->is_per_operation && cost == 0) {
        ha_put(out, "0 ns");
    } else if (diff->unit == HA_COST_SECONDS) {
        ha_put_seconds(out, cost);
    } else if (diff->unit == HA_COST_EVENTS) {
        ha_put_quantity(out, cost);
    } else {
        ha_put_fixed(out, cost, 1);
        ha_put_char(out, '%');
    }
}

void ha_put_diff_costs(struct ha_buffer *out, const struct ha_diff *diff, const double *costs)
{
    ha_put_diff_cost(out, diff, costs[HA_BASE]);
    ha_put(out, isnan(costs[HA_BASE]) || isnan(costs[HA_NEW]) ? "" : " → ");
    ha_put_diff_cost(out, diff, costs[HA_NEW]);
}

double ha_put_sign(struct ha_buffer *out, double value)
{
    ha_put(out, value < 0 ? "−" : "+");
    return fabs(value);
}

void ha_put_metric(struct ha_buffer *out, const struct ha_diff *diff, double value)
{
    if (isnan(value))
        return;
    if (diff->metric == HA_METRIC_PERF_SCORE)
        ha_put_fixed(out, value, 2);
    else
        ha_put_count(out, (uint64_t)value);
}

void ha_put_metrics(struct ha_buffer *out, const struct ha_diff *diff, const double *values)
{
    ha_put_metric(out, diff, values[HA_BASE]);
    ha_put(out, " → ");
    ha_put_metric(out, diff, values[HA_NEW]);
}

void ha_put_growth(struct ha_buffer *out, const double *values, const char *before,
                   const char *after)
{
    if (!(values[HA_BASE] > 0 && values[HA_NEW] > 0))
        return;
    ha_put(out, before);
    double percent = ha_put_sign(out, 100 * ha_delta(values) / values[HA_BASE]);
    ha_put_fixed(out, percent, percent < 0.01 ? 4 : percent < 1 ? 2 : 1);
    ha_put_char(out, '%');
    ha_put(out, after);
}
