#include "model/report.h"

#include <math.h>

static double percent_of(struct ha_cost part, struct ha_cost whole)
{
    if (whole.period)
        return 100.0 * (double)part.period / (double)whole.period;
    return whole.samples ? 100.0 * (double)part.samples / (double)whole.samples : 0;
}

static double stated_percent(struct ha_cost cost)
{
    return (double)cost.period / HA_PERCENT_UNIT;
}

double ha_share(const ha_subject *subject, uint32_t event, struct ha_cost cost)
{
    const struct ha_event *about = &subject->events.items[event];
    if (ha_event_has_counts(about))
        return percent_of(cost, about->total);
    return about->precision == HA_PERCENT_OF_TOTAL ? stated_percent(cost) : NAN;
}

double ha_seconds(const ha_subject *subject, uint32_t event, struct ha_cost cost)
{
    const struct ha_event *about = &subject->events.items[event];
    return ha_event_tells_time(about) ? (double)cost.period * about->seconds_per_period : NAN;
}

double ha_percent(const struct ha_report *report, const struct ha_function *function,
                  uint32_t event, struct ha_cost cost, enum ha_basis basis)
{
    /* Without the functions' weights, there is no other denominator. */
    if (report->subject->events.items[event].precision == HA_PERCENT_OF_FUNCTION)
        return stated_percent(cost);
    if (basis == HA_BASIS_TOTAL)
        return ha_share(report->subject, event, cost);
    return percent_of(cost, basis == HA_BASIS_SHOWN ? report->shown[event] : function->self[event]);
}
