/* Samples added up by place and by call stack, so that memory does not grow with their number. */
#pragma once

#include "base/vec.h"
#include "model/cost.h"

/* A place, as reached through the places of its ancestors, for one event. */
struct ha_tally_node {
    uint64_t offset; /* in the object: see input/perf/count.h */
    uint32_t parent; /* or HA_NONE */
    uint32_t object : 24, event : 8;
    /* Of the samples that end here. A caller has none, and is shared by all threads and phases. */
    uint16_t thread, phase; /* the thread's group; the phase from 1, or 0 */
    uint32_t samples;
    uint64_t period;
};

/* Nodes are in order of first use, so a parent comes before its children. Zero is empty. */
struct ha_tally {
    HA_VEC(struct ha_tally_node) nodes;
    uint32_t *slots; /* each a node's index, or HA_NONE */
    size_t slot_count;
};

/* A good size for a batch. */
enum { HA_TALLY_BATCH = 64 };

void ha_tally_deinit(struct ha_tally *tally);
/* Adds the cost to the equal node, made if need be. Gives its index, or HA_NONE without memory. */
HA_CHECKED uint32_t ha_tally_add(struct ha_tally *tally, const struct ha_tally_node *node);
/* Adds each in turn, but waits for memory only once. `indexes` gets one for each. */
HA_CHECKED ha_error *ha_tally_add_batch(struct ha_tally *tally, const struct ha_tally_node *nodes,
                                        size_t count, uint32_t *indexes);
/* Adds `from`, which it empties. The result is as if one tally had counted both in turn. */
HA_CHECKED ha_error *ha_tally_merge(struct ha_tally *tally, struct ha_tally *from);
/* Frees what only adding needs. */
void ha_tally_close(struct ha_tally *tally);
