/* Telling text from other bytes. */
#pragma once

#include "base/str.h"

/* Valid UTF-8, not empty, whose only control characters are those that programs print. */
static inline bool ha_reads_as_text(ha_str text)
{
    for (ha_str rest = text; rest.size;) {
        uint32_t c;
        if (!ha_str_character(&rest, &c) || c == 0x7f ||
            (c < ' ' && !ha_is_space((char)c) && c != '\033' && c != '\a' && c != '\b'))
            return false;
    }
    return text.size;
}

/* Valid UTF-8, not empty, and without any control character below the space. */
static inline bool ha_is_plain_line(ha_str text)
{
    uint32_t c = 0;
    while (text.size && ha_str_character(&text, &c) && c >= ' ') {
    }
    return !text.size && c >= ' ';
}
