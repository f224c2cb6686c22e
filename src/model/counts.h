/* How often instructions ran, and how often that went badly. */
#pragma once

#include "base/util.h"

struct ha_counts {
    uint64_t executions;
    uint64_t taken; /* of a conditional branch */
    uint64_t mispredicts;
    uint64_t misses, far_misses; /* of the first and of the last level of data cache */
    uint64_t cycles;             /* of a taken branch: since the one before it, in all */
};

/* Which of those are known. */
enum ha_count_kind {
    HA_HAS_EXECUTIONS = 1,
    HA_HAS_TAKEN = 2,
    HA_HAS_MISPREDICTS = 4,
    HA_HAS_MISSES = 8,
    HA_HAS_FAR_MISSES = 16,
    /* A counting run gives the first two exactly, and any others by simulation. */
    HA_HAS_EXACT_COUNTS = 32,
    /* Branch records are a sample of all that ran, so only ratios of their counts hold. */
    HA_HAS_SAMPLED_COUNTS = 64,
    HA_HAS_CYCLES = 128,
};

/* Executions are of each row from `offset` to `offset + reach`; the rest is of the last of those.
 */
struct ha_counted_place {
    uint32_t offset;
    struct ha_counts counts;
    uint32_t reach;
};

static inline void ha_counts_add(struct ha_counts *sum, const struct ha_counts *more)
{
    sum->executions += more->executions;
    sum->taken += more->taken;
    sum->mispredicts += more->mispredicts;
    sum->misses += more->misses;
    sum->far_misses += more->far_misses;
    sum->cycles += more->cycles;
}

/* Modelled cycles for one pass along a loop's usual path, if every load hits. */
struct ha_estimate {
    const char *cpu; /* NULL for a rough guess, which is not shown */
    double cycles;
    double chain_cycles;   /* of the longest dependency that each pass hands to the next */
    bool is_by_chain;      /* that is what bounds it; else the processor's throughput does */
    const uint32_t *chain; /* its rows, in order */
    uint32_t chain_count;
    uint32_t busiest; /* the row that takes most of the throughput, or HA_NONE */
};

static inline const char *ha_bound_name(const struct ha_estimate *estimate)
{
    return estimate->is_by_chain ? "dependency" : "throughput";
}
