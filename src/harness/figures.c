#include "harness/figures.h"

#include <math.h>

static size_t count_digits(ha_str text)
{
    size_t count = 0;
    while (count < text.size && ha_is_digit(text.data[count]))
        count++;
    return count;
}

static double take_exponent(ha_str *text)
{
    ha_str rest = *text;
    uint64_t exponent;
    if (!ha_str_skip(&rest, "e") && !ha_str_skip(&rest, "E"))
        return 0;
    bool is_negative = ha_str_skip(&rest, "-");
    ha_str_skip(&rest, "+");
    if (!ha_str_number(&rest, 10, &exponent))
        return 0;
    *text = rest;
    return is_negative ? -(double)exponent : (double)exponent;
}

double ha_take_figure(ha_str *text, bool has_decimal_commas)
{
    double value = 0, exponent = 0;
    bool has_digits = false, in_fraction = false;
    for (; text->size; *text = ha_str_from(*text, 1)) {
        char c = text->data[0];
        size_t following = count_digits(ha_str_from(*text, 1));
        bool may_group = following == 3 && value > 0 && !has_decimal_commas;
        if (ha_is_digit(c)) {
            value = 10 * value + (c - '0');
            exponent -= in_fraction;
            has_digits = true;
        } else if (in_fraction || !following || !c || !strchr(".,_'", c)) {
            break;
        } else {
            in_fraction = c == '.' || (c == ',' && !may_group);
        }
    }
    exponent += take_exponent(text);
    if (!has_digits)
        return NAN;
    return exponent < 0 ? value / pow(10, -exponent) : value * pow(10, exponent);
}

/* NAN for a word that is no unit of time. */
static double seconds_of_unit(ha_str word)
{
    static const struct {
        const char *start;
        double seconds;
    } prefixes[] = {{"pico", 1e-12}, {"nano", 1e-9}, {"micro", 1e-6}, {"milli", 1e-3},
                    {"p", 1e-12},    {"n", 1e-9},    {"u", 1e-6},     {"µ", 1e-6},
                    {"μ", 1e-6},     {"m", 1e-3},    {"", 1}};
    if (ha_str_is(word, "m") || ha_str_starts(word, "min"))
        return 60;
    for (size_t i = 0; i < HA_COUNT(prefixes); i++) {
        ha_str rest = word;
        if (ha_str_skip(&rest, prefixes[i].start) &&
            (ha_str_is(rest, "s") || ha_str_starts(rest, "sec")))
            return prefixes[i].seconds;
    }
    return NAN;
}

static double factor_of(ha_str scale)
{
    switch (scale.size ? scale.data[0] : 0) {
    case 'k':
    case 'K':
        return 1e3;
    case 'M':
        return 1e6;
    case 'G':
        return 1e9;
    default:
        return 1;
    }
}

double ha_seconds_of_fields(const ha_str fields[HA_SCORE_FIELDS], bool has_decimal_commas)
{
    ha_str text = fields[HA_SCORE_FIGURE];
    double figure = ha_take_figure(&text, has_decimal_commas);
    if (fields[HA_SCORE_PER].size)
        return seconds_of_unit(fields[HA_SCORE_PER]) / (figure * factor_of(fields[HA_SCORE_SCALE]));
    return figure * seconds_of_unit(fields[HA_SCORE_UNIT]);
}

static ha_str take_word(ha_str *text)
{
    *text = ha_str_trim(*text);
    size_t size = 0;
    while (size < text->size && (ha_is_letter(text->data[size]) || text->data[size] & 0x80))
        size++;
    ha_str word = ha_str_slice(*text, 0, size);
    *text = ha_str_trim(ha_str_from(*text, size));
    return word;
}

/* "k" of "k rows" and of "kB", but not of "keys". */
static bool has_scale(ha_str word)
{
    return factor_of(word) > 1 &&
           (word.size == 1 || ha_str_ends(word, "B") || ha_str_is(ha_str_from(word, 1), "ops"));
}

void ha_find_units(ha_str text, ha_str fields[HA_SCORE_FIELDS])
{
    enum { MOST_WORDS = 3 };
    ha_take_figure(&text, false);
    ha_str first = take_word(&text), word = first;
    if (!isnan(seconds_of_unit(first))) {
        fields[HA_SCORE_UNIT] = first;
        return;
    }
    for (int i = 0; i < MOST_WORDS; i++, word = take_word(&text)) {
        if (ha_str_is(word, "fps") || ha_str_is(word, "Hz") || ha_str_is(word, "qps"))
            text = ha_str_of("/s");
        if (!ha_str_skip(&text, "/") && !ha_str_is(word, "per"))
            continue;
        word = take_word(&text);
        fields[HA_SCORE_PER] = isnan(seconds_of_unit(word)) ? (ha_str){0} : word;
        fields[HA_SCORE_SCALE] = has_scale(first) ? first : (ha_str){0};
        return;
    }
}
