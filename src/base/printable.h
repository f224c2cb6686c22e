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

/* Removes what follows an escape character: a colour, a cursor movement, a link or a title. */
static inline void ha_skip_escape(ha_str *line)
{
    size_t end = 1;
    char kind = line->size ? line->data[0] : 0;
    if (kind == '[') {
        while (end < line->size && line->data[end] >= ' ' && line->data[end] < '@')
            end++;
        end++;
    } else if (kind == ']') {
        while (end < line->size && line->data[end] != '\a' && line->data[end] != '\033')
            end++;
    } else if (kind == '(' || kind == ')') {
        end++;
    }
    *line = ha_str_from(*line, end);
}
