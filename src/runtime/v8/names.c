/* The names that V8 gives its code and its scripts in dumps and maps. */
#include "base/map.h"
#include "base/printable.h"
#include "runtime/v8/v8.h"

/* The mark before a function's name. All but the last are compilers. */
static const struct {
    const char *mark, *name;
} tiers[] = {{"*", "turbofan"}, {"+", "maglev"}, {"^", "sparkplug"}, {"~", "ignition"}};

enum { FREED_BYTES = 16 }; /* what malloc overwrites in a freed block */

static bool skip_javascript_kind(ha_str *text)
{
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"};
    for (size_t i = 0; i < HA_COUNT(kinds); i++) {
        if (ha_str_skip(text, kinds[i]))
            return true;
    }
    return false;
}

/* Both the name and the path may hold spaces. */
static size_t find_location(ha_str text)
{
    static const char *const starts[] = {" /", " file:", " node:"};
    size_t at = ha_str_find_last(text, " ");
    for (size_t i = 0; i < HA_COUNT(starts); i++) {
        size_t found = ha_str_find(text, starts[i]);
        at = HA_MIN(at, found);
    }
    return at;
}

/* "main.js:3:13" */
static ha_str without_line_and_column(ha_str location, struct ha_line *start)
{
    uint32_t *const numbers[] = {&start->column, &start->source.line};
    for (size_t i = 0; i < HA_COUNT(numbers); i++) {
        size_t colon = ha_str_find_last(location, ":");
        ha_str digits = ha_str_from(location, colon + 1);
        uint64_t number;
        if (ha_str_number(&digits, 10, &number)) {
            *numbers[i] = (uint32_t)number;
            location.size = colon;
        }
    }
    return location;
}

ha_str ha_v8_script_of(const struct ha_symbol *symbol, struct ha_line *start)
{
    ha_str text = ha_str_of(symbol->signature ? symbol->signature : "");
    if (!skip_javascript_kind(&text))
        return ha_str_of("");
    return without_line_and_column(ha_str_from(text, find_location(text) + 1), start);
}

/*
 * "RegExp:a+b", or "RegExp.> src: 'a+b' flags: ''". A pattern may be made of the program's data,
 * so a hash stands for it: enough to pair two builds, and too short to give the pattern back.
 */
static bool parse_pattern(ha_str text, struct ha_name_parts *parts)
{
    enum { HASH_DIGITS = 6 };
    ha_str rest = text;
    if (!ha_str_starts(text, HA_V8_PATTERN_PREFIX ":") &&
        !ha_str_starts(text, HA_V8_PATTERN_PREFIX "."))
        return false;
    uint64_t hash;
    if (!ha_str_skip(&rest, HA_V8_PATTERN_PREFIX ":#") || rest.size != HASH_DIGITS ||
        !ha_str_number(&rest, 16, &hash) || rest.size)
        hash = ha_hash_str(text) % (1 << 4 * HASH_DIGITS);
    ha_putf(&parts->name, HA_V8_PATTERN_PREFIX ":#%0*x", HASH_DIGITS, (unsigned)hash);
    parts->hides_text = true;
    return true;
}

/* "JS:*sum /app/main.js:3:13", or "JS:wasm-function[3]-3-turbofan" */
bool ha_v8_parse_name(ha_str text, struct ha_name_parts *parts)
{
    if (!skip_javascript_kind(&text))
        return parse_pattern(text, parts);
    for (size_t i = 0; i < HA_COUNT(tiers) && !parts->tier.size; i++) {
        if (ha_str_skip(&text, tiers[i].mark))
            parts->tier = ha_str_of(tiers[i].name);
    }
    if (!parts->tier.size && (ha_str_ends(text, "-turbofan") || ha_str_ends(text, "-liftoff"))) {
        parts->tier = ha_str_from(text, ha_str_find_last(text, "-") + 1);
        ha_put_str(&parts->name, ha_str_slice(text, 0, ha_str_find_last(text, "-")));
        return true;
    }
    ha_str_skip(&text, "'");
    size_t space = find_location(text);
    ha_str location = ha_str_from(text, space + 1);
    if (!ha_str_starts(location, "node:"))
        location = ha_str_basename(location);
    parts->object = without_line_and_column(location, &(struct ha_line){0});
    if (space)
        ha_put_str(&parts->name, ha_str_slice(text, 0, space));
    else
        ha_putf(&parts->name, "(anonymous %.*s)", HA_STR_ARGS(location));
    return true;
}

bool ha_v8_is_compiled(const struct ha_symbol *symbol)
{
    for (size_t i = 0; i + 1 < HA_COUNT(tiers); i++) {
        if (ha_compare_text(symbol->tier, tiers[i].name) == 0)
            return true;
    }
    return false;
}

bool ha_v8_recognise(struct ha_symbol *symbol)
{
    return ha_v8_is_compiled(symbol) ||
           ha_str_starts(ha_str_of(symbol->name), HA_V8_PATTERN_PREFIX ":");
}

/*
 * Node writes file names from memory that it has freed, so their first bytes can be anything, NULs
 * too. Such a name is the function's own script if it has that length and ends as that does.
 */
ha_str ha_v8_read_file_name(const struct ha_symbol *symbol, struct ha_cursor *table)
{
    ha_str script = ha_v8_script_of(symbol, &(struct ha_line){0});
    struct ha_cursor after = *table;
    ha_str whole = {(const char *)ha_read_bytes(&after, script.size), script.size};
    bool is_as_long = script.size && ha_read_u8(&after) == 0 && !after.failed;
    if (!is_as_long || ha_is_plain_line(whole) ||
        !ha_str_same(ha_str_from(whole, FREED_BYTES), ha_str_from(script, FREED_BYTES)))
        return ha_read_text(table);
    /* Without an end to compare, a sound shorter name is the better guess. */
    ha_str shorter = ha_read_text(table);
    if (script.size <= FREED_BYTES &&
        (ha_str_is(shorter, "\xff") || (shorter.size > 4 && ha_is_plain_line(shorter))))
        return shorter;
    *table = after;
    return script;
}
