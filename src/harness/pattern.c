#include "harness/pattern.h"

#include "harness/figures.h"

ha_error *ha_check_score_pattern(const char *text)
{
    struct ha_regex *pattern;
    TRY(ha_regex_create(text, &pattern));
    ha_regex_destroy(pattern);
    return NULL;
}

bool ha_pattern_match(struct ha_regex *pattern, ha_str line, ha_str fields[HA_SCORE_FIELDS])
{
    static const char *const names[HA_SCORE_FIELDS] = {"name", "detail", "variant", "figure",
                                                       "unit", "per",    "scale",   "count"};
    bool matches = ha_regex_match(pattern, line);
    for (size_t i = 0; matches && i < HA_SCORE_FIELDS; i++)
        fields[i] = ha_regex_named(pattern, names[i]);
    return matches;
}

static bool starts_with_number(ha_str text)
{
    return text.size && (ha_is_digit(text.data[0]) || text.data[0] == '.');
}

static ha_str find_figure(const struct ha_regex *pattern, ha_str name)
{
    for (int number = ha_regex_group_count(pattern) - 1; number > 0; number--) {
        ha_str text = ha_regex_group(pattern, number);
        if (starts_with_number(text) && text.data != name.data)
            return text;
    }
    ha_str text = ha_regex_group(pattern, 0);
    while (text.size && !ha_is_digit(text.data[0]))
        text = ha_str_from(text, 1);
    return text;
}

bool ha_pattern_match_freely(struct ha_regex *pattern, ha_str line, ha_str fields[HA_SCORE_FIELDS])
{
    if (!ha_pattern_match(pattern, line, fields))
        return false;
    ha_str rate = ha_regex_named(pattern, "rate"), time = ha_regex_named(pattern, "time");
    ha_str figure = rate.size   ? rate
                    : time.size ? time
                                : find_figure(pattern, fields[HA_SCORE_NAME]);
    if (!figure.size)
        return false;
    fields[HA_SCORE_FIGURE] = figure;
    ha_str first = ha_regex_group(pattern, 1);
    if (!fields[HA_SCORE_NAME].size && first.size && first.data + first.size <= figure.data)
        fields[HA_SCORE_NAME] = first;
    if (!fields[HA_SCORE_UNIT].size && !fields[HA_SCORE_PER].size)
        ha_find_units(ha_str_from(line, (size_t)(figure.data - line.data)), fields);
    if (rate.size && !fields[HA_SCORE_PER].size)
        fields[HA_SCORE_PER] = ha_str_of("s");
    else if (time.size && !fields[HA_SCORE_UNIT].size)
        fields[HA_SCORE_UNIT] = ha_str_of("s");
    return true;
}
