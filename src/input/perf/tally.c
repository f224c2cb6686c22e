#include "input/perf/tally.h"

#include "base/map.h"
#include "base/pages.h"

/* Below this many slots, growing in larger steps saves more time than it costs memory. */
enum { SMALL_TABLE = 1 << 20 };

void ha_tally_close(struct ha_tally *tally)
{
    free(HA_TAKE(tally->slots));
    tally->slot_count = 0;
}

void ha_tally_deinit(struct ha_tally *tally)
{
    ha_tally_close(tally);
    ha_vec_free(&tally->nodes);
}

static inline size_t first_slot(const struct ha_tally *tally, const struct ha_tally_node *node)
{
    uint64_t rest = (uint64_t)node->parent << 32 | (uint32_t)node->event << 24 | node->object;
    uint64_t origin = (uint64_t)node->thread << 48 | (uint64_t)node->phase << 36;
    return ha_hash_mix(rest, node->offset ^ origin) & (tally->slot_count - 1);
}

static inline bool is_same(const struct ha_tally_node *a, const struct ha_tally_node *b)
{
    return a->offset == b->offset && a->parent == b->parent && a->object == b->object &&
           a->event == b->event && a->thread == b->thread && a->phase == b->phase;
}

static bool grow(struct ha_tally *tally)
{
    size_t count = tally->slot_count < SMALL_TABLE ? HA_MAX(tally->slot_count * 4, 1024)
                                                   : tally->slot_count * 2;
    ha_tally_close(tally);
    if (count > HA_NONE || !(tally->slots = malloc(count * sizeof *tally->slots)))
        return false;
    if (!ha_vec_reserve(&tally->nodes, count / 2))
        return false;
    ha_prefer_huge_pages(tally->slots, count * sizeof *tally->slots);
    ha_prefer_huge_pages(tally->nodes.items, tally->nodes.capacity * sizeof *tally->nodes.items);
    memset(tally->slots, 0xff, count * sizeof *tally->slots);
    tally->slot_count = count;
    for (uint32_t i = 0; i < tally->nodes.count; i++) {
        size_t at = first_slot(tally, &tally->nodes.items[i]);
        while (tally->slots[at] != HA_NONE)
            at = (at + 1) & (count - 1);
        tally->slots[at] = i;
    }
    return true;
}

static inline bool make_room(struct ha_tally *tally, size_t more)
{
    while (tally->nodes.count + more > tally->slot_count / 2) {
        if (!grow(tally))
            return false;
    }
    return true;
}

static inline uint32_t add_from(struct ha_tally *tally, const struct ha_tally_node *node, size_t at)
{
    for (uint32_t used; (used = tally->slots[at]) != HA_NONE;
         at = (at + 1) & (tally->slot_count - 1)) {
        if (is_same(&tally->nodes.items[used], node)) {
            tally->nodes.items[used].samples += node->samples;
            tally->nodes.items[used].period += node->period;
            return used;
        }
    }
    tally->nodes.items[tally->nodes.count] = *node;
    return tally->slots[at] = (uint32_t)tally->nodes.count++;
}

uint32_t ha_tally_add(struct ha_tally *tally, const struct ha_tally_node *node)
{
    return make_room(tally, 1) ? add_from(tally, node, first_slot(tally, node)) : HA_NONE;
}

ha_error *ha_tally_add_batch(struct ha_tally *tally, const struct ha_tally_node *nodes,
                             size_t count, uint32_t *indexes)
{
    NEED(make_room(tally, count));
    for (size_t i = 0; i < count; i++) {
        indexes[i] = (uint32_t)first_slot(tally, &nodes[i]);
        __builtin_prefetch(&tally->slots[indexes[i]]);
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(
            &tally->nodes.items[HA_MIN(tally->slots[indexes[i]], tally->nodes.count - 1 + count)]);
    for (size_t i = 0; i < count; i++)
        indexes[i] = add_from(tally, &nodes[i], indexes[i]);
    return NULL;
}

ha_error *ha_tally_merge(struct ha_tally *tally, struct ha_tally *from)
{
    ha_tally_close(from);
    struct ha_tally_node *nodes = from->nodes.items;
    HA_AUTO_FREE uint32_t *indexes = calloc(from->nodes.count + 1, sizeof *indexes);
    NEED(indexes);
    /* A batch ends before a node whose parent is in it. */
    for (size_t start = 0, end = 0; start < from->nodes.count; start = end) {
        for (; end < HA_MIN(from->nodes.count, start + HA_TALLY_BATCH); end++) {
            if (nodes[end].parent == HA_NONE)
                continue;
            if (nodes[end].parent >= start)
                break;
            nodes[end].parent = indexes[nodes[end].parent];
        }
        TRY(ha_tally_add_batch(tally, nodes + start, end - start, indexes + start));
    }
    ha_tally_deinit(from);
    return NULL;
}
