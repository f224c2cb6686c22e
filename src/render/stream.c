#include "render/stream.h"

#include "analysis/lister.h"
#include "base/limits.h"
#include "base/parallel.h"

#include <stdatomic.h>

enum { BATCH_ITEMS = 4096, BATCH_WEIGHT = 768 << 10 };

struct result {
    struct ha_buffer out;
    struct ha_warnings warnings;
};

struct batch {
    const struct ha_ordered_writer *stream;
    size_t first, count;
    struct result *results;
    struct {
        _Alignas(64) struct ha_arena arena; /* a cache line each */
    } workers[HA_MAX_THREADS];
};

static void clear_results(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        ha_buffer_deinit(&batch->results[i].out);
        ha_warnings_deinit(&batch->results[i].warnings);
    }
}

static void batch_deinit(struct batch *batch)
{
    clear_results(batch);
    free(batch->results);
    for (size_t i = 0; i < HA_COUNT(batch->workers); i++)
        ha_arena_deinit(&batch->workers[i].arena);
}

static ha_error *write_item(void *context, unsigned worker, size_t index)
{
    struct batch *batch = context;
    struct ha_buffer out = {0}; /* not in the results, whose cache lines other threads share */
    struct ha_stream_item item = {batch->first + index, worker, &batch->workers[worker].arena,
                                  &batch->results[index].warnings, &out};
    ha_error *error = batch->stream->write(batch->stream->context, &item);
    batch->results[index].out = out;
    ha_arena_reset(item.arena);
    return error;
}

static size_t batch_size(const struct ha_ordered_writer *stream, size_t first)
{
    size_t count = 0;
    for (uint64_t weight = 0;
         first + count < stream->count && count < BATCH_ITEMS && weight < BATCH_WEIGHT; count++)
        weight += stream->weight(stream->context, first + count);
    return count;
}

ha_error *ha_stream_write(const struct ha_ordered_writer *stream, const struct ha_sink *sink)
{
    HA_SCOPED(batch_deinit) struct batch batch = {.stream = stream};
    NEED(batch.results = calloc(HA_MIN(stream->count, BATCH_ITEMS) + 1, sizeof *batch.results));
    for (; batch.first < stream->count; batch.first += batch.count) {
        batch.count = batch_size(stream, batch.first);
        TRY(ha_parallel_for(ha_thread_count(stream->options->threads), batch.count, write_item,
                            &batch));
        for (size_t i = 0; i < batch.count; i++) {
            ha_warnings_add(stream->warnings, &batch.results[i].warnings);
            TRY(ha_sink_flush(sink, &batch.results[i].out));
        }
        clear_results(&batch);
        TRY(ha_progress(stream->options, "writing", batch.first + batch.count, stream->count));
    }
    return NULL;
}

struct entries {
    const struct ha_report *report;
    bool with_source;
    ha_entry_writer *write;
    const void *context;
    atomic_size_t *undecoded; /* bytes */
};

static uint64_t entry_weight(const void *context, size_t index)
{
    const struct ha_report *report = ((const struct entries *)context)->report;
    return report->with_code ? ha_code_weight(report->entries.items[index].function) : 0;
}

static ha_error *write_entry(const void *context, const struct ha_stream_item *item)
{
    const struct entries *entries = context;
    const struct ha_report *report = entries->report;
    const struct ha_entry *entry = &report->entries.items[item->index];
    if (!ha_entry_has_listing(report, entry))
        return entries->write(entries->context, report, NULL, item);
    struct ha_code code;
    TRY(ha_lister_load(report->lister, ha_load_for(item, entries->with_source), entry->function,
                       &code));
    for (uint32_t row = 0; row < code.row_count; row++) {
        if (code.rows[row].undecoded)
            *entries->undecoded += code.rows[row].size;
    }
    return entries->write(entries->context, report, &code, item);
}

ha_error *ha_stream_entries(const struct ha_report *report, bool with_source,
                            ha_entry_writer *write, const void *context, const struct ha_sink *sink)
{
    atomic_size_t undecoded = 0;
    struct entries entries = {report, with_source, write, context, &undecoded};
    struct ha_ordered_writer stream = {.count = report->entries.count,
                                       .weight = entry_weight,
                                       .write = write_entry,
                                       .context = &entries,
                                       .options = report->options,
                                       .warnings = report->warnings};
    TRY(ha_stream_write(&stream, sink));
    size_t count = undecoded;
    if (count)
        ha_warn(report->warnings, "%zu of the bytes shown did not decode, and appear as data",
                count);
    return NULL;
}
