/* C++, Rust and D names as people read them. */
#pragma once

#include "base/arena.h"

/* The readable name, or `name` itself if it is not mangled; NULL without memory. */
HA_CHECKED const char *ha_demangle(struct ha_arena *arena, const char *name);
