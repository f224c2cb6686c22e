#include "image/source_map.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "image/sort.h"

#include <cjson/cJSON.h>

void ha_source_map_deinit(struct ha_source_map *map)
{
    ha_vec_free(&map->sources);
    ha_vec_free(&map->segments);
}

/* 0 to 63, or -1. */
static int digit_of(char c)
{
    if (ha_is_letter(c))
        return c >= 'a' ? c - 'a' + 26 : c - 'A';
    return ha_is_digit(c) ? c - '0' + 52 : c == '+' ? 62 : c == '/' ? 63 : -1;
}

/* Adds a number to `sum`. It has five bits in each digit, the lowest first, and its sign in bit 0.
 */
static bool add_number(ha_str *text, uint32_t *sum)
{
    enum { GOES_ON = 32 };
    uint64_t value = 0;
    int digit = GOES_ON;
    for (unsigned shift = 0; digit & GOES_ON; shift += 5) {
        if (!text->size || shift > 32 || (digit = digit_of(text->data[0])) < 0)
            return false;
        value |= (uint64_t)(digit % GOES_ON) << shift;
        *text = ha_str_from(*text, 1);
    }
    *sum += (uint32_t)(value & 1 ? -(value >> 1) : value >> 1);
    return true;
}

/* Each field of a segment is the distance from that of the one before. */
static ha_error *read_mappings(ha_str mappings, uint64_t start, uint32_t first_source,
                               struct ha_source_map *map)
{
    enum { COLUMN, SOURCE, LINE, ORIGINAL_COLUMN, NAME, FIELDS };
    uint32_t fields[FIELDS] = {(uint32_t)start};
    for (uint64_t line = start >> 32; mappings.size; line++, fields[COLUMN] = 0) {
        for (ha_str segments = ha_str_cut(&mappings, ';'); segments.size;) {
            size_t count = 0;
            for (ha_str text = ha_str_cut(&segments, ','); text.size; count++) {
                if (count == FIELDS || !add_number(&text, &fields[count]))
                    return ha_fail("its mappings are damaged");
            }
            bool has_source = count > LINE && fields[SOURCE] < map->sources.count - first_source;
            struct ha_map_segment segment = {line << 32 | fields[COLUMN],
                                             has_source ? first_source + fields[SOURCE] : HA_NONE,
                                             fields[LINE]};
            NEED(!count || ha_vec_push(&map->segments, segment));
        }
    }
    return NULL;
}

static const char *text_of(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return text ? text : "";
}

static ha_error *read_section(const cJSON *json, uint64_t start, struct ha_arena *arena,
                              struct ha_source_map *map)
{
    const cJSON *sources = cJSON_GetObjectItemCaseSensitive(json, "sources"), *each;
    const cJSON *content = cJSON_GetObjectItemCaseSensitive(json, "sourcesContent");
    if (!cJSON_IsArray(sources))
        return ha_fail("it lists no sources");
    ha_str root = ha_str_slice(ha_str_of(text_of(json, "sourceRoot")), 0, HA_MAX_PATH_BYTES);
    uint32_t first_source = (uint32_t)map->sources.count;
    content = cJSON_IsArray(content) ? content->child : NULL;
    cJSON_ArrayForEach(each, sources)
    {
        const char *name = cJSON_GetStringValue(each), *text = cJSON_GetStringValue(content);
        struct ha_mapped_source source = {
            ha_arena_printf(arena, "%.*s%s%s", HA_STR_ARGS(root),
                            root.size && !ha_str_ends(root, "/") ? "/" : "", name ? name : "")};
        NEED(source.path && (!text || (source.text = ha_arena_text(arena, text))) &&
             ha_vec_push(&map->sources, source));
        content = content ? content->next : NULL;
    }
    return read_mappings(ha_str_of(text_of(json, "mappings")), start, first_source, map);
}

static uint64_t start_of(const cJSON *section)
{
    const cJSON *offset = cJSON_GetObjectItemCaseSensitive(section, "offset");
    const cJSON *line = cJSON_GetObjectItemCaseSensitive(offset, "line");
    const cJSON *column = cJSON_GetObjectItemCaseSensitive(offset, "column");
    return (uint64_t)(uint32_t)(line ? line->valueint : 0) << 32 |
           (uint32_t)(column ? column->valueint : 0);
}

static void delete_json(cJSON **json)
{
    cJSON_Delete(*json);
}

ha_error *ha_source_map_parse(ha_str json, struct ha_arena *arena, struct ha_source_map *map)
{
    if (json.size > HA_MAX_SOURCE_MAP_BYTES)
        return ha_fail("it is larger than the limit of %u MiB", HA_MAX_SOURCE_MAP_BYTES >> 20);
    HA_SCOPED(delete_json) cJSON *root = cJSON_ParseWithLength(json.data, json.size);
    if (!root)
        return ha_fail("it is not JSON");
    const cJSON *sections = cJSON_GetObjectItemCaseSensitive(root, "sections"), *section;
    if (!sections)
        TRY(read_section(root, 0, arena, map));
    cJSON_ArrayForEach(section, sections) TRY(read_section(
        cJSON_GetObjectItemCaseSensitive(section, "map"), start_of(section), arena, map));
    NEED(ha_vec_sort_by_address(&map->segments));
    return NULL;
}

ha_error *ha_source_map_parse_base64(ha_str text, struct ha_arena *arena, struct ha_source_map *map)
{
    HA_AUTO_FREE struct ha_buffer json = {0};
    unsigned bits = 0, count = 0;
    for (size_t i = 0; i < text.size && digit_of(text.data[i]) >= 0; i++) {
        bits = bits << 6 | (unsigned)digit_of(text.data[i]);
        if ((count += 6) >= 8)
            ha_put_char(&json, (char)(bits >> (count -= 8)));
    }
    NEED(!json.failed);
    return ha_source_map_parse(ha_buffer_str(&json), arena, map);
}

const struct ha_map_segment *ha_source_map_find(const struct ha_source_map *map, uint32_t line,
                                                uint32_t column)
{
    const struct ha_map_segment *all = map->segments.items;
    uint64_t position = (uint64_t)(line - 1) << 32 | (column ? column - 1 : 0);
    size_t after = HA_FIRST_WHERE(i, map->segments.count, all[i].position > position);
    bool is_on_line = after && all[after - 1].position >> 32 == position >> 32;
    return is_on_line && all[after - 1].source != HA_NONE ? &all[after - 1] : NULL;
}
