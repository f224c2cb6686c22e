#include "pipeline/load/perf_data.h"

#include "base/parallel.h"
#include "profile/kernel.h"

/* The kernel takes tens of milliseconds to list its names, which a few samples are not worth. */
enum { KERNEL_SAMPLES_TO_NAME = 50, KERNEL_SAMPLES_ALWAYS_NAMED = 500, KERNEL_PERCENT_TO_NAME = 2 };

struct load {
    struct ha_loader *loader;
    struct ha_search search;
    struct ha_perf_data profile;
    struct ha_tally tally;
    struct ha_target *targets; /* per object */
    HA_VEC(uint32_t) used;     /* objects */
};

static void load_deinit(struct load *load)
{
    ha_vec_each (object, &load->used)
        ha_target_deinit(&load->targets[*object]);
    free(load->targets);
    ha_vec_free(&load->used);
    ha_tally_deinit(&load->tally);
    ha_perf_data_deinit(&load->profile);
}

static bool kernel_is_worth_naming(const struct load *load)
{
    uint64_t all = 0, in_kernel = 0;
    ha_vec_each (node, &load->tally.nodes) {
        all += node->cost.samples;
        in_kernel += node->object == HA_OBJECT_KERNEL ? node->cost.samples : 0;
    }
    const ha_options *options = load->search.options;
    return options->all || options->patterns.count || in_kernel >= KERNEL_SAMPLES_ALWAYS_NAMED ||
           (in_kernel >= KERNEL_SAMPLES_TO_NAME && in_kernel * 100 >= all * KERNEL_PERCENT_TO_NAME);
}

static ha_error *name_kernel(const struct load *load, struct ha_target *target)
{
    const char *problem =
        load->search.is_own
            ? "too few samples in the kernel to look up their names; record for longer"
            : "too few samples in the kernel to look up their names, unless you give --all";
    if (kernel_is_worth_naming(load) || !load->search.same_kernel) {
        NEED(target->image = ha_image_create(HA_IMAGE_KERNEL, "kernel"));
        target->owns_image = true;
        target->image->arch = load->profile.arch;
        TRY(ha_kernel_name(&load->profile, load->search.is_own, &load->tally, target->image,
                           &problem));
    }
    NEED(!problem || (target->problem = strdup(problem)));
    return NULL;
}

static ha_error *find_code(void *context, unsigned worker, size_t index)
{
    struct load *load = context;
    const struct ha_object *object =
        &load->profile.processes.objects.items[load->used.items[index]];
    struct ha_target *target = &load->targets[load->used.items[index]];
    if (worker == 0)
        ha_progress(load->search.options, "reading binaries", index, load->used.count);
    switch (object->kind) {
    case HA_OBJECT_KERNEL:
        return name_kernel(load, target);
    case HA_OBJECT_FILE:
    case HA_OBJECT_VDSO:
    case HA_OBJECT_ASSEMBLY:
        return ha_find_binary(&load->search, object, target);
    default:
        target->image = object->jit;
        return NULL;
    }
}

static ha_error *find_targets(struct load *load)
{
    ha_subject *subject = load->loader->subject;
    NEED(load->targets = calloc(load->profile.processes.objects.count, sizeof *load->targets));
    ha_vec_each (node, &load->tally.nodes) {
        NEED(load->targets[node->object].used || ha_vec_push(&load->used, node->object));
        load->targets[node->object].used = true;
    }
    const ha_options *options = load->search.options;
    TRY(ha_parallel_for(ha_thread_count(options->threads), load->used.count, find_code, load));
    ha_progress(options, "reading binaries", 1, 1);
    ha_vec_each (object, &load->used) {
        struct ha_target *target = &load->targets[*object];
        ha_warnings_add(&subject->warnings, &target->warnings);
        if (target->owns_image) {
            target->owns_image = false;
            TRY(ha_subject_add_image(subject, target->image));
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

/* `own` describes the run if this process recorded it; else it is NULL. */
static ha_error *load_samples(struct ha_loader *loader, const struct ha_blob *blob,
                              const struct ha_run *own)
{
    ha_subject *subject = loader->subject;
    HA_SCOPED(load_deinit) struct load load = {.loader = loader};
    struct ha_perf_data *profile = &load.profile;
    TRY(ha_perf_data_open(profile, blob, loader->options, &subject->warnings));
    if (own && !profile->arch)
        profile->arch = ha_arch_host();
    if (!subject->arch)
        subject->arch = profile->arch;
    TRY(prepare_search(&load, blob, own));
    TRY(ha_find_jit_code(subject, &load.search, profile));
    TRY(ha_perf_tally(profile, loader->options, &load.tally));
    TRY(find_targets(&load));
    struct ha_run read = {blob->name, profile->command, NULL,
                          profile->last_time - profile->first_time};
    uint16_t run;
    TRY(ha_subject_add_run(subject, own ? *own : read, &run));
    return ha_attribute(loader, profile, &load.tally, load.targets, run);
}

ha_error *ha_load_perf_data(struct ha_loader *loader, struct ha_blob *blob)
{
    return load_samples(loader, blob, NULL);
}

ha_error *ha_load_own_samples(struct ha_loader *loader, struct ha_blob *blob, struct ha_run run)
{
    return load_samples(loader, blob, &run);
}
