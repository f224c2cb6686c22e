
#include "input/listing/load.h"

#include "base/limits.h"
#include "input/listing/dialect/readers.h"
#include "input/listing/listing.h"
#include "input/listing/patch.h"
#include "input/search/jit_files.h"
#include "runtime/runtimes.h"

static ha_error *fail_unrecognised(bool is_text)
{
    return ha_fail(
        "%s; expected a hotasm capture, perf.data, perf script's text, a profile of pprof or "
        "callgrind, gmon.out, a jitdump, a perf map, an ELF file, a static archive, or a listing "
        "from " HA_DIALECT_SOURCES,
        is_text ? "found no assembly instructions and no method sizes in this text"
                : "this is no kind of file that hotasm reads, or is text in UTF-16 or "
                  "UTF-32 without a byte order mark");
}

/* Counts add up to no more than their event's total, which a listing need not state. */
static void complete_totals(struct ha_listing *listing)
{
    struct ha_cost sums[HA_MAX_EVENTS] = {0};
    ha_vec_each (listed, &listing->costs)
        ha_cost_add(&sums[listed->event], listed->cost);
    for (size_t i = 0; i < listing->events.count; i++) {
        struct ha_event *event = &listing->events.items[i];
        if (ha_event_has_counts(event))
            event->total = (struct ha_cost){HA_MAX(event->total.samples, sums[i].samples),
                                            HA_MAX(event->total.period, sums[i].period)};
    }
}

static ha_error *add_costs(ha_subject *subject, const struct ha_image *image,
                           struct ha_listing *listing)
{
    uint16_t events[HA_MAX_EVENTS], run;
    struct ha_function *function;
    complete_totals(listing);
    TRY(ha_subject_add_run(subject, (struct ha_run){image->path, listing->benchmark}, &run));
    for (size_t i = 0; i < listing->events.count; i++)
        TRY(ha_subject_add_event(subject, &listing->events.items[i], &events[i]));
    ha_vec_each (symbol, &image->symbols)
        TRY(ha_subject_function(subject, image, symbol, &function));
    ha_vec_each (listed, &listing->costs) {
        function = ha_subject_find(subject, &image->symbols.items[listed->symbol]);
        function->hits_by_row = true;
        NEED(ha_vec_push(&function->hits, (struct ha_hit){listed->row, events[listed->event], run,
                                                          listed->cost, HA_NO_ORIGIN}));
    }
    return NULL;
}

/* perf inject puts each piece of JIT code in a file of its own, under the runtime's raw name. */
static ha_error *find_runtimes(struct ha_image *image)
{
    ha_vec_each (symbol, &image->symbols) {
        if (symbol->object && ha_jit_file_of(ha_str_of(symbol->object)).pid) {
            symbol->object = "JIT";
            TRY(ha_name_jit_symbol(&image->arena, ha_str_of(symbol->name), symbol));
        } else if (symbol->tier) {
            ha_find_runtime(symbol);
        }
    }
    return NULL;
}

ha_error *ha_load_lines(struct ha_loader *loader, const ha_line_list *lines, const char *path)
{
    HA_AUTO_LISTING struct ha_listing listing = {0};
    TRY(ha_listing_read(lines, path, loader->options, &loader->subject->warnings, &listing));
    const struct ha_image *image = listing.image;
    if (!image->symbols.count)
        return fail_unrecognised(true);
    TRY(find_runtimes(listing.image));
    TRY(ha_subject_add_image(loader->subject, HA_TAKE(listing.image)));
    return listing.costs.count ? add_costs(loader->subject, image, &listing) : NULL;
}

ha_error *ha_load_listing(struct ha_loader *loader, struct ha_blob *blob)
{
    HA_AUTO_TEXT struct ha_text text = {0};
    TRY(ha_text_read(ha_blob_str(blob), &text));
    if (!text.lines.count)
        return fail_unrecognised(false);
    struct ha_patch patch = ha_find_patch(&text.lines);
    if (!patch.is_certain)
        return ha_load_lines(loader, &text.lines, blob->name);
    HA_AUTO_FREE ha_line_list side = {0};
    TRY(ha_patch_side(&text.lines, &patch, '+', &side));
    TRY(ha_load_lines(loader, &side, blob->name));
    ha_warn(&loader->subject->warnings,
            "%s: line %zu: this is a diff, so only its new side is read; `hotasm diff` with this "
            "one file compares the two",
            blob->name, patch.first_change);
    return NULL;
}
