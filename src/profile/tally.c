#include "profile/tally.h"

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

bool ha_tally_grow(struct ha_tally *tally)
{
    size_t count = HA_MAX(tally->slot_count * 2, 1024);
    ha_tally_close(tally);
    if (count > HA_NONE || !(tally->slots = calloc(count, sizeof *tally->slots)))
        return false;
    tally->slot_count = count;
    for (uint32_t i = 0; i < tally->nodes.count; i++)
        *ha_tally_slot(tally, &tally->nodes.items[i]) = i + 1;
    return true;
}

ha_error *ha_tally_merge(struct ha_tally *tally, struct ha_tally *from)
{
    ha_tally_close(from);
    /* Once a node is added, its `parent` holds its own new index, for its children. */
    ha_vec_each (node, &from->nodes) {
        if (node->parent != HA_NONE)
            node->parent = from->nodes.items[node->parent].parent;
        node->parent = ha_tally_add(tally, *node);
        NEED(node->parent != HA_NONE);
    }
    ha_tally_deinit(from);
    return NULL;
}
