/* Source maps (ECMA-426), which lead from generated JavaScript back to what it was made from. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

struct ha_mapped_source {
    const char *path; /* as the map has it, after its root */
    const char *text; /* or NULL */
};

struct ha_map_segment {
    uint64_t position;     /* the generated line, and below it the column; both from 0 */
    uint32_t source, line; /* HA_NONE where the code has no original; the line from 0 */
};

struct ha_source_map {
    HA_VEC(struct ha_mapped_source) sources;
    HA_VEC(struct ha_map_segment) segments; /* in order of position */
};

void ha_source_map_deinit(struct ha_source_map *map);
/* Texts live in the arena. */
HA_CHECKED ha_error *ha_source_map_parse(ha_str json, struct ha_arena *arena,
                                         struct ha_source_map *map);
HA_CHECKED ha_error *ha_source_map_parse_base64(ha_str text, struct ha_arena *arena,
                                                struct ha_source_map *map);
/* The segment that holds a generated position, whose line and column count from 1; or NULL. */
const struct ha_map_segment *ha_source_map_find(const struct ha_source_map *map, uint32_t line,
                                                uint32_t column);
