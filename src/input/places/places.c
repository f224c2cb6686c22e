#include "input/places/places.h"

#include "analysis/identity.h"
#include "base/limits.h"

void ha_told_profile_deinit(struct ha_told_profile *profile)
{
    ha_vec_each (file, &profile->files) {
        ha_found_binary_deinit(&file->found);
        ha_vec_free(&file->places);
    }
    ha_vec_free(&profile->files);
    ha_vec_free(&profile->places);
    ha_vec_free(&profile->frames);
    ha_vec_free(&profile->costs);
    ha_text_map_deinit(&profile->file_of_key);
    ha_map_deinit(&profile->place_of_key);
    ha_map_deinit(&profile->frame_of_key);
    ha_map_deinit(&profile->cost_of_key);
    ha_arena_deinit(&profile->arena);
}

ha_error *ha_tell_file(struct ha_told_profile *profile, ha_str path, ha_str build_id,
                       uint32_t *file)
{
    uint32_t *index = ha_text_map_place(&profile->file_of_key, path);
    NEED(index);
    if (*index == HA_NONE) {
        struct ha_told_file added = {
            {ha_arena_str(&profile->arena, path.size ? ha_str_slice(path, 0, HA_MAX_PATH_BYTES)
                                                     : ha_str_of("[unknown]"))}};
        if (profile->files.count == HA_MAX_INPUT_FILES)
            return ha_fail("it names more than the limit of %u binaries", HA_MAX_INPUT_FILES);
        NEED(!build_id.size || (added.wanted.build_id = ha_arena_str(&profile->arena, build_id)));
        NEED(added.wanted.path && ha_vec_push(&profile->files, added));
        *index = (uint32_t)profile->files.count - 1;
    }
    *file = *index;
    return NULL;
}

ha_error *ha_tell_place(struct ha_told_profile *profile, const struct ha_told_place *place,
                        uint32_t *found)
{
    uint64_t key =
        ha_hash_mix(ha_hash_str(place->name), (uint64_t)place->process << 32 | place->file);
    uint32_t *index = ha_map_place(&profile->place_of_key, place->address,
                                   ha_hash_mix(key, 2 * place->kind + place->is_return));
    NEED(index && profile->places.count < HA_NONE / 2);
    if (*index == HA_NONE) {
        NEED(ha_vec_push(&profile->files.items[place->file].places,
                         (uint32_t)profile->places.count) &&
             ha_vec_push(&profile->places, *place));
        ha_vec_last(&profile->places).symbol = HA_NONE;
        *index = (uint32_t)profile->places.count - 1;
    }
    *found = *index;
    return NULL;
}

ha_error *ha_tell_frame(struct ha_told_profile *profile, uint32_t place, uint32_t *frame)
{
    uint32_t *index = ha_map_place(&profile->frame_of_key, *frame, place);
    NEED(index && profile->frames.count < HA_NONE / 2);
    profile->has_stacks |= *frame != HA_NONE;
    if (*index == HA_NONE) {
        NEED(ha_vec_push(&profile->frames, (struct ha_told_frame){*frame, place}));
        *index = (uint32_t)profile->frames.count - 1;
    }
    *frame = *index;
    return NULL;
}

ha_error *ha_tell_cost(struct ha_told_profile *profile, uint32_t frame, uint16_t event,
                       uint32_t thread, struct ha_cost cost)
{
    if (!cost.samples && !cost.period)
        return NULL;
    uint32_t *index = ha_map_place(&profile->cost_of_key, frame, (uint64_t)thread << 16 | event);
    NEED(index && profile->costs.count < HA_NONE);
    if (*index == HA_NONE) {
        NEED(ha_vec_push(&profile->costs, (struct ha_stack){frame, event, profile->run,
                                                            .origin = {thread, HA_NONE}}));
        *index = (uint32_t)profile->costs.count - 1;
    }
    ha_cost_add(&profile->costs.items[*index].cost, cost);
    return NULL;
}

static bool has_addresses(const struct ha_told_profile *profile, const struct ha_told_file *file)
{
    ha_vec_each (place, &file->places) {
        if (profile->places.items[*place].kind != HA_NO_ADDRESS)
            return true;
    }
    return false;
}

/* Gives why places may have no code; NULL without memory. */
static ha_error *find_code(struct ha_told_profile *profile, const struct ha_search *search,
                           struct ha_told_file *file, const char **problem)
{
    const char *path = file->wanted.path;
    *problem = "the profile gives no file for this code";
    if (!has_addresses(profile, file) && profile->without_addresses)
        *problem = profile->without_addresses;
    else if (ha_str_starts(ha_str_of(path), "[kernel") || ha_str_ends(ha_str_of(path), ".map"))
        *problem = "this code is in no file; give the perf.data instead";
    else if (!strchr("[?(", path[0]))
        TRY(ha_find_binary(search, file->wanted, &file->found));
    ha_warnings_add(&profile->loader->subject->warnings, &file->found.warnings);
    if (!file->found.image) {
        *problem = file->found.problem ? file->found.problem : *problem;
    } else if (ha_match_places(profile, file)) {
        *problem = "nothing in the profile tells where in the file this is";
    } else {
        NEED(*problem = ha_arena_printf(&profile->arena,
                                        "%s is another build than the one that "
                                        "was profiled; give that one as an input",
                                        file->found.image->path));
    }
    return NULL;
}

static ha_error *add_name(struct ha_image *image, ha_str name, const char *problem)
{
    if (!name.size)
        return ha_image_add_placeholder(image, problem);
    struct ha_symbol symbol = {
        ha_arena_str(&image->arena, ha_str_slice(name, 0, HA_MAX_NAME_BYTES)), .problem = problem};
    NEED(symbol.name && ha_vec_push(&image->symbols, symbol));
    return NULL;
}

/* Places without code keep the names that the profile gives them. */
static ha_error *name_the_rest(struct ha_told_profile *profile, const struct ha_told_file *file,
                               const char *problem)
{
    ha_subject *subject = profile->loader->subject;
    HA_SCOPED(ha_text_map_deinit) struct ha_text_map symbols = {0};
    struct ha_image *image = ha_image_create(HA_IMAGE_MISSING, file->wanted.path);
    NEED(image);
    TRY(ha_subject_add_image(subject, image));
    NEED(problem = ha_arena_text(&image->arena, problem));
    ha_vec_each (index, &file->places) {
        struct ha_told_place *place = &profile->places.items[*index];
        if (place->function)
            continue;
        uint32_t *symbol = ha_text_map_place(&symbols, place->name);
        NEED(symbol);
        TRY(*symbol == HA_NONE ? add_name(image, place->name, problem) : NULL);
        place->symbol = *symbol = HA_MIN(*symbol, (uint32_t)image->symbols.count - 1);
        place->offset = 0;
    }
    ha_vec_each (index, &file->places) {
        struct ha_told_place *place = &profile->places.items[*index];
        if (!place->function)
            TRY(ha_subject_same_function(subject, image, &image->symbols.items[place->symbol],
                                         HA_NONE, &place->function));
    }
    return NULL;
}

static ha_error *find_functions(struct ha_told_profile *profile, const struct ha_search *search,
                                struct ha_told_file *file)
{
    ha_subject *subject = profile->loader->subject;
    const char *problem;
    bool lacks_code = false;
    TRY(find_code(profile, search, file, &problem));
    struct ha_image *image = file->found.image;
    if (file->found.owns_image) {
        file->found.owns_image = false;
        TRY(ha_subject_add_image(subject, image));
    }
    if (image && !subject->arch)
        subject->arch = image->arch;
    ha_vec_each (index, &file->places) {
        struct ha_told_place *place = &profile->places.items[*index];
        lacks_code |= place->symbol == HA_NONE;
        if (image && place->symbol != HA_NONE)
            TRY(ha_subject_same_function(subject, image, &image->symbols.items[place->symbol],
                                         HA_NONE, &place->function));
    }
    return lacks_code ? name_the_rest(profile, file, problem) : NULL;
}

static ha_error *add_costs(const struct ha_told_profile *profile)
{
    ha_subject *subject = profile->loader->subject;
    uint32_t first = (uint32_t)subject->frames.count;
    NEED(first < HA_NONE / 2);
    for (size_t i = 0; profile->has_stacks && i < profile->frames.count; i++) {
        struct ha_told_frame frame = profile->frames.items[i];
        const struct ha_told_place *place = &profile->places.items[frame.place];
        NEED(ha_vec_push(&subject->frames,
                         (struct ha_frame){frame.parent == HA_NONE ? HA_NONE : first + frame.parent,
                                           place->function->index, place->offset}));
    }
    ha_vec_each (cost, &profile->costs) {
        const struct ha_told_place *place =
            &profile->places.items[profile->frames.items[cost->frame].place];
        NEED(ha_vec_push(
            &place->function->hits,
            (struct ha_hit){place->offset, cost->event, cost->run, cost->cost, cost->origin}));
        ha_cost_add(&subject->events.items[cost->event].total, cost->cost);
        cost->frame += first;
        NEED(!profile->has_stacks || ha_vec_push(&subject->stacks, *cost));
    }
    return NULL;
}

ha_error *ha_finish_told_profile(struct ha_told_profile *profile, const struct ha_blob *blob)
{
    struct ha_loader *loader = profile->loader;
    struct ha_search search = {loader->options, loader->subject, loader->given_images,
                               .status = blob->status};
    if (!profile->costs.count)
        return ha_fail("the profile holds no samples");
    if (S_ISREG(blob->status.st_mode))
        NEED(search.folder = ha_folder_of(&profile->arena, blob->name));
    ha_vec_each (file, &profile->files) {
        TRY(ha_progress(loader->options, "reading binaries", (size_t)(file - profile->files.items),
                        profile->files.count));
        TRY(file->places.count ? find_functions(profile, &search, file) : NULL);
    }
    TRY(ha_progress(loader->options, "reading binaries", 1, 1));
    return add_costs(profile);
}
