#include "live/live.h"

#include "image/jit.h"
#include "input/search/jit_files.h"
#include "live/copies/copies.h"
#include "live/jit_files.h"
#include "live/leftovers.h"
#include "live/naming/schedule.h"
#include "runtime/runtimes.h"

#include <time.h>

enum { SAMPLES_WORTH_ADVICE = 100 };

ha_error *ha_live_init(struct ha_live *live, const ha_options *options, struct ha_live_setup setup,
                       struct ha_warnings *warnings)
{
    *live = (struct ha_live){options,
                             warnings,
                             setup,
                             time(NULL),
                             .copy_budget = (size_t)HA_COPY_MEGABYTES << 20,
                             .allowance = HA_NAMING_BURST};
    NEED(live->decoder = ha_decoder_create());
    return NULL;
}

void ha_live_deinit(struct ha_live *live)
{
    ha_vec_each (program, &live->programs) {
        ha_leftovers_remove(*program);
        ha_program_destroy(*program);
    }
    ha_vec_free(&live->programs);
    ha_map_deinit(&live->program_of_pid);
    ha_image_list_deinit(&live->images);
    ha_vec_each (binary, &live->binaries)
        ha_image_destroy(binary->image);
    ha_vec_free(&live->binaries);
    ha_decoder_destroy(live->decoder);
    ha_arena_deinit(&live->arena);
}

static ha_error *host(struct ha_program *program, const struct ha_runtime *runtime)
{
    TRY(ha_program_host(program, runtime));
    return ha_leftovers_begin(program);
}

static ha_error *on_mapping(void *self, const struct ha_observed_mapping *mapping)
{
    ha_str path = ha_str_of(mapping->path);
    const struct ha_runtime *runtime = ha_runtime_of_file(mapping->path);
    struct ha_jit_file file = ha_jit_file_of(path);
    bool is_dump = file.kind == HA_JIT_FILE_DUMP, is_anonymous = ha_is_anonymous_memory(path);
    /* Some runtimes run their code from a file that they have deleted. */
    if (!runtime && !is_dump && !is_anonymous && !ha_str_ends(path, HA_DELETED))
        return NULL;

    struct ha_program *program;
    TRY(ha_program_enter(self, mapping->pid, &program));
    ha_program_open(program);
    program->naming.is_on = program->process.remapped = true;
    program->copies.is_on |= is_dump || is_anonymous;
    program->copies.has_dump |= is_dump;
    if (runtime)
        return host(program, runtime);
    if (!is_dump)
        return NULL;
    if (program->runtimes.count)
        TRY(ha_leftovers_add_folder(
            program, (ha_str){path.data, (size_t)(ha_basename(path.data) - path.data)}));
    return ha_notice_dump(program, mapping->path, file.pid);
}

/* A runtime that only marks stacks starts a map of its own in a child; the others fork to exec. */
static ha_error *on_fork(void *self, uint32_t pid, uint32_t parent_pid)
{
    const struct ha_program *parent = ha_program_of(self, parent_pid);
    struct ha_program *child;
    if (!parent)
        return NULL;
    TRY(ha_program_enter(self, pid, &child));
    child->copies.is_on = parent->copies.is_on;
    child->settings = parent->settings;
    ha_vec_each (hosted, &parent->runtimes) {
        if (hosted->runtime->only_in_stacks)
            TRY(host(child, hosted->runtime));
    }
    return NULL;
}

static ha_error *stop_reading(struct ha_program *program)
{
    TRY(ha_naming_stop(program));
    ha_process_close_memory(&program->process);
    return NULL;
}

static ha_error *on_end(void *self, uint32_t pid, uint64_t time)
{
    struct ha_program *program = ha_program_of(self, pid);
    if (!program)
        return NULL;
    program->has_ended = true;
    program->process.remapped = false; /* the mappings may be the next program's */
    TRY(ha_copies_update(program));
    return stop_reading(program);
}

static ha_error *on_sample(void *self, const struct ha_observed_sample *sample)
{
    struct ha_program *program = ha_program_of(self, sample->pid);
    if (!program)
        return NULL;
    program->samples++;
    TRY(ha_naming_sample(program, sample));
    return ha_copies_sample(program, sample);
}

static ha_error *on_tick(void *self, uint64_t time)
{
    struct ha_live *live = self;
    TRY(ha_naming_tick(live, time));
    ha_vec_each (program, &live->programs) {
        if (!(*program)->has_ended)
            TRY(ha_copies_update(*program));
    }
    return NULL;
}

struct ha_observer ha_live_observer(struct ha_live *live)
{
    return (struct ha_observer){live,           .mapping = on_mapping, .fork = on_fork,
                                .exec = on_end, .exit = on_end,        .sample = on_sample,
                                .tick = on_tick};
}

/*
 * A command's process that made no code worth sampling needs no advice, unless stacks lack names.
 */
static void advise(const struct ha_program *program)
{
    const struct ha_live *live = program->live;
    const struct ha_image *image = program->image;
    bool lacks_names = image && image->symbols.count ? image->symbols.items[0].positional
                                                     : !live->setup.environment;
    ha_vec_each (hosted, &program->runtimes) {
        const struct ha_runtime *runtime = hosted->runtime;
        bool is_due = runtime->only_in_stacks
                          ? live->options->stacks && program->samples >= SAMPLES_WORTH_ADVICE &&
                                !(image && image->symbols.count)
                          : lacks_names;
        if (is_due)
            ha_warn(live->warnings, "process %u runs %s, which has not named its code; %s",
                    program->pid, runtime->name, runtime->advice);
    }
}

static ha_error *finish_program(struct ha_program *program)
{
    TRY(ha_copies_finish(program));
    advise(program);
    /* The names of their files differ in each run. */
    if (program->image)
        program->image->name =
            program->runtimes.count ? ha_vec_last(&program->runtimes).runtime->name : "JIT";
    return ha_naming_finish(program);
}

ha_error *ha_live_finish(struct ha_live *live, struct ha_loader *loader)
{
    ha_vec_each (program, &live->programs)
        TRY(stop_reading(*program));
    ha_vec_each (program, &live->programs)
        TRY(finish_program(*program));
    if (!live->copy_budget)
        ha_warn(live->warnings,
                "some generated code is not shown, since its copies reached the limit of %d MiB",
                HA_COPY_MEGABYTES);
    ha_vec_each (image, &live->images) {
        TRY(ha_number_versions(*image));
        if ((*image)->symbols.count)
            TRY(ha_subject_add_image(loader->subject, HA_TAKE(*image)));
    }
    loader->given_images = loader->subject->images.count;
    return NULL;
}
