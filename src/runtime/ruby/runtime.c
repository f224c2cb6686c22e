/* Ruby's YJIT. Its switch for a perf map also turns the compiler on, so that is left to the user.
 */
#include "runtime/runtime.h"

/* "[JIT] Ledger#post@/app/ledger.rb:12" */
static bool parse_name(ha_str text, struct ha_name_parts *parts)
{
    size_t at = ha_str_find_last(text, "@");
    ha_str name = ha_str_slice(text, 0, at), place = ha_str_basename(ha_str_from(text, at + 1));
    if (!ha_str_skip(&name, "[JIT] ") || !place.size)
        return false;
    ha_put_str(&parts->name, name);
    parts->tier = ha_str_of("YJIT");
    parts->object = ha_str_cut(&place, ':');
    return true;
}

const struct ha_runtime ha_runtime_ruby = {
    .name = "Ruby",
    .files = {"ruby", "ruby[0-9]*", "libruby*.so*"},
    .advice = "start it with --yjit-perf=iseq in place of --yjit",
    .manual_switch = "ruby --yjit-perf=iseq",
    .lines_advice = "YJIT tells only where each method starts, which is in its signature",
    .map_has_blocks = true,
    .parse_name = parse_name,
    .has_namesakes = true,
};
