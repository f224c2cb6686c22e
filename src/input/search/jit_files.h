/* The names of the files in which runtimes describe their code, and which of those to trust. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/str.h"
#include "base/warnings.h"

#include <sys/stat.h>

enum ha_jit_file_kind {
    HA_JIT_FILE_NONE,
    HA_JIT_FILE_DUMP,     /* jit-PID.dump, which a runtime maps to say where it is */
    HA_JIT_FILE_MAP,      /* perf-PID.map */
    HA_JIT_FILE_INJECTED, /* jitted-PID-N.so: one function, as `perf inject` wrote it */
};

struct ha_jit_file {
    enum ha_jit_file_kind kind;
    /* As the process knows itself, or 0. A copy with another ending has no kind, but keeps this. */
    uint32_t pid;
};

struct ha_jit_file ha_jit_file_of(ha_str path);

/*
 * Adds the pids that have a JIT file in `root` + `folder`. Clears `is_complete` if the folder is
 * there and cannot be listed.
 */
HA_CHECKED ha_error *ha_list_jit_files(const char *root, const char *folder, struct ha_map *pids,
                                       bool *is_complete);

struct ha_jit_file_name {
    char text[32];
};

/* Of a dump or a map. */
struct ha_jit_file_name ha_jit_file_name(enum ha_jit_file_kind kind, uint32_t pid);

/*
 * Anyone can put a file of any name into a folder like /tmp. There, one that was found and not
 * given must be ours, root's or that of `writer`, the user whose process should have made it.
 * `folder` is NULL if it cannot be examined. Warns of a file that it refuses.
 */
bool ha_trust_found_file(const char *path, const struct stat *file, const struct stat *folder,
                         uid_t writer, struct ha_warnings *warnings);
