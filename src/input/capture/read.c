/* A capture's runs and costs, added to a subject that may hold others already. */
#include "input/capture/reader.h"

#include "analysis/identity.h"
#include "base/limits.h"
#include "input/capture/capture.h"
#include "input/search/binary.h"
#include "model/select.h"

/* How the capture's numbers become the subject's. */
struct numbering {
    uint16_t events[HA_MAX_EVENTS];
    uint16_t first_run;
    uint32_t first_frame, first_thread, first_phase;
};

static void reader_deinit(struct ha_capture_reader *reader)
{
    ha_capture_tables_deinit(&reader->tables);
    free(reader->functions);
}

static bool take_from(struct ha_cost *left, struct ha_cost cost)
{
    return !__builtin_sub_overflow(left->samples, cost.samples, &left->samples) &&
           !__builtin_sub_overflow(left->period, cost.period, &left->period);
}

static ha_error *check_totals(const struct ha_capture_tables *tables)
{
    const struct ha_event *events = tables->of[HA_TABLE_EVENTS].items;
    struct ha_cost for_hits[HA_MAX_EVENTS], for_stacks[HA_MAX_EVENTS];
    if (tables->of[HA_TABLE_EVENTS].count > HA_MAX_EVENTS)
        return ha_fail("more than the limit of %u events", HA_MAX_EVENTS);
    for (size_t i = 0; i < tables->of[HA_TABLE_EVENTS].count; i++)
        for_hits[i] = for_stacks[i] = ha_event_has_counts(&events[i])
                                          ? events[i].total
                                          : (struct ha_cost){INT64_MAX, INT64_MAX};
    ha_vec_each (record, HA_RECORDS(tables, HITS, ha_hit_record)) {
        if (!take_from(&for_hits[record->hit.event], record->hit.cost))
            return ha_capture_damaged(HA_TABLE_HITS, "they add up to more than their event");
    }
    ha_vec_each (stack, HA_RECORDS(tables, STACKS, ha_stack)) {
        if (!take_from(&for_stacks[stack->event], stack->cost))
            return ha_capture_damaged(HA_TABLE_STACKS, "they add up to more than their event");
    }
    return NULL;
}

static bool is_plausible(double figure)
{
    return figure >= 0 && figure <= HA_MAX_SCORE_SECONDS;
}

static ha_error *check_figures(const struct ha_capture_tables *tables)
{
    ha_vec_each (scale, HA_RECORDS(tables, SCALES, ha_scale)) {
        if (!is_plausible(scale->events) || !is_plausible(scale->seconds))
            return ha_capture_damaged(HA_TABLE_SCALES, "one is negative or too large");
    }
    ha_vec_each (score, HA_RECORDS(tables, SCORES, ha_score)) {
        if (!is_plausible(score->seconds))
            return ha_capture_damaged(HA_TABLE_SCORES, "one is negative or too large");
    }
    ha_vec_each (phase, HA_RECORDS(tables, PHASES, ha_phase)) {
        if (phase->end <= phase->begin)
            return ha_capture_damaged(HA_TABLE_PHASES, "one ends before it begins");
    }
    return NULL;
}

static ha_error *check_depths(const struct ha_capture_tables *tables)
{
    const struct ha_frame *frames = tables->of[HA_TABLE_FRAMES].items;
    size_t count = tables->of[HA_TABLE_FRAMES].count;
    HA_AUTO_FREE uint16_t *depths = calloc(count + 1, sizeof *depths);
    NEED(depths);
    for (size_t i = 0; i < count; i++) {
        depths[i] = frames[i].parent == HA_NONE ? 1 : depths[frames[i].parent] + 1;
        if (depths[i] > HA_MAX_STACK_DEPTH)
            return ha_fail("a stack is deeper than the limit of %u frames", HA_MAX_STACK_DEPTH);
    }
    return NULL;
}

static bool is_inside(const struct ha_function_record *function, uint32_t offset)
{
    return function->hits_by_row || !function->bytes.data || offset < function->bytes.size;
}

/* Extra functions have no costs, and hits lie within the code. */
static ha_error *check_places(const struct ha_capture_reader *reader)
{
    const struct ha_capture_tables *tables = &reader->tables;
    const struct ha_function_record *functions = tables->of[HA_TABLE_FUNCTIONS].items;
    ha_vec_each (record, HA_RECORDS(tables, HITS, ha_hit_record)) {
        const struct ha_function_record *function = &functions[record->function];
        const struct ha_code *listed = reader->functions[record->function].listed;
        if (function->is_extra || (!listed && !is_inside(function, record->hit.offset)) ||
            (function->hits_by_row && (!listed || record->hit.offset >= listed->row_count)))
            return ha_capture_damaged(HA_TABLE_HITS, "one lies outside its function");
    }
    ha_vec_each (record, HA_RECORDS(tables, COUNTS, ha_count_record)) {
        const struct ha_function_record *function = &functions[record->function];
        if (function->is_extra || !is_inside(function, record->place.offset))
            return ha_capture_damaged(HA_TABLE_COUNTS, "one lies outside its function");
    }
    ha_vec_each (call, HA_RECORDS(tables, CALLS, ha_call_record)) {
        if (functions[call->function].is_extra || functions[call->callee].is_extra)
            return ha_capture_damaged(HA_TABLE_CALLS, "one is of an extra function");
    }
    ha_vec_each (frame, HA_RECORDS(tables, FRAMES, ha_frame)) {
        if (functions[frame->function].is_extra)
            return ha_capture_damaged(HA_TABLE_FRAMES, "one is of an extra function");
    }
    return NULL;
}

/* The subject may go on with other inputs, so nothing of a damaged capture stays in it. */
static ha_error *add_code(struct ha_capture_reader *reader)
{
    ha_image_list *images = &reader->subject->images;
    size_t before = images->count;
    ha_error *error = ha_capture_read_images(reader);
    if (!error)
        error = ha_capture_read_listings(reader);
    if (!error)
        error = check_places(reader);
    while (error && images->count > before)
        ha_image_destroy(images->items[--images->count]);
    return error;
}

static ha_error *add_heading(struct ha_capture_reader *reader, struct numbering *numbering)
{
    ha_subject *subject = reader->subject;
    uint16_t *event = numbering->events, run;
    numbering->first_run = (uint16_t)subject->runs.count;
    numbering->first_frame = (uint32_t)subject->frames.count;
    numbering->first_thread = (uint32_t)subject->threads.count;
    numbering->first_phase = (uint32_t)subject->phases.count;
    const struct ha_records *events = &reader->tables.of[HA_TABLE_EVENTS];
    TRY(ha_unify_core_events(events->items, events->count, &subject->arena));
    ha_vec_each (warning, HA_RECORDS(&reader->tables, WARNINGS, ha_text_record))
        ha_warn(&subject->warnings, "%s", warning->text);
    ha_vec_each (record, HA_RECORDS(&reader->tables, EVENTS, ha_event))
        TRY(ha_subject_add_event(subject, record, event++));
    ha_vec_each (record, HA_RECORDS(&reader->tables, RUNS, ha_run)) {
        /* Format 1 tells only whether hotasm started the command. */
        if (reader->tables.version == 1)
            record->is_whole = record->sampler && record->command &&
                               !ha_str_starts(ha_str_of(record->command), "process ");
        TRY(ha_subject_add_run(subject, *record, &run));
    }
    return NULL;
}

static ha_error *add_benchmark(struct ha_capture_reader *reader, uint32_t *benchmark)
{
    const struct ha_text_record *names = reader->tables.of[HA_TABLE_BENCHMARKS].items;
    return ha_subject_add_benchmark(reader->subject, names[*benchmark].text, benchmark);
}

static ha_error *add_facts_of_runs(struct ha_capture_reader *reader,
                                   const struct numbering *numbering)
{
    ha_subject *subject = reader->subject;
    ha_vec_each (scale, HA_RECORDS(&reader->tables, SCALES, ha_scale)) {
        scale->run += numbering->first_run;
        scale->event = numbering->events[scale->event];
        NEED(ha_vec_push(&subject->scales, *scale));
    }
    NEED(ha_vec_append(&subject->threads, HA_RECORDS(&reader->tables, THREADS, ha_thread)));
    ha_vec_each (score, HA_RECORDS(&reader->tables, SCORES, ha_score)) {
        score->run += numbering->first_run;
        TRY(add_benchmark(reader, &score->benchmark));
        NEED(ha_vec_push(&subject->scores, *score));
    }
    ha_vec_each (phase, HA_RECORDS(&reader->tables, PHASES, ha_phase)) {
        phase->run += numbering->first_run;
        TRY(add_benchmark(reader, &phase->benchmark));
        NEED(ha_vec_push(&subject->phases, *phase));
    }
    return NULL;
}

static void renumber_origin(struct ha_origin *origin, const struct numbering *numbering)
{
    origin->thread += origin->thread == HA_NONE ? 0 : numbering->first_thread;
    origin->phase += origin->phase == HA_NONE ? 0 : numbering->first_phase;
}

static ha_error *add_functions(struct ha_capture_reader *reader)
{
    uint32_t earlier = (uint32_t)reader->subject->functions.count;
    struct ha_read_function *next = reader->functions;
    ha_vec_each (record, HA_RECORDS(&reader->tables, FUNCTIONS, ha_function_record)) {
        struct ha_read_function *read = next++;
        if (record->is_extra)
            continue;
        TRY(ha_subject_same_function(reader->subject, read->image, read->symbol,
                                     record->hits_by_row ? 0 : earlier, &read->function));
        read->function->hits_by_row |= record->hits_by_row;
        read->function->has_calls |= record->has_calls;
        read->function->calls += record->calls;
    }
    return NULL;
}

static ha_error *add_costs(struct ha_capture_reader *reader, const struct numbering *numbering)
{
    ha_subject *subject = reader->subject;
    const struct ha_read_function *functions = reader->functions;
    ha_vec_each (record, HA_RECORDS(&reader->tables, HITS, ha_hit_record)) {
        record->hit.event = numbering->events[record->hit.event];
        record->hit.run += numbering->first_run;
        renumber_origin(&record->hit.origin, numbering);
        NEED(ha_vec_push(&functions[record->function].function->hits, record->hit));
    }
    ha_vec_each (record, HA_RECORDS(&reader->tables, COUNTS, ha_count_record))
        NEED(ha_vec_push(&functions[record->function].function->counts, record->place));
    ha_vec_each (call, HA_RECORDS(&reader->tables, CALLS, ha_call_record)) {
        struct ha_arc arc = {call->offset, call->size, functions[call->callee].function,
                             call->count};
        NEED(ha_vec_push(&functions[call->function].function->arcs, arc));
    }
    ha_vec_each (frame, HA_RECORDS(&reader->tables, FRAMES, ha_frame)) {
        frame->parent += frame->parent == HA_NONE ? 0 : numbering->first_frame;
        frame->function = functions[frame->function].function->index;
        NEED(subject->frames.count < HA_NONE && ha_vec_push(&subject->frames, *frame));
    }
    ha_vec_each (stack, HA_RECORDS(&reader->tables, STACKS, ha_stack)) {
        stack->frame += numbering->first_frame;
        stack->event = numbering->events[stack->event];
        stack->run += numbering->first_run;
        renumber_origin(&stack->origin, numbering);
        NEED(ha_vec_push(&subject->stacks, *stack));
    }
    return NULL;
}

static ha_error *open_binary(const ha_options *options, const struct ha_image *kept,
                             struct ha_image **whole)
{
    const struct ha_search search = {options, &(ha_subject){0}, .arch = kept->arch};
    HA_SCOPED(ha_found_binary_deinit) struct ha_found_binary found = {0};
    if (!kept->path || !kept->build_id)
        return NULL;
    TRY(ha_find_binary(&search, (struct ha_wanted_binary){kept->path, kept->build_id}, &found));
    *whole = found.owns_image ? HA_TAKE(found.image) : NULL;
    if (*whole)
        (*whole)->name = kept->name;
    return NULL;
}

ha_error *ha_load_capture(struct ha_loader *loader, struct ha_blob *blob)
{
    ha_subject *subject = loader->subject;
    HA_SCOPED(reader_deinit) struct ha_capture_reader reader = {subject};
    TRY(ha_capture_fetch(blob, &subject->arena, &reader.tables));
    const struct ha_records *heading = &reader.tables.of[HA_TABLE_SUBJECT];
    if (heading->count != 1)
        return ha_capture_damaged(HA_TABLE_SUBJECT, "it must have one record");
    if (!reader.tables.of[HA_TABLE_FUNCTIONS].count && !reader.tables.of[HA_TABLE_EVENTS].count)
        return ha_fail("the capture holds neither code nor samples");
    TRY(check_totals(&reader.tables));
    TRY(check_figures(&reader.tables));
    TRY(check_depths(&reader.tables));
    if (!subject->arch)
        subject->arch = ((const struct ha_subject_record *)heading->items)->arch;
    TRY(add_code(&reader));
    subject->open_binary = open_binary;
    struct numbering numbering;
    TRY(add_heading(&reader, &numbering));
    TRY(add_facts_of_runs(&reader, &numbering));
    TRY(add_functions(&reader));
    return add_costs(&reader, &numbering);
}
