#include "input/capture/save.h"

#include "analysis/callees.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "input/backup.h"
#include "input/capture/capture.h"
#include "input/capture/keep_data.h"
#include "model/files_read.h"
#include "model/select.h"

enum {
    BATCH_FUNCTIONS = 256,
    HOT_PERCENT = 1, /* of the samples, for a function to have its callees kept */
    /*
     * Unpacking the debug information of a library like libc takes longer than a short recording.
     */
    SAMPLES_FOR_SYSTEM_SOURCE = 100,
    /* Of a profile's constants, and of the code that is read to find where those end. */
    MOST_DATA_BYTES = 4 << 20,
    MOST_SURVEYED_BYTES = 32 << 20,
};

struct worker {
    struct ha_decoder *decoder;
    struct ha_arena arena;
    struct ha_warnings warnings;
};

struct saving {
    const ha_options *options;
    const ha_subject *subject;
    struct ha_capture_writer *writer;
    struct ha_selection callees; /* owns the functions that the subject does not have */
    HA_VEC(const struct ha_function *) functions;
    struct ha_map samples_of_image;
    size_t batch_start;
    struct ha_kept_function batch[BATCH_FUNCTIONS];
    ha_wanted_data_list wanted_by[BATCH_FUNCTIONS], wanted;
    struct ha_data_finder *finder;
    struct worker workers[HA_MAX_THREADS];
};

static void empty_batch(struct saving *saving)
{
    ha_each (kept, saving->batch, BATCH_FUNCTIONS) {
        ha_facts_deinit(&kept->facts);
        ha_warnings_deinit(&kept->source_warnings);
        *kept = (struct ha_kept_function){0};
        ha_vec_free(&saving->wanted_by[kept - saving->batch]);
    }
}

static void saving_destroy(struct saving *saving)
{
    empty_batch(saving);
    ha_each (worker, saving->workers, HA_MAX_THREADS) {
        ha_decoder_destroy(worker->decoder);
        ha_arena_deinit(&worker->arena);
        ha_warnings_deinit(&worker->warnings);
    }
    ha_capture_writer_destroy(saving->writer);
    ha_selection_deinit(&saving->callees);
    ha_vec_free(&saving->functions);
    ha_vec_free(&saving->wanted);
    ha_map_deinit(&saving->samples_of_image);
    free(saving);
}

/* Costs refer to functions by their index, so only a subject without any can be cut to one job. */
static ha_error *add_own_functions(struct saving *saving)
{
    const char *job = NULL;
    if (saving->options->job && !saving->subject->events.count)
        TRY(ha_find_job(saving->subject, saving->options->job, &job));
    ha_vec_each (function, &saving->subject->functions) {
        if (job && ha_compare_text(job, (*function)->symbol->job) != 0)
            continue;
        uint32_t *sum = ha_map_place(&saving->samples_of_image, (uintptr_t)(*function)->image, 0);
        NEED(sum && ha_vec_push(&saving->functions, *function));
        uint64_t samples = *sum == HA_NONE ? 0 : *sum;
        for (size_t event = 0; event < saving->subject->events.count; event++)
            samples += (*function)->self[event].samples;
        *sum = (uint32_t)HA_MIN(samples, SAMPLES_FOR_SYSTEM_SOURCE);
    }
    return NULL;
}

static ha_error *select_callees(struct saving *saving)
{
    const ha_subject *subject = saving->subject;
    struct ha_selection *selection = &saving->callees;
    double least = HA_MIN(saving->options->min_percent, HOT_PERCENT);
    TRY(ha_selection_init(selection, saving->options, subject));
    TRY(ha_find_event(subject, NULL, &selection->event));
    uint32_t event = selection->event;
    ha_vec_each (function, &subject->functions) {
        if (event == HA_NONE || !(ha_share(subject, event, (*function)->self[event]) < least))
            TRY(ha_select(selection, *function, 0));
    }
    return ha_select_callees(selection, HA_MAX(saving->options->depth, 1));
}

/* They are what a report with --depth adds to the hot functions. */
static ha_error *add_callees(struct saving *saving)
{
    TRY(ha_warn_instead(NULL, select_callees(saving)));
    ha_vec_each (entry, &saving->callees.entries) {
        if (!ha_subject_find(saving->subject, entry->function->symbol))
            NEED(ha_vec_push(&saving->functions, entry->function));
    }
    return NULL;
}

static bool keeps_source(const struct saving *saving, const struct ha_image *image)
{
    return saving->options->source || !saving->subject->events.count ||
           !ha_image_is_of_system(image) || !image->blob.data ||
           ha_map_get(&saving->samples_of_image, (uintptr_t)image, 0) == SAMPLES_FOR_SYSTEM_SOURCE;
}

/* Only where the line changes. */
static ha_error *keep_source(const struct ha_view *view, const struct ha_code *code,
                             struct ha_arena *arena, struct ha_kept_function *kept)
{
    struct ha_source last = {0};
    bool *is_sampled = ha_arena_new(arena, bool, code->row_count);
    NEED(is_sampled);
    ha_vec_each (hit, &kept->function->hits) {
        uint32_t row = ha_code_row_at(code, hit->offset);
        if (row != HA_NONE)
            is_sampled[row] = true;
    }
    for (uint32_t i = 0; i < code->row_count; i++) {
        struct ha_fact_source fact = {ha_symbol_address(view->symbol, code->rows[i].offset)};
        bool is_shown = !kept->function->hits.count || is_sampled[i];
        TRY(ha_view_source(view, fact.address, arena, is_shown ? &kept->source_warnings : NULL,
                           &fact.source));
        if ((i && code->rows[i].offset == view->symbol->part_offset) ||
            fact.source.line != last.line || !ha_source_same(&fact.source, &last))
            TRY(ha_facts_add_source(&kept->facts, fact));
        last = fact.source;
    }
    return NULL;
}

/* What the symbol knows already may be all there is, if its code cannot be decoded here. */
static ha_error *copy_facts(const struct ha_facts *from, struct ha_facts *to)
{
    ha_vec_each (fact, &from->bytes)
        TRY(ha_facts_add_bytes(to, *fact));
    ha_vec_each (fact, &from->names)
        TRY(ha_facts_add_name(to, *fact));
    ha_vec_each (fact, &from->sites)
        TRY(ha_facts_add_site(to, *fact));
    return NULL;
}

static ha_error *gather(void *context, unsigned number, size_t index)
{
    struct saving *saving = context;
    struct worker *worker = &saving->workers[number];
    struct ha_kept_function *kept = &saving->batch[index];
    kept->function = saving->functions.items[saving->batch_start + index];
    kept->is_extra = saving->batch_start + index >= saving->subject->functions.count;
    const struct ha_image *image = kept->function->image;
    const struct ha_symbol *symbol = kept->function->symbol;
    if (symbol->facts)
        TRY(copy_facts(symbol->facts, &kept->facts));
    if (!ha_function_has_code(kept->function))
        return NULL;
    NEED(worker->decoder || (worker->decoder = ha_decoder_create()));
    ha_arena_reset(&worker->arena);
    struct ha_view view = ha_image_view(image, symbol);
    struct ha_fact_logger logger = {&kept->facts, &view};
    struct ha_view logging = ha_logging_view(&logger);
    struct ha_listing_request request = {image, symbol, &logging, saving->options,
                                         .with_data = true};
    struct ha_code code;
    ha_error *error = ha_list_symbol(worker->decoder, &request, &worker->arena, NULL, &code);
    if (error)
        return ha_warn_instead(&worker->warnings, error);
    NEED(!kept->facts.failed);
    bool is_cheap = saving->subject->events.count && ha_image_is_of_system(image);
    TRY(ha_want_data_of((struct ha_data_user){image, symbol}, &code, is_cheap,
                        &saving->wanted_by[index]));
    if (keeps_source(saving, image))
        return symbol->listed ? NULL : keep_source(&view, &code, &worker->arena, kept);
    ha_warn(&kept->source_warnings,
            "%s: the capture has no source for a system file with so few samples; record or save "
            "with --source to keep it",
            image->name);
    return NULL;
}

static void report_undecoded(const struct saving *saving, unsigned threads)
{
    HA_AUTO_WARNINGS struct ha_warnings told = {.listener = saving->options->on_warning,
                                                .context = saving->options->warning_context};
    for (unsigned i = 0; i < threads; i++) {
        ha_vec_each (message, &saving->workers[i].warnings.list)
            ha_warn(&told, "some code is saved without its names and source: %s", *message);
    }
}

static ha_error *save(struct saving *saving, const struct ha_sink *sink)
{
    TRY(ha_capture_writer_create(saving->subject, saving->options->no_source, &saving->writer));
    TRY(add_own_functions(saving));
    if (saving->subject->events.count)
        TRY(add_callees(saving));
    unsigned threads = ha_thread_count(saving->options->threads);
    for (size_t total = saving->functions.count; saving->batch_start < total;) {
        size_t count = HA_MIN(total - saving->batch_start, BATCH_FUNCTIONS);
        TRY(ha_parallel_for(threads, count, gather, saving));
        for (size_t i = 0; i < count; i++) {
            TRY(ha_capture_add(saving->writer, &saving->batch[i]));
            NEED(ha_vec_append(&saving->wanted, &saving->wanted_by[i]));
        }
        empty_batch(saving);
        saving->batch_start += count;
        TRY(ha_progress(saving->options, "saving", saving->batch_start, total));
    }
    report_undecoded(saving, threads);
    bool is_profile = saving->subject->events.count;
    saving->finder->most_surveyed = is_profile ? MOST_SURVEYED_BYTES : 0;
    TRY(ha_keep_data(saving->finder, &saving->wanted, is_profile ? MOST_DATA_BYTES : SIZE_MAX,
                     saving->writer));
    TRY(ha_check_images_unchanged(saving->subject));
    return ha_capture_finish(saving->writer, sink);
}

ha_error *ha_write_capture(const ha_options *options, const ha_subject *subject,
                           struct ha_data_finder *finder, const struct ha_sink *sink)
{
    TRY(ha_subject_load_deferred(subject));
    struct saving *saving = calloc(1, sizeof *saving);
    NEED(saving);
    saving->options = options;
    saving->subject = subject;
    saving->finder = finder;
    ha_error *error = save(saving, sink);
    saving_destroy(saving);
    return error;
}

ha_error *ha_save_capture(const ha_options *options, const ha_subject *subject, const char *path,
                          bool keeps_old)
{
    HA_AUTO_OUTPUT struct ha_output output = HA_OUTPUT_INIT;
    TRY(ha_output_open(&output, path, HA_FOR_OWNER));
    HA_SCOPED(ha_data_finder_deinit) struct ha_data_finder finder = {options};
    TRY(ha_write_capture(options, subject, &finder, &output.sink));
    if (!subject->is_one_capture)
        TRY(ha_check_not_read(subject, path));
    HA_AUTO_WARNINGS struct ha_warnings told = {.listener = options->on_warning,
                                                .context = options->warning_context};
    if (keeps_old)
        TRY(ha_warn_instead(
            &told, ha_error_prefix(ha_back_up(path, subject), "the earlier capture is not kept")));
    return ha_output_commit(&output);
}
