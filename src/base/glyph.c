#include "base/glyph.h"

#include <stdio.h>
#include <utf8proc.h>

bool ha_is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static const char *look_alike(uint32_t c)
{
    static const struct {
        uint32_t symbol;
        const char *ascii;
    } table[] = {{U'·', "-"}, {U'×', "x"},   {U'±', "+/-"}, {U'→', "->"}, {U'←', "<-"},
                 {U'−', "-"}, {U'…', "..."}, {U'µ', "u"},   {U'≈', "~"},  {U'↑', "^"},
                 {U'↓', "v"}, {U'─', "-"},   {U'│', "|"},   {U'–', "-"},  {U'↔', "<->"}};
    for (size_t i = 0; i < HA_COUNT(table); i++) {
        if (table[i].symbol == c)
            return table[i].ascii;
    }
    return NULL;
}

struct ha_glyph ha_next_glyph(ha_str *text, bool ascii)
{
    struct ha_glyph glyph;
    const char *start = text->data;
    uint32_t c;
    bool valid = ha_str_character(text, &c);
    const char *stand_in = c == '\t' ? " " : ascii ? look_alike(c) : NULL;
    if (valid && stand_in) {
        snprintf(glyph.text, sizeof glyph.text, "%s", stand_in);
    } else if (!valid || (c < 0x80 && ha_is_control(c))) {
        snprintf(glyph.text, sizeof glyph.text, "\\x%02x", (uint8_t)*start);
    } else if (ha_is_control(c) || (ascii && c >= 0x80)) {
        snprintf(glyph.text, sizeof glyph.text, "\\u{%x}", c);
    } else {
        glyph.size = (size_t)(text->data - start);
        memcpy(glyph.text, start, glyph.size);
        /* Not wcwidth(), which follows the locale of whatever program embeds the library. */
        glyph.width = c < 0x80 ? 1 : (size_t)utf8proc_charwidth((utf8proc_int32_t)c);
        return glyph;
    }
    glyph.size = glyph.width = strlen(glyph.text);
    return glyph;
}

void ha_put_printable(struct ha_buffer *out, ha_str text)
{
    while (text.size) {
        struct ha_glyph glyph = ha_next_glyph(&text, false);
        ha_put_bytes(out, glyph.text, glyph.size);
    }
}
