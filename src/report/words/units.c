#include "report/words/units.h"

#include <math.h>

void ha_put_count(struct ha_buffer *out, uint64_t count)
{
    if (count < 1000) {
        ha_put_decimal(out, count);
        return;
    }
    ha_put_count(out, count / 1000);
    ha_putf(out, ",%03u", (unsigned)(count % 1000));
}

void ha_put_counted(struct ha_buffer *out, uint64_t count, const char *noun)
{
    ha_put_count(out, count);
    ha_put_char(out, ' ');
    ha_put(out, noun);
    if (count != 1)
        ha_put_char(out, 's');
}

/* Divides by 1,000 for each unit after the first. A whole number of the first has no decimals. */
static void put_scaled(struct ha_buffer *out, double value, const char *const *units, size_t count)
{
    size_t unit = 0;
    for (; fabs(value) >= 999.5 && unit + 1 < count; unit++)
        value /= 1000;
    ha_put_fixed(out, value,
                 unit == 0 && fabs(value - round(value)) < 1e-9
                     ? 0
                     : (fabs(value) < 99.95) + (fabs(value) < 9.995));
    ha_put(out, units[unit]);
}

void ha_put_seconds(struct ha_buffer *out, double seconds)
{
    static const char *const units[] = {" ns", " us", " ms", " s"};
    if (seconds == 0)
        ha_put(out, "0 ms");
    else
        put_scaled(out, seconds * 1e9, units, HA_COUNT(units));
}

void ha_put_quantity(struct ha_buffer *out, double value)
{
    static const char *const units[] = {"", " k", " M", " G", " T", " P"};
    put_scaled(out, value, units, HA_COUNT(units));
}

void ha_put_cost(struct ha_buffer *out, const struct ha_event *event, struct ha_cost cost)
{
    if (!ha_event_has_counts(event))
        return;
    if (ha_event_tells_time(event))
        ha_put_seconds(out, (double)cost.period * event->seconds_per_period);
    else if (event->has_period)
        ha_put_quantity(out, (double)cost.period);
    else
        ha_put_count(out, cost.samples);
}

void ha_put_percent(struct ha_buffer *out, const struct ha_event *event, double percent)
{
    if (!isnan(percent))
        ha_put_fixed(out, percent, ha_event_has_counts(event) ? 1 : 2);
}

const char *ha_cost_heading(const struct ha_event *event)
{
    if (ha_event_tells_time(event))
        return "Time";
    return event->has_period ? "Events" : "Samples";
}
