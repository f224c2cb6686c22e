/* Writes the samples and calls of one executable as a gmon.out. */
#include "render/writers.h"

#include <inttypes.h>
#include <math.h>
#include <sys/gmon_out.h>

/*
 * gprof's finest bins have two bytes. Samples further apart than the gap get separate histograms.
 */
enum { BIN_BYTES = 2, MAX_GAP_BYTES = 4096, UNIT_BYTES = 15, MAX_OUTPUT_BYTES = 1 << 30 };

struct bin {
    uint64_t address, count;
};

struct writer {
    const struct ha_report *report;
    const struct ha_image *image;
    unsigned pointer_size;
    uint32_t rate;
    const char *unit;
    struct ha_buffer out;
    HA_VEC(struct bin) bins;
};

static void writer_deinit(struct writer *writer)
{
    ha_buffer_deinit(&writer->out);
    ha_vec_free(&writer->bins);
}

static void put_uint(struct writer *writer, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        ha_put_char(&writer->out,
                    (char)(value >> 8 * (writer->image->big_endian ? size - 1 - i : i)));
}

/* The program that has the hottest function; a library only if no program has any. */
static const struct ha_image *choose_image(const struct ha_report *report)
{
    const struct ha_function *best = NULL;
    ha_vec_each (at, &report->subject->functions) {
        const struct ha_function *function = *at;
        if (function->image->kind != HA_IMAGE_ELF || function->symbol->placeholder)
            continue;
        int preference =
            best ? ha_image_is_library(best->image) - ha_image_is_library(function->image) : 1;
        if (preference > 0 || (preference == 0 && function->self[report->event].period >
                                                      best->self[report->event].period))
            best = function;
    }
    return best ? best->image : NULL;
}

static bool is_written(const struct writer *writer, const struct ha_function *function)
{
    return ha_compare_text(function->image->path, writer->image->path) == 0 &&
           ha_compare_text(function->image->build_id, writer->image->build_id) == 0 &&
           !function->symbol->placeholder;
}

static int by_address(const void *left, const void *right)
{
    return HA_ORDER(((const struct bin *)left)->address, ((const struct bin *)right)->address);
}

/* gprof gives a bin to the function that holds its second byte. */
static uint64_t bin_of(const struct ha_symbol *symbol, uint32_t offset)
{
    uint64_t last = symbol->size < BIN_BYTES ? 0 : symbol->size - BIN_BYTES;
    return ha_symbol_address(symbol, HA_MIN(offset, last)) / BIN_BYTES * BIN_BYTES;
}

static ha_error *gather_bins(struct writer *writer, struct ha_cost *sum)
{
    ha_vec_each (function, &writer->report->subject->functions) {
        ha_vec_each (hit, &(*function)->hits) {
            if (hit->event != writer->report->event || !is_written(writer, *function))
                continue;
            NEED(ha_vec_push(&writer->bins, (struct bin){bin_of((*function)->symbol, hit->offset),
                                                         hit->cost.samples}));
            ha_cost_add(sum, hit->cost);
        }
    }
    ha_vec_sort(&writer->bins, by_address);
    size_t kept = 0;
    ha_vec_each (bin, &writer->bins) {
        if (kept && writer->bins.items[kept - 1].address == bin->address)
            writer->bins.items[kept - 1].count += bin->count;
        else
            writer->bins.items[kept++] = *bin;
    }
    writer->bins.count = kept;
    return NULL;
}

static void set_rate(struct writer *writer)
{
    const struct ha_event *event = &writer->report->subject->events.items[writer->report->event];
    double rate = (double)event->frequency;
    if (event->is_time && event->total.period)
        rate = round(1e9 * (double)event->total.samples / (double)event->total.period);
    bool is_time = rate >= 1 && rate <= INT32_MAX;
    writer->rate = is_time ? (uint32_t)rate : 1;
    writer->unit = is_time ? "seconds" : "samples";
}

/* Takes from the bins what 16-bit counters hold, and tells whether any is left. */
static bool put_histogram(struct writer *writer, struct bin *bins, size_t count)
{
    uint64_t low = bins[0].address, high = bins[count - 1].address + BIN_BYTES;
    put_uint(writer, GMON_TAG_TIME_HIST, 1);
    put_uint(writer, low, writer->pointer_size);
    put_uint(writer, high, writer->pointer_size);
    put_uint(writer, (high - low) / BIN_BYTES, 4);
    put_uint(writer, writer->rate, 4);
    ha_put(&writer->out, writer->unit);
    ha_put_repeat(&writer->out, 0, UNIT_BYTES - strlen(writer->unit));
    ha_put_char(&writer->out, 's');
    bool has_more = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t taken = HA_MIN(bins[i].count, UINT16_MAX);
        ha_put_repeat(&writer->out, 0, i ? bins[i].address - bins[i - 1].address - BIN_BYTES : 0);
        put_uint(writer, taken, 2);
        bins[i].count -= taken;
        has_more |= bins[i].count != 0;
    }
    return has_more;
}

static bool has_room(const struct writer *writer)
{
    return !writer->out.failed && writer->out.size < MAX_OUTPUT_BYTES;
}

/* gprof adds up histograms of the same range. */
static void put_histograms(struct writer *writer)
{
    struct bin *bins = writer->bins.items;
    for (size_t first = 0, end; first < writer->bins.count; first = end) {
        for (end = first + 1;
             end < writer->bins.count && bins[end].address - bins[end - 1].address < MAX_GAP_BYTES;)
            end++;
        while (has_room(writer) && put_histogram(writer, bins + first, end - first)) {
        }
    }
}

static void put_arc(struct writer *writer, uint64_t from, uint64_t self, uint64_t count)
{
    do {
        uint64_t taken = HA_MIN(count, INT32_MAX);
        put_uint(writer, GMON_TAG_CG_ARC, 1);
        put_uint(writer, from, writer->pointer_size);
        put_uint(writer, self, writer->pointer_size);
        put_uint(writer, taken, 4);
        count -= taken;
    } while (count && has_room(writer));
}

/*
 * Sampled stacks do not count calls. gprof refuses a file without arcs, so an empty one ends them.
 */
static void put_arcs(struct writer *writer)
{
    ha_vec_each (function, &writer->report->subject->functions) {
        const struct ha_symbol *caller = (*function)->symbol;
        ha_vec_each (arc, &(*function)->arcs) {
            if (arc->count && is_written(writer, *function) && is_written(writer, arc->callee))
                put_arc(writer, caller->address + HA_MIN(arc->offset + 1u, caller->size - 1),
                        arc->callee->symbol->address, arc->count);
        }
    }
    put_arc(writer, 0, 0, 0);
}

ha_error *ha_write_gmon(const struct ha_report *report, const struct ha_sink *sink)
{
    const ha_subject *subject = report->subject;
    HA_SCOPED(writer_deinit) struct writer writer = {report};
    if (report->event == HA_NONE || !(writer.image = choose_image(report)))
        return ha_fail(
            "--format gmon needs a profile with samples in an executable, and that executable");
    writer.pointer_size = ha_arch_pointer_size(writer.image->arch);
    struct ha_cost written = {0};
    TRY(gather_bins(&writer, &written));
    NEED(writer.bins.count || ha_vec_push(&writer.bins, (struct bin){0}));
    uint64_t total = subject->events.items[report->event].total.samples;
    if (written.samples < total)
        ha_warn(report->warnings,
                "a gmon.out describes one file, here %s, so %" PRIu64 " of %" PRIu64
                " samples are left out",
                writer.image->name, total - written.samples, total);
    set_rate(&writer);
    ha_put(&writer.out, GMON_MAGIC);
    put_uint(&writer, GMON_VERSION, 4);
    ha_put_repeat(&writer.out, 0, sizeof(struct gmon_hdr) - writer.out.size);
    put_histograms(&writer);
    put_arcs(&writer);
    if (writer.out.size >= MAX_OUTPUT_BYTES)
        return ha_fail("the counts are too large for a gmon.out");
    return ha_sink_flush(sink, &writer.out);
}
