/* Finding the JIT code of a profile's processes: jitdumps, perf maps and injected files. */
#include "base/output.h"
#include "image/jit.h"
#include "input/jit/jit.h"
#include "input/perf/targets.h"
#include "input/search/jit_files.h"
#include "model/files_read.h"
#include "runtime/runtimes.h"

#include <errno.h>

struct finder {
    ha_subject *subject;
    const struct ha_search *search;
    struct ha_perf_data *profile;
    bool given_was_used;
    struct ha_map *image_of_own_pid; /* and of the folder: what was found, among the subject's */
    struct ha_map *pids_with_files;  /* in the usual places; NULL if these were not listed */
};

/* One sampled process, and what its mappings tell about its JIT files. */
struct process {
    uint32_t pid;
    uint32_t own_pid;   /* as it knows itself, which differs in a pid namespace */
    const char *folder; /* where it wrote its dump, or NULL */
    const struct ha_recorded_mapping *files;
    size_t file_count;
};

static const struct ha_object *object_of(const struct finder *finder,
                                         const struct ha_recorded_mapping *mapping)
{
    return &finder->profile->processes.objects.items[mapping->object];
}

static ha_error *describe_process(struct finder *finder, uint32_t pid, struct process *process)
{
    *process = (struct process){.pid = pid, .own_pid = pid};
    process->files =
        ha_mappings_of(&finder->profile->processes.jit_files, pid, &process->file_count);
    if (!process->files)
        return NULL;
    const char *path = object_of(finder, &process->files[process->file_count - 1])->path;
    process->own_pid = ha_jit_file_of(ha_str_of(path)).pid;
    NEED(process->folder = ha_folder_of(&finder->profile->arena, path));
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

static ha_error *attach(struct finder *finder, uint32_t pid, struct ha_image *image)
{
    if (has_times(image) && !ha_perf_has_jit_clock(finder->profile))
        ha_warn(&finder->subject->warnings,
                "%s: its clock is not that of the JIT dump, so samples at a reused address go to "
                "the newest code there; record with `perf record -k mono`",
                finder->profile->name);
    struct ha_processes *processes = &finder->profile->processes;
    TRY(ha_processes_add_jit(processes, pid, image));
    return image->view.next
               ? NULL
               : ha_add_surroundings(finder->subject, finder->search, processes, pid, image);
}

/* Attaches the inputs that say they are of `owner`: dumps if `with_code`, else maps. */
static ha_error *attach_given(struct finder *finder, uint32_t pid, uint32_t owner, bool with_code,
                              bool *found)
{
    for (size_t i = 0; i < finder->search->given_images; i++) {
        struct ha_image *image = finder->subject->images.items[i];
        if (image->kind != HA_IMAGE_JIT || image->pid != owner || has_code(image) != with_code)
            continue;
        *found = finder->given_was_used = true;
        TRY(attach(finder, pid, image));
    }
    return NULL;
}

static ha_error *try_file(struct finder *finder, const char *root, const char *folder,
                          const char *name, struct ha_blob *file)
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
        return ha_warn_instead(absent ? NULL : &finder->subject->warnings, error);
    }
    struct stat status;
    if (!ha_trust_found_file(path, &file->status, stat(folder, &status) ? NULL : &status, geteuid(),
                             &finder->subject->warnings))
        ha_blob_deinit(file);
    return ha_note_file_read(finder->subject, &file->status);
}

enum { PLACES = 7 };

/* Each is a root and a folder in it. It is skipped if either is NULL. */
struct places {
    const char *at[PLACES][2];
};

static struct places places_of(const struct ha_search *search, const char *dump_folder)
{
    const char *symfs = search->options->symfs;
    return (struct places){{
        {symfs, dump_folder},
        {symfs, "/tmp"},
        {symfs, ""},
        {"", dump_folder},
        {"", search->folder},
        {"", ha_temporary_folder()},
        {"", "/tmp"},
    }};
}

static ha_error *find_file(struct finder *finder, const struct process *process, const char *name,
                           struct ha_blob *file)
{
    struct places places = places_of(finder->search, process->folder);
    for (size_t i = 0; i < PLACES; i++)
        TRY(try_file(finder, places.at[i][0], places.at[i][1], name, file));
    return NULL;
}

/* With many processes, listing the folders is quicker than trying each one's names. */
static ha_error *list_usual_places(struct finder *finder, struct ha_map *pids)
{
    enum { MANY_PROCESSES = 64 };
    struct places places = places_of(finder->search, NULL);
    bool is_complete =
        !finder->search->is_own && finder->profile->processes.sampled.count >= MANY_PROCESSES;
    for (size_t i = 0; is_complete && i < PLACES; i++) {
        if (places.at[i][0] && places.at[i][1])
            TRY(ha_list_jit_files(places.at[i][0], places.at[i][1], pids, &is_complete));
    }
    finder->pids_with_files = is_complete ? pids : NULL;
    return NULL;
}

static bool may_have_files(const struct finder *finder, const struct process *process)
{
    return !finder->search->is_own &&
           (process->folder || !finder->pids_with_files ||
            ha_map_get(finder->pids_with_files, process->own_pid, 0) != HA_NONE);
}

/* A file that cannot be read is worth a warning only: the samples are still there. */
static ha_error *read_file(struct finder *finder, struct ha_image *image,
                           const struct ha_blob *file, bool is_dump)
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
        ha_warn(&finder->subject->warnings, "%s: %s", file->name, *message);
    return NULL;
}

/* `perf inject` wraps each function of a dump in an ELF file, and maps that where the code was. */
static ha_error *read_injected(struct finder *finder, const struct ha_recorded_mapping *mapping,
                               struct ha_image *image)
{
    HA_SCOPED(ha_found_binary_deinit) struct ha_found_binary found = {0};
    TRY(ha_find_binary(finder->search, ha_wanted_of(object_of(finder, mapping)), &found));
    if (!found.image || !has_code(found.image)) {
        ha_warn(&finder->subject->warnings,
                "%s: files that `perf inject` wrote (jitted-%u-*.so) are missing; put them, or the "
                "JIT dump, beside it",
                finder->profile->name, image->pid);
        return NULL;
    }
    const struct ha_symbol *symbol = &found.image->symbols.items[0];
    image->arch = found.image->arch;
    struct ha_symbol added = {.address = mapping->start,
                              .size = HA_MIN(symbol->size, mapping->end - mapping->start),
                              .born = mapping->moment.time,
                              .arch = symbol->arch,
                              .has_address = true,
                              .has_size = true};
    TRY(ha_name_jit_symbol(&image->arena, ha_str_of(symbol->name), &added));
    NEED(added.bytes = ha_arena_copy(&image->arena, symbol->bytes, added.size, 1));
    NEED(ha_vec_push(&image->symbols, added));
    return NULL;
}

static ha_error *read_dump(struct finder *finder, const struct process *process,
                           const struct ha_blob *dump, struct ha_image *image)
{
    if (dump->size)
        return read_file(finder, image, dump, true);
    for (size_t i = 0; i < process->file_count; i++) {
        if (object_of(finder, &process->files[i])->kind == HA_OBJECT_INJECTED)
            TRY(read_injected(finder, &process->files[i], image));
    }
    return ha_image_index(image);
}

static ha_error *attach_found(struct finder *finder, const struct process *process, bool wants_dump,
                              bool wants_map)
{
    uint64_t folder = process->folder ? ha_hash_str(ha_str_of(process->folder)) : 0;
    uint32_t known = ha_map_get(finder->image_of_own_pid, process->own_pid, folder);
    if (known != HA_NONE)
        return attach(finder, process->pid, finder->subject->images.items[known]);
    HA_AUTO_BLOB struct ha_blob dump = {0};
    HA_AUTO_BLOB struct ha_blob map = {0};
    struct ha_jit_file_name dump_name = ha_jit_file_name(HA_JIT_FILE_DUMP, process->own_pid);
    struct ha_jit_file_name map_name = ha_jit_file_name(HA_JIT_FILE_MAP, process->own_pid);
    if (wants_dump)
        TRY(find_file(finder, process, dump_name.text, &dump));
    if (wants_map)
        TRY(find_file(finder, process, map_name.text, &map));
    const char *path = dump.name ? dump.name : map.name ? map.name : dump_name.text;
    HA_AUTO_IMAGE struct ha_image *image = NULL;
    NEED(image = ha_jit_image_create(path, process->pid, finder->search->options));
    image->arch = finder->profile->arch;
    if (wants_dump)
        TRY(read_dump(finder, process, &dump, image));
    TRY(read_file(finder, image, &map, false));
    TRY(ha_number_versions(image));
    if (!image->symbols.count)
        return NULL;
    uint32_t *index = ha_map_place(finder->image_of_own_pid, process->own_pid, folder);
    NEED(index);
    *index = (uint32_t)finder->subject->images.count;
    struct ha_image *found = HA_TAKE(image);
    TRY(ha_subject_add_image(finder->subject, found));
    return attach(finder, process->pid, found);
}

static ha_error *attach_to_process(struct finder *finder, uint32_t pid)
{
    struct process process;
    TRY(describe_process(finder, pid, &process));
    const uint32_t owners[] = {pid, process.own_pid, 0};
    bool has_dump = false, has_map = false;
    for (size_t i = 0; i < HA_COUNT(owners) && !has_dump; i++)
        TRY(attach_given(finder, pid, owners[i], true, &has_dump));
    for (size_t i = 0; i < HA_COUNT(owners) && !has_map; i++)
        TRY(attach_given(finder, pid, owners[i], false, &has_map));
    return may_have_files(finder, &process) ? attach_found(finder, &process, !has_dump, !has_map)
                                            : NULL;
}

/* The pid that all given JIT files have, or HA_NONE. */
static uint32_t sole_given_pid(const struct finder *finder)
{
    uint32_t pid = HA_NONE;
    for (size_t i = 0; i < finder->search->given_images; i++) {
        const struct ha_image *image = finder->subject->images.items[i];
        if (image->kind == HA_IMAGE_JIT && pid != HA_NONE && image->pid != pid)
            return HA_NONE;
        if (image->kind == HA_IMAGE_JIT)
            pid = image->pid;
    }
    return pid;
}

/* A runtime in a container names its map after a pid that the recording never saw. */
static ha_error *attach_unclaimed(struct finder *finder)
{
    uint32_t owner = sole_given_pid(finder);
    if (owner == HA_NONE)
        return NULL;
    ha_warn(&finder->subject->warnings,
            "%s: has no samples of process %u, whose JIT code was given; matching by address alone",
            finder->profile->name, owner);
    bool found;
    ha_vec_each (pid, &finder->profile->processes.sampled) {
        TRY(attach_given(finder, *pid, owner, true, &found));
        TRY(attach_given(finder, *pid, owner, false, &found));
    }
    return NULL;
}

ha_error *ha_find_jit_code(ha_subject *subject, const struct ha_search *search,
                           struct ha_perf_data *profile)
{
    HA_AUTO_FREE struct ha_map found = {0};
    HA_AUTO_FREE struct ha_map pids = {0};
    struct finder finder = {subject, search, profile, false, &found};
    TRY(list_usual_places(&finder, &pids));
    ha_vec_each (pid, &profile->processes.sampled)
        TRY(attach_to_process(&finder, *pid));
    return finder.given_was_used || found.count || search->is_own ? NULL
                                                                  : attach_unclaimed(&finder);
}
