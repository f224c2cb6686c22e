/* Long names, made to fit. */
#pragma once

#include "base/buffer.h"

enum { HA_MOST_COLLAPSED = 3 };

/*
 * The name with less of it at each level from 1: without the template arguments of its parameters,
 * then without parameters, then without any template arguments. At level 0 it is whole.
 */
void ha_put_collapsed(struct ha_buffer *out, const char *name, unsigned level);

/* The lowest level at which the name has at most `width` characters, or else the highest. */
unsigned ha_level_to_fit(const char *name, size_t width);
/* Whether two different names read the same at this level. */
bool ha_collapse_alike(const char *a, const char *b, unsigned level);
