/* All that a runtime's reader sees of a process, so that a test's fake serves as well. */
#pragma once

#include "model/arch.h"

struct ha_mapping {
    uint64_t start, end, file_offset;
    const char *path; /* as the process sees it; "" for anonymous memory */
    bool readable, writable, executable;
};

struct ha_memory {
    void *self;
    enum ha_arch arch; /* a little-endian one of 64 bits */
    /* All `size` bytes or false. Only reads what the list of mappings has as readable. */
    bool (*read)(void *self, uint64_t address, void *bytes, size_t size);
    /* The mapping that holds `address`, or else the next one above it. */
    bool (*mapping_from)(void *self, uint64_t address, struct ha_mapping *mapping);
    /* As `read`, but also what is newer than that list. For pointers that are known to be valid. */
    bool (*read_unlisted)(void *self, uint64_t address, void *bytes, size_t size);
    /* Opens a mapped file for reading; else -1. */
    int (*open_file)(void *self, const char *path);
};

/* Whether a mapping of this path is memory, and not a binary or the kernel's code. */
bool ha_is_anonymous_memory(ha_str path);

/* Whether it is of a file on disk, and not of anonymous or shared memory. */
bool ha_mapping_is_file(const struct ha_mapping *mapping);

/* What the kernel adds to the path of a mapped file that was removed. */
#define HA_DELETED " (deleted)"

static inline ha_str ha_without_deleted(ha_str path)
{
    return ha_str_slice(path, 0,
                        path.size - (ha_str_ends(path, HA_DELETED) ? strlen(HA_DELETED) : 0));
}

static inline bool ha_memory_word(const struct ha_memory *memory, uint64_t address, uint64_t *word)
{
    return memory->read(memory->self, address, word, sizeof *word);
}

static inline bool ha_memory_mapping(const struct ha_memory *memory, uint64_t address,
                                     struct ha_mapping *mapping)
{
    return memory->mapping_from(memory->self, address, mapping) && mapping->start <= address;
}

static inline bool ha_memory_is_code(const struct ha_memory *memory, uint64_t address)
{
    struct ha_mapping mapping;
    return ha_memory_mapping(memory, address, &mapping) && mapping.executable;
}
