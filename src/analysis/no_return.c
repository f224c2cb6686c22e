#include "analysis/no_return.h"

#include "runtime/runtimes.h"

bool ha_never_returns(const struct ha_instruction *row)
{
    static const char *const names[] = {
        "abort",          "exit",        "_exit",        "__assert_fail", "__stack_chk_fail",
        "_Unwind_Resume", "__cxa_throw", "__cxa_rethrow"};
    static const char *const prefixes[] = {"std::__throw_", "core::panicking::", "runtime.panic"};
    if (row->flow != HA_FLOW_CALL || row->reference.to.kind != HA_REFERENT_CODE ||
        !row->reference.to.name)
        return false;
    const char *callee = row->reference.to.name;
    ha_str name = {callee, (size_t)(strchrnul(callee, '@') - callee)};
    for (size_t i = 0; i < HA_COUNT(names); i++) {
        if (*callee == *names[i] && ha_str_is(name, names[i]))
            return true;
    }
    for (size_t i = 0; i < HA_COUNT(prefixes); i++) {
        if (*callee == *prefixes[i] && ha_str_starts(name, prefixes[i]))
            return true;
    }
    return ha_is_runtime_throw(name);
}
