/* Finds the jitdump and the perf map of a running process, and follows them as they grow. */
#include "base/limits.h"
#include "pipeline/live/process.h"
#include "record/clock.h"

#include <stdio.h>

/* File times are coarse, and a start time is known only to the second. */
enum { CLOCK_SLACK_SECONDS = 2 };

/* The process id in a name like "jit-123.dump". */
static bool dump_pid(const char *path, uint64_t *pid)
{
    ha_str name = ha_str_of(ha_basename(path));
    return ha_str_skip(&name, "jit-") && ha_str_number(&name, 10, pid) && ha_str_is(name, ".dump");
}

bool ha_live_is_dump(const char *path)
{
    uint64_t pid;
    return dump_pid(path, &pid);
}

/* Anyone can leave a file in /tmp, and an earlier process may have had the same id. */
static bool is_its_own(const struct ha_live_process *live, int fd, const char *path)
{
    const struct ha_process *process = &live->process;
    time_t started = process->started ? process->started : live->shared->began;
    struct stat status;
    if (fstat(fd, &status) != 0 || status.st_mtime + CLOCK_SLACK_SECONDS < started)
        return false;
    if (status.st_uid == process->uid || status.st_uid == geteuid() || status.st_uid == 0)
        return true;
    ha_warn(live->shared->warnings, "%s: ignored, because it belongs to another user", path);
    return false;
}

static ha_error *try_path(struct ha_live_process *live, struct ha_live_file *file, const char *path)
{
    if (file->path)
        return NULL;
    int fd = ha_process_open(&live->process, path);
    if (fd < 0)
        return NULL;
    bool trusted = is_its_own(live, fd, path);
    if (!trusted || !(file->path = strdup(path))) {
        close(fd);
        return trusted ? ha_fail_memory() : NULL;
    }
    file->fd = fd;
    if (!live->image) {
        NEED(live->image = ha_jit_image_create(path, live->process.pid));
        live->image->arch = ha_arch_host();
    }
    return NULL;
}

ha_error *ha_live_notice_dump(struct ha_live_process *live, const char *path)
{
    uint64_t pid;
    if (!dump_pid(path, &pid))
        return NULL;
    if (!live->process.started)
        live->process.inner_pid = (uint32_t)pid;
    return try_path(live, &live->dump, path);
}

static ha_error *try_folder(struct ha_live_process *live, struct ha_live_file *file, ha_str folder,
                            const char *name)
{
    char path[PATH_MAX];
    int size = snprintf(path, sizeof path, "%.*s/%s", HA_STR_ARGS(folder), name);
    return size < PATH_MAX ? try_path(live, file, path) : NULL;
}

/* A dump announces itself by being mapped, but a short-lived process may be gone before that is
 * seen. */
static ha_error *find_dump(struct ha_live_process *live)
{
    char name[32];
    const char *folder = live->shared->folder;
    snprintf(name, sizeof name, "jit-%u.dump", live->process.inner_pid);
    return folder ? try_folder(live, &live->dump, ha_str_of(folder), name) : NULL;
}

static ha_error *find_map(struct ha_live_process *live)
{
    char name[32], path[PATH_MAX];
    const char *folder = live->shared->folder, *dump = live->dump.path;
    struct ha_live_file *map = &live->map;
    snprintf(name, sizeof name, "perf-%u.map", live->process.inner_pid);
    if (folder)
        TRY(try_folder(live, map, ha_str_of(folder), name));
    if (dump)
        TRY(try_folder(live, map, (ha_str){dump, (size_t)(ha_basename(dump) - dump) - 1}, name));
    TRY(try_folder(live, map, ha_str_of("/tmp"), name));
    bool may_be_open = !map->path && !map->sought;
    map->sought = true;
    if (may_be_open && ha_process_find_open_file(&live->process, name, path))
        TRY(try_path(live, map, path));
    return NULL;
}

/* The file is copied, because a mapping of it would fault if its writer emptied it. */
static ha_error *fetch(struct ha_live_file *file, bool *grew)
{
    struct ha_buffer *contents = &file->contents;
    struct stat status;
    *grew = false;
    if (!file->path || file->abandoned || fstat(file->fd, &status) != 0)
        return NULL;
    size_t size = HA_MIN((uint64_t)status.st_size, HA_MAX_UNPACKED_BYTES);
    while (contents->size < size) {
        size_t more = size - contents->size;
        NEED(ha_buffer_reserve(contents, more));
        ssize_t got = pread(file->fd, contents->data + contents->size, more, (off_t)contents->size);
        if (got <= 0)
            break;
        contents->size += (size_t)got;
        *grew = true;
    }
    return NULL;
}

static ha_error *parse(struct ha_live_process *live, struct ha_live_file *file, bool last)
{
    enum { DUMP_HEADER_SIZE = 40 };
    HA_AUTO_WARNINGS struct ha_warnings warnings = {0};
    ha_str text = ha_buffer_str(&file->contents);
    ha_error *error = NULL;
    if (file == &live->map)
        error = ha_perf_map_read(live->image, text, &file->progress, &warnings);
    else if (text.size >= DUMP_HEADER_SIZE)
        error = ha_jitdump_read(live->image, ha_cursor_of(text.data, text.size), &file->progress,
                                &warnings);
    file->abandoned = error != NULL;
    const char *name = ha_basename(file->path);
    if (last || !file->progress.cut_off)
        ha_vec_each (warning, &warnings.list)
            ha_warn(live->shared->warnings, "%s: %s", name, *warning);
    return ha_warn_instead(live->shared->warnings, ha_error_prefix(error, "%s", name));
}

static ha_error *follow(struct ha_live_process *live, struct ha_live_file *file, bool last)
{
    bool grew;
    TRY(fetch(file, &grew));
    if (!grew)
        return NULL;
    size_t known = live->image->symbols.count;
    uint64_t now = ha_now();
    TRY(parse(live, file, last));
    if (live->dump.path)
        return NULL;
    /* A map has no times, but when a line was first seen helps where addresses are used again. */
    for (size_t i = known; i < live->image->symbols.count; i++)
        live->image->symbols.items[i].born = now;
    return NULL;
}

ha_error *ha_live_read_files(struct ha_live_process *live, bool last)
{
    TRY(find_dump(live));
    TRY(follow(live, &live->dump, last));
    const struct ha_live_file *dump = &live->dump;
    bool dump_is_whole = dump->progress.offset && !dump->progress.cut_off && !dump->abandoned;
    if (dump_is_whole && !last)
        return NULL;
    TRY(find_map(live));
    return follow(live, &live->map, last);
}

static void close_file(struct ha_live_file *file)
{
    if (file->path)
        close(file->fd);
    free(file->path);
    ha_buffer_deinit(&file->contents);
    *file = (struct ha_live_file){0};
}

void ha_live_close_files(struct ha_live_process *live)
{
    close_file(&live->dump);
    close_file(&live->map);
}
