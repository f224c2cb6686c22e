/* Small macros and scope-exit cleanup. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HA_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HA_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HA_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define HA_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* "No such index", for 32-bit indexes. */
#define HA_NONE UINT32_MAX

/* Calls `function(&variable)` when the variable goes out of scope. */
#define HA_SCOPED(function) __attribute__((cleanup(function)))
/* For a malloc'd pointer, or a vector. */
#define HA_AUTO_FREE HA_SCOPED(ha_free_at)
/* For a file descriptor; negative values are left alone. */
#define HA_AUTO_CLOSE HA_SCOPED(ha_close_at)

static inline void ha_free_at(void *variable)
{
    void *pointer;
    memcpy(&pointer, variable, sizeof pointer);
    free(pointer);
}

/* Leaves -1 in its place. */
static inline void ha_close_at(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Loops with `item` pointing at each element in turn. An empty array may be NULL. */
#define ha_each(item, items, count) \
    for (__auto_type item = (items); (size_t)((item) - (items)) < (count); (item)++)

/* Moves a pointer out of a scoped variable. */
#define HA_TAKE(variable)                \
    ({                                   \
        __auto_type taken_ = (variable); \
        (variable) = NULL;               \
        taken_;                          \
    })

/* qsort that accepts an empty, NULL array. */
static inline void ha_sort(void *items, size_t count, size_t size,
                           int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

/* strcmp in which NULL sorts first and equals only NULL. */
static inline int ha_compare_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : HA_ORDER(a != NULL, b != NULL);
}

/* For sorting uint64_t. */
static inline int ha_compare_u64(const void *a, const void *b)
{
    return HA_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

/*
 * Binary search: the first `index` below `count` for which `condition` holds, or `count`. The
 * condition must be false up to some index and true from there on.
 */
#define HA_FIRST_WHERE(index, count, condition)            \
    ({                                                     \
        __typeof__((count) + 0) low_ = 0, high_ = (count); \
        while (low_ < high_) {                             \
            __auto_type index = low_ + (high_ - low_) / 2; \
            if (condition)                                 \
                high_ = (index);                           \
            else                                           \
                low_ = (index) + 1;                        \
        }                                                  \
        low_;                                              \
    })
