/* From counted places to the hits and stacks of functions. */
#include "analysis/identity.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "input/perf/kernel_names.h"
#include "input/perf/targets.h"
#include "model/select.h"
#include "runtime/runtimes.h"

enum { NODES_PER_TASK = 1 << 14 };

struct attribution {
    ha_subject *subject;
    const struct ha_perf_data *profile;
    struct ha_tally *tally;
    struct ha_target *targets;
    uint16_t run;
    uint16_t events[HA_MAX_EVENTS];       /* the subject's index of each of the profile's */
    struct ha_cost totals[HA_MAX_EVENTS]; /* by the profile's */
    uint32_t *threads; /* the subject's index of each group, plus one; 0 until it has samples */
    uint32_t first_phase;
};

static uint64_t place_in_image(const struct ha_target *target, uint64_t offset)
{
    const struct ha_image *image = target->found.image;
    uint64_t address = offset + target->bias;
    if (image && image->kind == HA_IMAGE_JIT)
        return offset;
    if (!image || (image->kind == HA_IMAGE_ELF && !target->is_kernel &&
                   !ha_image_address_of(image, offset, &address)))
        return HA_NO_PLACE;
    return ha_symbol_place(image, ha_image_symbol_at(image, address, HA_LATEST), address);
}

static ha_error *place_nodes(void *context, unsigned worker, size_t task)
{
    struct attribution *work = context;
    size_t end = HA_MIN((task + 1) * NODES_PER_TASK, work->tally->nodes.count);
    for (size_t i = task * NODES_PER_TASK; i < end; i++) {
        struct ha_tally_node *node = &work->tally->nodes.items[i];
        const struct ha_target *target = &work->targets[node->object];
        if (!target->unnamed)
            node->offset = place_in_image(target, node->offset);
    }
    return NULL;
}

/* By the kind of object: its name where it has no path, and why an address has no function. */
static const struct {
    const char *name, *problem;
} unplaced[HA_OBJECT_JIT + 1] = {
    [HA_OBJECT_UNKNOWN] = {"unknown", "the profile records no mapping at these addresses"},
    [HA_OBJECT_KERNEL] = {"kernel", HA_NO_KERNEL_NAME_PROBLEM},
    [HA_OBJECT_GUEST] = {"guest", "code of a virtual machine or a hypervisor; record inside it"},
    [HA_OBJECT_ANONYMOUS] =
        {"anonymous", "anonymous memory that the JIT dumps and perf maps leave out, such as stubs"},
};

/* NULL without memory. */
static const char *advice_on_anonymous_code(struct ha_arena *arena)
{
    HA_AUTO_FREE struct ha_buffer switches = {0};
    for (const struct ha_runtime *const *runtime = ha_runtimes; *runtime; runtime++) {
        if ((*runtime)->manual_switch)
            ha_putf(&switches, "%s%s", switches.size ? ", " : "", (*runtime)->manual_switch);
    }
    const char *advice =
        ha_arena_printf(arena,
                        "anonymous memory that no JIT dump or perf map names; record with `hotasm "
                        "run`, or have the runtime write one (%s) and give it as an input",
                        ha_buffer_text(&switches));
    return switches.failed ? NULL : advice;
}

/* `number` gets the function's index plus one. */
static ha_error *add_function(ha_subject *subject, const struct ha_image *image, uint32_t symbol,
                              uint32_t *number)
{
    struct ha_function *function;
    TRY(ha_subject_same_function(subject, image, &image->symbols.items[symbol], HA_NONE,
                                 &function));
    *number = function->index + 1;
    return NULL;
}

static ha_error *add_placeholder(ha_subject *subject, const struct ha_processes *processes,
                                 uint32_t object_index, struct ha_target *target)
{
    const struct ha_object *object = &processes->objects.items[object_index];
    const char *name = unplaced[object->kind].name, *problem = unplaced[object->kind].problem;
    struct ha_image *image = ha_image_create(HA_IMAGE_MISSING, name ? name : object->path);
    NEED(image);
    TRY(ha_subject_add_image(subject, image));
    if (object->kind == HA_OBJECT_ANONYMOUS && !ha_processes_have_jit(processes))
        NEED(problem = advice_on_anonymous_code(&image->arena));
    if (target->found.problem)
        NEED(problem = ha_arena_text(&image->arena, target->found.problem));
    TRY(ha_image_add_placeholder(
        image, problem ? problem : "these addresses are outside the file's executable sections"));
    return add_function(subject, image, 0, &target->placeholder);
}

static ha_error *find_function(struct attribution *work, const struct ha_tally_node *node,
                               uint32_t *index)
{
    struct ha_target *target = &work->targets[node->object];
    if (node->offset == HA_NO_PLACE || target->unnamed) {
        if (!target->placeholder)
            TRY(add_placeholder(work->subject, &work->profile->processes, node->object, target));
        *index = target->placeholder - 1;
        return NULL;
    }
    const struct ha_image *image = target->found.image;
    if (!target->functions)
        NEED(target->functions = calloc(image->symbols.count, sizeof *target->functions));
    uint32_t symbol = node->offset >> 32;
    if (!target->functions[symbol])
        TRY(add_function(work->subject, image, symbol, &target->functions[symbol]));
    *index = target->functions[symbol] - 1;
    return NULL;
}

/* Gives each node its function, and each function the room for its hits. */
static ha_error *find_functions(struct attribution *work, uint32_t *functions)
{
    const struct ha_tally_node *nodes = work->tally->nodes.items;
    for (size_t i = 0; i < work->tally->nodes.count; i++)
        TRY(find_function(work, &nodes[i], &functions[i]));
    HA_AUTO_FREE uint32_t *hits = calloc(work->subject->functions.count + 1, sizeof *hits);
    NEED(hits);
    for (size_t i = 0; i < work->tally->nodes.count; i++)
        hits[functions[i]] += nodes[i].samples != 0;
    for (size_t i = 0; i < work->subject->functions.count; i++) {
        struct ha_function *function = work->subject->functions.items[i];
        NEED(ha_vec_reserve(&function->hits, function->hits.count + hits[i]));
    }
    return NULL;
}

static ha_error *find_origin(struct attribution *work, const struct ha_tally_node *node,
                             struct ha_origin *origin)
{
    if (!work->threads[node->thread]) {
        TRY(ha_subject_add_thread(work->subject,
                                  work->profile->threads.groups.items[node->thread]));
        work->threads[node->thread] = (uint32_t)work->subject->threads.count;
    }
    origin->thread = work->threads[node->thread] - 1;
    origin->phase = node->phase ? work->first_phase + node->phase - 1 : HA_NONE;
    return NULL;
}

/* With stacks, each node becomes a frame, from `first_frame` on; else that is HA_NONE. */
static ha_error *add_node(struct attribution *work, const struct ha_tally_node *node,
                          uint32_t index, uint32_t first_frame)
{
    ha_subject *subject = work->subject;
    struct ha_function *function = subject->functions.items[index];
    struct ha_unnamed_kernel *unnamed = work->targets[node->object].unnamed;
    uint32_t offset = function->symbol->placeholder ? 0 : (uint32_t)node->offset;
    if (unnamed)
        TRY(ha_unnamed_kernel_add(
            unnamed, function,
            (struct ha_unnamed_place){
                node->offset, node->samples ? (uint32_t)function->hits.count : HA_NONE,
                first_frame == HA_NONE ? HA_NONE : (uint32_t)subject->frames.count}));
    struct ha_hit hit = {
        offset, work->events[node->event], work->run, {node->samples, node->period}};
    if (node->samples) {
        TRY(find_origin(work, node, &hit.origin));
        NEED(ha_vec_push(&function->hits, hit));
        ha_cost_add(&subject->events.items[hit.event].total, hit.cost);
        ha_cost_add(&work->totals[node->event], hit.cost);
    }
    if (first_frame == HA_NONE)
        return NULL;
    uint32_t frame = (uint32_t)subject->frames.count;
    uint32_t parent = node->parent == HA_NONE ? HA_NONE : first_frame + node->parent;
    NEED(ha_vec_push(&subject->frames, (struct ha_frame){parent, index, offset}));
    if (node->samples)
        NEED(ha_vec_push(&subject->stacks,
                         (struct ha_stack){frame, hit.event, hit.run, hit.cost, hit.origin}));
    return NULL;
}

static ha_error *add_events(struct attribution *work, bool *has_stacks)
{
    size_t count = work->profile->events.count;
    struct ha_event described[HA_MAX_EVENTS];
    bool is_wanted[HA_MAX_EVENTS];
    for (size_t i = 0; i < count; i++)
        is_wanted[i] = ha_perf_event_describe(&work->profile->events.items[i], &described[i]);
    TRY(ha_unify_core_events(described, count, &work->subject->arena));
    for (size_t i = 0; i < count; i++) {
        const struct ha_perf_event *event = &work->profile->events.items[i];
        work->events[i] = UINT16_MAX;
        if (is_wanted[i])
            TRY(ha_subject_add_event(work->subject, &described[i], &work->events[i]));
        *has_stacks |= event->has_stacks && event->samples;
        if (event->copies_stacks && event->samples && !ha_frame_layout_of(work->profile->arch))
            ha_warn(&work->subject->warnings,
                    "%s: the copied stacks of this instruction set are not unwound; use -g, and "
                    "build with frame pointers",
                    work->profile->name);
    }
    return NULL;
}

static struct ha_event_sums sums_of(const struct attribution *work, uint16_t index,
                                    struct ha_clocks clocks)
{
    struct ha_event_sums sums = {.on_counter = 1};
    for (size_t i = 0; i < work->profile->events.count; i++) {
        const struct ha_perf_event *event = &work->profile->events.items[i];
        if (work->events[i] != index)
            continue;
        sums.event = event;
        sums.samples += (double)work->totals[i].samples;
        sums.period += (double)work->totals[i].period;
        sums.lost += (double)ha_perf_event_lost(event);
        sums.throttled += (double)event->throttled;
        if (clocks.on_counter && clocks.on_counter[i] > 0)
            sums.on_counter = clocks.on_counter[i];
    }
    return sums;
}

static ha_error *add_scales(const struct attribution *work, struct ha_clocks clocks)
{
    ha_subject *subject = work->subject;
    for (size_t event = 0; event < subject->events.count; event++) {
        struct ha_event_sums sums = sums_of(work, (uint16_t)event, clocks);
        if (sums.period == 0)
            continue;
        struct ha_scale scale = ha_scale_of(&sums, clocks, work->profile->name, &subject->warnings);
        scale.run = work->run;
        scale.event = (uint16_t)event;
        NEED(ha_vec_push(&subject->scales, scale));
    }
    return NULL;
}

/* Only functions with samples get their counts. */
static ha_error *add_stretches(const struct attribution *work, const struct ha_stretches *stretches)
{
    ha_vec_each (stretch, &stretches->list) {
        const struct ha_target *target = &work->targets[stretch->object];
        if (!target->functions)
            continue;
        uint64_t first = place_in_image(target, stretch->first);
        uint64_t last = place_in_image(target, stretch->last);
        if (last == HA_NO_PLACE || last < first || first >> 32 != last >> 32 ||
            !target->functions[first >> 32])
            continue;
        struct ha_function *function =
            work->subject->functions.items[target->functions[first >> 32] - 1];
        NEED(ha_vec_push(
            &function->counts,
            (struct ha_counted_place){(uint32_t)first, stretch->counts, (uint32_t)(last - first)}));
        work->subject->runs.items[work->run].count_kinds =
            stretches->kinds | HA_HAS_EXECUTIONS | HA_HAS_TAKEN | HA_HAS_SAMPLED_COUNTS;
    }
    return NULL;
}

ha_error *ha_attribute(struct ha_loader *loader, const struct ha_perf_data *profile,
                       struct ha_tally *tally, const struct ha_stretches *stretches,
                       struct ha_target *targets, uint16_t run, struct ha_clocks clocks)
{
    ha_subject *subject = loader->subject;
    HA_AUTO_FREE uint32_t *threads = calloc(profile->threads.groups.count, sizeof *threads);
    NEED(threads);
    struct attribution work = {subject,
                               profile,
                               tally,
                               targets,
                               run,
                               .threads = threads,
                               .first_phase =
                                   (uint32_t)(subject->phases.count - profile->phase_count)};
    bool has_stacks = false;
    TRY(add_events(&work, &has_stacks));
    size_t count = tally->nodes.count;
    TRY(ha_parallel_for(ha_thread_count(loader->options->threads),
                        (count + NODES_PER_TASK - 1) / NODES_PER_TASK, place_nodes, &work));
    uint32_t first_frame = has_stacks ? (uint32_t)subject->frames.count : HA_NONE;
    if (has_stacks)
        NEED(count < HA_NONE - first_frame &&
             ha_vec_reserve(&subject->frames, first_frame + count));
    HA_AUTO_FREE uint32_t *functions = calloc(count + 1, sizeof *functions);
    NEED(functions);
    TRY(find_functions(&work, functions));
    for (size_t i = 0; i < count; i++)
        TRY(add_node(&work, &tally->nodes.items[i], functions[i], first_frame));
    TRY(add_stretches(&work, stretches));
    return add_scales(&work, clocks);
}
