/* Borrowed slices of text, which need not end in a NUL. */
#pragma once

#include "base/util.h"

typedef struct {
    const char *data;
    size_t size;
} ha_str;

/* printf("%.*s", HA_STR_ARGS(text)) */
#define HA_STR_ARGS(text) (int)(text).size, (text).data

static inline ha_str ha_str_of(const char *text)
{
    return (ha_str){text, strlen(text)};
}

/* The part from `start` up to `end`, both clamped to the text. */
static inline ha_str ha_str_slice(ha_str text, size_t start, size_t end)
{
    end = HA_MIN(end, text.size);
    start = HA_MIN(start, end);
    return (ha_str){start ? text.data + start : text.data, end - start};
}

static inline ha_str ha_str_from(ha_str text, size_t start)
{
    return ha_str_slice(text, start, text.size);
}

static inline bool ha_str_same(ha_str a, ha_str b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool ha_str_is(ha_str text, const char *word)
{
    return ha_str_same(text, ha_str_of(word));
}

static inline bool ha_str_starts(ha_str text, const char *prefix)
{
    return ha_str_is(ha_str_slice(text, 0, strlen(prefix)), prefix);
}

static inline bool ha_str_ends(ha_str text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size && ha_str_is(ha_str_from(text, text.size - size), suffix);
}

static inline bool ha_str_starts_any(ha_str text, const char *const *prefixes, size_t count)
{
    while (count && !ha_str_starts(text, prefixes[count - 1]))
        count--;
    return count;
}

static inline bool ha_str_ends_any(ha_str text, const char *const *suffixes, size_t count)
{
    while (count && !ha_str_ends(text, suffixes[count - 1]))
        count--;
    return count;
}

/* Removes `prefix` if the text starts with it. */
static inline bool ha_str_skip(ha_str *text, const char *prefix)
{
    if (!ha_str_starts(*text, prefix))
        return false;
    *text = ha_str_from(*text, strlen(prefix));
    return true;
}

/* Character classes that ignore the locale. */
static inline bool ha_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool ha_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool ha_is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline char ha_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

/* 0 to 15, or -1 for anything but a hex digit. */
static inline int ha_hex_value(char c)
{
    if (ha_is_digit(c))
        return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

ha_str ha_str_trim(ha_str text);
/* Where `needle` first stands, or text.size. */
size_t ha_str_find(ha_str text, const char *needle);
bool ha_str_has(ha_str text, const char *needle);
/* Where `needle` last stands, or text.size. */
size_t ha_str_find_last(ha_str text, const char *needle);
/* What follows the last slash, or the whole path if nothing does. */
ha_str ha_str_basename(ha_str path);
/* Removes and returns what precedes `separator`, which is dropped; everything if there is none. */
ha_str ha_str_cut(ha_str *text, char separator);
/* Removes and returns the next run of characters that are not white space. */
ha_str ha_str_word(ha_str *text);
/* Removes leading digits of `base`, with no sign or prefix. False if none, or on overflow. */
bool ha_str_number(ha_str *text, unsigned base, uint64_t *value);
/* The same for "12" or "0.5". Not strtod(), which follows the locale and knows "inf". */
bool ha_str_decimal(ha_str *text, double *value);
/* Removes one UTF-8 character. False, after removing one byte, if it is not valid. */
bool ha_str_character(ha_str *text, uint32_t *code_point);
/* What follows the last slash. */
const char *ha_basename(const char *path);
