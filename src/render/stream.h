/* Writing many functions: in parallel, in order, and with only a few in memory at a time. */
#pragma once

#include "base/output.h"
#include "model/diff.h"
#include "model/report.h"

/* What an item may use while it is written. All of it is its own. */
struct ha_stream_item {
    size_t index;
    unsigned worker;
    struct ha_arena *arena; /* emptied after the item */
    struct ha_warnings *warnings;
    struct ha_buffer *out;
};

struct ha_ordered_writer {
    size_t count;
    /* About how many bytes of code the item covers; this bounds what is in memory at once. */
    uint64_t (*weight)(const void *context, size_t index);
    /* Called from several threads at once. */
    ha_error *(*write)(const void *context, const struct ha_stream_item *item);
    const void *context;
    const ha_options *options;    /* for threads and progress */
    struct ha_warnings *warnings; /* gets the items' warnings, in order */
};

static inline struct ha_load ha_load_for(const struct ha_stream_item *item, bool with_source)
{
    return (struct ha_load){item->worker, item->arena, item->warnings, with_source,
                            .is_shown = true};
}

HA_CHECKED ha_error *ha_stream_write(const struct ha_ordered_writer *stream,
                                     const struct ha_sink *sink);
/* Writes `report->entries.items[item->index]`. `code` is NULL if it has no listing. */
typedef ha_error *ha_entry_writer(const void *context, const struct ha_report *report,
                                  const struct ha_code *code, const struct ha_stream_item *item);

/* Loads the code of each entry and has it written. */
HA_CHECKED ha_error *ha_stream_entries(const struct ha_report *report, bool with_source,
                                       ha_entry_writer *write, const void *context,
                                       const struct ha_sink *sink);
