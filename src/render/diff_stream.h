/* Writing the pairs of a diff: in parallel, in order, and with only a few in memory at a time. */
#pragma once

#include "model/diff.h"
#include "render/stream.h"

/* Writes `diff->pairs.items[item->index]`, whose code it may load into the item's arena. */
typedef ha_error *ha_pair_writer(const void *diff, const struct ha_stream_item *item);

static inline uint64_t ha_pair_weight(const void *diff, size_t index)
{
    const struct ha_pair *pair = &((const struct ha_diff *)diff)->pairs.items[index];
    return ha_code_weight(pair->function[HA_BASE]) + ha_code_weight(pair->function[HA_NEW]);
}

HA_CHECKED static inline ha_error *
ha_stream_pairs(const struct ha_diff *diff, ha_pair_writer *write, const struct ha_sink *sink)
{
    struct ha_stream stream = {.count = diff->pairs.count,
                               .threads = diff->threads,
                               .weight = ha_pair_weight,
                               .write = write,
                               .context = diff,
                               .options = diff->options,
                               .warnings = diff->warnings};
    return ha_stream_write(&stream, sink);
}
