#include "input/perf/kernel_names.h"

#include "analysis/identity.h"
#include "image/sort.h"
#include "input/perf/kernel_core.h"

/* A longer stretch without a symbol is no function. */
enum { LARGEST_FUNCTION = 256 << 10 };

struct module {
    uint64_t start, end;
    const char *path;
};

struct ha_unnamed_kernel {
    struct ha_image *image; /* has no symbols until they are needed */
    struct ha_kallsyms *symbols;
    struct ha_function *placeholder;
    HA_VEC(struct ha_unnamed_place) places;

    /* What shows whether the profile's addresses still mean the same. */
    bool is_this_boot; /* for certain, so the rest is not needed */
    const char *anchor;
    uint64_t anchor_address;
    HA_VEC(struct module) modules;
};

static void release(void *self)
{
    struct ha_unnamed_kernel *kernel = self;
    ha_kallsyms_release(kernel->symbols);
    ha_vec_free(&kernel->places);
    ha_vec_free(&kernel->modules);
}

/* `module` is "[snd_hda]"; the profile has that, or a path that ends like "snd-hda.ko.xz". */
static bool is_module_file(const char *path, ha_str module)
{
    const char *name = ha_basename(path) + (path[0] == '[');
    for (size_t i = 1; i + 1 < module.size; i++, name++) {
        if ((*name == '-' ? '_' : *name) != module.data[i])
            return false;
    }
    return *name == '.' || *name == ']';
}

static bool was_there(const struct ha_unnamed_kernel *kernel, const struct ha_kernel_symbol *symbol)
{
    ha_vec_each (module, &kernel->modules) {
        if (module->start <= symbol->address && symbol->address < module->end &&
            is_module_file(module->path, symbol->module))
            return true;
    }
    return kernel->is_this_boot || !symbol->module.size;
}

static ha_error *add_symbol(struct ha_image *image, const struct ha_kernel_symbol *found)
{
    struct ha_symbol symbol = {
        .name = ha_arena_str(&image->arena, found->name),
        .problem =
            "the kernel's code needs its vmlinux as an input, or the right to read " HA_KERNEL_CORE,
        .address = found->address,
        .size = found->size,
        .arch = image->arch,
        .has_address = true,
    };
    NEED(!found->module.size || (symbol.object = ha_arena_str(&image->arena, found->module)));
    NEED(symbol.name && ha_vec_push(&image->symbols, symbol));
    return NULL;
}

/* One for each function that holds a place. The places are in order of address. */
static ha_error *add_symbols(struct ha_unnamed_kernel *kernel)
{
    struct ha_kernel_symbol found = {0};
    TRY(ha_kallsyms_read(kernel->symbols, kernel->places.items[0].address,
                         ha_vec_last(&kernel->places).address));
    ha_vec_each (place, &kernel->places) {
        if (place->address - found.address >= found.size &&
            ha_kallsyms_find(kernel->symbols, place->address, &found) && found.is_code &&
            found.size <= LARGEST_FUNCTION && was_there(kernel, &found))
            TRY(add_symbol(kernel->image, &found));
    }
    return ha_image_index(kernel->image);
}

static ha_error *name_address(const struct ha_view *view, uint64_t address, enum ha_use use,
                              struct ha_arena *arena, struct ha_referent *referent)
{
    const struct ha_unnamed_kernel *kernel = view->self;
    struct ha_kernel_symbol found;
    if (use == HA_USE_CELL || !ha_kallsyms_find(kernel->symbols, address, &found) ||
        (found.address != address && !(found.is_code && use == HA_USE_BRANCH)))
        return NULL;
    *referent = (struct ha_referent){found.is_code ? HA_REFERENT_CODE : HA_REFERENT_DATA,
                                     .name = ha_arena_str(arena, found.name),
                                     .offset = (int64_t)(address - found.address)};
    NEED(referent->name);
    return NULL;
}

/* Code may refer to any of the kernel's names. */
static ha_error *add_code(struct ha_unnamed_kernel *kernel)
{
    static const struct ha_view_ops ops = {.name = name_address};
    struct ha_image *image = kernel->image;
    TRY(ha_read_kernel_code(HA_KERNEL_CORE, image));
    if (!image->symbols.count || !image->symbols.items[0].bytes)
        return NULL;
    image->view.ops = &ops;
    return ha_kallsyms_read(kernel->symbols, 0, UINT64_MAX);
}

static ha_error *move_place(ha_subject *subject, struct ha_unnamed_kernel *kernel,
                            struct ha_unnamed_place place)
{
    const struct ha_symbol *symbol = ha_image_symbol_at(kernel->image, place.address, HA_LATEST);
    struct ha_function *function;
    if (!symbol)
        return NULL;
    TRY(ha_subject_same_function(subject, kernel->image, symbol, HA_NONE, &function));
    uint32_t offset = (uint32_t)(place.address - symbol->address);
    if (place.frame != HA_NONE) {
        subject->frames.items[place.frame].function = function->index;
        subject->frames.items[place.frame].offset = offset;
    }
    if (place.hit != HA_NONE) {
        struct ha_hit *old = &kernel->placeholder->hits.items[place.hit];
        NEED(ha_vec_push(&function->hits,
                         (struct ha_hit){offset, old->event, old->run, old->cost, old->origin}));
        old->cost = (struct ha_cost){0};
    }
    return NULL;
}

/* Why none of the addresses can be named; else NULL. */
static ha_error *find_problem(struct ha_unnamed_kernel *kernel, const char **problem)
{
    uint64_t address;
    TRY(ha_kallsyms_address_of(kernel->symbols, kernel->anchor ? kernel->anchor : "_stext",
                               &address));
    bool has_moved = !kernel->is_this_boot && (!address || address != kernel->anchor_address);
    *problem = has_moved ? HA_OTHER_KERNEL_PROBLEM : NULL;
    if (ha_kallsyms_is_empty(kernel->symbols))
        *problem = "this user may not read the kernel's names; run as root, or set "
                   "kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1";
    return NULL;
}

static ha_error *name_places(ha_subject *subject, void *self)
{
    struct ha_unnamed_kernel *kernel = self;
    const char *problem = NULL;
    if (!kernel->places.count)
        return NULL;
    TRY(find_problem(kernel, &problem));
    if (problem) {
        ((struct ha_symbol *)kernel->placeholder->symbol)->problem = problem;
        return NULL;
    }
    NEED(ha_vec_sort_by_address(&kernel->places));
    TRY(add_symbols(kernel));
    TRY(add_code(kernel));
    ha_vec_each (place, &kernel->places)
        TRY(move_place(subject, kernel, *place));
    return NULL;
}

static uint64_t period_at(const struct ha_unnamed_kernel *kernel, size_t place, uint32_t event)
{
    uint32_t index = kernel->places.items[place].hit;
    const struct ha_hit *hit = index == HA_NONE ? NULL : &kernel->placeholder->hits.items[index];
    return hit && hit->event == event ? hit->cost.period : 0;
}

/* The most that any stretch of a function's size has. */
static uint64_t most_in_one_function(void *self, const struct ha_function *function, uint32_t event)
{
    struct ha_unnamed_kernel *kernel = self;
    if (function != kernel->placeholder)
        return 0;
    if (!ha_vec_sort_by_address(&kernel->places))
        return function->self[event].period;
    const struct ha_unnamed_place *places = kernel->places.items;
    uint64_t most = 0, sum = 0;
    for (size_t first = 0, last = 0; last < kernel->places.count; last++) {
        sum += period_at(kernel, last, event);
        for (; places[last].address - places[first].address >= LARGEST_FUNCTION; first++)
            sum -= period_at(kernel, first, event);
        most = HA_MAX(most, sum);
    }
    return most;
}

static ha_error *copy_landmarks(struct ha_unnamed_kernel *kernel,
                                const struct ha_processes *recorded)
{
    struct ha_arena *arena = &kernel->image->arena;
    kernel->anchor_address = recorded->kernel_anchor_address;
    NEED(!recorded->kernel_anchor ||
         (kernel->anchor = ha_arena_text(arena, recorded->kernel_anchor)));
    ha_vec_each (mapping, &recorded->modules) {
        const char *path = ha_arena_text(arena, recorded->objects.items[mapping->object].path);
        NEED(path &&
             ha_vec_push(&kernel->modules, (struct module){mapping->start, mapping->end, path}));
    }
    return NULL;
}

ha_error *ha_unnamed_kernel_create(ha_subject *subject, const struct ha_perf_data *profile,
                                   bool is_this_boot, struct ha_kallsyms *symbols,
                                   struct ha_unnamed_kernel **kernel)
{
    struct ha_image *image = ha_image_create(HA_IMAGE_KERNEL, "kernel");
    NEED(image);
    image->arch = profile->arch;
    TRY(ha_subject_add_image(subject, image));
    NEED(*kernel = ha_arena_new(&image->arena, struct ha_unnamed_kernel, 1));
    **kernel =
        (struct ha_unnamed_kernel){image, ha_kallsyms_share(symbols), .is_this_boot = is_this_boot};
    image->view.self = *kernel;
    image->release = release;
    NEED(ha_vec_push(&subject->deferred,
                     (struct ha_deferred){name_places, most_in_one_function, *kernel}));
    return copy_landmarks(*kernel, &profile->processes);
}

ha_error *ha_unnamed_kernel_add(struct ha_unnamed_kernel *kernel, struct ha_function *placeholder,
                                struct ha_unnamed_place place)
{
    kernel->placeholder = placeholder;
    NEED(ha_vec_push(&kernel->places, place));
    return NULL;
}
