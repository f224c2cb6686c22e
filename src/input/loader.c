#include "input/loader.h"

#include "input/listing/jit_names.h"
#include "input/perf/kallsyms.h"

ha_error *ha_loader_init(struct ha_loader *loader, const ha_options *options, const char *name)
{
    *loader = (struct ha_loader){.options = options};
    ha_subject *subject = loader->subject = ha_subject_create();
    NEED(subject && (subject->name = ha_arena_text(&subject->arena, name)));
    NEED(loader->kallsyms = ha_kallsyms_create(HA_KALLSYMS));
    subject->warnings.listener = options->on_warning;
    subject->warnings.context = options->warning_context;
    return NULL;
}

void ha_loader_deinit(struct ha_loader *loader)
{
    ha_subject_destroy(loader->subject);
    ha_kallsyms_release(loader->kallsyms);
    *loader = (struct ha_loader){0};
}

static ha_error *add_every_function(ha_subject *subject, size_t image_count)
{
    for (size_t i = 0; i < image_count; i++) {
        const struct ha_image *image = subject->images.items[i];
        struct ha_function *function;
        ha_vec_each (symbol, &image->symbols)
            TRY(ha_subject_function(subject, image, symbol, &function));
    }
    return NULL;
}

ha_error *ha_loader_finish(struct ha_loader *loader, ha_subject **subject)
{
    if (loader->without_profile)
        TRY(add_every_function(loader->subject, loader->given_images));
    TRY(ha_apply_listing_names(loader->subject, loader->options));
    TRY(ha_subject_finish(loader->subject));
    *subject = HA_TAKE(loader->subject);
    return NULL;
}
