/* Read-only access to the memory, mappings and files of a running process. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "runtime/memory.h"

#include <limits.h>
#include <time.h>

/* For one thread at a time. */
struct ha_process {
    uint64_t gives_way_until; /* before this time, each read first yields the processor */
    uint32_t pid;
    uint32_t inner_pid; /* what it calls itself, in its own pid namespace */
    uint32_t uid;       /* the owner of the files that it makes */
    time_t started;     /* by the wall clock; 0 if unknown */
    int memory_fd;      /* -1 if its memory may not be read */
    int memory_errno;   /* why not */
    int root_fd; /* its root folder, which stays reachable after it ends; -1 if that is ours */
    HA_VEC(struct ha_mapping) mappings; /* in order of address */
    struct ha_arena paths;
    bool remapped; /* since the last refresh, as far as its owner has seen */
};

#define HA_PROCESS_INIT ((struct ha_process){.memory_fd = -1, .root_fd = -1})

/* Learns what it may; a process that is gone or out of reach just has nothing to read. */
void ha_process_init(struct ha_process *process, uint32_t pid);
void ha_process_deinit(struct ha_process *process);

/* Lets go of its memory, but keeps the mappings and the way to its files. */
void ha_process_close_memory(struct ha_process *process);

/* All `size` bytes or false. Always false once the process has ended or run another program. */
bool ha_process_read(const struct ha_process *process, uint64_t address, void *bytes, size_t size);
/* The same, but only of what the last refresh found readable, and never of a device. */
bool ha_process_read_mapped(const struct ha_process *process, uint64_t address, void *bytes,
                            size_t size);
/* Reads the mappings again, which ends the life of the old ones; if that fails they are kept. */
HA_CHECKED ha_error *ha_process_refresh(struct ha_process *process);
/* The mapping that held `address` at the last refresh, or NULL. */
const struct ha_mapping *ha_process_mapping_at(const struct ha_process *process, uint64_t address);
/* The same if it is executable, else NULL. */
const struct ha_mapping *ha_process_code_at(const struct ha_process *process, uint64_t address);

/* The path of a file that the process has open, by the last part of it. */
bool ha_process_find_open_file(const struct ha_process *process, const char *name,
                               char path[PATH_MAX]);
/* Opens a regular file for reading, by the absolute path that the process knows; else -1. */
int ha_process_open(const struct ha_process *process, const char *path);

struct ha_memory ha_process_memory(struct ha_process *process);
