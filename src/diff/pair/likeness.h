/* Recognising a function by its code. */
#pragma once

#include "diff/state.h"

enum { HA_SKETCH_SIZE = 24 };

struct ha_fingerprint {
    uint64_t digest;       /* of the code, apart from its registers and what it refers to */
    uint64_t exact_digest; /* with them */
    uint32_t instructions; /* an estimate if it was taken from bytes */
    uint32_t sketch_count;
    uint32_t sketch[HA_SKETCH_SIZE]; /* the lowest hashes of its short runs, in order */
    struct ha_words words;           /* of its name */
};

typedef HA_VEC(struct ha_unit *) ha_unit_list;

/* Fingerprints the units of both lists. Where that is much code, its bytes are not decoded. */
HA_CHECKED ha_error *ha_take_fingerprints(struct ha_diff_state *state, const ha_unit_list *lists);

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
