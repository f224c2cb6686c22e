/* Remembers what was read from a process, since the runtime's structures are read word by word. */
#pragma once

#include "base/cursor.h"
#include "runtime/memory.h"

enum { HA_CACHE_LINE_BYTES = 4096, HA_CACHE_LINES = 1024 };

struct ha_memory_cache {
    struct ha_memory source;
    struct ha_cache_tag {
        uint64_t start; /* 0 for an empty line */
        uint64_t used;  /* last, by the count of uses */
    } tags[HA_CACHE_LINES];
    uint64_t uses;
    uint8_t lines[HA_CACHE_LINES][HA_CACHE_LINE_BYTES];
};

/* The cache's source, as it was when each part was first read. */
struct ha_memory ha_cached_memory(struct ha_memory_cache *cache);
void ha_memory_cache_clear(struct ha_memory_cache *cache);

/* An unsigned integer of 1 to 8 bytes; 0 if it cannot be read, so a chain of pointers just ends. */
uint64_t ha_peek(const struct ha_memory *memory, uint64_t address, size_t size);
/* Text that ends in a NUL and fits; else false. */
bool ha_peek_text(const struct ha_memory *memory, uint64_t address, char *text, size_t size);

static inline uint64_t ha_peek_word(const struct ha_memory *memory, uint64_t address)
{
    return ha_peek(memory, address, 8);
}

static inline uint32_t ha_peek_u32(const struct ha_memory *memory, uint64_t address)
{
    return (uint32_t)ha_peek(memory, address, 4);
}

static inline uint32_t ha_peek_u16(const struct ha_memory *memory, uint64_t address)
{
    return (uint32_t)ha_peek(memory, address, 2);
}

/* Bytes of our own, as a memory in which they start at `start`. It has only `read`. */
struct ha_held_memory {
    struct ha_cursor bytes;
    uint64_t start;
};

struct ha_memory ha_memory_of(struct ha_held_memory *held);
