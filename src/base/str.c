#include "base/str.h"

#include <utf8proc.h>

ha_str ha_str_trim(ha_str text)
{
    size_t start = 0, end = text.size;
    while (start < end && ha_is_space(text.data[start]))
        start++;
    while (end > start && ha_is_space(text.data[end - 1]))
        end--;
    return ha_str_slice(text, start, end);
}

size_t ha_str_find(ha_str text, const char *needle)
{
    /* memmem() first builds a table, which takes longer than to see that a short text lacks it. */
    bool may_hold = text.size && (!*needle || memchr(text.data, *needle, text.size));
    const char *found = may_hold ? memmem(text.data, text.size, needle, strlen(needle)) : NULL;
    return found ? (size_t)(found - text.data) : text.size;
}

bool ha_str_has(ha_str text, const char *needle)
{
    return ha_str_find(text, needle) < text.size;
}

ha_str ha_str_cut(ha_str *text, char separator)
{
    const char *found = text->size ? memchr(text->data, separator, text->size) : NULL;
    ha_str head = ha_str_slice(*text, 0, found ? (size_t)(found - text->data) : text->size);
    *text = ha_str_from(*text, head.size + 1);
    return head;
}

ha_str ha_str_word(ha_str *text)
{
    size_t start = 0;
    while (start < text->size && ha_is_space(text->data[start]))
        start++;
    size_t end = start;
    while (end < text->size && !ha_is_space(text->data[end]))
        end++;
    ha_str word = ha_str_slice(*text, start, end);
    *text = ha_str_from(*text, end);
    return word;
}

bool ha_str_number(ha_str *text, unsigned base, uint64_t *value)
{
    uint64_t number = 0;
    size_t used = 0;
    for (; used < text->size; used++) {
        int digit = ha_hex_value(text->data[used]);
        if (digit < 0 || (unsigned)digit >= base)
            break;
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return false;
    }
    if (used == 0)
        return false;
    *text = ha_str_from(*text, used);
    *value = number;
    return true;
}

bool ha_str_character(ha_str *text, uint32_t *code_point)
{
    int32_t found;
    ssize_t length =
        utf8proc_iterate((const uint8_t *)text->data, (ssize_t)HA_MIN(text->size, 4), &found);
    *code_point = length > 0 ? (uint32_t)found : text->size ? (uint8_t)text->data[0] : 0;
    *text = ha_str_from(*text, (size_t)HA_MAX(length, 1));
    return length > 0;
}

const char *ha_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t ha_str_find_last(ha_str text, const char *needle)
{
    for (size_t at = text.size; at-- > 0;) {
        if (text.data[at] == needle[0] && ha_str_starts(ha_str_from(text, at), needle))
            return at;
    }
    return text.size;
}

ha_str ha_str_basename(ha_str path)
{
    size_t slash = ha_str_find_last(path, "/");
    return slash + 1 < path.size ? ha_str_from(path, slash + 1) : path;
}

bool ha_str_decimal(ha_str *text, double *value)
{
    uint64_t whole = 0;
    bool any = ha_str_number(text, 10, &whole);
    *value = (double)whole;
    if (!ha_str_skip(text, "."))
        return any;
    double fraction = 0, scale = 1;
    for (; text->size && ha_is_digit(*text->data); *text = ha_str_from(*text, 1)) {
        if (scale < 1e15) {
            fraction = fraction * 10 + (*text->data - '0');
            scale *= 10;
        }
        any = true;
    }
    *value += fraction / scale;
    return any;
}
