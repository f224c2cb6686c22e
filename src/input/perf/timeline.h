/* Which of many overlapping mappings held an address at some time. */
#pragma once

#include "base/arena.h"

/* When something happened. Records of the same time are in the order of their positions. */
struct ha_moment {
    uint64_t time, position;
};

static inline int ha_compare_moments(struct ha_moment a, struct ha_moment b)
{
    return a.time != b.time ? HA_ORDER(a.time, b.time) : HA_ORDER(a.position, b.position);
}

struct ha_recorded_mapping {
    uint64_t start, end, file_offset;
    struct ha_moment moment;
    uint32_t pid;
    uint32_t object;
};

/* Addresses and times, both inclusive, for all of which one answer holds. */
struct ha_validity {
    uint64_t first_address, last_address, first_time, last_time;
};

#define HA_ALWAYS_VALID ((struct ha_validity){0, UINT64_MAX, 0, UINT64_MAX})

/*
 * A segment tree. Its leaves are the stretches between the mappings' bounds, and each node lists,
 * oldest first, mappings that cover all of its leaves. Zero is an empty timeline.
 */
struct ha_timeline {
    const struct ha_recorded_mapping *mappings;
    uint32_t mapping_count;
    uint32_t leaf_count;
    uint64_t *bounds;   /* one more than there are leaves */
    size_t *list_start; /* per node, and one more: where its list is in `lists` */
    uint32_t *lists;
};

/* The mappings are in order of time, are not empty ranges, and must outlive the timeline. */
HA_CHECKED ha_error *ha_timeline_build(struct ha_timeline *timeline,
                                       const struct ha_recorded_mapping *mappings, uint32_t count,
                                       struct ha_arena *arena);
/* The last mapping of `address` made by `time`, or NULL. Narrows `valid` to where that is so. */
const struct ha_recorded_mapping *ha_timeline_find(const struct ha_timeline *timeline,
                                                   uint64_t address, uint64_t time,
                                                   struct ha_validity *valid);
