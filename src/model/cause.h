/* Why a function's cost moved. Arrays of two are indexed by side. */
#pragma once

#include "model/comparison.h"

enum ha_cause_kind {
    HA_CAUSE_MORE_WORK,
    HA_CAUSE_LESS_WORK,
    HA_CAUSE_INSTRUCTIONS,
    HA_CAUSE_DEPENDENCY,
    HA_CAUSE_THROUGHPUT,
    HA_CAUSE_MISPREDICTS,
    HA_CAUSE_CACHE_MISSES,
    HA_CAUSE_CALLEE,
    HA_CAUSE_ALIGNMENT,
};

struct ha_cause {
    enum ha_cause_kind kind;
    double weight;     /* how much of the change it explains; only for the order */
    bool is_measured;  /* counts, counters, stacks or debug information show it */
    bool is_simulated; /* its rates are Valgrind's */
    bool is_same_code;
    bool is_worse; /* the new side is the slower */
    /* By its kind: repeats, instructions, cycles, a rate from 0 to 1, a cost or cache lines. */
    double figure[HA_SIDES];
    double seconds_each[HA_SIDES];   /* of a repeat; 0 if unknown */
    uint32_t vector_bytes[HA_SIDES]; /* of the hot loop */
    const char *unit;                /* "iteration" or "call"; NULL if the figures are totals */
    const char *what;                /* an instruction, a chain of them, or a callee; or NULL */
    const char *where;               /* "FUNCTION, FILE:LINE" of a call; or NULL */
    bool is_inlining;                /* `what` is a call on one side only: where `figure` is 1 */
};

/* A source line or a handler of an interpreter, and what it cost. */
struct ha_part_cost {
    const char *file; /* NULL for a handler */
    uint32_t number;  /* of the line, on the new side if that has it; or of the handler's case */
    const char *text; /* or NULL */
    double cost[HA_SIDES];
};

/* The word of the interface, such as "more-work". */
const char *ha_cause_kind_name(enum ha_cause_kind kind);
