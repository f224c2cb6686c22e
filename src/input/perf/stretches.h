/* What branch records show: stretches of code that ran from one taken branch to the next. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "model/counts.h"

/* Both ends are instructions of one object, and are given as a tally's offsets are. */
struct ha_stretch_of_code {
    uint32_t object;
    uint64_t first, last;
    struct ha_counts counts;
};

/* In order of first use. Zero is empty. */
struct ha_stretches {
    HA_VEC(struct ha_stretch_of_code) list;
    struct ha_map index;
    unsigned kinds; /* bits of enum ha_count_kind */
};

void ha_stretches_deinit(struct ha_stretches *stretches);
HA_CHECKED ha_error *ha_stretches_add(struct ha_stretches *stretches,
                                      const struct ha_stretch_of_code *more);
HA_CHECKED ha_error *ha_stretches_merge(struct ha_stretches *stretches,
                                        const struct ha_stretches *from);
