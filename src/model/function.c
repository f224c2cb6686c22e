/* A function's names, made from its symbol's. */
#include "model/function.h"

#include "base/demangle.h"

static const char *title_of(const char *name, const struct ha_symbol *symbol,
                            struct ha_arena *arena)
{
    const char *tier = symbol->tier, *variant = symbol->variant;
    if (tier && variant)
        return ha_arena_printf(arena, "%s [%s] %s", name, tier, variant);
    if (variant && variant[0] == '#')
        return ha_arena_printf(arena, "%s %s", name, variant);
    return tier || variant ? ha_arena_printf(arena, "%s [%s]", name, tier ? tier : variant) : name;
}

bool ha_function_init(struct ha_function *function, const struct ha_image *image,
                      const struct ha_symbol *symbol, struct ha_arena *arena)
{
    const char *name = ha_demangle(arena, symbol->name);
    *function = (struct ha_function){.name = name,
                                     .title = name ? title_of(name, symbol, arena) : NULL,
                                     .image = image,
                                     .symbol = symbol,
                                     .index = HA_NONE};
    return function->title != NULL;
}
