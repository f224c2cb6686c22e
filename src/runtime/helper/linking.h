/* Finds and redirects functions in the objects that the loader has mapped and relocated. */
#pragma once

#include <link.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

/* The address of the first definition in the list that starts at `first`, or 0. */
uintptr_t find_symbol(const struct link_map *first, const char *name,
                      const struct link_map **owner);
/*
 * Makes the object's calls of the imported function `name` go to `replacement`, and gives the
 * address that they had; or 0, if there are none or they cannot be changed.
 */
uintptr_t redirect(const struct link_map *first, const struct link_map *object, const char *name,
                   uintptr_t replacement);
