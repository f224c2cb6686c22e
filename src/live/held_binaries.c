/*
 * An open file keeps a binary that is removed or renamed over. One that is written over needs a
 * copy, which is taken when it is first sampled.
 */
#include "live/held_binaries.h"

#include "base/pages.h"
#include "image/elf.h"
#include "live/mapped_file.h"
#include "runtime/memory.h"

#include <elf.h>
#include <fcntl.h>

enum { MAX_OPEN_FILES = 256, LARGEST_COPY = 64 << 20, ALL_COPIES = 256 << 20 };

/* In place of a process's last use, from an exec until the program's own mapping. */
#define STARTING (HA_NONE - 1)

struct ha_held_binary {
    const char *path;
    struct stat status; /* zero if it could not be opened */
    int fd;             /* or -1 */
    bool needs_copy;
    struct ha_blob copy;
};

/* A process has mapped a binary that is worth a copy. */
struct ha_held_use {
    uint64_t start, size; /* of the samples that call for the copy */
    uint32_t binary;
    uint32_t earlier; /* the process's use before this one, or HA_NONE */
};

static bool is_same_state(const struct stat *a, const struct stat *b)
{
    return ha_is_same_file(a, b) && a->st_size == b->st_size &&
           ha_compare_times(a->st_mtim, b->st_mtim) == 0;
}

static bool is_intact(const struct ha_held_binary *binary)
{
    struct stat now;
    return fstat(binary->fd, &now) == 0 && is_same_state(&now, &binary->status);
}

/* Installers put runtimes into hidden folders of the home, such as ~/.dotnet and ~/.sdkman. */
static bool is_installed(ha_str path)
{
    const char *home = getenv("HOME");
    return ha_path_is_of_system(path) ||
           (home && ha_str_skip(&path, home) && ha_str_starts(path, "/.") &&
            ha_str_has(ha_str_basename(path), ".so"));
}

static bool is_worth_a_copy(const struct ha_held_binary *binary)
{
    char start[SELFMAG];
    return binary->status.st_size <= LARGEST_COPY && !is_installed(ha_str_of(binary->path)) &&
           access(binary->path, W_OK) == 0 && pread(binary->fd, start, SELFMAG, 0) == SELFMAG &&
           memcmp(start, ELFMAG, SELFMAG) == 0;
}

/* Takes `fd` if it is needed. */
static ha_error *hold(struct ha_binary_watch *watch, int *fd, ha_str path, uint32_t *index)
{
    struct ha_held_binary binary = {.fd = -1};
    const struct stat *status = &binary.status;
    fstat(*fd, &binary.status);
    uint64_t time =
        ha_hash_mix((uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec);
    uint32_t *known =
        ha_map_place(&watch->held_of_state, ha_hash_mix(ha_hash_str(path), status->st_ino),
                     ha_hash_mix(ha_hash_mix(time, (uint64_t)status->st_size), status->st_dev));
    NEED(known && ha_vec_reserve(&watch->held, watch->held.count + 1));
    if (*known == HA_NONE) {
        NEED(binary.path = ha_arena_str(&watch->arena, path));
        if (*fd >= 0 && watch->open_files < MAX_OPEN_FILES) {
            binary.fd = *fd;
            *fd = -1;
            watch->open_files++;
            binary.needs_copy = is_worth_a_copy(&binary);
        }
        *known = (uint32_t)watch->held.count++;
        watch->held.items[*known] = binary;
    }
    *index = *known;
    return NULL;
}

static ha_error *add_use(struct ha_binary_watch *watch, const struct ha_observed_mapping *mapping,
                         uint32_t binary)
{
    uint32_t *last = ha_map_place(&watch->last_use_of_pid, mapping->pid, 0);
    NEED(last);
    bool is_program = *last == STARTING;
    if (is_program)
        *last = HA_NONE;
    /* The kernel lets nobody write to the command's own program while it runs. */
    if (!watch->held.items[binary].needs_copy || (is_program && mapping->pid == watch->first_pid))
        return NULL;
    /* A program is in every stack, wherever the sample is. */
    struct ha_held_use use = {is_program ? 0 : mapping->start,
                              is_program ? UINT64_MAX : mapping->size, binary, *last};
    NEED(ha_vec_push(&watch->uses, use));
    *last = (uint32_t)watch->uses.count - 1;
    return NULL;
}

static ha_error *on_mapping(void *self, const struct ha_observed_mapping *mapping)
{
    struct ha_binary_watch *watch = self;
    ha_str path = ha_str_of(mapping->path);
    if (path.data[0] != '/' || ha_is_anonymous_memory(path))
        return NULL;
    path = ha_without_deleted(path);
    HA_AUTO_CLOSE int fd = ha_open_mapped_file(mapping);
    uint32_t *index = ha_map_place(&watch->earlier.file_of_mapping,
                                   ha_mapping_key(mapping->pid, mapping->start), mapping->time);
    NEED(index);
    TRY(hold(watch, &fd, path, index));
    return add_use(watch, mapping, *index);
}

static ha_error *set_last_use(struct ha_binary_watch *watch, uint32_t pid, uint32_t use)
{
    uint32_t *last = ha_map_place(&watch->last_use_of_pid, pid, 0);
    NEED(last);
    *last = use;
    return NULL;
}

static ha_error *on_fork(void *self, uint32_t pid, uint32_t parent)
{
    struct ha_binary_watch *watch = self;
    return set_last_use(watch, pid, ha_map_get(&watch->last_use_of_pid, parent, 0));
}

static ha_error *on_exec(void *self, uint32_t pid, uint64_t time)
{
    struct ha_binary_watch *watch = self;
    if (!watch->first_pid)
        watch->first_pid = pid;
    return set_last_use(watch, pid, STARTING);
}

static ha_error *copy(struct ha_binary_watch *watch, struct ha_held_binary *binary)
{
    size_t size = (size_t)binary->status.st_size;
    binary->needs_copy = false;
    if (watch->copied_bytes + size > ALL_COPIES)
        return NULL;
    HA_AUTO_FREE void *bytes = malloc(size);
    NEED(bytes);
    ha_prefer_huge_pages(bytes, size);
    if (pread(binary->fd, bytes, size, 0) != (ssize_t)size || !is_intact(binary))
        return NULL;
    TRY(ha_blob_borrow(bytes, size, binary->path, &binary->copy));
    bytes = NULL;
    binary->copy.storage = HA_BLOB_HEAP;
    binary->copy.status = binary->status;
    watch->copied_bytes += size;
    watch->open_files--;
    ha_close_at(&binary->fd);
    return NULL;
}

static ha_error *on_sample(void *self, const struct ha_observed_sample *sample)
{
    struct ha_binary_watch *watch = self;
    for (uint32_t index = ha_map_get(&watch->last_use_of_pid, sample->pid, 0); index < STARTING;) {
        const struct ha_held_use *use = &watch->uses.items[index];
        struct ha_held_binary *binary = &watch->held.items[use->binary];
        if (binary->needs_copy && sample->address - use->start < use->size)
            TRY(copy(watch, binary));
        index = use->earlier;
    }
    return NULL;
}

struct ha_observer ha_binary_watch_observer(struct ha_binary_watch *watch)
{
    return (struct ha_observer){watch, .mapping = on_mapping, .fork = on_fork, .exec = on_exec,
                                .sample = on_sample};
}

/* The image of an earlier binary of the same path and contents, or NULL. */
static struct ha_image *find_twin(const struct ha_binary_watch *watch, const struct ha_blob *blob)
{
    ha_vec_each (file, &watch->earlier.files) {
        const struct ha_image *image = file->image;
        if (image && strcmp(image->path, blob->name) == 0 &&
            ha_str_same(ha_blob_str(&image->blob), ha_blob_str(blob)))
            return file->image;
    }
    return NULL;
}

static ha_error *recover(const struct ha_binary_watch *watch, struct ha_held_binary *binary,
                         struct ha_loader *loader, struct ha_earlier_file *file)
{
    HA_AUTO_BLOB struct ha_blob blob = ha_blob_take(&binary->copy);
    HA_AUTO_BLOB struct ha_blob present = {0};
    if (!blob.data && is_intact(binary))
        TRY(ha_blob_open_fd(binary->fd, binary->path, &blob));
    TRY(ha_warn_instead(NULL, ha_blob_open_file(binary->path, &present)));
    /* With nothing in its place, the search says that it is missing. */
    file->is_lost = !blob.data && present.data;
    if (!blob.data || !ha_elf_recognise(ha_blob_cursor(&blob)) ||
        ha_str_same(ha_blob_str(&blob), ha_blob_str(&present)) ||
        (file->image = find_twin(watch, &blob)))
        return NULL;
    struct ha_image *image;
    blob.status.st_mode = 0; /* its path says nothing about it any more */
    TRY(ha_elf_open(&blob, loader->options, NULL, &image));
    TRY(ha_subject_add_image(loader->subject, image));
    file->image = image;
    return NULL;
}

ha_error *ha_binary_watch_finish(struct ha_binary_watch *watch, struct ha_loader *loader)
{
    ha_vec_each (binary, &watch->held) {
        struct ha_earlier_file file = {0};
        struct stat now;
        if (stat(binary->path, &now) || !is_same_state(&now, &binary->status))
            TRY(ha_warn_instead(NULL, recover(watch, binary, loader, &file)));
        NEED(ha_vec_push(&watch->earlier.files, file));
    }
    return NULL;
}

void ha_binary_watch_deinit(struct ha_binary_watch *watch)
{
    ha_vec_each (binary, &watch->held) {
        ha_close_at(&binary->fd);
        ha_blob_deinit(&binary->copy);
    }
    ha_vec_free(&watch->held);
    ha_map_deinit(&watch->held_of_state);
    ha_vec_free(&watch->uses);
    ha_map_deinit(&watch->last_use_of_pid);
    ha_vec_free(&watch->earlier.files);
    ha_map_deinit(&watch->earlier.file_of_mapping);
    ha_arena_deinit(&watch->arena);
}
