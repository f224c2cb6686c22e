/* Aligning two runs of instructions, in time that is nearly linear however they differ. */
#pragma once

#include "base/map.h"
#include "diff/align/form.h"

struct ha_span {
    struct ha_item **items;
    uint32_t count;
};

/* Gives partners to like items, keeping their order. */
HA_CHECKED ha_error *ha_align(struct ha_span a, struct ha_span b);

/* Sets `kept` for a longest rising subsequence of `values`. */
HA_CHECKED ha_error *ha_longest_rise(const uint32_t *values, uint32_t count, bool *kept);

struct ha_holders {
    uint32_t at[HA_SIDES]; /* the first holder */
    uint32_t count[HA_SIDES];
};

/* Finds keys that each side holds once. Zero is empty. */
struct ha_unique {
    struct ha_map index;
    HA_VEC(struct ha_holders) keys; /* in the order of their first holders */
};

#define HA_AUTO_UNIQUE HA_SCOPED(ha_unique_deinit)

void ha_unique_deinit(struct ha_unique *unique);
HA_CHECKED ha_error *ha_unique_add(struct ha_unique *unique, uint64_t key, int side, uint32_t at);

static inline bool ha_is_unique(const struct ha_holders *holders)
{
    return holders->count[0] == 1 && holders->count[1] == 1;
}
