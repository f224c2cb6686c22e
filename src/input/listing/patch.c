/* Recognises a diff by code behind its marks, so that its headers may be missing. */
#include "input/listing/patch.h"

#include "input/listing/listing.h"
#include "input/listing/scan.h"

enum { EXAMINED_LINES = 2000 };

static bool is_hunk_header(ha_str line)
{
    return ha_cut_phrase(&line, "@@ -") && ha_is_digit(ha_first(line));
}

static bool is_file_header(ha_str line)
{
    return ha_cut_phrase(&line, "+++ ") || ha_cut_phrase(&line, "diff -") ||
           (ha_cut_phrase(&line, "--- ") && line.size);
}

struct ha_patch ha_find_patch(const ha_line_list *lines)
{
    struct ha_patch patch = {0};
    bool seen[2] = {false}, has_hunk = false;
    for (size_t i = 0, examined = 0; i < lines->count && examined < EXAMINED_LINES; i++) {
        ha_str line = ha_skip_space(lines->items[i]);
        char mark = ha_first(line);
        has_hunk |= mark == '@' && is_hunk_header(line);
        if ((mark != '-' && mark != '+') || ha_starts_with_one_of(line, "-- ++ ->"))
            continue;
        examined++;
        if (!has_hunk && !ha_is_listing_line(ha_skip_space(ha_str_from(line, 1))))
            continue;
        if (!patch.first_change)
            patch = (struct ha_patch){i + 1, lines->items[i].size - line.size};
        seen[mark == '+'] = true;
        patch.is_certain = has_hunk || (seen[0] && seen[1]);
        if (patch.is_certain)
            break;
    }
    return patch;
}

static ha_str line_of_side(ha_str whole, const struct ha_patch *patch, char mark)
{
    ha_str line = ha_skip_space(whole);
    if (is_hunk_header(line))
        return ha_str_of(HA_GAP_LINE);
    if (whole.size - line.size != patch->column)
        return ha_str_from(whole, HA_MIN(whole.size - line.size, patch->column + 1));
    if (is_file_header(line))
        return ha_str_of(HA_BREAK_LINE);
    if (ha_first(line) != '-' && ha_first(line) != '+')
        return line;
    return ha_first(line) == mark ? ha_str_from(line, 1) : (ha_str){0};
}

ha_error *ha_patch_side(const ha_line_list *lines, const struct ha_patch *patch, char mark,
                        ha_line_list *side)
{
    ha_vec_each (line, lines)
        NEED(ha_vec_push(side, line_of_side(*line, patch, mark)));
    return NULL;
}
