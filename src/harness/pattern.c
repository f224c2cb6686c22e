#include "harness/pattern.h"

#include "harness/figures.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Steps of backtracking for one line. */
enum { MATCH_LIMIT = 200000 };

struct ha_pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    int matched; /* groups, the whole included */
};

void ha_pattern_destroy(struct ha_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

static ha_error *compile(struct ha_pattern *pattern, const char *text)
{
    int number;
    PCRE2_SIZE offset;
    pattern->code =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, &number, &offset, NULL);
    if (!pattern->code) {
        NEED(number != PCRE2_ERROR_HEAP_FAILED);
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(number, message, sizeof message);
        return ha_fail("%s, at character %zu", (const char *)message, offset + 1);
    }
    NEED(pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL));
    NEED(pattern->limits = pcre2_match_context_create(NULL));
    pcre2_set_match_limit(pattern->limits, MATCH_LIMIT);
    return NULL;
}

ha_error *ha_pattern_create(const char *text, struct ha_pattern **pattern)
{
    NEED(*pattern = calloc(1, sizeof **pattern));
    ha_error *error = compile(*pattern, text);
    if (error)
        ha_pattern_destroy(HA_TAKE(*pattern));
    return error;
}

ha_error *ha_check_score_pattern(const char *text)
{
    struct ha_pattern *pattern;
    TRY(ha_pattern_create(text, &pattern));
    ha_pattern_destroy(pattern);
    return NULL;
}

static ha_str group(const struct ha_pattern *pattern, ha_str line, int number)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(pattern->match);
    if (number < 0 || number >= pattern->matched)
        return (ha_str){0};
    ends += 2 * (size_t)number;
    return ends[0] == PCRE2_UNSET ? (ha_str){0} : ha_str_slice(line, ends[0], ends[1]);
}

static ha_str named_group(const struct ha_pattern *pattern, ha_str line, const char *name)
{
    return group(pattern, line, pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR)name));
}

bool ha_pattern_match(struct ha_pattern *pattern, ha_str line, ha_str fields[HA_SCORE_FIELDS])
{
    static const char *const names[HA_SCORE_FIELDS] = {"name", "detail", "variant", "figure",
                                                       "unit", "per",    "scale",   "count"};
    pattern->matched = pcre2_match(pattern->code, (PCRE2_SPTR)line.data, line.size, 0, 0,
                                   pattern->match, pattern->limits);
    for (size_t i = 0; pattern->matched > 0 && i < HA_SCORE_FIELDS; i++)
        fields[i] = named_group(pattern, line, names[i]);
    return pattern->matched > 0;
}

static bool starts_with_number(ha_str text)
{
    return text.size && (ha_is_digit(text.data[0]) || text.data[0] == '.');
}

static ha_str find_figure(const struct ha_pattern *pattern, ha_str line, ha_str name)
{
    for (int number = pattern->matched - 1; number > 0; number--) {
        ha_str text = group(pattern, line, number);
        if (starts_with_number(text) && text.data != name.data)
            return text;
    }
    ha_str text = group(pattern, line, 0);
    while (text.size && !ha_is_digit(text.data[0]))
        text = ha_str_from(text, 1);
    return text;
}

bool ha_pattern_match_freely(struct ha_pattern *pattern, ha_str line,
                             ha_str fields[HA_SCORE_FIELDS])
{
    if (!ha_pattern_match(pattern, line, fields))
        return false;
    ha_str rate = named_group(pattern, line, "rate"), time = named_group(pattern, line, "time");
    ha_str figure = rate.size   ? rate
                    : time.size ? time
                                : find_figure(pattern, line, fields[HA_SCORE_NAME]);
    if (!figure.size)
        return false;
    fields[HA_SCORE_FIGURE] = figure;
    ha_str first = group(pattern, line, 1);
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
