#include "render/diff_stream.h"

struct pairs {
    const struct ha_diff *diff;
    const ha_pair_list *list;
    ha_pair_writer *write;
};

uint64_t ha_pair_weight(const struct ha_pair *pair)
{
    return ha_code_weight(pair->function[HA_BASE]) + ha_code_weight(pair->function[HA_NEW]);
}

static uint64_t weigh_pair(const void *context, size_t index)
{
    const struct pairs *pairs = context;
    return ha_pair_weight(&pairs->list->items[index]);
}

static ha_error *write_pair(const void *context, const struct ha_stream_item *item)
{
    const struct pairs *pairs = context;
    return pairs->write(pairs->diff, &pairs->list->items[item->index], item);
}

ha_error *ha_stream_pairs(const struct ha_diff *diff, const ha_pair_list *pairs,
                          ha_pair_writer *write, const struct ha_sink *sink)
{
    struct ha_ordered_writer stream = {.count = pairs->count,
                                       .weight = weigh_pair,
                                       .write = write_pair,
                                       .context = &(struct pairs){diff, pairs, write},
                                       .options = diff->options,
                                       .warnings = diff->warnings};
    return ha_stream_write(&stream, sink);
}
