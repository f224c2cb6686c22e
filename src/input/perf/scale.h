/* What the samples of one event stand for, given the clocks and those that are missing. */
#pragma once

#include "input/perf/file.h"
#include "model/subject.h"

/* What the kernel counted beside the samples of a recording. */
struct ha_clocks {
    uint64_t cpu_time, user_time; /* in nanoseconds; 0 if unknown */
    /* By event: the part of the time that it had a counter. NULL or 0 for all of it. */
    const double *on_counter;
};

/* The parts of one event, of which a hybrid processor has several. */
struct ha_event_sums {
    const struct ha_perf_event *event; /* any of them */
    double samples, period, lost;
    double throttled; /* in nanoseconds */
    double on_counter;
};

/* Leaves the scale's run and event zero. Warns of throttling and multiplexing. */
struct ha_scale ha_scale_of(const struct ha_event_sums *sums, struct ha_clocks clocks,
                            const char *name, struct ha_warnings *warnings);
