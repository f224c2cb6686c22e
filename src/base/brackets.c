#include "base/brackets.h"

enum { LOOK_AHEAD = 1024 };

static const char all_openers[] = "([{<";

static char opener_of(char c)
{
    switch (c) {
    case '(':
    case ')':
        return '(';
    case '[':
    case ']':
        return '[';
    case '{':
    case '}':
        return '{';
    case '<':
    case '>':
        return '<';
    default:
        return 0;
    }
}

/* How many characters from the bracket at `at` on spell an operator. */
static size_t operator_size(ha_str text, size_t at)
{
    static const char *const signs[] = {"<=>", "<<", ">>", "()", "[]", "<", ">"};
    ha_str before = ha_str_slice(text, 0, at), rest = ha_str_from(text, at);
    if (ha_str_ends(before, "operator")) {
        for (size_t i = 0; i < HA_COUNT(signs); i++) {
            if (ha_str_starts(rest, signs[i]))
                return strlen(signs[i]);
        }
    }
    if (text.data[at] == '>')
        return ha_str_ends(before, "-");
    /* A shift, unlike the start of "<<T as Trait>::Item>", is never closed. */
    return ha_str_starts(rest, "<<") && !ha_str_has(ha_str_slice(rest, 0, LOOK_AHEAD), ">") ? 2 : 0;
}

/* Steps over one character or operator. Gives 1 if that opens a group, -1 if it closes one. */
static inline int step(ha_str text, size_t *at, const char *openers)
{
    char c = text.data[*at], opener = opener_of(c);
    size_t sign = opener ? operator_size(text, *at) : 0;
    *at += HA_MAX(sign, 1);
    if (!opener || sign || !strchr(openers, opener))
        return 0;
    return c == opener ? 1 : -1;
}

/* `at` is just after the opening bracket. */
static size_t group_end(ha_str text, size_t at, const char *openers)
{
    for (ptrdiff_t depth = 1; depth && at < text.size;)
        depth += step(text, &at, openers);
    return at;
}

bool ha_next_part(ha_str text, const char *openers, struct ha_part *part)
{
    size_t start = part->start + part->text.size, end = start;
    if (start == text.size)
        return false;
    bool is_group = step(text, &end, openers) > 0;
    if (is_group)
        end = group_end(text, end, openers);
    for (size_t next = end; !is_group && next < text.size && step(text, &next, openers) <= 0;)
        end = next;
    *part =
        (struct ha_part){ha_str_slice(text, start, end), is_group ? text.data[start] : 0, start};
    return true;
}

size_t ha_find_outside_brackets(ha_str text, const char *stops)
{
    for (size_t at = 0; at < text.size;) {
        char c = text.data[at];
        if (ha_is_letter(c) || ha_is_digit(c))
            at++;
        else if (c == stops[0] || (c && stops[1] && strchr(stops, c)))
            return at;
        else if (step(text, &at, all_openers) > 0)
            at = group_end(text, at, all_openers);
    }
    return text.size;
}
