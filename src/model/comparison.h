/* Two costs, and whether they really differ. Arrays of two are indexed by side. */
#pragma once

#include "base/util.h"

#include <math.h>

enum { HA_BASE, HA_NEW, HA_SIDES };

enum ha_verdict { HA_VERDICT_UNKNOWN, HA_VERDICT_NO_CHANGE, HA_VERDICT_SLOWER, HA_VERDICT_FASTER };

/* What is not known is NAN. */
struct ha_comparison {
    enum ha_verdict verdict;
    double cost[HA_SIDES];        /* the mean over runs */
    double low, high;             /* the interval of new less base */
    double ratio_low, ratio_high; /* the interval of new over base */
    uint64_t samples[HA_SIDES];   /* over all runs */
    const double *runs[HA_SIDES]; /* the cost in each of the side's runs, or NULL */
    uint32_t run_count[HA_SIDES];
};

#define HA_NO_COMPARISON     \
    ((struct ha_comparison){ \
        .cost = {NAN, NAN}, .low = NAN, .high = NAN, .ratio_low = NAN, .ratio_high = NAN})

/* Whether it has an interval, and so was judged. */
static inline bool ha_was_tested(const struct ha_comparison *comparison)
{
    return !isnan(comparison->low);
}

/* The larger distance of the interval's ends from no change, relative to the base. */
static inline double ha_reach_of(const struct ha_comparison *comparison)
{
    double reach = fmax(fabs(comparison->low), fabs(comparison->high));
    return reach > 0 ? reach / comparison->cost[HA_BASE] : reach;
}

static inline bool ha_is_of_single_runs(const struct ha_comparison *comparison)
{
    return comparison->run_count[HA_BASE] + comparison->run_count[HA_NEW] == 2;
}

static inline bool ha_verdict_differs(enum ha_verdict verdict)
{
    return verdict == HA_VERDICT_SLOWER || verdict == HA_VERDICT_FASTER;
}

/* New less base, where a side that lacks the figure counts as 0. */
static inline double ha_delta(const double *figures)
{
    return (isnan(figures[HA_NEW]) ? 0 : figures[HA_NEW]) -
           (isnan(figures[HA_BASE]) ? 0 : figures[HA_BASE]);
}
