/* Hash tables whose values are 32-bit indexes into some array. Zero is an empty table. */
#pragma once

#include "base/error.h"
#include "base/str.h"

static inline uint64_t ha_hash_u64(uint64_t value)
{
    value = (value ^ value >> 32) * 0x9e3779b97f4a7c15u;
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9u;
    return value ^ value >> 32;
}

static inline uint64_t ha_hash_mix(uint64_t hash, uint64_t value)
{
    return ha_hash_u64(hash * 0x2545f4914f6cdd1du + value + 1);
}

uint64_t ha_hash_str(ha_str text);

/* `text` may be NULL. */
static inline uint64_t ha_mix_text(uint64_t hash, const char *text)
{
    return ha_hash_mix(hash, text ? ha_hash_str(ha_str_of(text)) : 0);
}

/* Keyed by a pair of integers; pass 0 as `b` where one is enough. HA_AUTO_FREE releases it. */
struct ha_map {
    struct ha_map_slot *slots;
    size_t count, capacity;
};

void ha_map_deinit(struct ha_map *map);
/* The key's value, or HA_NONE. */
uint32_t ha_map_get(const struct ha_map *map, uint64_t a, uint64_t b);
/*
 * Where the key's value is, until the next insertion: HA_NONE for a new key, NULL without memory.
 */
HA_CHECKED uint32_t *ha_map_place(struct ha_map *map, uint64_t a, uint64_t b);

/* Gives every key whose value is `from` the value `to`. It looks at all of them. */
void ha_map_renumber(struct ha_map *map, uint32_t from, uint32_t to);

/* Keyed by text, which is borrowed and must outlive the table. HA_AUTO_FREE releases it. */
struct ha_text_map {
    struct ha_map map;
};

void ha_text_map_deinit(struct ha_text_map *map);
uint32_t ha_text_map_get(const struct ha_text_map *map, ha_str key);
HA_CHECKED uint32_t *ha_text_map_place(struct ha_text_map *map, ha_str key);
