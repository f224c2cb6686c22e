/* Whether two costs really differ. */
#pragma once

#include "model/comparison.h"

/* Of both sides together, for a verdict on a cost that samples tell. */
enum { HA_FEWEST_SAMPLES = 20 };
/* The least relative change that gets a verdict. */
#define HA_LEAST_CHANGE 0.01
/* One run a side cannot show how much runs vary, so they are taken to vary by this much. */
#define HA_SPREAD_OF_ONE_RUN 0.10

struct ha_test {
    double risk; /* of calling equal costs different; the interval misses this often */
    /* For each run of the base, the new side's run that was made beside it; or NULL. */
    const uint32_t *partners;
    bool at_any_time; /* the risk holds although the test is repeated as runs are added */

    bool is_exact;   /* it was counted, so there is no chance in it */
    bool is_sampled; /* else it was measured, and its samples do not matter */
    /*
     * The part of each side's samples that the cost holds, from 0 to 1. The larger it is, the less
     * chance decides how many of them it gets.
     */
    double share[HA_SIDES];
    bool is_share; /* the cost is such a part itself */
};

/* Needs the comparison's runs and samples, and sets the rest. */
void ha_compare_costs(const struct ha_test *test, struct ha_comparison *comparison);
