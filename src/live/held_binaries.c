
#include "live/held_binaries.h"

#include "image/elf.h"
#include "sampler/process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

/* Each takes a file descriptor. */
enum { MAX_HELD = 256 };

struct ha_held_binary {
    int fd;
    const char *path;
};

static bool is_same_file(const struct stat *a, const char *path)
{
    struct stat b;
    return stat(path, &b) == 0 && a->st_dev == b.st_dev && a->st_ino == b.st_ino;
}

/* Root can open whatever is mapped; others, of deleted files, only the program itself. */
static int open_deleted(const struct ha_observed_mapping *mapping, ha_str path)
{
    char link[96], target[PATH_MAX];
    snprintf(link, sizeof link, "/proc/%u/exe", mapping->pid);
    ssize_t size = readlink(link, target, sizeof target);
    ha_str program = {target, size > 0 ? (size_t)size : 0};
    if (!ha_str_same(ha_str_slice(program, 0, path.size), path) ||
        !ha_str_is(ha_str_from(program, path.size), " (deleted)"))
        snprintf(link, sizeof link, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
                 mapping->start, mapping->start + mapping->size);
    struct stat status;
    return stat(link, &status) == 0 && S_ISREG(status.st_mode) ? open(link, O_RDONLY | O_CLOEXEC)
                                                               : -1;
}

static int open_mapped(const struct ha_observed_mapping *mapping, ha_str path)
{
    char root[32];
    snprintf(root, sizeof root, "/proc/%u/root", mapping->pid);
    HA_SCOPED(ha_process_deinit) struct ha_process process = HA_PROCESS_INIT;
    process.root_fd = open(root, O_PATH | O_CLOEXEC);
    int fd = ha_process_open(&process, mapping->path);
    return fd >= 0 ? fd : open_deleted(mapping, path);
}

/* Leaves the file alone if it is held already. */
static ha_error *hold(struct ha_binary_watch *watch, int fd, ha_str path)
{
    struct stat status;
    if (fstat(fd, &status))
        return NULL;
    uint32_t *is_held = ha_map_place(&watch->is_held, status.st_ino, status.st_dev);
    NEED(is_held);
    if (*is_held != HA_NONE)
        return NULL;
    *is_held = true;
    const char *name = ha_arena_str(&watch->arena, path);
    NEED(name &&
         ha_vec_push(&watch->held, (struct ha_held_binary){fcntl(fd, F_DUPFD_CLOEXEC, 0), name}));
    return NULL;
}

static ha_error *on_mapping(void *self, const struct ha_observed_mapping *mapping)
{
    struct ha_binary_watch *watch = self;
    ha_str path = ha_str_of(mapping->path);
    if (path.data[0] != '/' || ha_is_anonymous_memory(path) || watch->held.count == MAX_HELD)
        return NULL;
    path.size = ha_str_find(path, " (deleted)");
    HA_AUTO_CLOSE int fd = open_mapped(mapping, path);
    return fd < 0 ? NULL : hold(watch, fd, path);
}

struct ha_observer ha_binary_watch_observer(struct ha_binary_watch *watch)
{
    return (struct ha_observer){watch, .mapping = on_mapping};
}

static ha_error *give(const struct ha_held_binary *binary, struct ha_loader *loader)
{
    HA_AUTO_BLOB struct ha_blob blob = {0};
    TRY(ha_blob_open_fd(binary->fd, binary->path, &blob));
    if (!ha_elf_recognise(ha_blob_cursor(&blob)))
        return NULL;
    struct ha_image *image;
    TRY(ha_elf_open(&blob, loader->options, NULL, &image));
    return ha_subject_add_image(loader->subject, image);
}

ha_error *ha_binary_watch_finish(struct ha_binary_watch *watch, struct ha_loader *loader)
{
    ha_vec_each (binary, &watch->held) {
        struct stat status;
        /* One that cannot be read is reported as missing, if it was sampled at all. */
        if (fstat(binary->fd, &status) == 0 && !is_same_file(&status, binary->path))
            TRY(ha_warn_instead(NULL, give(binary, loader)));
    }
    loader->given_images = loader->subject->images.count;
    return NULL;
}

void ha_binary_watch_deinit(struct ha_binary_watch *watch)
{
    ha_vec_each (binary, &watch->held)
        ha_close_at(&binary->fd);
    ha_vec_free(&watch->held);
    ha_map_deinit(&watch->is_held);
    ha_arena_deinit(&watch->arena);
}
