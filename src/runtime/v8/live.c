/* Finds the source maps of scripts that a loader, such as tsx or ts-node, compiled in memory. */
#include "base/limits.h"
#include "runtime/v8/v8.h"

#define MARK "//# sourceMappingURL=data:application/json;"

enum { PART_BYTES = 1 << 18, MOST_SEARCHES = 3, MOST_SEARCHED_BYTES = 512 << 20 };

struct reader {
    struct ha_memory memory;
    struct ha_map seen; /* scripts, and maps */
    unsigned searches;
};

struct search {
    struct reader *node;
    struct ha_arena *arena;
    ha_str_list *maps;
    uint8_t *part;
    uint64_t left;
};

void *ha_v8_attach(struct ha_memory memory, struct ha_warnings *warnings)
{
    struct reader *node = calloc(1, sizeof *node);
    if (node)
        node->memory = memory;
    return node;
}

void ha_v8_detach(void *reader)
{
    struct reader *node = reader;
    ha_map_deinit(&node->seen);
    free(node);
}

static ha_error *is_new(struct reader *node, ha_str text, bool *answer)
{
    uint32_t *seen = ha_map_place(&node->seen, ha_hash_str(text), 0);
    NEED(seen);
    *answer = *seen == HA_NONE;
    *seen = 0;
    return NULL;
}

/* A string has one or two bytes for each character. */
static ha_error *take_map(struct search *search, uint64_t address, size_t width)
{
    const struct ha_memory *memory = &search->node->memory;
    HA_AUTO_FREE struct ha_buffer text = {0};
    char bytes[256];
    bool goes_on = true, is_wanted = false;
    for (; goes_on && text.size < HA_MAX_SOURCE_MAP_BYTES; address += sizeof bytes) {
        goes_on = memory->read(memory->self, address, bytes, sizeof bytes);
        for (size_t i = 0; goes_on && i < sizeof bytes; i += width) {
            goes_on = bytes[i] > ' ' && !text.failed;
            ha_put_bytes(&text, bytes + i, goes_on);
        }
    }
    NEED(!text.failed);
    ha_str map = ha_buffer_str(&text);
    ha_str_cut(&map, ',');
    TRY(is_new(search->node, map, &is_wanted));
    /* That is how the base64 of a JSON object starts. */
    if (is_wanted && ha_str_starts(map, "ey"))
        NEED((map.data = ha_arena_str(search->arena, map)) && ha_vec_push(search->maps, map));
    return NULL;
}

static ha_error *search_part(struct search *search, uint64_t address, size_t size, size_t width)
{
    uint8_t mark[2 * sizeof MARK] = {0};
    size_t length = width * strlen(MARK);
    for (size_t i = 0; i < strlen(MARK); i++)
        mark[width * i] = (uint8_t)MARK[i];
    const uint8_t *end = search->part + size;
    for (const uint8_t *at = search->part; (at = memmem(at, (size_t)(end - at), mark, length));) {
        at += length;
        TRY(take_map(search, address + (uint64_t)(at - search->part), width));
    }
    return NULL;
}

static ha_error *search_mapping(struct search *search, const struct ha_mapping *mapping)
{
    const struct ha_memory *memory = &search->node->memory;
    for (uint64_t at = mapping->start; at < mapping->end && search->left >= PART_BYTES;
         at += PART_BYTES - 2 * sizeof MARK) {
        size_t size = HA_MIN(PART_BYTES, mapping->end - at);
        search->left -= size;
        if (!memory->read(memory->self, at, search->part, size))
            break;
        for (size_t width = 1; width <= 2; width++)
            TRY(search_part(search, at, size, width));
    }
    return NULL;
}

static bool needs_compiling(ha_str path)
{
    static const char *const endings[] = {".ts", ".mts", ".cts", ".tsx", ".jsx"};
    return ha_str_ends_any(path, endings, HA_COUNT(endings));
}

ha_error *ha_v8_find_source_maps(void *reader, const struct ha_symbol *symbol,
                                 struct ha_arena *arena, ha_str_list *maps)
{
    /* Threads' stacks are this large, and unused. V8's pages are far smaller. */
    enum { STACK_BYTES = 8 << 20 };
    struct reader *node = reader;
    ha_str script = ha_v8_script_of(symbol, &(struct ha_line){0});
    bool is_wanted = symbol->lines && needs_compiling(script) && node->searches < MOST_SEARCHES;
    if (is_wanted)
        TRY(is_new(node, script, &is_wanted));
    if (!is_wanted)
        return NULL;
    node->searches++;
    HA_AUTO_FREE uint8_t *part = malloc(PART_BYTES);
    NEED(part);
    struct search search = {node, arena, maps, part, MOST_SEARCHED_BYTES};
    for (struct ha_mapping each = {0};
         node->memory.mapping_from(node->memory.self, each.end, &each);) {
        if (each.writable && !each.executable && each.path[0] != '/' &&
            each.end - each.start != STACK_BYTES)
            TRY(search_mapping(&search, &each));
    }
    return NULL;
}
