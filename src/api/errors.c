/* The library's version, its errors, and the way to print their messages. */
#include "base/glyph.h"
#include "hotasm.h"

const char *hotasm_version(void)
{
    return HOTASM_VERSION;
}

const char *hotasm_error_message(const hotasm_error *error)
{
    return ha_error_message(error);
}

int hotasm_error_number(const hotasm_error *error)
{
    return ha_error_number(error);
}

void hotasm_error_destroy(hotasm_error *error)
{
    ha_error_destroy(error);
}

void hotasm_printable(const char *text, char *copy, size_t size)
{
    size_t used = 0;
    for (ha_str rest = ha_str_of(text); rest.size;) {
        struct ha_glyph glyph = ha_next_glyph(&rest, false);
        if (used + glyph.size >= size)
            break;
        memcpy(copy + used, glyph.text, glyph.size);
        used += glyph.size;
    }
    copy[used] = '\0';
}
