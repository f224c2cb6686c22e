/* Julia, whose LLVM writes a jitdump with names and lines. */
#include "runtime/runtime.h"

/* "julia_sum_1204", whose number differs from run to run. */
static bool parse_name(ha_str text, struct ha_name_parts *parts)
{
    size_t end = ha_str_find_last(text, "_");
    ha_str digits = ha_str_from(text, end + 1), name = ha_str_slice(text, 0, end);
    uint64_t number;
    if (!ha_str_number(&digits, 10, &number) || digits.size)
        return false;
    if (ha_str_skip(&name, "jfptr_"))
        ha_put(&parts->name, "entry of ");
    else if (!ha_str_skip(&name, "julia_") && !ha_str_skip(&name, "japi1_") &&
             !ha_str_skip(&name, "japi3_"))
        return false;
    ha_put_str(&parts->name, name);
    /* The whole text would keep a function from being found again in the next run. */
    parts->hides_text = true;
    parts->tier = ha_str_of("Julia");
    return true;
}

static bool recognise(struct ha_symbol *symbol)
{
    return ha_compare_text(symbol->tier, "Julia") == 0;
}

static const struct ha_switch switches[] = {
    {"ENABLE_JITPROFILING", "1", HA_IF_FOLDER, .unless = {"JITDUMPDIR"}},
    {"JITDUMPDIR", "", HA_WITH_FOLDER, .unless = {"ENABLE_JITPROFILING"}},
    {0},
};

const struct ha_runtime ha_runtime_julia = {
    .name = "Julia",
    .files = {"libjulia-internal.so*"},
    .switches = switches,
    .commands = {"julia"},
    .advice = "start it with ENABLE_JITPROFILING=1",
    .manual_switch = "ENABLE_JITPROFILING=1 julia",
    .parse_name = parse_name,
    .recognise = recognise,
    .has_namesakes = true,
};
