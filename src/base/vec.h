/* Growable arrays. Zero is an empty vector; HA_AUTO_FREE or ha_vec_free() releases one. */
#pragma once

#include "base/error.h"
#include "base/util.h"

#define HA_VEC(type)             \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

/* The growing operations give false when memory runs out; write NEED(ha_vec_push(...)). */
#define ha_vec_reserve(vec, wanted) \
    ((wanted) <= (vec)->capacity || \
     ha_vec_grow(&(vec)->items, &(vec)->capacity, (wanted), sizeof *(vec)->items))

/* The value may be a compound literal. It must not read the vector's own count. */
#define ha_vec_push(vec, ...) \
    (ha_vec_reserve(vec, (vec)->count + 1) && ((vec)->items[(vec)->count++] = (__VA_ARGS__), true))

/* Adds the elements of another vector of the same kind. */
#define ha_vec_append(vec, other)                                                                  \
    (!(other)->count ||                                                                            \
     (ha_vec_reserve(vec, (vec)->count + (other)->count) &&                                        \
      (memcpy((vec)->items + (vec)->count, (other)->items, (other)->count * sizeof *(vec)->items), \
       (vec)->count += (other)->count)))
#define ha_vec_last(vec) ((vec)->items[(vec)->count - 1])
#define ha_vec_sort(vec, compare) ha_sort((vec)->items, (vec)->count, sizeof *(vec)->items, compare)
/* Sorts, and keeps one of the elements that compare equal. */
#define ha_vec_sort_distinct(vec, compare)                                \
    do {                                                                  \
        size_t kept_ = 0;                                                 \
        ha_vec_sort(vec, compare);                                        \
        ha_vec_each (one_, vec) {                                         \
            if (!kept_ || (compare)(one_, &(vec)->items[kept_ - 1]) != 0) \
                (vec)->items[kept_++] = *one_;                            \
        }                                                                 \
        (vec)->count = kept_;                                             \
    } while (0)
#define ha_vec_free(vec) (free((vec)->items), (void)memset((vec), 0, sizeof *(vec)))

#define ha_vec_each(item, vec) ha_each (item, (vec)->items, (vec)->count)

HA_CHECKED bool ha_vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
