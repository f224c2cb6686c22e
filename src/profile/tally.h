/* Samples added up by place and by call stack, so that memory does not grow with their number. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "model/cost.h"

/* A place, as reached through the places of its ancestors, for one event. */
struct ha_tally_node {
    uint64_t offset; /* in the object: see profile/perf_tally.h */
    uint32_t parent; /* or HA_NONE */
    uint32_t object : 24, event : 8;
    struct ha_cost cost; /* of the samples that end here */
};

/* Nodes are in order of first use, so a parent comes before its children. Zero is empty. */
struct ha_tally {
    HA_VEC(struct ha_tally_node) nodes;
    uint32_t *slots; /* each 0, or a node's index plus one */
    size_t slot_count;
};

#define HA_AUTO_TALLY HA_SCOPED(ha_tally_deinit)

void ha_tally_deinit(struct ha_tally *tally);
HA_CHECKED bool ha_tally_grow(struct ha_tally *tally);
/* Adds `from`, which it empties. The result is as if one tally had counted both in turn. */
HA_CHECKED ha_error *ha_tally_merge(struct ha_tally *tally, struct ha_tally *from);
/* Frees what only adding needs. */
void ha_tally_close(struct ha_tally *tally);

static inline bool ha_tally_same(const struct ha_tally_node *a, const struct ha_tally_node *b)
{
    return a->offset == b->offset && a->parent == b->parent && a->object == b->object &&
           a->event == b->event;
}

/* The slot that holds the node, or the free one where it belongs. */
static inline uint32_t *ha_tally_slot(const struct ha_tally *tally,
                                      const struct ha_tally_node *node)
{
    uint64_t rest = (uint64_t)node->parent << 32 | (uint32_t)node->object << 8 | node->event;
    for (size_t at = ha_hash_mix(rest, node->offset);; at++) {
        uint32_t *slot = &tally->slots[at & (tally->slot_count - 1)];
        if (!*slot || ha_tally_same(&tally->nodes.items[*slot - 1], node))
            return slot;
    }
}

/* Adds the cost to the equal node, made if need be. Gives its index, or HA_NONE without memory. */
static inline uint32_t ha_tally_add(struct ha_tally *tally, struct ha_tally_node node)
{
    if (tally->nodes.count >= tally->slot_count / 2 && !ha_tally_grow(tally))
        return HA_NONE;
    uint32_t *slot = ha_tally_slot(tally, &node);
    if (*slot)
        ha_cost_add(&tally->nodes.items[*slot - 1].cost, node.cost);
    else if (ha_vec_push(&tally->nodes, node))
        *slot = (uint32_t)tally->nodes.count;
    return *slot - 1;
}
