#include "runtime/cache.h"

#include "base/map.h"

/* The line of the set that has the page, or else the one that was used least recently. */
static size_t place_of(const struct ha_memory_cache *cache, uint64_t start)
{
    enum { WAYS = 8 };
    size_t first = ha_hash_u64(start) % (HA_CACHE_LINES / WAYS) * WAYS, oldest = first;
    for (size_t i = first; i < first + WAYS; i++) {
        if (cache->tags[i].start == start)
            return i;
        oldest = cache->tags[i].used < cache->tags[oldest].used ? i : oldest;
    }
    return oldest;
}

static const uint8_t *line_at(struct ha_memory_cache *cache, uint64_t start)
{
    if (!start)
        return NULL;
    size_t index = place_of(cache, start);
    struct ha_cache_tag *tag = &cache->tags[index];
    bool holds =
        tag->start == start ||
        cache->source.read(cache->source.self, start, cache->lines[index], HA_CACHE_LINE_BYTES);
    *tag = holds ? (struct ha_cache_tag){start, ++cache->uses} : (struct ha_cache_tag){0};
    return holds ? cache->lines[index] : NULL;
}

static bool read_cached(void *self, uint64_t address, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t offset = (address + done) % HA_CACHE_LINE_BYTES;
        size_t part = HA_MIN(size - done, HA_CACHE_LINE_BYTES - offset);
        const uint8_t *line = line_at(self, address + done - offset);
        if (!line)
            return false;
        memcpy((uint8_t *)bytes + done, line + offset, part);
        done += part;
    }
    return true;
}

static bool mapping_from(void *self, uint64_t address, struct ha_mapping *mapping)
{
    const struct ha_memory_cache *cache = self;
    return cache->source.mapping_from(cache->source.self, address, mapping);
}

struct ha_memory ha_cached_memory(struct ha_memory_cache *cache)
{
    return (struct ha_memory){cache, cache->source.arch, read_cached, mapping_from};
}

void ha_memory_cache_clear(struct ha_memory_cache *cache)
{
    memset(cache->tags, 0, sizeof cache->tags);
}

uint64_t ha_peek(const struct ha_memory *memory, uint64_t address, size_t size)
{
    uint64_t value = 0;
    return size <= sizeof value && memory->read(memory->self, address, &value, size) ? value : 0;
}

bool ha_peek_text(const struct ha_memory *memory, uint64_t address, char *text, size_t size)
{
    for (size_t i = 0; i < size && memory->read(memory->self, address + i, &text[i], 1); i++)
        if (!text[i])
            return true;
    return false;
}

static bool read_held(void *self, uint64_t address, void *bytes, size_t size)
{
    const struct ha_held_memory *held = self;
    struct ha_cursor part = ha_cursor_at(held->bytes, address - held->start, size);
    if (!part.failed && size)
        memcpy(bytes, part.next, size);
    return !part.failed;
}

struct ha_memory ha_memory_of(struct ha_held_memory *held)
{
    return (struct ha_memory){held, .read = read_held};
}
