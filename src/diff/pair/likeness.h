/* Recognising a function by its code. */
#pragma once

#include "diff/state.h"

enum { HA_SKETCH_SIZE = 24 };

/* Something without a name that code refers to. */
struct ha_nameless_use {
    struct ha_data_use use;
    bool is_code;
};

struct ha_fingerprint {
    uint64_t digest;       /* of the code, apart from its registers and what it refers to */
    uint64_t exact_digest; /* with them */
    uint32_t instructions; /* an estimate if it was taken from bytes */
    uint32_t sketch_count;
    uint32_t sketch[HA_SKETCH_SIZE];        /* the lowest hashes of its short runs, in order */
    struct ha_words words;                  /* of its name */
    const struct ha_nameless_use *nameless; /* in the order of its rows */
    uint32_t nameless_count;
};

typedef HA_VEC(struct ha_unit *) ha_unit_list;

/* Fingerprints the units of both lists. Where that is much code, its bytes are not decoded. */
HA_CHECKED ha_error *ha_take_fingerprints(struct ha_diff_state *state, const ha_unit_list *lists);

/* Estimates the share of short runs that both have, among those that either has. */
float ha_likeness(const struct ha_fingerprint *a, const struct ha_fingerprint *b);

/* copies.c: reorders the copies of one name, the hottest first, so that those of one function
 * stand together, and sets where each function starts. */
HA_CHECKED ha_error *ha_part_copies(struct ha_diff_state *state, int side,
                                    const struct ha_function **copies, uint32_t count,
                                    bool *starts);
/* counterparts.c: pairs sampled units with the code that the other side has, but did not run. */
HA_CHECKED ha_error *ha_find_counterparts(struct ha_diff_state *state, const ha_unit_list *lists);
/* inlining.c: joins hot functions with their callers, where the other side inlined them. */
HA_CHECKED ha_error *ha_find_inlining(struct ha_diff_state *state);
/* twins.c: pairs nameless units of the same code by what they refer to, and what refers to them. */
HA_CHECKED ha_error *ha_pair_twins(struct ha_diff_state *state);

/* Pairs units without a partner that are each other's nearest, if they are near enough. */
HA_CHECKED ha_error *ha_pair_by_likeness(const ha_unit_list *lists);

static inline void ha_pair_up(struct ha_unit *base, struct ha_unit *changed)
{
    base->partner = changed;
    changed->partner = base;
}

static inline bool ha_is_nameless(const struct ha_unit *unit)
{
    return unit->function->symbol->positional;
}

/* A runtime's stubs look alike, so those that have names go by them alone. */
static inline bool ha_is_named_stub(const struct ha_unit *unit)
{
    return unit->function->symbol->varies && !ha_is_nameless(unit);
}
