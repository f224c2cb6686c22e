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

const struct ha_runtime ha_runtime_python = {
    .name = "Python",
    .files = {"python", "python3*", "libpython3*"},
    .only_in_stacks = true,
    .advice = "for Python's functions in stacks, start 3.12 or later with PYTHONPERFSUPPORT=1, "
              "which makes calls slower and deep recursion fail",
    .parse_name = parse_name,
};
