/* Phrases, numbers, code bytes and names at the start of a line. */
#include "input/listing/scan.h"

ha_str ha_skip_any(ha_str text, const char *characters)
{
    while (ha_first(text) && strchr(characters, text.data[0]))
        text = ha_str_from(text, 1);
    return text;
}

ha_str ha_skip_arrows(ha_str text)
{
    size_t start = 0;
    while (start < text.size && (ha_is_space(text.data[start]) || text.data[start] & 0x80))
        start++;
    return ha_str_from(text, start);
}

static bool ends_word(char c)
{
    return (uint8_t)c <= ' ';
}

static bool matches_one_of(ha_str text, const char *words, bool whole)
{
    while (*words) {
        size_t size = 0;
        while (size < text.size && !ends_word(words[size]) && words[size] == text.data[size])
            size++;
        words += size;
        if (ends_word(*words) && (!whole || size == text.size))
            return true;
        while (!ends_word(*words))
            words++;
        words += *words == ' ';
    }
    return false;
}

bool ha_is_one_of(ha_str word, const char *words)
{
    return matches_one_of(word, words, true);
}

bool ha_starts_with_one_of(ha_str text, const char *words)
{
    return matches_one_of(text, words, false);
}

bool ha_cut_phrase(ha_str *text, const char *phrase)
{
    ha_str rest = *text;
    for (; *phrase; phrase++) {
        if (*phrase == ' ' ? !ha_is_space(ha_first(rest)) : *phrase != ha_first(rest))
            return false;
        rest = *phrase == ' ' ? ha_skip_space(rest) : ha_str_from(rest, 1);
    }
    *text = ha_skip_space(rest);
    return true;
}

bool ha_cut_hex(ha_str *text, uint64_t *value)
{
    ha_str rest = *text;
    ha_str_skip(&rest, "0x");
    if (!ha_str_number(&rest, 16, value))
        return false;
    *text = rest;
    return true;
}

bool ha_cut_decimal(ha_str *text, bool whole_too, uint64_t *millionths)
{
    ha_str rest = *text;
    uint64_t value;
    if (!ha_str_number(&rest, 10, &value) || value >> 43)
        return false;
    bool has_fraction = (ha_first(rest) == '.' || ha_first(rest) == ',') &&
                        ha_is_digit(ha_first(ha_str_from(rest, 1)));
    if (!has_fraction && !whole_too)
        return false;
    value *= 1000000;
    rest = ha_str_from(rest, has_fraction);
    for (uint64_t unit = 100000; ha_is_digit(ha_first(rest)); unit /= 10) {
        value += unit * (uint64_t)(rest.data[0] - '0');
        rest = ha_str_from(rest, 1);
    }
    *millionths = value;
    *text = rest;
    return true;
}

bool ha_number_after(ha_str text, const char *phrase, uint64_t *value)
{
    ha_str rest = ha_skip_space(ha_after(text, phrase));
    return ha_str_number(&rest, 10, value);
}

ha_str ha_cut_code_bytes(ha_str *text)
{
    ha_str start = ha_skip_space(*text), rest = start;
    size_t width = 0, end = 0;
    for (;;) {
        size_t digits = 0;
        while (digits < rest.size && ha_hex_value(rest.data[digits]) >= 0)
            digits++;
        bool is_word = digits == rest.size || ha_is_space(rest.data[digits]);
        /* All groups are equally wide, and one mnemonic is made of hex digits. */
        if (!digits || digits % 2 || !is_word || (width && digits != width) ||
            (!width && ha_str_starts(rest, "fadd") && digits == 4))
            break;
        width = digits;
        end = (size_t)(rest.data - start.data) + digits;
        rest = ha_skip_space(ha_str_from(rest, digits));
    }
    *text = rest;
    return ha_str_slice(start, 0, end);
}

ha_str ha_split_offset(ha_str text, int64_t *offset)
{
    size_t sign = text.size;
    while (sign && (ha_hex_value(text.data[sign - 1]) >= 0 || text.data[sign - 1] == 'x'))
        sign--;
    *offset = 0;
    if (sign < 2 || (text.data[sign - 1] != '+' && text.data[sign - 1] != '-'))
        return text;
    ha_str digits = ha_str_from(text, sign);
    uint64_t value;
    unsigned base = ha_str_skip(&digits, "0x") ? 16 : 10;
    if (!ha_str_number(&digits, base, &value) || digits.size)
        return text;
    *offset = (int64_t)(text.data[sign - 1] == '-' ? -value : value);
    return ha_str_slice(text, 0, sign - 1);
}

bool ha_split_position(ha_str text, ha_str *file, uint64_t *line)
{
    size_t colon = ha_str_find_last(text, ":");
    ha_str digits = ha_str_from(text, colon + 1);
    *file = ha_str_slice(text, 0, colon);
    return ha_str_number(&digits, 10, line) && !digits.size && *line <= UINT32_MAX &&
           (ha_str_has(*file, ".") || ha_str_has(*file, "/") || ha_first(*file) == '<');
}

ha_str ha_without_file_offset(ha_str line)
{
    enum { LONGEST = sizeof " (File Offset: 0x0123456789abcdef)" };
    if (ha_last(line) != ')')
        return line;
    size_t start = line.size - HA_MIN(line.size, LONGEST);
    return ha_str_slice(line, 0, start + ha_str_find(ha_str_from(line, start), " (File Offset: "));
}

bool ha_split_symbol_line(ha_str line, uint64_t *address, ha_str *name)
{
    if (!ha_cut_suffix(&line, ":"))
        return false;
    line = ha_without_file_offset(line);
    if (!ha_cut_suffix(&line, ">") || !ha_cut_hex(&line, address) || !ha_cut_phrase(&line, " <"))
        return false;
    *name = line;
    return line.size > 0;
}

static void put_escaped(struct ha_buffer *out, ha_str *text)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    ha_str digits = ha_str_slice(*text, 0, 3);
    size_t size = digits.size;
    uint64_t value;
    if (ha_str_number(&digits, ha_str_skip(&digits, "x") ? 16 : 8, &value)) {
        ha_put_char(out, (char)value);
        *text = ha_str_from(*text, size - digits.size);
    } else if (text->size) {
        const char *letter = strchr(letters, text->data[0]);
        ha_put_char(out, (char)(letter ? meanings[letter - letters] : text->data[0]));
        *text = ha_str_from(*text, 1);
    }
}

void ha_cut_string(ha_str *text, struct ha_buffer *out)
{
    for (*text = ha_after(*text, "\""); text->size && !ha_str_skip(text, "\"");) {
        char c = text->data[0];
        *text = ha_str_from(*text, 1);
        if (c == '\\')
            put_escaped(out, text);
        else
            ha_put_char(out, c);
    }
}
