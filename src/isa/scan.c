/* Measures the words and numbers that operands are made of. */
#include "isa/lexer.h"

static size_t alphanumeric_end(ha_str text, size_t at)
{
    while (at < text.size && (ha_is_letter(text.data[at]) || ha_is_digit(text.data[at])))
        at++;
    return at;
}

size_t ha_scan_register(const struct ha_lexer *lexer, ha_str text, struct ha_register *found)
{
    bool has_percent = ha_str_starts(text, "%");
    if (lexer->notation == HA_NOTATION_ATT && !has_percent)
        return 0;
    size_t size = alphanumeric_end(text, has_percent);
    char next = size < text.size ? text.data[size] : ' ';
    bool is_x86 = lexer->notation <= HA_NOTATION_ATT;
    if (next == '_' || next == '@' || next == '$' || (next == '.' && is_x86))
        return 0;
    if (next == '(' && is_x86)
        size = HA_MIN(size + 3, text.size); /* st(1) */
    return ha_register_find(lexer->style->arch, lexer->style->syntax, ha_str_slice(text, 0, size),
                            found)
               ? size
               : 0;
}

size_t ha_scan_number(ha_str text, bool bare_hex, uint64_t *value)
{
    size_t size = alphanumeric_end(text, 0);
    ha_str digits = ha_str_slice(text, 0, size);
    unsigned base = bare_hex ? 16 : 10;
    if (size > 2 && text.data[0] == '0' && ha_lower(text.data[1]) == 'x') {
        digits = ha_str_from(digits, 2);
        base = 16;
    } else if (size > 1 && ha_is_digit(text.data[0]) && ha_lower(text.data[size - 1]) == 'h') {
        digits.size--;
        base = 16;
    }
    if (size < text.size && text.data[size] == '_')
        return 0;
    return ha_str_number(&digits, base, value) && !digits.size ? size : 0;
}

size_t ha_scan_keywords(ha_str text)
{
    static const ha_name keywords[] = {"ptr",     "qword",  "dword", "byte",  "short",   "word",
                                       "gword",   "bword",  "near",  "far",   "xmmword", "ymmword",
                                       "zmmword", "mmword", "tbyte", "fword", "oword",   "yword",
                                       "zword",   "tword",  "xword", "bcst"};
    size_t size = 0;
    for (;;) {
        size_t end = alphanumeric_end(text, size);
        if (end - size < 3 || end == text.size ||
            (text.data[end] != ' ' && text.data[end] != '[') ||
            !HA_WORD_IN(keywords, ha_word_of(ha_str_slice(text, size, end))))
            return size;
        size = end + (text.data[end] == ' ');
    }
}
