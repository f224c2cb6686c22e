#include "input/gmon/load.h"

#include "input/gmon/bins.h"

/* glibc rounds the end of its histogram up, and a load bias is a whole number of pages. */
enum { END_SLACK = 16, PAGE_BYTES = 4096 };

enum fit { FIT_NONE, FIT_OVERLAPS, FIT_ENDS_ALIKE };

static bool is_linked(const struct ha_image *image)
{
    return image->kind == HA_IMAGE_ELF && !image->relocatable && image->extents.count;
}

static unsigned likely_pointer_size(const struct ha_loader *loader)
{
    for (size_t i = 0; i < loader->given_images; i++) {
        if (is_linked(loader->subject->images.items[i]))
            return ha_arch_pointer_size(loader->subject->images.items[i]->arch);
    }
    return 8;
}

static enum fit fit_of(const struct ha_gmon *gmon, const struct ha_image *image, uint64_t *bias)
{
    *bias = 0;
    if (!is_linked(image) || image->big_endian != gmon->big_endian ||
        (image->arch && ha_arch_pointer_size(image->arch) != gmon->pointer_size))
        return FIT_NONE;
    if (!gmon->histograms.count)
        return !gmon->arcs.count || ha_gmon_function_at(image, gmon->arcs.items[0].self)
                   ? FIT_OVERLAPS
                   : FIT_NONE;
    const struct ha_gmon_histogram *histogram = &gmon->histograms.items[0];
    uint64_t start = image->extents.items[0].start, end = ha_vec_last(&image->extents).reach;
    uint64_t beyond = histogram->high - end;
    if (beyond < END_SLACK)
        return FIT_ENDS_ALIKE;
    if (histogram->low < end && histogram->high > start)
        return FIT_OVERLAPS;
    /* Old versions of glibc wrote a position-independent program's run-time addresses. */
    *bias = beyond / PAGE_BYTES * PAGE_BYTES;
    bool is_moved = image->position_independent && histogram->low >= *bias &&
                    histogram->low - *bias <= end && beyond % PAGE_BYTES < END_SLACK;
    return is_moved ? FIT_ENDS_ALIKE : FIT_NONE;
}

/* glibc's histogram covers all of the program, with about four bytes to a bin. */
static bool should_end_with_the_code(const struct ha_gmon *gmon)
{
    const struct ha_gmon_histogram *histogram = gmon->histograms.items;
    return gmon->histograms.count == 1 &&
           histogram->high - histogram->low > 3 * (uint64_t)histogram->bin_count;
}

/* Leaves the target without an image if no executable was given. */
static ha_error *find_executable(const struct ha_loader *loader, const struct ha_gmon *gmon,
                                 const char *path, struct ha_gmon_target *target)
{
    const struct ha_image *given = NULL;
    enum fit best = FIT_NONE;
    for (size_t i = 0; i < loader->given_images; i++) {
        const struct ha_image *image = loader->subject->images.items[i];
        uint64_t bias;
        enum fit fit = fit_of(gmon, image, &bias);
        given = !given && is_linked(image) ? image : given;
        if (fit > best) {
            best = fit;
            target->image = image;
            target->bias = bias;
        }
    }
    if (given && !best)
        return ha_fail("it was not written by %s, as their addresses do not match; give the "
                       "executable that was profiled",
                       given->path);
    if (best == FIT_OVERLAPS && should_end_with_the_code(gmon))
        ha_warn(&loader->subject->warnings,
                "%s: its histogram does not end where the code of %s does; if that was rebuilt "
                "since, the names are wrong",
                path, target->image->path);
    return NULL;
}

static ha_error *add_arc(const struct ha_gmon *gmon, const struct ha_gmon_target *target,
                         const struct ha_gmon_arc *arc)
{
    uint64_t from = arc->from - target->bias;
    const struct ha_symbol *outer = ha_gmon_function_at(target->image, from);
    const struct ha_symbol *inner = ha_gmon_function_at(target->image, arc->self - target->bias);
    struct ha_function *caller, *callee;
    if (!outer || !inner)
        return NULL;
    TRY(ha_subject_function(target->subject, target->image, outer, &caller));
    TRY(ha_subject_function(target->subject, target->image, inner, &callee));
    /* As in gprof, a function's calls to itself show at the call, but not in its count. */
    callee->has_calls = true;
    callee->calls += caller == callee ? 0 : arc->count;
    uint64_t last_byte =
        HA_MIN(ha_symbol_offset(outer, from - (from != outer->address)), outer->size - 1);
    NEED(ha_vec_push(&caller->arcs, (struct ha_arc){(uint32_t)last_byte, 2 * gmon->pointer_size,
                                                    callee, arc->count}));
    return NULL;
}

static ha_error *add_blocks(const struct ha_gmon *gmon, struct ha_gmon_target target)
{
    struct ha_event event = {.name = "block-executions"};
    ha_vec_each (block, &gmon->blocks)
        ha_cost_add(&event.total, (struct ha_cost){block->count, block->count});
    TRY(ha_subject_add_event(target.subject, &event, &target.event));
    for (size_t i = 0; target.image && i < gmon->blocks.count; i++) {
        struct ha_gmon_block block = gmon->blocks.items[i];
        uint64_t address = block.address - target.bias;
        const struct ha_symbol *symbol = ha_image_symbol_at(target.image, address, HA_LATEST);
        struct ha_function *function;
        if (!symbol)
            continue;
        TRY(ha_subject_function(target.subject, target.image, symbol, &function));
        NEED(ha_vec_push(&function->hits,
                         (struct ha_hit){(uint32_t)ha_symbol_offset(symbol, address),
                                         target.event,
                                         target.run,
                                         {block.count, block.count},
                                         HA_NO_ORIGIN}));
    }
    return NULL;
}

/* Several files share one. */
static ha_error *placeholder_of(ha_subject *subject, struct ha_function **function)
{
    static const char name[] = "[profiled program]";
    ha_vec_each (image, &subject->images) {

        if ((*image)->kind == HA_IMAGE_MISSING && strcmp((*image)->name, name) == 0)
            return ha_subject_function(subject, *image, (*image)->symbols.items, function);
    }
    struct ha_image *image = ha_image_create(HA_IMAGE_MISSING, name);
    NEED(image);
    TRY(ha_subject_add_image(subject, image));
    TRY(ha_image_add_placeholder(image, "gmon.out holds only addresses; give its executable too, "
                                        "as in `hotasm show gmon.out ./app`"));
    return ha_subject_function(subject, image, image->symbols.items, function);
}

static ha_error *add_totals(const struct ha_gmon *gmon, const struct ha_gmon_target *target,
                            struct ha_cost total)
{
    struct ha_function *function = NULL;
    ha_error *error = placeholder_of(target->subject, &function);
    if (!function)
        return error;
    NEED(ha_vec_push(&function->hits,
                     (struct ha_hit){0, target->event, target->run, total, HA_NO_ORIGIN}));
    function->has_calls |= gmon->arcs.count != 0;
    ha_vec_each (arc, &gmon->arcs)
        function->calls += arc->count;
    return NULL;
}

static ha_error *add_event(const struct ha_gmon *gmon, struct ha_gmon_target *target,
                           struct ha_cost *total)
{
    uint64_t count = 0;
    ha_vec_each (histogram, &gmon->histograms) {
        for (struct ha_cursor counters = histogram->counters; counters.left;)
            count += ha_read_u16(&counters);
    }
    bool is_time = !gmon->rate || ha_str_is(gmon->unit, "seconds");
    struct ha_event event = {
        .name = is_time ? "cpu-clock" : ha_arena_str(&target->subject->arena, gmon->unit),
        .precision = HA_ESTIMATED,
        .is_time = is_time,
        .has_period = is_time,
        .frequency = is_time ? gmon->rate : 0,
        .total = *total = ha_gmon_cost(gmon, count),
    };
    NEED(event.name);
    return ha_subject_add_event(target->subject, &event, &target->event);
}

ha_error *ha_load_gmon(struct ha_loader *loader, struct ha_blob *blob)
{
    HA_SCOPED(ha_gmon_deinit) struct ha_gmon gmon = {0};
    struct ha_gmon_target target = {loader->subject};
    struct ha_cost total;
    TRY(ha_gmon_read(ha_blob_cursor(blob), likely_pointer_size(loader), &gmon));
    TRY(find_executable(loader, &gmon, blob->name, &target));
    if (gmon.cut_off)
        ha_warn(&loader->subject->warnings,
                "%s: the file is cut off or damaged; using what comes before", blob->name);
    TRY(ha_subject_add_run(loader->subject, (struct ha_run){.name = blob->name}, &target.run));
    TRY(add_event(&gmon, &target, &total));
    if (gmon.blocks.count)
        TRY(add_blocks(&gmon, target));
    if (!target.image)
        return add_totals(&gmon, &target, total);
    TRY(ha_gmon_add_bins(&gmon, &target));
    ha_vec_each (arc, &gmon.arcs)
        TRY(add_arc(&gmon, &target, arc));
    return NULL;
}
