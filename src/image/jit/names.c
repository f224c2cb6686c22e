/* Makes runtimes' names for their code readable, and splits the tier and the object off. */
#include "base/limits.h"
#include "image/jit/code.h"

#include <inttypes.h>

struct parts {
    struct ha_buffer name;
    ha_str tier, object;
};

struct spelling {
    const char *theirs, *ours;
};

static size_t find_last(ha_str text, char wanted)
{
    const char *found = text.size ? memrchr(text.data, wanted, text.size) : NULL;
    return found ? (size_t)(found - text.data) : text.size;
}

static ha_str file_name_of(ha_str path)
{
    size_t slash = find_last(path, '/');
    return slash + 1 < path.size ? ha_str_from(path, slash + 1) : path;
}

static bool is_name_character(char c)
{
    return ha_is_letter(c) || ha_is_digit(c) || c == '_' || c == '$' || (c & 0x80);
}

/* Steps over what says nothing in a short .NET type: its kind, assembly, arity and handle. */
static bool skip_dotnet_noise(ha_str *text, bool at_start)
{
    uint64_t arity;
    if (ha_str_skip(text, " /*")) {
        ha_str_cut(text, '/');
        return true;
    }
    if (ha_str_skip(text, "`")) {
        ha_str_number(text, 10, &arity);
        return true;
    }
    if (at_start && ha_str_starts(*text, "[")) {
        ha_str_cut(text, ']');
        return true;
    }
    return at_start && (ha_str_skip(text, "class ") || ha_str_skip(text, "valuetype "));
}

/* Copies types, with generic arguments in angle brackets, and no namespace inside any brackets. */
static void put_types(struct ha_buffer *out, ha_str text)
{
    size_t word = out->size;
    unsigned depth = 0;
    uint64_t generic = 0; /* a bit for each open square bracket, the innermost lowest */
    bool at_start = false;
    while (text.size) {
        if (skip_dotnet_noise(&text, at_start))
            continue;
        char c = text.data[0];
        text = ha_str_from(text, 1);
        if (c == '.' && depth && out->size > word && !ha_is_digit(out->data[word])) {
            out->size = word;
            continue;
        }
        if (c == '[') {
            generic = generic << 1 |
                      (text.size && is_name_character(text.data[0]) && !ha_is_digit(text.data[0]));
            c = generic & 1 ? '<' : c;
        } else if (c == ']') {
            c = generic & 1 ? '>' : c;
            generic >>= 1;
        }
        ha_put_char(out, c);
        depth += c == '<' || c == '(';
        depth -= depth && (c == '>' || c == ')');
        at_start = c == '<' || c == '(' || c == ',';
        if (!is_name_character(c))
            word = out->size;
    }
}

static ha_str dotnet_tier(ha_str tier)
{
    static const struct spelling tiers[] = {
        {"QuickJitted", "Tier0"},
        {"OptimizedTier1", "Tier1"},
        {"OptimizedTier1OSR", "Tier1-OSR"},
        {"InstrumentedTier", "Instrumented Tier0"},
        {"InstrumentedTierOptimized", "Instrumented Tier1"},
        {"Optimized", "FullOpts"},
        {"MinOptJitted", "MinOpts"},
        {"PreJIT", "ReadyToRun"},
    };
    for (size_t i = 0; i < HA_COUNT(tiers); i++) {
        if (ha_str_is(tier, tiers[i].theirs))
            return ha_str_of(tiers[i].ours);
    }
    return tier;
}

/* "instance void [app] Shop.Ledger::Post(int32)[OptimizedTier1]" */
static bool split_dotnet(ha_str text, struct parts *parts)
{
    size_t method = ha_str_find(text, "::"), assembly_end = ha_str_find(text, "] ");
    size_t end = find_last(text, ')');
    ha_str head = ha_str_slice(text, 0, method), tier = ha_str_from(text, end + 1);
    for (size_t i = assembly_end; i + 1 < head.size; i++) {
        if (head.data[i] == ']' && head.data[i + 1] == ' ')
            assembly_end = i;
    }
    size_t assembly = find_last(ha_str_slice(head, 0, assembly_end), '[');
    if (assembly_end >= method || assembly >= assembly_end || end == text.size || end < method)
        return false;
    parts->object = ha_str_slice(text, assembly + 1, assembly_end);
    if (ha_str_skip(&tier, "["))
        parts->tier = dotnet_tier(ha_str_cut(&tier, ']'));
    put_types(&parts->name, ha_str_from(head, assembly_end + 2));
    ha_str call = ha_str_slice(text, method, end + 1);
    size_t parameters = ha_str_find(call, "(");
    ha_put_str(&parts->name, ha_str_slice(call, 0, parameters));
    put_types(&parts->name, ha_str_from(call, parameters));
    return true;
}

/* "stub<12> GenerateResolveStub<...>", whose number differs from run to run. */
static bool split_dotnet_stub(ha_str text, struct parts *parts)
{
    uint64_t number;
    if (!ha_str_skip(&text, "stub<") || !ha_str_number(&text, 10, &number) ||
        !ha_str_skip(&text, "> "))
        return false;
    ha_put(&parts->name, "stub ");
    ha_put_str(&parts->name, text);
    return true;
}

static bool skip_javascript_kind(ha_str *text)
{
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"};
    for (size_t i = 0; i < HA_COUNT(kinds); i++) {
        if (ha_str_skip(text, kinds[i]))
            return true;
    }
    return false;
}

/* Both the name and the path may hold spaces. */
static size_t find_location(ha_str text)
{
    static const char *const starts[] = {" /", " file:", " node:"};
    size_t at = find_last(text, ' ');
    for (size_t i = 0; i < HA_COUNT(starts); i++) {
        size_t found = ha_str_find(text, starts[i]);
        at = HA_MIN(at, found);
    }
    return at;
}

static ha_str without_line_and_column(ha_str location)
{
    for (int i = 0; i < 2; i++) {
        size_t colon = find_last(location, ':');
        if (colon + 1 < location.size && ha_is_digit(location.data[colon + 1]))
            location.size = colon;
    }
    return location;
}

ha_str ha_jit_script_of(const struct ha_symbol *symbol)
{
    ha_str text = ha_str_of(symbol->signature ? symbol->signature : "");
    if (!skip_javascript_kind(&text))
        return ha_str_of("");
    return without_line_and_column(ha_str_from(text, find_location(text) + 1));
}

/* "JS:*sum /app/main.js:3:13", or "JS:wasm-function[3]-3-turbofan" */
static bool split_v8(ha_str text, struct parts *parts)
{
    static const struct spelling tiers[] = {
        {"*", "turbofan"}, {"+", "maglev"}, {"^", "sparkplug"}, {"~", "ignition"}};
    if (!skip_javascript_kind(&text))
        return false;
    for (size_t i = 0; i < HA_COUNT(tiers) && !parts->tier.size; i++) {
        if (ha_str_skip(&text, tiers[i].theirs))
            parts->tier = ha_str_of(tiers[i].ours);
    }
    if (!parts->tier.size && (ha_str_ends(text, "-turbofan") || ha_str_ends(text, "-liftoff"))) {
        parts->tier = ha_str_from(text, find_last(text, '-') + 1);
        ha_put_str(&parts->name, ha_str_slice(text, 0, find_last(text, '-')));
        return true;
    }
    ha_str_skip(&text, "'");
    size_t space = find_location(text);
    ha_str location = ha_str_from(text, space + 1);
    if (!ha_str_starts(location, "node:"))
        location = file_name_of(location);
    parts->object = without_line_and_column(location);
    if (space)
        ha_put_str(&parts->name, ha_str_slice(text, 0, space));
    else
        ha_putf(&parts->name, "(anonymous %.*s)", HA_STR_ARGS(location));
    return true;
}

/* "py::Ledger.post:/app/ledger.py" */
static bool split_python(ha_str text, struct parts *parts)
{
    if (!ha_str_skip(&text, "py::") || !ha_str_has(text, ":"))
        return false;
    ha_put(&parts->name, "py::");
    ha_put_str(&parts->name, ha_str_cut(&text, ':'));
    parts->object = file_name_of(text);
    return true;
}

/* "long shop.Ledger.post(int, java.lang.String)" */
static bool split_java(ha_str text, struct parts *parts)
{
    ha_str type = ha_str_cut(&text, ' ');
    ha_str method = ha_str_slice(text, 0, ha_str_find(text, "("));
    if (!ha_str_ends(text, ")") || ha_str_has(type, ":") || ha_str_has(type, "(") ||
        !ha_str_has(method, ".") || ha_str_has(method, " ") || ha_str_has(method, ":"))
        return false;
    ha_put_str(&parts->name, method);
    put_types(&parts->name, ha_str_from(text, method.size));
    return true;
}

/* "Shop.Ledger:Post (int,System.Guid)" */
static bool split_mono(ha_str text, struct parts *parts)
{
    size_t parameters = find_last(text, '(');
    ha_str method = ha_str_slice(text, 0, parameters);
    if (!ha_str_ends(text, ")") || !ha_str_ends(method, " ") || !ha_str_has(method, ":") ||
        ha_str_has(method, "::"))
        return false;
    ha_put_str(&parts->name, ha_str_trim(method));
    put_types(&parts->name, ha_str_from(text, parameters));
    return true;
}

static ha_error *copy_part(struct ha_arena *arena, ha_str part, const char **copy)
{
    if (part.size)
        NEED(*copy = ha_arena_str(arena, part));
    return NULL;
}

static void release_parts(struct parts *parts)
{
    ha_buffer_deinit(&parts->name);
}

ha_error *ha_jit_name_symbol(struct ha_arena *arena, ha_str text, struct ha_symbol *symbol)
{
    static bool (*const splitters[])(ha_str, struct parts *) = {
        split_v8, split_python, split_dotnet_stub, split_dotnet, split_java, split_mono};
    text = ha_str_slice(ha_str_trim(text), 0, HA_MAX_NAME_BYTES);
    text.size = text.size ? strnlen(text.data, text.size) : 0;
    symbol->positional = !text.size;
    NEED(symbol->name = text.size ? ha_arena_str(arena, text)
                                  : ha_arena_printf(arena, "sub_%" PRIx64, symbol->address));
    HA_SCOPED(release_parts) struct parts parts = {0};
    for (size_t i = 0; i < HA_COUNT(splitters); i++) {
        if (!splitters[i](text, &parts))
            continue;
        NEED(!parts.name.failed);
        symbol->signature = symbol->name;
        TRY(copy_part(arena, ha_buffer_str(&parts.name), &symbol->name));
        TRY(copy_part(arena, parts.tier, &symbol->tier));
        return copy_part(arena, parts.object, &symbol->object);
    }
    return NULL;
}
