#include "base/vec.h"

bool ha_vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t larger = HA_MAX(wanted, *capacity + *capacity / 2 + 4);
    void *old;
    memcpy(&old, items, sizeof old);
    void *grown = reallocarray(old, larger, item_size);
    if (!grown)
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = larger;
    return true;
}
