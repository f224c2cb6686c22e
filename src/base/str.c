#include "base/str.h"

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
    const char *found = text.size ? memmem(text.data, text.size, needle, strlen(needle)) : NULL;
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

/* The length of the valid UTF-8 character at the start of `text`, or 0. */
static size_t decode_character(ha_str text, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.data;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length > 4 || length > text.size)
        return 0;
    uint32_t value = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return length;
}

bool ha_str_character(ha_str *text, uint32_t *code_point)
{
    *code_point = 0;
    size_t length = text->size ? decode_character(*text, code_point) : 0;
    *text = ha_str_from(*text, length ? length : 1);
    return length != 0;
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
