#include "sampler/process.h"

#include "base/blob.h"

#include "sampler/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>

static int open_in_proc(uint32_t pid, const char *name, int flags)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
    return open(path, flags | O_CLOEXEC);
}

/* Leaves the blob empty if the process is gone. */
static void read_in_proc(uint32_t pid, const char *name, struct ha_blob *blob)
{
    HA_AUTO_CLOSE int fd = open_in_proc(pid, name, O_RDONLY);
    if (fd >= 0)
        ha_error_destroy(ha_blob_open_fd(fd, name, blob));
}

/* Sets `value` to the last number on the line, if there is one. */
static void take_last_number(ha_str line, uint32_t *value)
{
    uint64_t number;
    for (ha_str word = ha_str_word(&line); word.size; word = ha_str_word(&line))
        if (ha_str_number(&word, 10, &number))
            *value = (uint32_t)number;
}

static void read_identity(struct ha_process *process)
{
    HA_AUTO_BLOB struct ha_blob status = {0};
    read_in_proc(process->pid, "status", &status);
    for (ha_str rest = ha_blob_str(&status); rest.size;) {
        ha_str line = ha_str_cut(&rest, '\n');
        if (ha_str_skip(&line, "NSpid:"))
            take_last_number(line, &process->inner_pid);
        else if (ha_str_skip(&line, "Uid:"))
            take_last_number(line, &process->uid);
    }
}

static void read_start_time(struct ha_process *process)
{
    enum { START_TIME_FIELD = 20 }; /* counted from the end of the program's name */
    HA_AUTO_BLOB struct ha_blob stat = {0};
    read_in_proc(process->pid, "stat", &stat);
    const uint8_t *name_end = stat.size ? memrchr(stat.data, ')', stat.size) : NULL;
    if (!name_end)
        return;
    ha_str rest = ha_str_from(ha_blob_str(&stat), (size_t)(name_end - stat.data) + 1), word = {0};
    for (int field = 0; field < START_TIME_FIELD; field++)
        word = ha_str_word(&rest);
    uint64_t ticks;
    struct timespec up;
    if (ha_str_number(&word, 10, &ticks) && clock_gettime(CLOCK_BOOTTIME, &up) == 0)
        process->started = time(NULL) - up.tv_sec + (time_t)ticks / sysconf(_SC_CLK_TCK);
}

static bool same_in_proc(uint32_t pid, const char *name)
{
    char theirs[64], ours[64];
    struct stat a, b;
    snprintf(theirs, sizeof theirs, "/proc/%u/%s", pid, name);
    snprintf(ours, sizeof ours, "/proc/self/%s", name);
    return stat(theirs, &a) == 0 && stat(ours, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* A build can start thousands of processes, so no descriptor is held where none is needed. */
static int open_foreign_root(uint32_t pid)
{
    if (same_in_proc(pid, "root") && same_in_proc(pid, "ns/mnt"))
        return -1;
    return open_in_proc(pid, "root", O_PATH | O_DIRECTORY);
}

void ha_process_init(struct ha_process *process, uint32_t pid)
{
    *process =
        (struct ha_process){.pid = pid, .inner_pid = pid, .uid = geteuid(), .remapped = true};
    process->memory_fd = open_in_proc(pid, "mem", O_RDONLY);
    process->memory_errno = process->memory_fd < 0 ? errno : 0;
    process->root_fd = open_foreign_root(pid);
    read_identity(process);
    read_start_time(process);
}

void ha_process_close_memory(struct ha_process *process)
{
    ha_close_at(&process->memory_fd);
}

void ha_process_deinit(struct ha_process *process)
{
    ha_process_close_memory(process);
    ha_close_at(&process->root_fd);
    ha_vec_free(&process->mappings);
    ha_arena_deinit(&process->paths);
}

bool ha_process_read(const struct ha_process *process, uint64_t address, void *bytes, size_t size)
{
    if (process->gives_way_until && ha_now() < process->gives_way_until)
        sched_yield();
    return process->memory_fd >= 0 && address <= INT64_MAX &&
           pread(process->memory_fd, bytes, size, (off_t)address) == (ssize_t)size;
}

/* Parses "START-END rwxp OFFSET DEVICE INODE PATH", and leaves the path in `line`. */
static bool parse_mapping(ha_str *line, struct ha_mapping *mapping)
{
    ha_str range = ha_str_word(line), rights = ha_str_word(line), offset = ha_str_word(line);
    ha_str_word(line);
    ha_str_word(line);
    *line = ha_str_trim(*line);
    mapping->readable = ha_str_has(rights, "r");
    mapping->writable = ha_str_has(rights, "w");
    mapping->executable = ha_str_has(rights, "x");
    return ha_str_number(&range, 16, &mapping->start) && ha_str_skip(&range, "-") &&
           ha_str_number(&range, 16, &mapping->end) &&
           ha_str_number(&offset, 16, &mapping->file_offset);
}

ha_error *ha_process_refresh(struct ha_process *process)
{
    HA_AUTO_BLOB struct ha_blob maps = {0};
    read_in_proc(process->pid, "maps", &maps);
    process->remapped = false;
    /* The list of a process that ends while it is read stops short. */
    if (!ha_str_has(ha_blob_str(&maps), "[stack]"))
        return NULL;
    process->mappings.count = 0;
    ha_arena_reset(&process->paths);
    uint64_t reached = 0;
    for (ha_str rest = ha_blob_str(&maps); rest.size;) {
        ha_str line = ha_str_cut(&rest, '\n');
        struct ha_mapping mapping;
        if (!parse_mapping(&line, &mapping) || mapping.start < reached)
            continue;
        reached = mapping.end;
        NEED(mapping.path = ha_arena_str(&process->paths, line));
        NEED(ha_vec_push(&process->mappings, mapping));
    }
    return NULL;
}

/* The mapping that holds `address`, or else the next one above it. */
static const struct ha_mapping *find_mapping(const struct ha_process *process, uint64_t address)
{
    const struct ha_mapping *all = process->mappings.items;
    size_t at = HA_FIRST_WHERE(i, process->mappings.count, all[i].end > address);
    return at < process->mappings.count ? &all[at] : NULL;
}

const struct ha_mapping *ha_process_mapping_at(const struct ha_process *process, uint64_t address)
{
    const struct ha_mapping *mapping = find_mapping(process, address);
    return mapping && mapping->start <= address ? mapping : NULL;
}

const struct ha_mapping *ha_process_code_at(const struct ha_process *process, uint64_t address)
{
    const struct ha_mapping *mapping = ha_process_mapping_at(process, address);
    return mapping && mapping->executable ? mapping : NULL;
}

bool ha_process_find_open_file(const struct ha_process *process, const char *name,
                               char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "/proc/%u/fd", process->pid);
    DIR *folder = opendir(path);
    bool found = false;
    for (const struct dirent *entry; folder && !found && (entry = readdir(folder));) {
        ssize_t size = readlinkat(dirfd(folder), entry->d_name, path, PATH_MAX - 1);
        path[HA_MAX(size, 0)] = '\0';
        found = strcmp(ha_basename(path), name) == 0;
    }
    if (folder)
        closedir(folder);
    return found;
}

/* Finds the file without opening it. Links are followed as the process would follow them. */
static int locate(const struct ha_process *process, const char *path)
{
    if (process->root_fd < 0)
        return open(path, O_PATH | O_CLOEXEC);
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    int fd = (int)syscall(SYS_openat2, process->root_fd, path, &how, sizeof how);
    if (fd >= 0 || errno == ENOENT)
        return fd;
    return openat(process->root_fd, path + strspn(path, "/"), O_PATH | O_CLOEXEC);
}

int ha_process_open(const struct ha_process *process, const char *path)
{
    HA_AUTO_CLOSE int place = locate(process, path);
    struct stat status;
    if (place < 0 || fstat(place, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    char again[32];
    snprintf(again, sizeof again, "/proc/self/fd/%d", place);
    return open(again, O_RDONLY | O_CLOEXEC);
}

bool ha_process_read_mapped(const struct ha_process *process, uint64_t address, void *bytes,
                            size_t size)
{
    const struct ha_mapping *mapping = ha_process_mapping_at(process, address);
    if (!mapping || !mapping->readable)
        return false;
    ha_str path = ha_str_of(mapping->path);
    if (ha_str_skip(&path, "/dev/") && !ha_str_starts(path, "zero") && !ha_str_starts(path, "shm/"))
        return false;
    return ha_process_read(process, address, bytes, size);
}

static bool read_listed(void *process, uint64_t address, void *bytes, size_t size)
{
    return ha_process_read_mapped(process, address, bytes, size);
}

static bool mapping_from(void *process, uint64_t address, struct ha_mapping *mapping)
{
    const struct ha_mapping *found = find_mapping(process, address);
    if (found)
        *mapping = *found;
    return found;
}

static bool read_unlisted(void *process, uint64_t address, void *bytes, size_t size)
{
    return ha_process_read(process, address, bytes, size);
}

static int open_file(void *process, const char *path)
{
    return ha_process_open(process, path);
}

struct ha_memory ha_process_memory(struct ha_process *process)
{
    return (struct ha_memory){process,      ha_arch_host(), read_listed,
                              mapping_from, read_unlisted,  open_file};
}
