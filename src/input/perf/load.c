#include "input/perf/load.h"

#include "base/parallel.h"
#include "harness/evidence.h"
#include "input/perf/kernel.h"
#include "input/perf/kernel_names.h"
#include "input/perf/targets.h"

struct load {
    struct ha_loader *loader;
    struct ha_search search;
    struct ha_perf_data profile;
    struct ha_tally tally;
    struct ha_stretches stretches;
    struct ha_target *targets; /* per object */
    HA_VEC(uint32_t) used;     /* objects */
    HA_VEC(struct ha_phase) phases;
};

static void load_deinit(struct load *load)
{
    ha_kallsyms_pause(load->loader->kallsyms);
    for (size_t i = 0; load->targets && i < load->profile.processes.objects.count; i++) {
        ha_frame_table_destroy(load->targets[i].frames);
        ha_found_binary_deinit(&load->targets[i].found);
        free(load->targets[i].functions);
    }
    ha_stretches_deinit(&load->stretches);
    free(load->targets);
    ha_vec_free(&load->used);
    ha_vec_free(&load->phases);
    ha_tally_deinit(&load->tally);
    ha_perf_data_deinit(&load->profile);
}

static ha_error *find_kernel(struct load *load, struct ha_target *target)
{
    struct ha_kallsyms *symbols = load->loader->kallsyms;
    TRY(ha_find_vmlinux(&load->search, &load->profile, symbols, target));
    if (target->was_sought)
        return NULL;
    target->was_sought = true;
    if (load->search.same_kernel)
        return ha_unnamed_kernel_create(load->loader->subject, &load->profile, load->search.is_own,
                                        symbols, &target->unnamed);
    NEED(target->found.problem = strdup(HA_OTHER_KERNEL_PROBLEM));
    return NULL;
}

static ha_error *find_code(void *context, unsigned worker, size_t index)
{
    struct load *load = context;
    const struct ha_object *object =
        &load->profile.processes.objects.items[load->used.items[index]];
    struct ha_target *target = &load->targets[load->used.items[index]];
    if (worker == 0)
        TRY(ha_progress(load->search.options, "reading binaries", index, load->used.count));
    if (target->was_sought)
        return NULL;
    switch (object->kind) {
    case HA_OBJECT_FILE:
    case HA_OBJECT_VDSO:
    case HA_OBJECT_ASSEMBLY:
        return ha_find_binary(&load->search, ha_wanted_of(object), &target->found);
    default:
        target->found.image = object->jit;
        return NULL;
    }
}

static ha_error *find_targets(struct load *load)
{
    ha_subject *subject = load->loader->subject;
    ha_vec_each (node, &load->tally.nodes) {
        NEED(load->targets[node->object].used || ha_vec_push(&load->used, node->object));
        load->targets[node->object].used = true;
    }
    const ha_options *options = load->search.options;
    struct ha_target *kernel = &load->targets[HA_OBJECT_KERNEL];
    if (kernel->used)
        TRY(find_kernel(load, kernel));
    else
        ha_kallsyms_pause(load->loader->kallsyms);
    /* Only this thread can tell how a download goes. */
    TRY(ha_parallel_for(options->debuginfod ? 1 : ha_thread_count(options->threads),
                        load->used.count, find_code, load));
    TRY(ha_progress(options, "reading binaries", 1, 1));
    ha_vec_each (object, &load->used) {
        struct ha_target *target = &load->targets[*object];
        ha_warnings_add(&subject->warnings, &target->found.warnings);
        if (target->found.owns_image) {
            target->found.owns_image = false;
            TRY(ha_subject_add_image(subject, target->found.image));
        }
    }
    return ha_find_stand_ins(&load->search, &load->profile, &load->tally, load->targets);
}

static ha_error *prepare_search(struct load *load, const struct ha_blob *blob, bool is_own)
{
    struct ha_loader *loader = load->loader;
    load->search = (struct ha_search){
        .options = loader->options,
        .subject = loader->subject,
        .given_images = loader->given_images,
        .status = blob->status,
        .arch = load->profile.arch,
        .is_own = is_own,
        .is_foreign = !is_own && ha_profile_is_foreign(&load->profile),
        .same_kernel = is_own || ha_kernel_is_running(&load->profile),
    };
    if (!is_own && S_ISREG(blob->status.st_mode))
        NEED(load->search.folder = ha_folder_of(&loader->subject->arena, blob->name));
    return NULL;
}

static ha_error *set_phases(struct load *load, uint64_t begin)
{
    NEED(ha_vec_append(&load->phases, &load->loader->subject->phases));
    ha_vec_each (phase, &load->phases) {
        phase->begin += begin;
        phase->end += begin;
    }
    load->profile.phases = load->phases.items;
    load->profile.phase_count = load->phases.count;
    return NULL;
}

static bool samples_the_kernel(const struct ha_perf_data *profile)
{
    ha_vec_each (event, &profile->events) {
        if (event->samples && event->in_kernel)
            return true;
    }
    return false;
}

static struct ha_run run_of(const struct ha_perf_data *profile, const ha_options *options)
{
    return (struct ha_run){
        .name = profile->name,
        .command = options->with_arguments ? profile->command : profile->program,
        .harness = ha_harness_of_command(profile->command),
        .duration = profile->last_time - profile->first_time,
        .series = profile->last_time ? ha_hash_mix(profile->first_time, profile->last_time) : 0};
}

/* `own` describes the run if this process recorded it; else it is NULL. */
static ha_error *load_samples(struct ha_loader *loader, const struct ha_blob *blob,
                              const struct ha_own_run *own)
{
    ha_subject *subject = loader->subject;
    HA_SCOPED(load_deinit) struct load load = {.loader = loader};
    struct ha_perf_data *profile = &load.profile;
    profile->processes.earlier = own ? own->earlier : NULL;
    if (ha_thread_count(loader->options->threads) > 1)
        ha_kallsyms_read_ahead(loader->kallsyms);
    TRY(ha_perf_data_open(profile, blob, loader->options, &subject->warnings));
    if (own && !profile->arch)
        profile->arch = ha_arch_host();
    if (!subject->arch)
        subject->arch = profile->arch;
    TRY(prepare_search(&load, blob, own));
    if (!load.search.same_kernel || !samples_the_kernel(profile))
        ha_kallsyms_pause(loader->kallsyms);
    TRY(ha_find_jit_code(subject, &load.search, profile));
    if (own)
        TRY(set_phases(&load, own->begin));
    NEED(load.targets = calloc(profile->processes.objects.count, sizeof *load.targets));
    struct ha_copy_unwinder unwinder = {&load.search, profile, load.targets,
                                        PTHREAD_MUTEX_INITIALIZER};
    TRY(ha_perf_tally(profile, loader->options, &unwinder, &load.tally, &load.stretches));
    TRY(find_targets(&load));
    uint16_t run;
    TRY(ha_subject_add_run(subject, own ? own->run : run_of(profile, loader->options), &run));
    return ha_attribute(loader, profile, &load.tally, &load.stretches, load.targets, run,
                        own ? own->clocks : (struct ha_clocks){0});
}

ha_error *ha_load_perf_data(struct ha_loader *loader, struct ha_blob *blob)
{
    return load_samples(loader, blob, NULL);
}

ha_error *ha_load_own_samples(struct ha_loader *loader, struct ha_blob *blob,
                              const struct ha_own_run *own)
{
    return load_samples(loader, blob, own);
}
