#include "input/perf/unnamed_kernel.h"

#include "analysis/identity.h"

struct ha_unnamed_kernel {
    struct ha_image *image; /* has no symbols until they are needed */
    struct ha_recorded_kernel recorded;
    HA_VEC(uint64_t) addresses;
    HA_VEC(struct ha_unnamed_place) places; /* one for each address */
};

static void release(void *self)
{
    struct ha_unnamed_kernel *kernel = self;
    ha_vec_free(&kernel->addresses);
    ha_vec_free(&kernel->places);
}

static ha_error *move_place(ha_subject *subject, const struct ha_image *image, uint64_t address,
                            struct ha_unnamed_place place)
{
    const struct ha_symbol *symbol = ha_image_symbol_at(image, address, HA_LATEST);
    struct ha_function *function;
    if (!symbol)
        return NULL;
    TRY(ha_subject_same_function(subject, image, symbol, HA_NONE, &function));
    uint32_t offset = (uint32_t)(address - symbol->address);
    if (place.frame != HA_NONE) {
        subject->frames.items[place.frame].function = function->index;
        subject->frames.items[place.frame].offset = offset;
    }
    if (place.hit != HA_NONE) {
        struct ha_hit *old = &place.placeholder->hits.items[place.hit];
        NEED(ha_vec_push(&function->hits,
                         (struct ha_hit){offset, old->event, old->run, old->cost, old->origin}));
        old->cost = (struct ha_cost){0};
    }
    return NULL;
}

static ha_error *name_places(ha_subject *subject, void *self)
{
    struct ha_unnamed_kernel *kernel = self;
    const char *problem;
    TRY(ha_kernel_name(&kernel->recorded, kernel->addresses.items, kernel->addresses.count,
                       kernel->image, &problem));
    for (size_t i = 0; i < kernel->places.count; i++) {
        struct ha_unnamed_place place = kernel->places.items[i];
        struct ha_symbol *rest = (struct ha_symbol *)place.placeholder->symbol;
        rest->problem = problem ? problem : HA_NO_KERNEL_NAME_PROBLEM;
        TRY(move_place(subject, kernel->image, kernel->addresses.items[i], place));
    }
    return NULL;
}

ha_error *ha_unnamed_kernel_create(ha_subject *subject, const struct ha_perf_data *profile,
                                   bool is_this_boot, struct ha_unnamed_kernel **kernel)
{
    struct ha_image *image = ha_image_create(HA_IMAGE_KERNEL, "kernel");
    NEED(image);
    image->arch = profile->arch;
    TRY(ha_subject_add_image(subject, image));
    struct ha_image *holder = ha_image_create(HA_IMAGE_MISSING, "");
    NEED(holder);
    TRY(ha_subject_add_image(subject, holder));
    NEED(*kernel = ha_arena_new(&holder->arena, struct ha_unnamed_kernel, 1));
    (*kernel)->image = image;
    holder->view.self = *kernel;
    holder->release = release;
    TRY(ha_recorded_kernel_of(profile, is_this_boot, &image->arena, &(*kernel)->recorded));
    NEED(ha_vec_push(&subject->deferred, (struct ha_deferred){name_places, *kernel}));
    return NULL;
}

ha_error *ha_unnamed_kernel_add(struct ha_unnamed_kernel *kernel, uint64_t address,
                                struct ha_unnamed_place place)
{
    NEED(ha_vec_push(&kernel->addresses, address) && ha_vec_push(&kernel->places, place));
    return NULL;
}
