/* The little that the helper needs of strings, since it has no C library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What follows the prefix, or NULL. Accepts NULL. */
static inline const char *after(const char *text, const char *prefix)
{
    for (; text && *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

static inline bool is_word(const char *text, const char *word)
{
    const char *rest = after(text, word);
    return rest && !*rest;
}
