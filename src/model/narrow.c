#include "model/narrow.h"

#include "model/scores.h"
#include "model/select.h"

#include <math.h>

enum { NAMES_LISTED = 12 };

struct narrowing {
    const ha_subject *from;
    ha_subject *part;
    bool *threads, *benchmarks;   /* which are kept; NULL for all */
    uint32_t *functions, *frames; /* the new number of each, or HA_NONE */
};

static void narrowing_deinit(struct narrowing *narrowing)
{
    ha_subject_destroy(narrowing->part);
    free(narrowing->threads);
    free(narrowing->benchmarks);
    free(narrowing->functions);
    free(narrowing->frames);
}

static bool is_kept(const struct narrowing *narrowing, struct ha_origin origin)
{
    if (narrowing->threads && (origin.thread == HA_NONE || !narrowing->threads[origin.thread]))
        return false;
    if (!narrowing->benchmarks)
        return true;
    const struct ha_phase *phase =
        origin.phase == HA_NONE ? NULL : &narrowing->from->phases.items[origin.phase];
    return phase && phase->is_measured && narrowing->benchmarks[phase->benchmark];
}

static ha_error *copy_heading(struct narrowing *narrowing)
{
    const ha_subject *from = narrowing->from;
    ha_subject *part = narrowing->part;
    *part = (ha_subject){.name = from->name,
                         .arch = from->arch,
                         .is_both_sides = from->is_both_sides,
                         .images = from->images,
                         .whole = from};
    ha_warnings_add(&part->warnings, &from->warnings);
    NEED(ha_vec_append(&part->events, &from->events) && ha_vec_append(&part->runs, &from->runs) &&
         ha_vec_append(&part->scales, &from->scales) &&
         ha_vec_append(&part->threads, &from->threads) &&
         ha_vec_append(&part->benchmarks, &from->benchmarks) &&
         ha_vec_append(&part->phases, &from->phases));
    ha_vec_each (event, &part->events) {
        event->total = (struct ha_cost){0};
        event->has_lost = false;
        event->lost = 0;
    }
    ha_vec_each (score, &from->scores) {
        if (!narrowing->benchmarks || narrowing->benchmarks[score->benchmark])
            NEED(ha_vec_push(&part->scores, *score));
    }
    return NULL;
}

static ha_error *keep_function(struct narrowing *narrowing, uint32_t index,
                               struct ha_function **kept)
{
    ha_subject *part = narrowing->part;
    if (narrowing->functions[index] == HA_NONE) {
        const struct ha_function *own = narrowing->from->functions.items[index];
        struct ha_function copy = {
            own->name,       own->title, own->image, own->symbol, (uint32_t)part->functions.count,
            own->hits_by_row};
        struct ha_function *made = ha_arena_copy(&part->arena, &copy, 1, sizeof copy);
        uint32_t *place = ha_map_place(&part->function_of_symbol, (uintptr_t)own->symbol, 0);
        NEED(made && place && ha_vec_push(&part->functions, made));
        narrowing->functions[index] = *place = copy.index;
        NEED(ha_vec_append(&made->counts, &own->counts));
    }
    *kept = part->functions.items[narrowing->functions[index]];
    return NULL;
}

static ha_error *copy_hits(struct narrowing *narrowing)
{
    ha_vec_each (function, &narrowing->from->functions) {
        ha_vec_each (hit, &(*function)->hits) {
            struct ha_function *kept;
            if (!hit->cost.samples || !is_kept(narrowing, hit->origin))
                continue;
            TRY(keep_function(narrowing, (*function)->index, &kept));
            NEED(ha_vec_push(&kept->hits, *hit));
            ha_cost_add(&narrowing->part->events.items[hit->event].total, hit->cost);
        }
    }
    return NULL;
}

/* Only the frames under the stacks that are kept. */
static ha_error *copy_stacks(struct narrowing *narrowing)
{
    const ha_subject *from = narrowing->from;
    ha_subject *part = narrowing->part;
    uint32_t *numbers = narrowing->frames;
    ha_vec_each (stack, &from->stacks) {
        if (!is_kept(narrowing, stack->origin))
            continue;
        NEED(ha_vec_push(&part->stacks, *stack));
        for (uint32_t at = stack->frame; at != HA_NONE && numbers[at] == HA_NONE;
             at = from->frames.items[at].parent)
            numbers[at] = 0;
    }
    for (size_t i = 0; i < from->frames.count; i++) {
        struct ha_frame frame = from->frames.items[i];
        struct ha_function *kept = NULL;
        if (numbers[i] == HA_NONE)
            continue;
        TRY(keep_function(narrowing, frame.function, &kept));
        NEED(kept);
        frame.function = kept->index;
        frame.parent = frame.parent == HA_NONE ? HA_NONE : numbers[frame.parent];
        numbers[i] = (uint32_t)part->frames.count;
        NEED(ha_vec_push(&part->frames, frame));
    }
    ha_vec_each (stack, &part->stacks)
        stack->frame = numbers[stack->frame];
    return NULL;
}

/* Makes the event's costs add up to the benchmark's mean score. */
static ha_error *scale_to_operation(ha_subject *part, uint32_t event, size_t scored_runs)
{
    HA_AUTO_FREE double *weights = calloc(part->phases.count + 1, sizeof *weights);
    NEED(weights);
    TRY(ha_weigh_phases(part, event, weights));
    double seconds = 0;
    ha_vec_each (function, &part->functions) {
        ha_vec_each (hit, &(*function)->hits)
            seconds +=
                hit->event == event ? (double)hit->cost.period * weights[hit->origin.phase] : 0;
    }
    struct ha_event *about = &part->events.items[event];
    if (seconds > 0)
        about->seconds_per_period = seconds / (double)scored_runs / (double)about->total.period;
    return NULL;
}

static ha_error *tell_per_operation(ha_subject *part)
{
    size_t runs = 0;
    ha_vec_each (score, &part->scores) {
        if (score->benchmark != part->scores.items[0].benchmark)
            return NULL;
        runs += !runs || score->run != score[-1].run;
    }
    for (uint32_t event = 0; runs && event < part->events.count; event++) {
        if (!ha_event_tells_time(&part->events.items[event]))
            continue;
        TRY(scale_to_operation(part, event, runs));
        part->per_operation_of = part->benchmarks.items[part->scores.items[0].benchmark];
    }
    return NULL;
}

static uint32_t *unnumbered(size_t count)
{
    uint32_t *numbers = malloc((count + 1) * sizeof *numbers);
    return numbers ? memset(numbers, 0xff, count * sizeof *numbers) : NULL;
}

static ha_error *make_part(struct narrowing *narrowing, ha_subject **part)
{
    NEED(narrowing->part = ha_subject_create());
    NEED(narrowing->functions = unnumbered(narrowing->from->functions.count));
    NEED(narrowing->frames = unnumbered(narrowing->from->frames.count));
    TRY(copy_heading(narrowing));
    TRY(copy_hits(narrowing));
    TRY(copy_stacks(narrowing));
    TRY(ha_subject_finish(narrowing->part));
    if (narrowing->benchmarks)
        TRY(tell_per_operation(narrowing->part));
    *part = HA_TAKE(narrowing->part);
    return NULL;
}

/* What `names` holds, each once, after "it has". */
static ha_error *fail_unmatched(const ha_subject *subject, const char *noun, const char *pattern,
                                const ha_text_list *names)
{
    HA_AUTO_FREE struct ha_buffer known = {0};
    HA_AUTO_FREE struct ha_text_map seen = {0};
    ha_vec_each (name, names) {
        uint32_t *mark = ha_text_map_place(&seen, ha_str_of(*name));
        NEED(mark);
        if (*mark == HA_NONE && seen.map.count <= NAMES_LISTED)
            ha_putf(&known, "%s'%s'", known.size ? ", " : "", *name);
        *mark = 0;
    }
    return ha_fail("no %s of %s matches '%s'; it has %s%s", noun, subject->name, pattern,
                   ha_buffer_text(&known), seen.map.count > NAMES_LISTED ? " and more" : "");
}

/* Marks the names that are the pattern, or if none is, those that match it. */
static bool mark_matches(const ha_text_list *names, const char *pattern, bool *marks)
{
    bool found = false;
    for (int exact = 1; exact >= 0 && !found; exact--) {
        for (size_t i = 0; i < names->count; i++) {
            if (exact ? strcmp(names->items[i], pattern) == 0
                      : ha_text_matches(names->items[i], pattern))
                found = marks[i] = true;
        }
    }
    return found;
}

static bool mark_thread_id(const ha_subject *subject, ha_str pattern, bool *marks)
{
    uint64_t tid;
    bool found = false;
    if (!ha_str_number(&pattern, 10, &tid) || pattern.size || !tid)
        return false;
    for (size_t i = 0; i < subject->threads.count; i++) {
        if (subject->threads.items[i].tid == tid)
            found = marks[i] = true;
    }
    return found;
}

static ha_error *choose_threads(struct narrowing *narrowing, const ha_text_list *patterns)
{
    const ha_subject *subject = narrowing->from;
    if (!subject->threads.count)
        return ha_fail("%s does not tell threads apart, which --thread needs; give a recording of "
                       "this version of hotasm, or a perf.data",
                       subject->name);
    HA_AUTO_FREE ha_text_list names = {0};
    ha_vec_each (thread, &subject->threads)
        NEED(ha_vec_push(&names, thread->name));
    NEED(narrowing->threads = calloc(names.count, sizeof *narrowing->threads));
    ha_vec_each (pattern, patterns) {
        if (!mark_thread_id(subject, ha_str_of(*pattern), narrowing->threads) &&
            !mark_matches(&names, *pattern, narrowing->threads))
            return fail_unmatched(subject, "thread", *pattern, &names);
    }
    return NULL;
}

static ha_error *choose_benchmarks(struct narrowing *narrowing, const ha_text_list *patterns)
{
    const ha_subject *subject = narrowing->from;
    if (!subject->benchmarks.count)
        return ha_fail(
            "%s has no benchmarks' scores, which --benchmark needs; record it with --score auto",
            subject->name);
    const ha_text_list names = {subject->benchmarks.items, subject->benchmarks.count};
    NEED(narrowing->benchmarks = calloc(names.count, sizeof *narrowing->benchmarks));
    ha_vec_each (pattern, patterns) {
        if (!mark_matches(&names, *pattern, narrowing->benchmarks))
            return fail_unmatched(subject, "benchmark", *pattern, &names);
    }
    return NULL;
}

ha_error *ha_narrow(const ha_subject *subject, const ha_options *options, ha_subject **part)
{
    HA_SCOPED(narrowing_deinit) struct narrowing narrowing = {subject};
    *part = NULL;
    if (!options->thread_patterns.count && !options->benchmark_patterns.count)
        return NULL;
    TRY(ha_subject_load_deferred(subject));
    if (options->thread_patterns.count)
        TRY(choose_threads(&narrowing, &options->thread_patterns));
    if (options->benchmark_patterns.count)
        TRY(choose_benchmarks(&narrowing, &options->benchmark_patterns));
    return make_part(&narrowing, part);
}

ha_error *ha_narrow_to_benchmark(const ha_subject *subject, uint32_t benchmark, ha_subject **part)
{
    HA_SCOPED(narrowing_deinit) struct narrowing narrowing = {subject};
    NEED(narrowing.benchmarks =
             calloc(subject->benchmarks.count + 1, sizeof *narrowing.benchmarks));
    if (benchmark != HA_NONE)
        narrowing.benchmarks[benchmark] = true;
    return make_part(&narrowing, part);
}
