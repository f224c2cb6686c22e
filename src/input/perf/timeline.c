#include "input/perf/timeline.h"

static ha_error *find_bounds(struct ha_timeline *timeline, struct ha_arena *arena)
{
    size_t count = 2 * (size_t)timeline->mapping_count;
    uint64_t *bounds = timeline->bounds = ha_arena_new(arena, uint64_t, count);
    NEED(bounds);
    for (size_t i = 0; i < timeline->mapping_count; i++) {
        bounds[2 * i] = timeline->mappings[i].start;
        bounds[2 * i + 1] = timeline->mappings[i].end;
    }
    ha_sort(bounds, count, sizeof *bounds, ha_compare_u64);
    for (size_t i = 1; i < count; i++) {
        if (bounds[i] != bounds[timeline->leaf_count])
            bounds[++timeline->leaf_count] = bounds[i];
    }
    return NULL;
}

static size_t bounds_up_to(const struct ha_timeline *timeline, uint64_t address)
{
    return HA_FIRST_WHERE(i, (size_t)timeline->leaf_count + 1, timeline->bounds[i] > address);
}

/* Counts the mapping while there are no lists yet; afterwards, fills them from their ends. */
static void add_to_node(struct ha_timeline *timeline, size_t node, uint32_t mapping)
{
    if (timeline->lists)
        timeline->lists[--timeline->list_start[node]] = mapping;
    else
        timeline->list_start[node]++;
}

static void add_mappings(struct ha_timeline *timeline)
{
    for (uint32_t i = timeline->mapping_count; i-- > 0;) {
        size_t low = timeline->leaf_count + bounds_up_to(timeline, timeline->mappings[i].start) - 1;
        size_t high = timeline->leaf_count + bounds_up_to(timeline, timeline->mappings[i].end) - 1;
        for (; low < high; low /= 2, high /= 2) {
            if (low % 2)
                add_to_node(timeline, low++, i);
            if (high % 2)
                add_to_node(timeline, --high, i);
        }
    }
}

ha_error *ha_timeline_build(struct ha_timeline *timeline,
                            const struct ha_recorded_mapping *mappings, uint32_t count,
                            struct ha_arena *arena)
{
    *timeline = (struct ha_timeline){.mappings = mappings, .mapping_count = count};
    if (!count)
        return NULL;
    TRY(find_bounds(timeline, arena));
    size_t nodes = 2 * (size_t)timeline->leaf_count;
    NEED(timeline->list_start = ha_arena_new(arena, size_t, nodes + 1));
    add_mappings(timeline);
    for (size_t node = 1; node <= nodes; node++)
        timeline->list_start[node] += timeline->list_start[node - 1];
    NEED(timeline->lists = ha_arena_new(arena, uint32_t, timeline->list_start[nodes]));
    add_mappings(timeline);
    return NULL;
}

const struct ha_recorded_mapping *ha_timeline_find(const struct ha_timeline *timeline,
                                                   uint64_t address, uint64_t time,
                                                   struct ha_validity *valid)
{
    if (!timeline->mapping_count)
        return NULL;
    size_t below = bounds_up_to(timeline, address);
    if (below > 0)
        valid->first_address = HA_MAX(valid->first_address, timeline->bounds[below - 1]);
    if (below <= timeline->leaf_count)
        valid->last_address = HA_MIN(valid->last_address, timeline->bounds[below] - 1);
    if (below == 0 || below > timeline->leaf_count)
        return NULL;
    const struct ha_recorded_mapping *mappings = timeline->mappings, *found = NULL;
    for (size_t node = timeline->leaf_count + below - 1; node; node /= 2) {
        const uint32_t *list = timeline->lists + timeline->list_start[node];
        size_t count = timeline->list_start[node + 1] - timeline->list_start[node];
        size_t made = HA_FIRST_WHERE(i, count, mappings[list[i]].moment.time > time);
        if (made < count)
            valid->last_time = HA_MIN(valid->last_time, mappings[list[made]].moment.time - 1);
        if (made > 0 && (!found || &mappings[list[made - 1]] > found))
            found = &mappings[list[made - 1]];
    }
    if (found)
        valid->first_time = HA_MAX(valid->first_time, found->moment.time);
    return found;
}
