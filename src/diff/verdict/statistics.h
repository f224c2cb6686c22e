/* Whether two costs really differ. */
#pragma once

#include "model/diff.h"

struct ha_test {
    uint32_t run_count[HA_SIDES];
    /*
     * The part of each side's samples that the cost holds, from 0 to 1. The larger it is, the less
     * chance decides how many of them it gets.
     */
    double share[HA_SIDES];
    bool is_share;   /* the cost is such a part itself */
    bool is_sampled; /* else it was measured, and has no samples */
    double risk;     /* of calling equal costs different; the interval misses this often */
};

/* Needs the comparison's runs and samples, and sets the rest. */
void ha_compare_costs(const struct ha_test *test, struct ha_comparison *comparison);

/* The value that Student's t exceeds in either direction with this probability. */
double ha_critical_t(double risk, double freedom);
