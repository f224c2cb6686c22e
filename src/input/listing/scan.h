/* The small pieces that lines of every dialect are made of. A failed cut leaves the text alone. */
#pragma once

#include "base/buffer.h"

/* NUL for an empty text. */
static inline char ha_first(ha_str text)
{
    return (char)(text.size ? text.data[0] : 0);
}

static inline char ha_last(ha_str text)
{
    return (char)(text.size ? text.data[text.size - 1] : 0);
}

static inline bool ha_is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline ha_str ha_skip_space(ha_str text)
{
    size_t start = 0;
    while (start < text.size && ha_is_space(text.data[start]))
        start++;
    return ha_str_from(text, start);
}

static inline ha_str ha_trim_end(ha_str text)
{
    while (text.size && ha_is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* What comes before `needle`; everything if it is not there. */
static inline ha_str ha_before(ha_str text, const char *needle)
{
    return ha_str_slice(text, 0, ha_str_find(text, needle));
}

/* What comes after `needle`; nothing if it is not there. */
static inline ha_str ha_after(ha_str text, const char *needle)
{
    return ha_str_from(text, ha_str_find(text, needle) + strlen(needle));
}

/* Removes `suffix` if the text ends with it. */
static inline bool ha_cut_suffix(ha_str *text, const char *suffix)
{
    if (!ha_str_ends(*text, suffix))
        return false;
    text->size -= strlen(suffix);
    return true;
}

ha_str ha_skip_any(ha_str text, const char *characters);
/* Removes spaces and the arrows and boxes that show jumps, in whatever encoding they ended up. */
ha_str ha_skip_arrows(ha_str text);

/* `words` has a space between each two. */
bool ha_is_one_of(ha_str word, const char *words);
bool ha_starts_with_one_of(ha_str text, const char *words);

/* Removes `phrase` and the spaces after it. A space in it matches any run of white space. */
bool ha_cut_phrase(ha_str *text, const char *phrase);
/* With or without "0x". */
bool ha_cut_hex(ha_str *text, uint64_t *value);
/* "12.5" or "12,5", in millionths. The fraction is required unless `whole_too`. */
bool ha_cut_decimal(ha_str *text, bool whole_too, uint64_t *millionths);
/* The decimal number that follows `phrase`, wherever that stands. */
bool ha_number_after(ha_str text, const char *phrase, uint64_t *value);
/* Removes and returns the hex code bytes that a disassembler puts before an instruction. */
ha_str ha_cut_code_bytes(ha_str *text);
/* Splits "name+0x10" or "name-8". */
ha_str ha_split_offset(ha_str text, int64_t *offset);
/* Whether the text is "file:line" and nothing else. */
bool ha_split_position(ha_str text, ha_str *file, uint64_t *line);
/* Without the " (File Offset: 0x1190)" that objdump -F puts after each symbol. */
ha_str ha_without_file_offset(ha_str line);
/* "0000000000001220 <name>:" */
bool ha_split_symbol_line(ha_str line, uint64_t *address, ha_str *name);
/* Removes everything up to the end of the first C string, and puts what that string holds. */
void ha_cut_string(ha_str *text, struct ha_buffer *out);
