#include "base/map.h"

/* A text key is kept as its pointer and its size. */
struct ha_map_slot {
    union {
        uint64_t a;
        const char *text;
    };
    uint64_t b;
    uint32_t hash; /* never 0 in a slot that is in use */
    uint32_t value;
};

uint64_t ha_hash_str(ha_str text)
{
    uint64_t hash = text.size, word;
    size_t at = 0;
    for (; at + sizeof word <= text.size; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 29;
    }
    for (word = 0; at < text.size; at++)
        word = word << 8 | (uint8_t)text.data[at];
    return ha_hash_mix(hash, word);
}

static inline struct ha_map_slot number_key(uint64_t a, uint64_t b)
{
    return (struct ha_map_slot){{a}, b, (uint32_t)ha_hash_mix(a, b) | 1u << 31, HA_NONE};
}

static inline struct ha_map_slot text_key(ha_str key)
{
    uint32_t hash = (uint32_t)ha_hash_str(key) | 1u << 31;
    return (struct ha_map_slot){{.text = key.data}, key.size, hash, HA_NONE};
}

/* The slot that holds the key, or the free one where it belongs. */
static inline struct ha_map_slot *probe(const struct ha_map *map, struct ha_map_slot key, bool text)
{
    for (size_t at = key.hash;; at++) {
        struct ha_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->hash)
            return slot;
        if (slot->hash == key.hash && slot->b == key.b &&
            (text ? !key.b || memcmp(slot->text, key.text, key.b) == 0 : slot->a == key.a))
            return slot;
    }
}

static bool grow(struct ha_map *map)
{
    struct ha_map larger = {NULL, map->count, map->capacity ? map->capacity * 2 : 16};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].hash)
            *probe(&larger, map->slots[i], false) = map->slots[i];
    }
    free(map->slots);
    *map = larger;
    return true;
}

static inline uint32_t get(const struct ha_map *map, struct ha_map_slot key, bool text)
{
    const struct ha_map_slot *slot = map->count ? probe(map, key, text) : NULL;
    return slot && slot->hash ? slot->value : HA_NONE;
}

static inline uint32_t *place(struct ha_map *map, struct ha_map_slot key, bool text)
{
    if (map->count * 3 >= map->capacity * 2 && !grow(map))
        return NULL;
    struct ha_map_slot *slot = probe(map, key, text);
    if (!slot->hash) {
        *slot = key;
        map->count++;
    }
    return &slot->value;
}

void ha_map_deinit(struct ha_map *map)
{
    free(map->slots);
    *map = (struct ha_map){0};
}

uint32_t ha_map_get(const struct ha_map *map, uint64_t a, uint64_t b)
{
    return get(map, number_key(a, b), false);
}

uint32_t *ha_map_place(struct ha_map *map, uint64_t a, uint64_t b)
{
    return place(map, number_key(a, b), false);
}

void ha_map_renumber(struct ha_map *map, uint32_t from, uint32_t to)
{
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].hash && map->slots[i].value == from)
            map->slots[i].value = to;
    }
}

void ha_text_map_deinit(struct ha_text_map *map)
{
    ha_map_deinit(&map->map);
}

uint32_t ha_text_map_get(const struct ha_text_map *map, ha_str key)
{
    return get(&map->map, text_key(key), true);
}

uint32_t *ha_text_map_place(struct ha_text_map *map, ha_str key)
{
    return place(&map->map, text_key(key), true);
}
