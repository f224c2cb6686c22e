#include "model/data.h"

/* Kept pieces overlap where code uses one object in several ways. */
enum { MOST_OVERLAPPING = 16 };

ha_error *ha_cut_data(struct ha_data *data, uint64_t address, uint64_t size, struct ha_arena *arena)
{
    uint64_t skipped = address - data->address;
    const struct ha_data_link *links = data->links;
    size = HA_MIN(size, data->size - skipped);
    uint32_t first = HA_FIRST_WHERE(i, data->link_count, links[i].offset >= skipped);
    uint32_t end = HA_FIRST_WHERE(i, data->link_count, links[i].offset >= skipped + size);
    data->address = address;
    data->size = size;
    data->bytes = data->bytes ? data->bytes + skipped : NULL;
    data->link_count = end - first;
    if (!skipped || !data->link_count)
        return NULL;
    struct ha_data_link *kept = ha_arena_copy(arena, links + first, end - first, sizeof *kept);
    NEED(data->links = kept);
    for (uint32_t i = 0; i < data->link_count; i++)
        kept[i].offset -= skipped;
    return NULL;
}

static bool answers(const struct ha_data *data, struct ha_data_use use)
{
    uint64_t offset = use.address - data->address;
    if (offset >= data->size)
        return false;
    if (data->bounds == HA_DATA_WHOLE || data->bounds == HA_DATA_ANCHOR)
        return true;
    return use.size ? use.size <= data->size - offset : !offset && data->bounds == HA_DATA_OPEN;
}

const struct ha_data *ha_kept_data(const ha_data_list *list, struct ha_data_use use)
{
    size_t after = HA_FIRST_WHERE(i, list->count, list->items[i].address > use.address);
    for (size_t back = 1; back <= HA_MIN(after, MOST_OVERLAPPING); back++) {
        if (answers(&list->items[after - back], use))
            return &list->items[after - back];
    }
    return NULL;
}
