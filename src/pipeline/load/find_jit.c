/* Finding the JIT code of a profile's processes: jitdumps, perf maps and injected files. */
#include "base/output.h"
#include "image/jit.h"
#include "pipeline/load/perf_data.h"

#include <errno.h>

struct hunt {
    ha_subject *subject;
    const struct ha_search *search;
    struct ha_perf_data *profile;
    bool given_was_used;
    struct ha_map *image_of_own_pid; /* and of the folder: what was found, among the subject's */
};

/* One sampled process, and what its mappings tell about its JIT files. */
struct quarry {
    uint32_t pid;
    uint32_t own_pid;   /* as it knows itself, which differs in a pid namespace */
    const char *folder; /* where it wrote its dump, or NULL */
    const struct ha_mapping *files;
    size_t file_count;
};

static const struct ha_object *object_of(const struct hunt *hunt, const struct ha_mapping *mapping)
{
    return &hunt->profile->processes.objects.items[mapping->object];
}

static ha_error *describe_process(struct hunt *hunt, uint32_t pid, struct quarry *quarry)
{
    *quarry = (struct quarry){.pid = pid, .own_pid = pid};
    quarry->files = ha_mappings_of(&hunt->profile->processes.jit_files, pid, &quarry->file_count);
    if (!quarry->files)
        return NULL;
    const char *path = object_of(hunt, &quarry->files[quarry->file_count - 1])->path;
    ha_str name = ha_str_of(ha_basename(path));
    uint64_t number;
    ha_str_cut(&name, '-');
    if (ha_str_number(&name, 10, &number) && number < HA_NONE)
        quarry->own_pid = (uint32_t)number;
    NEED(quarry->folder = ha_folder_of(&hunt->profile->arena, path));
    return NULL;
}

static bool has_code(const struct ha_image *image)
{
    return image->symbols.count && image->symbols.items[0].bytes;
}

static bool has_times(const struct ha_image *image)
{
    return image->symbols.count && image->symbols.items[0].born;
}

static ha_error *attach(struct hunt *hunt, uint32_t pid, struct ha_image *image)
{
    if (has_times(image) && !ha_perf_has_jit_clock(hunt->profile))
        ha_warn(&hunt->subject->warnings,
                "%s: its clock is not that of the JIT dump, so samples at a reused address go to "
                "the newest code there; record with `perf record -k mono`",
                hunt->profile->name);
    struct ha_processes *processes = &hunt->profile->processes;
    TRY(ha_processes_add_jit(processes, pid, image));
    return image->view.next
               ? NULL
               : ha_add_surroundings(hunt->subject, hunt->search, processes, pid, image);
}

/* Attaches the inputs that say they are of `owner`: dumps if `with_code`, else maps. */
static ha_error *attach_given(struct hunt *hunt, uint32_t pid, uint32_t owner, bool with_code,
                              bool *found)
{
    for (size_t i = 0; i < hunt->search->given_images; i++) {
        struct ha_image *image = hunt->subject->images.items[i];
        if (image->kind != HA_IMAGE_JIT || image->pid != owner || has_code(image) != with_code)
            continue;
        *found = hunt->given_was_used = true;
        TRY(attach(hunt, pid, image));
    }
    return NULL;
}

/* Anyone can put a file of any name into a folder like /tmp. */
static bool is_trusted(const struct hunt *hunt, const char *folder, const struct ha_blob *file)
{
    uid_t owner = file->status.st_uid;
    struct stat status;
    return owner == geteuid() || owner == 0 ||
           (stat(folder, &status) == 0 && !(status.st_mode & S_IWOTH));
}

static ha_error *try_file(struct hunt *hunt, const char *root, const char *folder, const char *name,
                          struct ha_blob *file)
{
    if (file->name || !root || !folder)
        return NULL;
    HA_AUTO_ARENA struct ha_arena arena = {0};
    NEED(folder = ha_arena_printf(&arena, "%s%s", root, folder));
    const char *path = ha_arena_printf(&arena, "%s/%s", folder, name);
    NEED(path);
    ha_error *error = ha_blob_open_file(path, file);
    if (error) {
        bool absent = ha_error_number(error) == ENOENT || ha_error_number(error) == ENOTDIR;
        return ha_warn_instead(absent ? NULL : &hunt->subject->warnings, error);
    }
    if (!is_trusted(hunt, folder, file)) {
        ha_warn(&hunt->subject->warnings,
                "%s: ignored, because it is another user's file in a shared folder; give it as an "
                "input if you trust it",
                path);
        ha_blob_deinit(file);
    }
    return NULL;
}

static ha_error *find_file(struct hunt *hunt, const struct quarry *quarry, const char *name,
                           struct ha_blob *file)
{
    const char *symfs = hunt->search->options->symfs;
    const char *const places[][2] = {
        {symfs, quarry->folder},
        {symfs, "/tmp"},
        {symfs, ""},
        {"", quarry->folder},
        {"", hunt->search->folder},
        {"", ha_temporary_folder()},
        {"", "/tmp"},
    };
    NEED(name);
    for (size_t i = 0; i < HA_COUNT(places); i++)
        TRY(try_file(hunt, places[i][0], places[i][1], name, file));
    return NULL;
}

/* A file that cannot be read is worth a warning only: the samples are still there. */
static ha_error *read_file(struct hunt *hunt, struct ha_image *image, const struct ha_blob *file,
                           bool is_dump)
{
    if (!file->size)
        return NULL;
    HA_AUTO_WARNINGS struct ha_warnings warnings = {0};
    struct ha_jit_progress progress = {0};
    ha_error *error = is_dump ? ha_jitdump_read(image, ha_blob_cursor(file), &progress, &warnings)
                              : ha_perf_map_read(image, ha_blob_str(file), &progress, &warnings);
    TRY(ha_warn_instead(&warnings, error));
    if (is_dump && progress.cut_off)
        ha_warn(&warnings,
                "the dump is cut off; later code has names only, if there is a perf map");
    ha_vec_each (message, &warnings.list)
        ha_warn(&hunt->subject->warnings, "%s: %s", file->name, *message);
    return NULL;
}

/* `perf inject` wraps each function of a dump in an ELF file, and maps that where the code was. */
static ha_error *read_injected(struct hunt *hunt, const struct ha_mapping *mapping,
                               struct ha_image *image)
{
    HA_SCOPED(ha_target_deinit) struct ha_target target = {0};
    TRY(ha_find_binary(hunt->search, object_of(hunt, mapping), &target));
    if (!target.image || !has_code(target.image)) {
        ha_warn(&hunt->subject->warnings,
                "%s: files that `perf inject` wrote (jitted-%u-*.so) are missing; put them, or the "
                "JIT dump, beside it",
                hunt->profile->name, image->pid);
        return NULL;
    }
    const struct ha_symbol *symbol = &target.image->symbols.items[0];
    image->arch = target.image->arch;
    struct ha_symbol added = {.address = mapping->start,
                              .size = HA_MIN(symbol->size, mapping->end - mapping->start),
                              .born = mapping->moment.time,
                              .arch = symbol->arch,
                              .has_address = true,
                              .has_size = true};
    TRY(ha_jit_name_symbol(&image->arena, ha_str_of(symbol->name), &added));
    NEED(added.bytes = ha_arena_copy(&image->arena, symbol->bytes, added.size, 1));
    NEED(ha_vec_push(&image->symbols, added));
    return NULL;
}

static ha_error *read_dump(struct hunt *hunt, const struct quarry *quarry,
                           const struct ha_blob *dump, struct ha_image *image)
{
    if (dump->size)
        return read_file(hunt, image, dump, true);
    for (size_t i = 0; i < quarry->file_count; i++) {
        if (object_of(hunt, &quarry->files[i])->kind == HA_OBJECT_INJECTED)
            TRY(read_injected(hunt, &quarry->files[i], image));
    }
    return ha_image_index(image);
}

static ha_error *attach_found(struct hunt *hunt, const struct quarry *quarry, bool wants_dump,
                              bool wants_map)
{
    uint64_t folder = quarry->folder ? ha_hash_str(ha_str_of(quarry->folder)) : 0;
    uint32_t known = ha_map_get(hunt->image_of_own_pid, quarry->own_pid, folder);
    if (known != HA_NONE)
        return attach(hunt, quarry->pid, hunt->subject->images.items[known]);
    HA_AUTO_ARENA struct ha_arena names = {0};
    HA_AUTO_BLOB struct ha_blob dump = {0};
    HA_AUTO_BLOB struct ha_blob map = {0};
    const char *dump_name = ha_arena_printf(&names, "jit-%u.dump", quarry->own_pid);
    if (wants_dump)
        TRY(find_file(hunt, quarry, dump_name, &dump));
    if (wants_map)
        TRY(find_file(hunt, quarry, ha_arena_printf(&names, "perf-%u.map", quarry->own_pid), &map));
    const char *path = dump.name ? dump.name : map.name ? map.name : dump_name;
    HA_AUTO_IMAGE struct ha_image *image = NULL;
    NEED(path && (image = ha_jit_image_create(path, quarry->pid)));
    image->arch = hunt->profile->arch;
    ha_jit_image_use_options(image, hunt->search->options);
    if (wants_dump)
        TRY(read_dump(hunt, quarry, &dump, image));
    TRY(read_file(hunt, image, &map, false));
    if (!image->symbols.count)
        return NULL;
    uint32_t *index = ha_map_place(hunt->image_of_own_pid, quarry->own_pid, folder);
    NEED(index);
    *index = (uint32_t)hunt->subject->images.count;
    struct ha_image *found = HA_TAKE(image);
    TRY(ha_subject_add_image(hunt->subject, found));
    return attach(hunt, quarry->pid, found);
}

static ha_error *attach_to_process(struct hunt *hunt, uint32_t pid)
{
    struct quarry quarry;
    TRY(describe_process(hunt, pid, &quarry));
    const uint32_t owners[] = {pid, quarry.own_pid, 0};
    bool has_dump = false, has_map = false;
    for (size_t i = 0; i < HA_COUNT(owners) && !has_dump; i++)
        TRY(attach_given(hunt, pid, owners[i], true, &has_dump));
    for (size_t i = 0; i < HA_COUNT(owners) && !has_map; i++)
        TRY(attach_given(hunt, pid, owners[i], false, &has_map));
    return hunt->search->is_own ? NULL : attach_found(hunt, &quarry, !has_dump, !has_map);
}

/* The pid that all given JIT files have, or HA_NONE. */
static uint32_t sole_given_pid(const struct hunt *hunt)
{
    uint32_t pid = HA_NONE;
    for (size_t i = 0; i < hunt->search->given_images; i++) {
        const struct ha_image *image = hunt->subject->images.items[i];
        if (image->kind == HA_IMAGE_JIT && pid != HA_NONE && image->pid != pid)
            return HA_NONE;
        if (image->kind == HA_IMAGE_JIT)
            pid = image->pid;
    }
    return pid;
}

/* A runtime in a container names its map after a pid that the recording never saw. */
static ha_error *attach_unclaimed(struct hunt *hunt)
{
    uint32_t owner = sole_given_pid(hunt);
    if (owner == HA_NONE)
        return NULL;
    ha_warn(&hunt->subject->warnings,
            "%s: has no samples of process %u, whose JIT code was given; matching by address alone",
            hunt->profile->name, owner);
    bool found;
    ha_vec_each (pid, &hunt->profile->processes.sampled) {
        TRY(attach_given(hunt, *pid, owner, true, &found));
        TRY(attach_given(hunt, *pid, owner, false, &found));
    }
    return NULL;
}

ha_error *ha_find_jit_code(ha_subject *subject, const struct ha_search *search,
                           struct ha_perf_data *profile)
{
    HA_AUTO_FREE struct ha_map found = {0};
    struct hunt hunt = {subject, search, profile, false, &found};
    ha_vec_each (pid, &profile->processes.sampled)
        TRY(attach_to_process(&hunt, *pid));
    return hunt.given_was_used || found.count || search->is_own ? NULL : attach_unclaimed(&hunt);
}
