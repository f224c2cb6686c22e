/* The little that the helpers need of strings, since they have no C library. */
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

static inline const char *base_name(const char *path)
{
    for (const char *c = path; *c; c++)
        if (*c == '/')
            path = c + 1;
    return path;
}
