/* Node, and its engine V8. */
#include "runtime/v8/v8.h"

/* See helper/audit.c. */
static const struct ha_switch switches[] = {
    {"LD_AUDIT", "/v8.so", HA_WITH_HELPERS, ':'},
    {"HOTASM_V8_FOLDER", "", HA_WITH_FOLDER},
    {"HOTASM_V8_FLAGS", "--interpreted-frames-native-stack", HA_WITH_STACKS},
    {0},
};

const struct ha_runtime ha_runtime_v8 = {
    .name = "Node",
    .files = {"node", "nodejs", "node[0-9]*", "libnode.so*"},
    .switches = switches,
    /* The loader complains in each program that cannot load the helper, such as a 32-bit one. */
    .commands = {"node", "nodejs", "npm", "npx", "yarn", "pnpm", "package.json"},
    .advice = "start it with NODE_OPTIONS=--perf-prof, in a folder that it can write to",
    .manual_switch = "node --perf-prof",
    .lines_advice = "V8 gives them only for compiled scripts, and only in a jitdump; record with "
                    "`hotasm run`, or with node --perf-prof",
    .pattern_prefix = HA_V8_PATTERN_PREFIX,
    .script_of = ha_v8_script_of,
    .read_file_name = ha_v8_read_file_name,
    .parse_name = ha_v8_parse_name,
    .recognise = ha_v8_recognise,
    .warm_up_tiers = (const char *const[]){"ignition", "sparkplug", NULL},
    .is_address = ha_v8_is_address,
    .mark_addresses = ha_v8_mark_addresses,
    .label_rows = ha_v8_label_exits,
    .attach = ha_v8_attach,
    .detach = ha_v8_detach,
    .find_source_maps = ha_v8_find_source_maps,
};
