/* Mono, which names its code in a perf map. */
#include "runtime/runtime.h"
#include "runtime/types.h"

/* "Shop.Ledger:Post (int,System.Guid)" */
static bool parse_name(ha_str text, struct ha_name_parts *parts)
{
    size_t parameters = ha_str_find_last(text, "(");
    ha_str method = ha_str_slice(text, 0, parameters);
    if (!ha_str_ends(text, ")") || !ha_str_ends(method, " ") || !ha_str_has(method, ":") ||
        ha_str_has(method, "::"))
        return false;
    ha_put_str(&parts->name, ha_str_trim(method));
    ha_put_short_types(&parts->name, ha_str_from(text, parameters));
    return true;
}

/* Its map gives this name to all of its nameless stubs. */
static bool recognise(struct ha_symbol *symbol)
{
    if (strcmp(symbol->name, "(null)") != 0)
        return false;
    symbol->is_stub = symbol->varies = true;
    return true;
}

static const struct ha_switch switches[] = {
    {"MONO_ENV_OPTIONS", "--jitmap", .separator = ' ',
     .leftovers = {{HA_PERF_MAP_PATTERN, {"--jitmap"}}}},
    {"MONO_DEBUG", "disable_omit_fp", HA_WITH_STACKS},
    {0},
};

const struct ha_runtime ha_runtime_mono = {
    .name = "Mono",
    .files = {"mono", "mono-sgen", "mono-boehm", "libmono*-2.0.so*"},
    .switches = switches,
    .advice = "start it with MONO_ENV_OPTIONS=--jitmap",
    .manual_switch = "mono --jitmap",
    .parse_name = parse_name,
    .recognise = recognise,
};
