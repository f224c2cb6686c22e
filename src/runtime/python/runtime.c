/* CPython 3.12 and later, whose trampolines put Python functions on the native stack. */
#include "runtime/runtime.h"

/* "py::Ledger.post:/app/ledger.py" */
static bool parse_name(ha_str text, struct ha_name_parts *parts)
{
    if (!ha_str_skip(&text, "py::") || !ha_str_has(text, ":"))
        return false;
    ha_put(&parts->name, "py::");
    ha_put_str(&parts->name, ha_str_cut(&text, ':'));
    parts->object = ha_str_basename(text);
    return true;
}

static const struct ha_switch switches[] = {
    {"PYTHONPERFSUPPORT", "1", HA_WITH_STACKS, .unless = {"PYTHON_PERF_JIT_SUPPORT"},
     .leftovers = {{HA_PERF_MAP_PATTERN, {"PYTHONPERFSUPPORT=", "-X perf", "-Xperf"}}}},
    {0},
};

const struct ha_runtime ha_runtime_python = {
    .name = "Python",
    .files = {"python", "python3*", "libpython3*"},
    .switches = switches,
    .only_in_stacks = true,
    .advice = "start Python 3.12 or later with PYTHONPERFSUPPORT=1",
    .parse_name = parse_name,
};
