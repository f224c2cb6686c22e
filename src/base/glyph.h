/* Characters from users' files, as they can safely be shown. */
#pragma once

#include "base/buffer.h"

struct ha_glyph {
    char text[12];
    size_t size, width; /* in bytes, and in a terminal's columns */
};

/* Whether a character would disturb a terminal, or the reading order of the text around it. */
bool ha_is_control(uint32_t code_point);

/*
 * Removes the first character. Controls, direction overrides and invalid UTF-8 are spelled out. For
 * `ascii`, the symbols that reports use (· × ± → − … │) become look-alikes, and other characters
 * are spelled out.
 */
struct ha_glyph ha_next_glyph(ha_str *text, bool ascii);
/* All of a text's glyphs. */
void ha_put_printable(struct ha_buffer *out, ha_str text);
