/* Java on HotSpot. */
#include "runtime/java/helper/launchers.h"
#include "runtime/java/hotspot.h"
#include "runtime/java/java.h"

static bool parse_name(ha_str text, struct ha_name_parts *parts)
{
    return ha_jvm_shorten(&parts->name, text);
}

/*
 * The interpreter is made anew for each run, with addresses and data among its code. Adapters
 * share one name, whatever signature they serve, as do the handlers of safepoints, and the others
 * hold the stubs that a run needed.
 */
static bool recognise(struct ha_symbol *symbol)
{
    static const char *const glue[] = {"Interpreter", "I2C/C2I adapters", "SafepointBlob",
                                       "vtable chunks", "InlineCacheBuffer"};
    ha_str tier = ha_str_of(symbol->tier ? symbol->tier : "");
    ha_each (name, glue, HA_COUNT(glue))
        symbol->varies |= strcmp(symbol->name, *name) == 0;
    return symbol->varies || ha_str_starts(tier, "C1") || ha_str_starts(tier, "C2") ||
           ha_str_is(tier, HA_JVM_NATIVE_TIER);
}

/* "Shop$$Lambda$14", "lambda$main$0", and a hidden class's address, as in "Shop$$Lambda/0x7f00c4"
 */
static bool precedes_counter(ha_str start)
{
    return ha_str_ends(start, "Lambda$") || ha_str_ends(start, "/0x") ||
           (ha_str_ends(start, "$") && ha_str_has(start, "lambda$"));
}

/* See helper/audit.c. */
static const struct ha_switch switches[] = {{"LD_AUDIT", "/java.so", HA_WITH_HELPERS, ':'}, {0}};

const struct ha_runtime ha_runtime_java = {
    .name = "Java",
    .files = {HA_JVM_FILE},
    .switches = switches,
    /* The loader complains in each program that cannot load the helper, such as a 32-bit one. */
    .commands = {HA_JAVA_LAUNCHERS, "mvn", "mvnw", "gradle", "gradlew", "kotlin", "scala", "sbt"},
    .lines_advice =
        "they are read from a running Java 17, 21 or 25 when a method is first sampled; "
        "record with `hotasm run`, and for longer",
    .advice = "run `jcmd PID Compiler.perfmap` before the recording ends",
    .parse_name = parse_name,
    .recognise = recognise,
    .warm_up_tiers = (const char *const[]){"C1", NULL},
    .precedes_counter = precedes_counter,
    .throw_prefix = "UncommonTrapBlob",
    .mark_addresses = ha_java_mark_addresses,
    .label_rows = ha_java_label_patches,
    .attach = ha_java_attach,
    .detach = ha_java_detach,
    .refresh = ha_java_refresh,
    .is_freed = ha_java_is_freed,
    .read_function = ha_java_read_function,
    .name_address = ha_java_name_address,
    .name_rows = ha_java_name_rows,
    .find_code = ha_java_find_code,
    .frame_at = ha_java_frame_at,
    .describe_code = ha_java_describe_code,
};
