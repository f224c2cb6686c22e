#include "input/perf/scale.h"

#include <linux/perf_event.h>
#include <math.h>

/* Of an event's time; less than this goes unsampled without a word. */
static const double notable_loss = 0.01;

static bool is_clock(const struct ha_perf_event *event)
{
    return event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK;
}

static bool counts_cycles(const struct ha_perf_event *event)
{
    uint64_t counter = event->config & PERF_HW_EVENT_MASK;
    return event->type == PERF_TYPE_HARDWARE &&
           (counter == PERF_COUNT_HW_CPU_CYCLES || counter == PERF_COUNT_HW_REF_CPU_CYCLES);
}

/* The nanoseconds for which the event ran unthrottled, as far as its samples tell; else 0. */
static double sampled_time(const struct ha_event_sums *sums, bool has_times)
{
    double all = sums->samples + sums->lost;
    if (has_times)
        return sums->period * all / sums->samples;
    return sums->event->by_frequency && sums->event->interval
               ? all * 1e9 / (double)sums->event->interval
               : 0;
}

/*
 * The processor time that the samples divide, or 0 if no clock tells. Samples of user code alone
 * must not be stretched over the time in the kernel.
 */
static double time_to_divide(const struct ha_event_sums *sums, struct ha_clocks clocks,
                             double estimate)
{
    const struct ha_perf_event *event = sums->event;
    if (!clocks.cpu_time || !(is_clock(event) || counts_cycles(event)))
        return 0;
    if (event->in_user && event->in_kernel)
        return (double)clocks.cpu_time;
    if (!is_clock(event) && event->in_user && clocks.user_time)
        return (double)clocks.user_time;
    return fmin(estimate, (double)clocks.cpu_time);
}

static void warn_of_missing(const struct ha_event_sums *sums, double throttled, const char *name,
                            struct ha_warnings *warnings)
{
    const char *event = sums->event->name;
    if (throttled > notable_loss)
        ha_warn(warnings,
                "%s: the kernel throttled the sampling of %s, so its totals are estimates; use a "
                "lower rate (-F)",
                name, event);
    if (sums->on_counter < 1 - notable_loss)
        ha_warn(warnings,
                "%s: %s took turns on a counter, so its totals are estimates; record fewer events "
                "at once",
                name, event);
}

struct ha_scale ha_scale_of(const struct ha_event_sums *sums, struct ha_clocks clocks,
                            const char *name, struct ha_warnings *warnings)
{
    struct ha_event described;
    ha_perf_event_describe(sums->event, &described);
    double running = sampled_time(sums, described.is_time);
    double throttled = running > 0 ? sums->throttled / running : 0;
    warn_of_missing(sums, running > 0 ? throttled : sums->throttled, name, warnings);

    struct ha_scale scale = {.events = (1 + sums->lost / sums->samples) * (1 + throttled) /
                                       sums->on_counter};
    double time = time_to_divide(sums, clocks, (running + sums->throttled) / sums->on_counter);
    scale.seconds = time > 0            ? time / sums->period / 1e9
                    : described.is_time ? scale.events / 1e9
                                        : 0;
    return scale;
}
