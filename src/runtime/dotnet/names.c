#include "runtime/dotnet/names.h"

#include "runtime/types.h"

#define STUB_PREFIX "stub "
#define PRECOMPILED_TIER "ReadyToRun"

static const struct {
    const char *in_dump, *shown;
} tiers[] = {
    {"QuickJitted", "Tier0"},
    {"OptimizedTier1", "Tier1"},
    {"OptimizedTier1OSR", "Tier1-OSR"},
    {"InstrumentedTier", "Instrumented Tier0"},
    {"InstrumentedTierOptimized", "Instrumented Tier1"},
    {"Optimized", "FullOpts"},
    {"MinOptJitted", "MinOpts"},
    {"PreJIT", PRECOMPILED_TIER},
};

static ha_str shown_tier(ha_str tier)
{
    for (size_t i = 0; i < HA_COUNT(tiers); i++) {
        if (ha_str_is(tier, tiers[i].in_dump))
            return ha_str_of(tiers[i].shown);
    }
    return tier;
}

bool ha_dotnet_is_conversion(ha_str name)
{
    static const char *const operators[] = {"op_Implicit", "op_Explicit", "op_CheckedExplicit"};
    return ha_str_ends_any(name, operators, HA_COUNT(operators));
}

/* ":int32". Types are shortened as parameters are, which takes their brackets. */
static void put_result(struct ha_buffer *out, ha_str type)
{
    HA_AUTO_FREE struct ha_buffer list = {0};
    size_t start = out->size;
    ha_put_char(&list, '(');
    ha_put_str(&list, ha_str_trim(type));
    ha_put_short_types(out, ha_buffer_str(&list));
    out->failed |= list.failed;
    if (!out->failed)
        out->data[start] = ':';
}

/* "instance void [app] Shop.Ledger::Post(int32)[OptimizedTier1]" */
static bool parse_method(ha_str text, struct ha_name_parts *parts)
{
    size_t method = ha_str_find(text, "::"), assembly_end = ha_str_find(text, "] ");
    size_t end = ha_str_find_last(text, ")");
    ha_str head = ha_str_slice(text, 0, method), tier = ha_str_from(text, end + 1);
    for (size_t i = assembly_end; i + 1 < head.size; i++) {
        if (head.data[i] == ']' && head.data[i + 1] == ' ')
            assembly_end = i;
    }
    size_t assembly = ha_str_find_last(ha_str_slice(head, 0, assembly_end), "[");
    if (assembly_end >= method || assembly >= assembly_end || end == text.size || end < method)
        return false;
    parts->object = ha_str_slice(text, assembly + 1, assembly_end);
    if (ha_str_skip(&tier, "["))
        parts->tier = shown_tier(ha_str_cut(&tier, ']'));
    ha_put_short_types(&parts->name, ha_str_from(head, assembly_end + 2));
    ha_str call = ha_str_slice(text, method, end + 1);
    size_t parameters = ha_str_find(call, "(");
    ha_put_str(&parts->name, ha_str_slice(call, 0, parameters));
    ha_put_short_types(&parts->name, ha_str_from(call, parameters));
    if (ha_dotnet_is_conversion(ha_str_slice(call, 0, parameters)))
        put_result(&parts->name, ha_str_slice(text, 0, assembly));
    return true;
}

/* "stub<12> GenerateResolveStub<...>", whose number differs from run to run. */
static bool parse_stub(ha_str text, struct ha_name_parts *parts)
{
    uint64_t number;
    if (!ha_str_skip(&text, "stub<") || !ha_str_number(&text, 10, &number) ||
        !ha_str_skip(&text, "> "))
        return false;
    ha_put(&parts->name, STUB_PREFIX);
    ha_put_str(&parts->name, text);
    return true;
}

bool ha_dotnet_parse_name(ha_str text, struct ha_name_parts *parts)
{
    /* A method's text starts with its result's type; other runtimes start theirs with "KIND:". */
    ha_str rest = text;
    if (ha_str_has(ha_str_word(&rest), ":"))
        return false;
    return parse_stub(text, parts) || parse_method(text, parts);
}

/* One name stands for a block of unrelated stubs, of which each run happens to sample some. */
bool ha_dotnet_recognise(struct ha_symbol *symbol)
{
    ha_str name = ha_str_of(symbol->name);
    if (ha_str_starts(name, STUB_PREFIX) || ha_str_starts(name, HA_CLR_HELPER_PREFIX)) {
        symbol->is_stub = symbol->varies = true;
        return true;
    }
    for (size_t i = 0; symbol->tier && i < HA_COUNT(tiers); i++) {
        if (strstr(symbol->tier, tiers[i].shown)) {
            symbol->precompiled = strcmp(symbol->tier, PRECOMPILED_TIER) == 0;
            return true;
        }
    }
    return false;
}

/* The runtime has fewer words for optimised and unoptimised code than the JIT has. */
bool ha_dotnet_is_same_tier(const char *listed, const char *recorded)
{
    bool is_broad = strcmp(recorded, "FullOpts") == 0 || strcmp(recorded, "MinOpts") == 0;
    return is_broad && strstr(listed, recorded);
}

bool ha_dotnet_precedes_counter(ha_str start)
{
    static const char *const marks[] = {"DisplayClass", ">b__", ">d__", "|", "<>9__"};
    return ha_str_ends_any(start, marks, HA_COUNT(marks));
}
