/* One pass through an innermost loop, and what its rows wait for. */
#pragma once

#include "model/code.h"

enum { HA_LONGEST_PATH = 1000 };

struct ha_loop_path {
    const struct ha_code *code;
    uint32_t *rows;    /* in the order in which they run, without padding */
    double *latencies; /* for each of those, in cycles, any load included */
    uint32_t count;
};

/*
 * Follows the blocks that ran most, with rough latencies. It has no rows if the loop holds another,
 * if the path makes a call, or if it is longer than HA_LONGEST_PATH.
 */
HA_CHECKED ha_error *ha_find_loop_path(const struct ha_code *code, uint32_t loop,
                                       struct ha_arena *arena, struct ha_loop_path *path);

/* Completes an estimate that has the cycles which the processor's throughput needs. */
HA_CHECKED ha_error *ha_find_chain(const struct ha_loop_path *path, struct ha_arena *arena,
                                   struct ha_estimate *estimate);

/* An estimate for no particular processor. Its cycles are 0 if the loop has no path. */
HA_CHECKED ha_error *ha_guess_estimate(const struct ha_code *code, uint32_t loop,
                                       struct ha_arena *arena, struct ha_estimate *estimate);

/* What current large cores take for a load that hits. */
enum { HA_LOAD_CYCLES = 4 };
