/* Where a disassembly has the cold parts of its functions, which it prints apart from them. */
#pragma once

#include "input/listing/draft.h"

struct ha_cold_parts {
    struct ha_text_map lines; /* by the function's name: the index of its part's header */
};

void ha_cold_parts_deinit(struct ha_cold_parts *parts);
/* Finds those whose function is in the same file's listing, which goes on from the present line. */
void ha_find_cold_parts(struct ha_builder *builder, struct ha_cold_parts *parts);
/* The index of the header of this function's part, or HA_NONE. */
uint32_t ha_cold_part_of(const struct ha_cold_parts *parts, ha_str function);
/* Whether the symbol is a part that is read with its function. */
bool ha_is_joined_part(const struct ha_cold_parts *parts, ha_str symbol);
