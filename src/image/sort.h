/* Sorting by address in linear time, for tables of a hundred thousand entries. */
#pragma once

#include "base/vec.h"

/* Stable. Each item starts with its key, a uint64_t. False without memory. */
HA_CHECKED bool ha_sort_by_address(void *items, size_t count, size_t size);

#define ha_vec_sort_by_address(vec) \
    ha_sort_by_address((vec)->items, (vec)->count, sizeof *(vec)->items)
/* In a sorted vector, the index of the first item whose `address` is not below `wanted`. */
#define ha_vec_first_from(vec, wanted) \
    HA_FIRST_WHERE(at_, (vec)->count, (vec)->items[at_].address >= (wanted))
/* In a sorted vector, the last item whose `address` is not above `wanted`, or NULL. */
#define ha_vec_last_upto(vec, wanted)                                                            \
    ({                                                                                           \
        size_t after_ = HA_FIRST_WHERE(at_, (vec)->count, (vec)->items[at_].address > (wanted)); \
        after_ ? &(vec)->items[after_ - 1] : NULL;                                               \
    })
