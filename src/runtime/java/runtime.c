/* Java on HotSpot. */
#include "runtime/java/java.h"
#include "runtime/types.h"

/* "long shop.Ledger.post(int, java.lang.String)" */
static bool parse_name(ha_str text, struct ha_name_parts *parts)
{
    ha_str type = ha_str_cut(&text, ' ');
    ha_str method = ha_str_slice(text, 0, ha_str_find(text, "("));
    if (!ha_str_ends(text, ")") || ha_str_has(type, ":") || ha_str_has(type, "(") ||
        !ha_str_has(method, ".") || ha_str_has(method, " ") || ha_str_has(method, ":"))
        return false;
    ha_put_str(&parts->name, method);
    ha_put_short_types(&parts->name, ha_str_from(text, method.size));
    return true;
}

/*
 * The interpreter is made anew for each run, with addresses and data among its code. Adapters
 * share one name, whatever signature they serve.
 */
static bool recognise(struct ha_symbol *symbol)
{
    ha_str tier = ha_str_of(symbol->tier ? symbol->tier : "");
    if (strcmp(symbol->name, "Interpreter") != 0 && strcmp(symbol->name, "I2C/C2I adapters") != 0)
        return ha_str_starts(tier, "C1") || ha_str_starts(tier, "C2");
    symbol->varies = true;
    return true;
}

/* "Shop$$Lambda$14", "lambda$main$0", and a hidden class's address, as in "Shop$$Lambda/0x7f00c4"
 */
static bool precedes_counter(ha_str start)
{
    return ha_str_ends(start, "Lambda$") || ha_str_ends(start, "/0x") ||
           (ha_str_ends(start, "$") && ha_str_has(start, "lambda$"));
}

const struct ha_runtime ha_runtime_java = {
    .name = "Java",
    .files = {HA_JVM_FILE},
    .advice = "run `jcmd PID Compiler.perfmap` before the recording ends",
    .parse_name = parse_name,
    .recognise = recognise,
    .warm_up_tiers = (const char *const[]){"C1", NULL},
    .precedes_counter = precedes_counter,
    .mark_addresses = ha_java_mark_addresses,
    .attach = ha_java_attach,
    .detach = ha_java_detach,
    .find_code = ha_java_find_code,
    .frame_at = ha_java_frame_at,
    .describe_code = ha_java_describe_code,
};
