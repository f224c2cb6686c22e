#include "input/listing/dialect/cold_parts.h"

/* In place of a line: the name stands twice, so whose part is whose is not known. */
#define AMBIGUOUS (HA_NONE - 1)

void ha_cold_parts_deinit(struct ha_cold_parts *parts)
{
    ha_text_map_deinit(&parts->lines);
    *parts = (struct ha_cold_parts){0};
}

static bool cut_cold(ha_str *name)
{
    return ha_cut_suffix(name, ".cold") || ha_cut_suffix(name, " [clone .cold]");
}

static void note(struct ha_builder *builder, struct ha_text_map *map, ha_str name, size_t line)
{
    uint32_t *place = ha_text_map_place(map, name);
    if (ha_builder_got(builder, place))
        *place = *place == HA_NONE ? (uint32_t)line : AMBIGUOUS;
}

void ha_find_cold_parts(struct ha_builder *builder, struct ha_cold_parts *parts)
{
    HA_SCOPED(ha_text_map_deinit) struct ha_text_map all = {0}, functions = {0};
    HA_AUTO_FREE HA_VEC(ha_str) owners = {0};
    ha_cold_parts_deinit(parts);
    for (size_t i = builder->line_number; i < builder->lines->count; i++) {
        ha_str line = builder->lines->items[i], name;
        uint64_t address;
        if (ha_last(line) == ':' && ha_split_symbol_line(ha_skip_space(line), &address, &name)) {
            bool is_part = cut_cold(&name);
            note(builder, is_part ? &all : &functions, name, i);
            ha_builder_got(builder, !is_part || ha_vec_push(&owners, name));
        } else if (!ha_is_space(ha_first(line)) && ha_str_has(line, "file format ")) {
            break;
        }
    }
    ha_vec_each (name, &owners) {
        if (ha_text_map_get(&all, *name) < AMBIGUOUS &&
            ha_text_map_get(&functions, *name) < AMBIGUOUS)
            note(builder, &parts->lines, *name, ha_text_map_get(&all, *name));
    }
}

uint32_t ha_cold_part_of(const struct ha_cold_parts *parts, ha_str function)
{
    return ha_text_map_get(&parts->lines, function);
}

bool ha_is_joined_part(const struct ha_cold_parts *parts, ha_str symbol)
{
    return cut_cold(&symbol) && ha_cold_part_of(parts, symbol) != HA_NONE;
}
