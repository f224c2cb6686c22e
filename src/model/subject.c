#include "model/subject.h"

#include <math.h>

#include "base/limits.h"
#include "model/call_tree.h"
#include "model/function.h"

ha_subject *ha_subject_create(void)
{
    return calloc(1, sizeof(ha_subject));
}

void ha_subject_destroy(ha_subject *subject)
{
    if (!subject)
        return;
    ha_vec_each (function, &subject->functions) {
        ha_vec_free(&(*function)->hits);
        ha_vec_free(&(*function)->arcs);
        ha_vec_free(&(*function)->counts);
    }
    ha_vec_free(&subject->events);
    ha_vec_free(&subject->runs);
    ha_vec_free(&subject->scales);
    ha_vec_free(&subject->threads);
    ha_vec_free(&subject->benchmarks);
    ha_vec_free(&subject->scores);
    ha_vec_free(&subject->phases);
    ha_text_map_deinit(&subject->benchmark_of_name);
    ha_vec_free(&subject->functions);
    ha_vec_free(&subject->frames);
    ha_vec_free(&subject->stacks);
    ha_vec_free(&subject->deferred);
    if (!subject->whole)
        ha_image_list_deinit(&subject->images);
    ha_warnings_deinit(&subject->warnings);
    ha_arena_deinit(&subject->arena);
    ha_map_deinit(&subject->files_read);
    ha_map_deinit(&subject->function_of_symbol);
    ha_map_deinit(&subject->function_of_identity);
    free(subject);
}

void ha_subject_destroy_at(ha_subject **subject)
{
    ha_subject_destroy(*subject);
}

ha_error *ha_subject_add_image(ha_subject *subject, struct ha_image *image)
{
    if (!ha_vec_push(&subject->images, image)) {
        ha_image_destroy(image);
        return ha_fail_memory();
    }
    if (!subject->arch)
        subject->arch = image->arch;
    return NULL;
}

static ha_error *merge_event(struct ha_event *known, const struct ha_event *event)
{
    if (ha_event_has_counts(known) != ha_event_has_counts(event))
        return ha_fail("cannot add percentages of %s to counts of it; give these inputs separately",
                       event->name);
    ha_cost_add(&known->total, event->total);
    known->lost += event->lost;
    known->has_lost |= event->has_lost;
    known->has_period &= event->has_period;
    known->is_time &= event->is_time;
    known->precision = HA_MAX(known->precision, event->precision);
    if (known->frequency != event->frequency)
        known->frequency = 0;
    return NULL;
}

ha_error *ha_subject_add_event(ha_subject *subject, const struct ha_event *event, uint16_t *index)
{
    for (*index = 0; *index < subject->events.count; ++*index) {
        if (strcmp(subject->events.items[*index].name, event->name) == 0)
            return merge_event(&subject->events.items[*index], event);
    }
    if (subject->events.count == HA_MAX_EVENTS)
        return ha_fail("more than the limit of %u events", HA_MAX_EVENTS);
    struct ha_event copy = *event;
    NEED(copy.name = ha_arena_text(&subject->arena, event->name));
    NEED(ha_vec_push(&subject->events, copy));
    return NULL;
}

ha_error *ha_subject_add_run(ha_subject *subject, struct ha_run run, uint16_t *index)
{
    if (subject->runs.count == HA_MAX_RUNS)
        return ha_fail("more than the limit of %u profiles", HA_MAX_RUNS);
    const char **texts[] = {&run.name, &run.command, &run.sampler, &run.harness};
    for (size_t i = 0; i < HA_COUNT(texts); i++)
        NEED(!*texts[i] || (*texts[i] = ha_arena_text(&subject->arena, *texts[i])));
    *index = (uint16_t)subject->runs.count;
    NEED(ha_vec_push(&subject->runs, run));
    return NULL;
}

uint32_t ha_counted_runs(const ha_subject *subject)
{
    uint32_t count = 0;
    ha_vec_each (run, &subject->runs)
        count += run->instructions > 0;
    return count;
}

bool ha_event_is_counted(const ha_subject *subject, uint32_t event)
{
    uint64_t instructions = 0;
    ha_vec_each (run, &subject->runs)
        instructions += run->instructions;
    return instructions && instructions == subject->events.items[event].total.samples;
}

bool ha_counts_match_times(const ha_subject *subject)
{
    ha_vec_each (run, &subject->runs) {
        if (run->counts_differ)
            return false;
    }
    return !subject->whole;
}

uint64_t ha_function_instructions(const ha_subject *subject, const struct ha_function *function)
{
    uint64_t sum = 0;
    ha_vec_each (place, &function->counts)
        sum += place->counts.executions;
    return sum ? sum / HA_MAX(ha_counted_runs(subject), 1) : 0;
}

ha_error *ha_subject_add_thread(ha_subject *subject, struct ha_thread thread)
{
    NEED(thread.name = ha_arena_text(&subject->arena, thread.name));
    NEED(ha_vec_push(&subject->threads, thread));
    return NULL;
}

ha_error *ha_subject_add_benchmark(ha_subject *subject, const char *name, uint32_t *index)
{
    if ((*index = ha_text_map_get(&subject->benchmark_of_name, ha_str_of(name))) != HA_NONE)
        return NULL;
    NEED(name = ha_arena_text(&subject->arena, name));
    uint32_t *place = ha_text_map_place(&subject->benchmark_of_name, ha_str_of(name));
    NEED(place && ha_vec_push(&subject->benchmarks, name));
    *index = *place = (uint32_t)subject->benchmarks.count - 1;
    return NULL;
}

struct ha_scale ha_subject_scale(const ha_subject *subject, uint32_t run, uint32_t event)
{
    const struct ha_scale *all = subject->scales.items;
    size_t count = subject->scales.count;
    for (size_t at = HA_FIRST_WHERE(i, count, all[i].run >= run); at < count && all[at].run == run;
         at++) {
        if (all[at].event == event)
            return all[at];
    }
    return (struct ha_scale){(uint16_t)run, (uint16_t)event, 1,
                             subject->events.items[event].is_time ? 1e-9 : 0};
}

struct ha_function *ha_subject_find(const ha_subject *subject, const struct ha_symbol *symbol)
{
    /* The whole knows which symbols of several runs are one function. */
    const struct ha_function *same =
        subject->whole ? ha_subject_find(subject->whole, symbol) : NULL;
    uint32_t index =
        ha_map_get(&subject->function_of_symbol, (uintptr_t)(same ? same->symbol : symbol), 0);
    return index == HA_NONE ? NULL : subject->functions.items[index];
}

ha_error *ha_subject_function(ha_subject *subject, const struct ha_image *image,
                              const struct ha_symbol *symbol, struct ha_function **function)
{
    uint32_t *index = ha_map_place(&subject->function_of_symbol, (uintptr_t)symbol, 0);
    NEED(index);
    if (*index == HA_NONE) {
        struct ha_arena *arena = &subject->arena;
        struct ha_function *made = ha_arena_new(arena, struct ha_function, 1);
        NEED(made && ha_function_init(made, image, symbol, arena));
        made->index = (uint32_t)subject->functions.count;
        NEED(ha_vec_push(&subject->functions, made));
        *index = made->index;
    }
    *function = subject->functions.items[*index];
    return NULL;
}

static void subtract(struct ha_cost *from, struct ha_cost part)
{
    from->samples -= HA_MIN(from->samples, part.samples);
    from->period -= HA_MIN(from->period, part.period);
}

/* An event tells time only if it does in every run that has samples of it. */
static void average_scales(ha_subject *subject, const double *periods)
{
    size_t runs = subject->runs.count;
    for (uint32_t index = 0; index < subject->events.count; index++) {
        struct ha_event *event = &subject->events.items[index];
        double period = 0, seconds = 0;
        for (uint32_t run = 0; run < runs; run++) {
            double own = periods[index * runs + run],
                   scale = ha_subject_scale(subject, run, index).seconds;
            period += own;
            seconds += own > 0 && scale == 0 ? NAN : own * scale;
        }
        bool is_clock = event->is_time && ha_event_has_counts(event);
        event->seconds_per_period = seconds > 0 ? seconds / period : is_clock ? 1e-9 : 0;
    }
}

static ha_error *add_up(ha_subject *subject)
{
    size_t runs = subject->runs.count;
    HA_AUTO_FREE double *periods =
        calloc(subject->events.count * runs + 1, sizeof *periods); /* by event and run */
    NEED(periods);
    ha_vec_each (event, &subject->events)
        event->unattributed = ha_event_has_counts(event) ? event->total : (struct ha_cost){0};
    ha_vec_each (at, &subject->functions) {
        struct ha_function *function = *at;
        NEED(function->self = ha_arena_new(&subject->arena, struct ha_cost, subject->events.count));
        ha_vec_each (hit, &function->hits) {
            ha_cost_add(&function->self[hit->event], hit->cost);
            if (subject->scales.count)
                periods[hit->event * runs + hit->run] += (double)hit->cost.period;
        }
        for (size_t event = 0; !function->symbol->placeholder && event < subject->events.count;
             event++)
            subtract(&subject->events.items[event].unattributed, function->self[event]);
    }
    average_scales(subject, periods);
    return subject->stacks.count ? ha_call_tree_add_up(subject) : NULL;
}

static bool has_samples(const ha_subject *subject, const struct ha_function *function)
{
    ha_vec_each (hit, &function->hits) {
        if (hit->cost.samples)
            return true;
    }
    ha_vec_each (frame, &subject->frames) {
        if (frame->function == function->index)
            return true;
    }
    return false;
}

/* The last function takes its place. */
static void remove_function(ha_subject *subject, struct ha_function *function)
{
    struct ha_function *last = subject->functions.items[--subject->functions.count];
    struct ha_map *maps[] = {&subject->function_of_symbol, &subject->function_of_identity};
    for (size_t i = 0; i < HA_COUNT(maps); i++) {
        ha_map_renumber(maps[i], function->index, HA_NONE);
        ha_map_renumber(maps[i], last->index, function->index);
    }
    ha_vec_each (frame, &subject->frames)
        frame->function = frame->function == last->index ? function->index : frame->function;
    subject->functions.items[function->index] = last;
    last->index = function->index;
    ha_vec_free(&function->hits);
    ha_vec_free(&function->arcs);
}

static ha_error *run_deferred(ha_subject *subject)
{
    size_t count = subject->deferred.count;
    subject->deferred.count = 0;
    for (size_t i = 0; i < count; i++)
        TRY(subject->deferred.items[i].load(subject, subject->deferred.items[i].self));
    for (size_t i = subject->functions.count; count && i-- > 0;) {
        struct ha_function *function = subject->functions.items[i];
        if (function->symbol->placeholder && function->hits.count &&
            !has_samples(subject, function))
            remove_function(subject, function);
    }
    return NULL;
}

ha_error *ha_subject_finish(ha_subject *subject)
{
    /* The call tree is made once, and needs every name. */
    if (subject->stacks.count)
        TRY(run_deferred(subject));
    return add_up(subject);
}

ha_error *ha_subject_load_deferred(const ha_subject *subject)
{
    if (!subject->deferred.count)
        return NULL;
    ha_error *error = run_deferred((ha_subject *)subject), *later = add_up((ha_subject *)subject);
    if (error)
        ha_error_destroy(later);
    return error ? error : later;
}

uint64_t ha_deferred_bound(const ha_subject *subject, const struct ha_function *function,
                           uint32_t event)
{
    uint64_t bound = 0;
    for (size_t i = 0; function->symbol->placeholder && i < subject->deferred.count; i++)
        bound += subject->deferred.items[i].bound(subject->deferred.items[i].self, function, event);
    return bound;
}
