/* Writing the pairs of a diff: in parallel, in order, and with only a few in memory at a time. */
#pragma once

#include "diff/diff.h"
#include "render/stream.h"

/* Writes a pair, whose code it may load into the item's arena. */
typedef ha_error *ha_pair_writer(const struct ha_diff *diff, const struct ha_pair *pair,
                                 const struct ha_stream_item *item);

uint64_t ha_pair_weight(const struct ha_pair *pair);

HA_CHECKED ha_error *ha_stream_pairs(const struct ha_diff *diff, const ha_pair_list *pairs,
                                     ha_pair_writer *write, const struct ha_sink *sink);
