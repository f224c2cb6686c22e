#include "model/subject.h"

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
    }
    ha_vec_free(&subject->events);
    ha_vec_free(&subject->runs);
    ha_vec_free(&subject->functions);
    ha_vec_free(&subject->frames);
    ha_vec_free(&subject->stacks);
    ha_vec_free(&subject->deferred);
    ha_image_list_deinit(&subject->images);
    ha_warnings_deinit(&subject->warnings);
    ha_arena_deinit(&subject->arena);
    ha_map_deinit(&subject->function_of_symbol);
    ha_map_deinit(&subject->function_of_identity);
    free(subject);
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
    const char **texts[] = {&run.name, &run.command, &run.sampler};
    for (size_t i = 0; i < HA_COUNT(texts); i++)
        NEED(!*texts[i] || (*texts[i] = ha_arena_text(&subject->arena, *texts[i])));
    *index = (uint16_t)subject->runs.count;
    NEED(ha_vec_push(&subject->runs, run));
    return NULL;
}

struct ha_function *ha_subject_find(const ha_subject *subject, const struct ha_symbol *symbol)
{
    uint32_t index = ha_map_get(&subject->function_of_symbol, (uintptr_t)symbol, 0);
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

ha_error *ha_subject_finish(ha_subject *subject)
{
    ha_vec_each (event, &subject->events)
        event->unattributed = ha_event_has_counts(event) ? event->total : (struct ha_cost){0};
    ha_vec_each (at, &subject->functions) {
        struct ha_function *function = *at;
        NEED(function->self = ha_arena_new(&subject->arena, struct ha_cost, subject->events.count));
        ha_vec_each (hit, &function->hits) {
            ha_cost_add(&function->self[hit->event], hit->cost);
            if (!function->symbol->placeholder)
                subtract(&subject->events.items[hit->event].unattributed, hit->cost);
        }
    }
    return subject->stacks.count ? ha_call_tree_add_up(subject) : NULL;
}

/* Those from stacks are made again; those that count calls came with the input. */
static void drop_arcs_of_stacks(struct ha_function *function)
{
    size_t kept = 0;
    ha_vec_each (arc, &function->arcs) {
        if (!arc->cost)
            function->arcs.items[kept++] = *arc;
    }
    function->arcs.count = kept;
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

ha_error *ha_subject_load_deferred(const ha_subject *subject)
{
    ha_subject *own = (ha_subject *)subject;
    ha_error *error = NULL;
    if (!own->deferred.count)
        return NULL;
    ha_vec_each (step, &own->deferred)
        error = error ? error : step->load(own, step->self);
    own->deferred.count = 0;
    for (size_t i = own->functions.count; i-- > 0;) {
        struct ha_function *function = own->functions.items[i];
        drop_arcs_of_stacks(function);
        if (function->symbol->placeholder && function->hits.count && !has_samples(own, function))
            remove_function(own, function);
    }
    ha_error *later = ha_subject_finish(own);
    if (error)
        ha_error_destroy(later);
    return error ? error : later;
}
