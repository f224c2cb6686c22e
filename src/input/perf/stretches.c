#include "input/perf/stretches.h"

#include "base/limits.h"

void ha_stretches_deinit(struct ha_stretches *stretches)
{
    ha_vec_free(&stretches->list);
    ha_map_deinit(&stretches->index);
}

ha_error *ha_stretches_add(struct ha_stretches *stretches, const struct ha_stretch_of_code *more)
{
    uint64_t reach = more->last - more->first;
    /* An interrupt or a gap in the records can lie between two branches. */
    if (reach > HA_MAX_FUNCTION_BYTES)
        return NULL;
    uint32_t *index = ha_map_place(&stretches->index, more->first, reach << 32 | more->object);
    NEED(index);
    if (*index != HA_NONE) {
        ha_counts_add(&stretches->list.items[*index].counts, &more->counts);
        return NULL;
    }
    NEED(ha_vec_push(&stretches->list, *more));
    *index = (uint32_t)stretches->list.count - 1;
    return NULL;
}

ha_error *ha_stretches_merge(struct ha_stretches *stretches, const struct ha_stretches *from)
{
    stretches->kinds |= from->kinds;
    ha_vec_each (stretch, &from->list)
        TRY(ha_stretches_add(stretches, stretch));
    return NULL;
}
