#include "input/search/jit_files.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>

static const struct {
    const char *start, *ending;
} names[] = {
    [HA_JIT_FILE_DUMP] = {"jit-", ".dump"},
    [HA_JIT_FILE_MAP] = {"perf-", ".map"},
    [HA_JIT_FILE_INJECTED] = {"jitted-", ".so"},
};

struct ha_jit_file ha_jit_file_of(ha_str path)
{
    for (enum ha_jit_file_kind kind = HA_JIT_FILE_DUMP; kind < HA_COUNT(names); kind++) {
        ha_str name = ha_str_basename(path);
        uint64_t pid;
        if (ha_str_skip(&name, names[kind].start) && ha_str_number(&name, 10, &pid) &&
            pid < HA_NONE)
            return (struct ha_jit_file){
                ha_str_ends(name, names[kind].ending) ? kind : HA_JIT_FILE_NONE, (uint32_t)pid};
    }
    return (struct ha_jit_file){0};
}

ha_error *ha_list_jit_files(const char *root, const char *folder, struct ha_map *pids,
                            bool *is_complete)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s", root, folder);
    DIR *listing = opendir(path);
    if (!listing) {
        *is_complete &= errno == ENOENT || errno == ENOTDIR;
        return NULL;
    }
    uint32_t unused, *known = &unused;
    for (const struct dirent *entry; known && (entry = readdir(listing));) {
        struct ha_jit_file file = ha_jit_file_of(ha_str_of(entry->d_name));
        if (file.kind && (known = ha_map_place(pids, file.pid, 0)))
            *known = true;
    }
    closedir(listing);
    NEED(known);
    return NULL;
}

struct ha_jit_file_name ha_jit_file_name(enum ha_jit_file_kind kind, uint32_t pid)
{
    struct ha_jit_file_name name;
    snprintf(name.text, sizeof name.text, "%s%u%s", names[kind].start, pid, names[kind].ending);
    return name;
}

bool ha_trust_found_file(const char *path, const struct stat *file, const struct stat *folder,
                         uid_t writer, struct ha_warnings *warnings)
{
    uid_t owner = file->st_uid;
    if (owner == geteuid() || owner == 0 || owner == writer ||
        (folder && !(folder->st_mode & S_IWOTH)))
        return true;
    ha_warn(warnings,
            "%s: ignored, because it belongs to another user and is in a shared folder; give it to "
            "`hotasm show` if you trust it",
            path);
    return false;
}
