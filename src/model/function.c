/* A function's names, made from its symbol's. */
#include "model/function.h"

#include "base/demangle.h"

bool ha_function_init(struct ha_function *function, const struct ha_image *image,
                      const struct ha_symbol *symbol, struct ha_arena *arena)
{
    const char *name = ha_demangle(arena, symbol->name);
    *function = (struct ha_function){
        .name = name,
        .title =
            name && symbol->tier ? ha_arena_printf(arena, "%s [%s]", name, symbol->tier) : name,
        .image = image,
        .symbol = symbol,
        .index = HA_NONE};
    return function->title != NULL;
}
