/* Static functions may share a name. Their source files tell them apart, or else a number. */
#include "image/elf/binary.h"

static ha_error *count_one(struct ha_map *counts, uint64_t name, uint64_t file, uint32_t *count)
{
    uint32_t *place = ha_map_place(counts, name, file);
    NEED(place);
    *count = *place = *place == HA_NONE ? 1 : *place + 1;
    return NULL;
}

ha_error *ha_tell_namesakes_apart(struct ha_image *image)
{
    HA_AUTO_FREE struct ha_map of_name = {0}, of_name_in_file = {0};
    uint32_t count = 0;
    ha_vec_each (symbol, &image->symbols) {
        if (!symbol->positional)
            TRY(count_one(&of_name, ha_mix_text(0, symbol->name), 0, &count));
    }
    ha_vec_each (symbol, &image->symbols) {
        uint64_t name = symbol->variant ? ha_mix_text(0, symbol->name) : 0;
        if (!symbol->variant || ha_map_get(&of_name, name, 0) == 1) {
            symbol->variant = NULL;
            continue;
        }
        symbol->variant = ha_basename(symbol->variant);
        TRY(count_one(&of_name_in_file, name, ha_mix_text(0, symbol->variant), &count));
        if (count > 1)
            NEED(symbol->variant =
                     ha_arena_printf(&image->arena, "%s #%u", symbol->variant, count));
    }
    return NULL;
}
