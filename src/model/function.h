/* Making a function of a symbol. */
#pragma once

#include "model/subject.h"

/* A function with its names and no cost, in no subject yet. False without memory. */
HA_CHECKED bool ha_function_init(struct ha_function *function, const struct ha_image *image,
                                 const struct ha_symbol *symbol, struct ha_arena *arena);
