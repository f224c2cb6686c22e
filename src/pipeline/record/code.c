/* Decides whose generated code is copied, and hands the copies to the processes' images. */
#include "pipeline/record/code.h"

#include "image/jit.h"
#include "pipeline/record/match.h"
#include "record/clock.h"

enum { SNAPSHOT_MEGABYTES = 128 };

struct ha_watched_program {
    bool has_dump, is_copied, has_ended;
    uint32_t pid;
    struct ha_snapshots snapshots;
    struct ha_java java;
};

static struct ha_watched_program *find_program(const struct ha_code_watch *watch, uint32_t pid)
{
    uint32_t index = ha_map_get(&watch->program_of_pid, pid, 0);
    bool found = index != HA_NONE && !watch->programs.items[index].has_ended;
    return found ? &watch->programs.items[index] : NULL;
}

static ha_error *add_program(struct ha_code_watch *watch, uint32_t pid)
{
    struct ha_watched_program program = {
        .pid = pid, .snapshots = {HA_PROCESS_INIT, .remapped = true, .budget = &watch->budget}};
    uint32_t *index = ha_map_place(&watch->program_of_pid, pid, 0);
    NEED(index && ha_vec_push(&watch->programs, program));
    *index = (uint32_t)watch->programs.count - 1;
    return NULL;
}

static ha_error *on_mapping(void *self, const struct ha_observed_mapping *mapping)
{
    ha_str name = ha_str_of(ha_basename(mapping->path));
    bool is_dump = ha_str_starts(name, "jit-") && ha_str_ends(name, ".dump");
    bool is_generated = ha_holds_generated_code(mapping->path);
    if (!find_program(self, mapping->pid) && (is_dump || is_generated))
        TRY(add_program(self, mapping->pid));
    struct ha_watched_program *program = find_program(self, mapping->pid);
    if (program && is_dump)
        program->has_dump = true;
    if (program && is_generated)
        program->snapshots.remapped = true;
    return NULL;
}

static ha_error *on_fork(void *self, uint32_t pid, uint32_t parent)
{
    return find_program(self, parent) ? add_program(self, pid) : NULL;
}

static ha_error *on_sample(void *self, const struct ha_observed_sample *sample)
{
    struct ha_code_watch *watch = self;
    struct ha_watched_program *program = find_program(watch, sample->pid);
    if (!program || (program->has_dump &&
                     !ha_live_runs_unlisted_code(watch->live, sample->pid, sample->address)))
        return NULL;
    struct ha_snapshots *snapshots = &program->snapshots;
    if (!program->is_copied)
        ha_process_init(&snapshots->process, sample->pid);
    program->is_copied = true;
    for (uint32_t i = 0; !program->has_dump && i < sample->caller_count; i++)
        TRY(ha_snapshots_note(snapshots, sample->callers[i] - 1, sample->time, true));
    return ha_snapshots_note(snapshots, sample->address, sample->time, false);
}

static ha_error *on_end(void *self, uint32_t pid, uint64_t time)
{
    struct ha_watched_program *program = find_program(self, pid);
    if (!program)
        return NULL;
    program->has_ended = true;
    ha_process_close_memory(&program->snapshots.process);
    program->snapshots.remapped = false;
    return ha_snapshots_update(&program->snapshots, ha_now());
}

static ha_error *on_tick(void *self, uint64_t time)
{
    struct ha_code_watch *watch = self;
    ha_vec_each (program, &watch->programs) {
        TRY(ha_snapshots_update(&program->snapshots, ha_now()));
        TRY(ha_java_update(&program->java, &program->snapshots));
    }
    return NULL;
}

struct ha_observer ha_code_watch_observer(struct ha_code_watch *watch, const struct ha_live *live)
{
    watch->live = live;
    watch->budget = (size_t)SNAPSHOT_MEGABYTES << 20;
    return (struct ha_observer){watch,          .mapping = on_mapping, .fork = on_fork,
                                .exec = on_end, .exit = on_end,        .sample = on_sample,
                                .tick = on_tick};
}

static ha_error *image_of(ha_subject *subject, uint32_t pid, struct ha_image **found)
{
    ha_vec_each (image, &subject->images) {
        *found = *image;
        if ((*image)->kind == HA_IMAGE_JIT && (*image)->pid == pid)
            return NULL;
    }
    NEED(*found = ha_jit_image_create("anonymous", pid));
    (*found)->arch = ha_arch_host();
    return ha_subject_add_image(subject, *found);
}

static int compare_sightings(const void *left, const void *right)
{
    const struct ha_sighting *a = left, *b = right;
    return a->address != b->address ? HA_ORDER(a->address, b->address) : HA_ORDER(a->seen, b->seen);
}

static void match_deinit(struct ha_code_match *match)
{
    ha_decoder_destroy(match->decoder);
    free(match->explained);
    ha_arena_deinit(&match->scratch);
}

static ha_error *finish_program(struct ha_watched_program *program, struct ha_loader *loader)
{
    struct ha_snapshots *snapshots = &program->snapshots;
    HA_SCOPED(match_deinit)
    struct ha_code_match match = {snapshots, .options = loader->options,
                                  .has_dump = program->has_dump};
    ha_vec_sort(&snapshots->sightings, compare_sightings);
    NEED(match.decoder = ha_decoder_create());
    NEED(match.explained = calloc(snapshots->sightings.count, sizeof *match.explained));
    TRY(image_of(loader->subject, program->pid, &match.image));
    TRY(ha_add_java_symbols(match.image, &program->java));
    TRY(ha_fill_symbols(&match));
    for (size_t i = 0; program->has_dump && i < snapshots->sightings.count; i++)
        match.explained[i] =
            ha_image_symbol_at(match.image, snapshots->sightings.items[i].address, HA_LATEST);
    TRY(ha_describe_java_methods(&match, &program->java.layout));
    TRY(ha_warn_instead(&loader->subject->warnings, ha_add_regions(&match)));
    return ha_image_index(match.image);
}

ha_error *ha_code_watch_finish(struct ha_code_watch *watch, struct ha_loader *loader)
{
    ha_vec_each (program, &watch->programs)
        if (program->snapshots.sightings.count)
            TRY(finish_program(program, loader));
    if (!watch->budget)
        ha_warn(&loader->subject->warnings,
                "some generated code is not shown, since its copies reached the limit of %d MiB",
                SNAPSHOT_MEGABYTES);
    loader->given_images = loader->subject->images.count;
    return NULL;
}

void ha_code_watch_deinit(struct ha_code_watch *watch)
{
    ha_vec_each (program, &watch->programs) {
        ha_snapshots_deinit(&program->snapshots);
        ha_java_deinit(&program->java);
    }
    ha_vec_free(&watch->programs);
    ha_map_deinit(&watch->program_of_pid);
}
