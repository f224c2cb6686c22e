#include "live/jit_files.h"

#include "base/limits.h"
#include "input/search/jit_files.h"
#include "sampler/clock.h"

#include <fcntl.h>
#include <stdio.h>

/* File times are coarse, and a start time is known only to the second. */
enum { CLOCK_SLACK_SECONDS = 2 };

static bool stat_folder(const struct ha_process *process, const char *path, struct stat *status)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(ha_basename(path) - path), path);
    bool is_foreign = process->root_fd >= 0;
    return fstatat(is_foreign ? process->root_fd : AT_FDCWD, folder + is_foreign, status, 0) == 0;
}

/* An earlier process may have had the same id. */
static bool is_its_own(const struct ha_program *program, int fd, const char *path)
{
    const struct ha_process *process = &program->process;
    time_t started = process->started ? process->started : program->live->began;
    struct stat file, folder;
    return fstat(fd, &file) == 0 && file.st_mtime + CLOCK_SLACK_SECONDS >= started &&
           ha_trust_found_file(path, &file, stat_folder(process, path, &folder) ? &folder : NULL,
                               process->uid, program->live->warnings);
}

static ha_error *try_path(struct ha_program *program, struct ha_live_file *file, const char *path)
{
    if (file->path)
        return NULL;
    int fd = ha_process_open(&program->process, path);
    if (fd < 0)
        return NULL;
    bool trusted = is_its_own(program, fd, path);
    if (!trusted || !(file->path = strdup(path))) {
        close(fd);
        return trusted ? ha_fail_memory() : NULL;
    }
    file->fd = fd;
    return ha_program_need_image(program, path);
}

ha_error *ha_notice_dump(struct ha_program *program, const char *path, uint32_t own_pid)
{
    if (!program->process.started)
        program->process.inner_pid = own_pid;
    return try_path(program, &program->dump, path);
}

static ha_error *try_folder(struct ha_program *program, struct ha_live_file *file, ha_str folder,
                            const char *name)
{
    char path[PATH_MAX];
    int size = snprintf(path, sizeof path, "%.*s/%s", HA_STR_ARGS(folder), name);
    return size < PATH_MAX ? try_path(program, file, path) : NULL;
}

/*
 * A dump announces itself by being mapped, but a short-lived process may be gone before that is
 * seen.
 */
static ha_error *find_dump(struct ha_program *program)
{
    const char *folder = program->live->setup.folder;
    struct ha_jit_file_name name = ha_jit_file_name(HA_JIT_FILE_DUMP, program->process.inner_pid);
    return folder ? try_folder(program, &program->dump, ha_str_of(folder), name.text) : NULL;
}

static ha_error *find_map(struct ha_program *program)
{
    struct ha_jit_file_name file_name =
        ha_jit_file_name(HA_JIT_FILE_MAP, program->process.inner_pid);
    const char *name = file_name.text, *folder = program->live->setup.folder,
               *dump = program->dump.path;
    struct ha_live_file *map = &program->map;
    char path[PATH_MAX];
    if (folder)
        TRY(try_folder(program, map, ha_str_of(folder), name));
    if (dump)
        TRY(try_folder(program, map, (ha_str){dump, (size_t)(ha_basename(dump) - dump) - 1}, name));
    TRY(try_folder(program, map, ha_str_of("/tmp"), name));
    bool may_be_open = !map->path && !map->sought;
    map->sought = true;
    if (may_be_open && ha_process_find_open_file(&program->process, name, path))
        TRY(try_path(program, map, path));
    return NULL;
}

/* The file is copied, because a mapping of it would fault if its writer emptied it. */
static ha_error *fetch(struct ha_live_file *file, bool *grew)
{
    struct ha_buffer *unread = &file->unread;
    struct stat status;
    *grew = false;
    if (!file->path || file->abandoned || fstat(file->fd, &status) != 0)
        return NULL;
    uint64_t size = HA_MIN((uint64_t)status.st_size, HA_MAX_UNPACKED_BYTES);
    for (uint64_t at; (at = file->progress.offset + unread->size) < size;) {
        NEED(ha_buffer_reserve(unread, size - at));
        ssize_t got = pread(file->fd, unread->data + unread->size, size - at, (off_t)at);
        if (got <= 0)
            break;
        unread->size += (size_t)got;
        *grew = true;
    }
    return NULL;
}

static ha_error *parse(struct ha_program *program, struct ha_live_file *file, bool last)
{
    HA_AUTO_WARNINGS struct ha_warnings warnings = {0};
    ha_str text = ha_buffer_str(&file->unread);
    uint64_t start = file->progress.offset;
    ha_error *error = file == &program->map
                          ? ha_perf_map_read(program->image, text, &file->progress, &warnings)
                          : ha_jitdump_read(program->image, ha_cursor_of(text.data, text.size),
                                            &file->progress, &warnings);
    text = ha_str_from(text, file->progress.offset - start);
    file->unread.size = text.size;
    memmove(file->unread.data, text.data, text.size);
    file->abandoned = error != NULL;
    const char *name = ha_basename(file->path);
    if (last || !file->progress.cut_off)
        ha_vec_each (warning, &warnings.list)
            ha_warn(program->live->warnings, "%s: %s", name, *warning);
    return ha_warn_instead(program->live->warnings, ha_error_prefix(error, "%s", name));
}

static ha_error *follow(struct ha_program *program, struct ha_live_file *file, bool last)
{
    bool grew;
    TRY(fetch(file, &grew));
    if (!grew)
        return NULL;
    size_t known = program->image->symbols.count;
    uint64_t now = ha_now();
    TRY(parse(program, file, last));
    if (program->dump.path)
        return NULL;
    /* A map has no times, but when a line was first seen helps where addresses are used again. */
    for (size_t i = known; i < program->image->symbols.count; i++)
        program->image->symbols.items[i].born = now;
    return NULL;
}

ha_error *ha_read_jit_files(struct ha_program *program, bool last)
{
    TRY(find_dump(program));
    const struct ha_live_file *dump = &program->dump;
    uint64_t before = dump->progress.offset;
    TRY(follow(program, &program->dump, last));
    /* A dump that stays cut off waits for its writer's buffer to fill, and the map is ahead of it.
     */
    bool is_stuck = dump->progress.cut_off && dump->progress.offset == before;
    if (dump->progress.offset && !is_stuck && !dump->abandoned && !last)
        return NULL;
    TRY(find_map(program));
    return follow(program, &program->map, last);
}
