/* Events, and how much of each something cost. */
#pragma once

#include "base/util.h"

/* The numbers are stored in captures. */
enum ha_precision {
    HA_EXACT = 0,
    HA_ESTIMATED = 1,           /* totals are counted, but their division over rows is not */
    HA_PERCENT_OF_FUNCTION = 2, /* a listing gave percentages of each function, and no counts */
    HA_PERCENT_OF_TOTAL = 3,    /* a listing gave percentages of the whole, and no counts */
};

/*
 * Where an event has only percentages, `period` holds them in HA_PERCENT_UNITs, so that they add
 * up as counts do, and `samples` is just the number of rows that had a figure.
 */
struct ha_cost {
    uint64_t samples;
    uint64_t period; /* events that the samples stand for; the sample count where that is unknown */
};

#define HA_PERCENT_UNIT 1000000

struct ha_event {
    const char *name;
    enum ha_precision precision;
    bool is_time;       /* the period is in nanoseconds */
    bool has_period;    /* the input states periods */
    bool has_lost;      /* the input can tell how many samples were lost */
    uint64_t frequency; /* in Hz; 0 if unknown or sampled by period */
    uint64_t lost;
    struct ha_cost total;        /* for percentages: what the listing's header states, or zero */
    struct ha_cost unattributed; /* the part of the total that is in no known function */
    /* Over all runs; 0 if it does not measure time. Made by ha_subject_finish(). */
    double seconds_per_period;
};

static inline void ha_cost_add(struct ha_cost *sum, struct ha_cost more)
{
    sum->samples += more.samples;
    sum->period += more.period;
}

static inline bool ha_event_has_counts(const struct ha_event *event)
{
    return event->precision == HA_EXACT || event->precision == HA_ESTIMATED;
}

/* Whether its costs can be told as times, as those of cycles can where a clock ran beside them. */
static inline bool ha_event_tells_time(const struct ha_event *event)
{
    return event->seconds_per_period > 0;
}
