#include "base/glyph.h"

#include <stdio.h>

bool ha_is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* Not wcwidth(), which follows the locale of whatever program embeds the library. */
static size_t character_width(uint32_t c)
{
    static const struct {
        uint32_t first, last, width;
    } ranges[] = {{0x300, 0x36f, 0},    {0x1100, 0x115f, 2}, {0x200b, 0x200d, 0},
                  {0x2e80, 0xa4cf, 2},  {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},
                  {0xfe00, 0xfe0f, 0},  {0xff00, 0xff60, 2}, {0x1f300, 0x1faff, 2},
                  {0x20000, 0x3fffd, 2}};
    for (size_t i = 0; i < HA_COUNT(ranges) && c >= ranges[i].first; i++) {
        if (c <= ranges[i].last)
            return ranges[i].width;
    }
    return 1;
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
        glyph.width = character_width(c);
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
