#include "report/words/names.h"

#include "base/brackets.h"

static void put_parts(struct ha_buffer *out, ha_str text, unsigned level, bool in_parameters)
{
    enum { SHORTEST_COLLAPSED = 6 };
    ha_each_part (part, text, "<(") {
        bool is_parameters = part.bracket == '(' && part.start &&
                             text.data[part.start - 1] != ':' && text.data[part.start - 1] != ' ';
        bool is_long = part.bracket && part.text.size >= SHORTEST_COLLAPSED;
        if (is_long && part.bracket == '<' && level >= (in_parameters ? 1u : 3u)) {
            ha_put(out, "<…>");
        } else if (is_long && is_parameters && level >= 2) {
            ha_put(out, "(…)");
        } else if (!is_long || part.bracket == '<' || in_parameters) {
            ha_put_str(out, part.text);
        } else {
            ha_put_char(out, '(');
            put_parts(out, ha_str_from(part.text, 1), level, true);
        }
    }
}

void ha_put_collapsed(struct ha_buffer *out, const char *name, unsigned level)
{
    if (level)
        put_parts(out, ha_str_of(name), level, false);
    else
        ha_put(out, name);
}

unsigned ha_level_to_fit(const char *name, size_t width)
{
    HA_AUTO_FREE struct ha_buffer text = {0};
    unsigned level = 0;
    for (size_t size = strlen(name); size > width && level < HA_MOST_COLLAPSED;) {
        text.size = size = 0;
        ha_put_collapsed(&text, name, ++level);
        for (size_t i = 0; i < text.size; i++)
            size += (text.data[i] & 0xc0) != 0x80;
    }
    return level;
}

bool ha_collapse_alike(const char *a, const char *b, unsigned level)
{
    HA_AUTO_FREE struct ha_buffer x = {0}, y = {0};
    if (!level || a[0] != b[0] || strcmp(a, b) == 0)
        return false;
    ha_put_collapsed(&x, a, level);
    ha_put_collapsed(&y, b, level);
    return ha_str_same(ha_buffer_str(&x), ha_buffer_str(&y));
}
