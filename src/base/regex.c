#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Steps of backtracking for one text. */
enum { MATCH_LIMIT = 200000 };

struct ha_regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    ha_str text;
    int matched;
};

void ha_regex_destroy(struct ha_regex *regex)
{
    if (!regex)
        return;
    pcre2_match_context_free(regex->limits);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    free(regex);
}

static ha_error *compile(struct ha_regex *regex, const char *text)
{
    int number;
    PCRE2_SIZE offset;
    regex->code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, &number, &offset, NULL);
    if (!regex->code) {
        NEED(number != PCRE2_ERROR_HEAP_FAILED);
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(number, message, sizeof message);
        return ha_fail("%s, at character %zu", (const char *)message, offset + 1);
    }
    NEED(regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL));
    NEED(regex->limits = pcre2_match_context_create(NULL));
    pcre2_set_match_limit(regex->limits, MATCH_LIMIT);
    return NULL;
}

ha_error *ha_regex_create(const char *text, struct ha_regex **regex)
{
    NEED(*regex = calloc(1, sizeof **regex));
    ha_error *error = compile(*regex, text);
    if (error)
        ha_regex_destroy(HA_TAKE(*regex));
    return error;
}

bool ha_regex_match(struct ha_regex *regex, ha_str text)
{
    regex->text = text;
    regex->matched = pcre2_match(regex->code, (PCRE2_SPTR)text.data, text.size, 0, 0, regex->match,
                                 regex->limits);
    return regex->matched > 0;
}

int ha_regex_group_count(const struct ha_regex *regex)
{
    return regex->matched;
}

ha_str ha_regex_group(const struct ha_regex *regex, int number)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regex->match);
    if (number < 0 || number >= regex->matched)
        return (ha_str){0};
    ends += 2 * (size_t)number;
    return ends[0] == PCRE2_UNSET ? (ha_str){0} : ha_str_slice(regex->text, ends[0], ends[1]);
}

ha_str ha_regex_named(const struct ha_regex *regex, const char *name)
{
    return ha_regex_group(regex, pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)name));
}
