/* Node, and its engine V8. */
#include "runtime/v8/v8.h"

/*
 * V8 takes underscores for hyphens, which tells our option from the user's. It also opens a log in
 * the working folder, and writes to the program's standard output if it cannot.
 */
static const struct ha_switch switches[] = {
    {"NODE_OPTIONS", "--perf_prof", HA_IN_WRITABLE_PLACE, .is_list = true,
     .leftovers = {{"jit-@.dump", {"--perf-prof", "--perf_prof"}},
                   {"isolate-*-@-v8.log",
                    {"--perf-prof", "--perf-basic-prof", "--prof", "--log-"}}}},
    {"NODE_OPTIONS", "--interpreted-frames-native-stack", HA_WITH_STACKS, .is_list = true},
    {0},
};

const struct ha_runtime ha_runtime_v8 = {
    .name = "Node",
    .files = {"node", "nodejs", "node[0-9]*", "libnode.so*"},
    .switches = switches,
    .advice = "start it with NODE_OPTIONS=--perf-prof, in a folder that it can write to",
    .manual_switch = "node --perf-prof",
    .pattern_prefix = HA_V8_PATTERN_PREFIX,
    .script_of = ha_v8_script_of,
    .read_file_name = ha_v8_read_file_name,
    .parse_name = ha_v8_parse_name,
    .recognise = ha_v8_recognise,
    .is_address = ha_v8_is_address,
    .mark_addresses = ha_v8_mark_addresses,
};
