/* Names for what JIT code calls in the ELF files of its process, which are opened on first need. */
#include "input/perf/targets.h"

#include <pthread.h>

struct neighbour {
    struct ha_object object;
    struct ha_found_binary found;
    bool was_sought;
};

/* Lives in the arena of an image without symbols, which the subject destroys with the rest. */
struct surroundings {
    struct ha_search search;
    struct ha_timeline timeline; /* whose mappings' objects are indexes of neighbours */
    HA_VEC(struct neighbour) neighbours;
    pthread_mutex_t lock;
};

static void release(void *self)
{
    struct surroundings *around = self;
    ha_vec_each (neighbour, &around->neighbours)
        ha_found_binary_deinit(&neighbour->found);
    ha_vec_free(&around->neighbours);
    pthread_mutex_destroy(&around->lock);
}

static ha_error *open_neighbour(struct surroundings *around, struct neighbour *neighbour)
{
    pthread_mutex_lock(&around->lock);
    ha_error *error =
        neighbour->was_sought
            ? NULL
            : ha_find_binary(&around->search, ha_wanted_of(&neighbour->object), &neighbour->found);
    if (!neighbour->was_sought)
        neighbour->was_sought = !error;
    pthread_mutex_unlock(&around->lock);
    return error;
}

/*
 * Code without a name is given by its file and link-time address, which are the same in each run.
 */
static ha_error *name_neighbour(const struct ha_view *view, uint64_t address, enum ha_use use,
                                struct ha_arena *arena, struct ha_referent *referent)
{
    struct surroundings *around = view->self;
    struct ha_validity valid = HA_ALWAYS_VALID;
    const struct ha_recorded_mapping *mapping =
        ha_timeline_find(&around->timeline, address, HA_LATEST, &valid);
    if (!mapping || (use != HA_USE_BRANCH && use != HA_USE_VALUE))
        return NULL;
    struct neighbour *neighbour = &around->neighbours.items[mapping->object];
    TRY(open_neighbour(around, neighbour));
    const struct ha_image *image = neighbour->found.image;
    uint64_t linked;
    if (!image ||
        !ha_image_address_of(image, address - mapping->start + mapping->file_offset, &linked))
        return NULL;
    const struct ha_symbol *symbol = ha_image_symbol_at(image, linked, HA_LATEST);
    if (!symbol)
        return NULL;
    if (symbol->positional) {
        *referent = (struct ha_referent){HA_REFERENT_CODE, true, image->name, (int64_t)linked};
        return NULL;
    }
    return ha_view_name(&image->view, linked, HA_USE_BRANCH, arena, referent);
}

static ha_error *add_neighbour(struct surroundings *around, struct ha_object object,
                               struct ha_arena *arena)
{
    NEED(object.path = ha_arena_text(arena, object.path));
    NEED(!object.build_id || (object.build_id = ha_arena_text(arena, object.build_id)));
    NEED(ha_vec_push(&around->neighbours, (struct neighbour){object}));
    return NULL;
}

static ha_error *copy_mappings(struct surroundings *around, const struct ha_processes *processes,
                               const struct ha_timeline *recorded, struct ha_arena *arena)
{
    struct ha_recorded_mapping *mappings =
        ha_arena_new(arena, struct ha_recorded_mapping, recorded->mapping_count);
    NEED(mappings);
    uint32_t count = 0;
    for (uint32_t i = 0; i < recorded->mapping_count; i++) {
        const struct ha_object *object = &processes->objects.items[recorded->mappings[i].object];
        if (object->kind != HA_OBJECT_FILE && object->kind != HA_OBJECT_VDSO)
            continue;
        TRY(add_neighbour(around, *object, arena));
        mappings[count] = recorded->mappings[i];
        mappings[count].object = count;
        count++;
    }
    return ha_timeline_build(&around->timeline, mappings, count, arena);
}

ha_error *ha_add_surroundings(ha_subject *subject, const struct ha_search *search,
                              const struct ha_processes *processes, uint32_t pid,
                              struct ha_image *jit)
{
    static const struct ha_view_ops ops = {.name = name_neighbour};
    const struct ha_sampled_process *process = ha_processes_find(processes, pid, HA_LATEST);
    if (!process || !process->timeline.mapping_count)
        return NULL;
    struct ha_image *holder = ha_image_create(HA_IMAGE_MISSING, "");
    NEED(holder);
    TRY(ha_subject_add_image(subject, holder));
    struct surroundings *around = ha_arena_new(&holder->arena, struct surroundings, 1);
    NEED(around && pthread_mutex_init(&around->lock, NULL) == 0);
    around->search = *search;
    holder->view = (struct ha_view){&ops, around};
    holder->release = release;
    jit->view.next = &holder->view;
    return copy_mappings(around, processes, &process->timeline, &holder->arena);
}
