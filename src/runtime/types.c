#include "runtime/types.h"

static bool is_name_character(char c)
{
    return ha_is_letter(c) || ha_is_digit(c) || c == '_' || c == '$' || (c & 0x80);
}

/* Steps over what says nothing in a short .NET type: its kind, assembly, arity and handle. */
static bool skip_noise(ha_str *text, bool at_start)
{
    uint64_t arity;
    if (ha_str_skip(text, " /*")) {
        ha_str_cut(text, '/');
        return true;
    }
    if (ha_str_skip(text, "`")) {
        ha_str_number(text, 10, &arity);
        return true;
    }
    if (at_start && ha_str_starts(*text, "[")) {
        ha_str_cut(text, ']');
        return true;
    }
    return at_start && (ha_str_skip(text, "class ") || ha_str_skip(text, "valuetype "));
}

void ha_put_short_types(struct ha_buffer *out, ha_str text)
{
    size_t word = out->size;
    unsigned depth = 0;
    uint64_t generic = 0; /* a bit for each open square bracket, the innermost lowest */
    bool at_start = false;
    while (text.size) {
        if (skip_noise(&text, at_start))
            continue;
        char c = text.data[0];
        text = ha_str_from(text, 1);
        if (c == '.' && depth && out->size > word && !ha_is_digit(out->data[word])) {
            out->size = word;
            continue;
        }
        if (c == '[') {
            generic = generic << 1 |
                      (text.size && is_name_character(text.data[0]) && !ha_is_digit(text.data[0]));
            c = generic & 1 ? '<' : c;
        } else if (c == ']') {
            c = generic & 1 ? '>' : c;
            generic >>= 1;
        }
        ha_put_char(out, c);
        depth += c == '<' || c == '(';
        depth -= depth && (c == '>' || c == ')');
        at_start = c == '<' || c == '(' || c == ',';
        if (!is_name_character(c))
            word = out->size;
    }
}
