#include "runtime/runtimes.h"

#include "base/limits.h"

#include <fnmatch.h>
#include <inttypes.h>

/*
 * Each is defined as ha_runtime_NAME in the folder NAME. A name goes to the first that parses it.
 */
#define RUNTIMES(X) X(dotnet) X(v8) X(java) X(mono) X(python) X(julia) X(ruby)

#define DECLARE(name) extern const struct ha_runtime ha_runtime_##name;
#define LIST(name) &ha_runtime_##name,
RUNTIMES(DECLARE)
const struct ha_runtime *const ha_runtimes[] = {RUNTIMES(LIST) NULL};

const struct ha_runtime *ha_runtime_of_file(const char *path)
{
    const char *name = ha_basename(path);
    for (const struct ha_runtime *const *runtime = ha_runtimes; *runtime; runtime++)
        for (const char *const *glob = (*runtime)->files; *glob; glob++)
            if (fnmatch(*glob, name, 0) == 0)
                return *runtime;
    return NULL;
}

const struct ha_runtime *ha_runtime_of_assembly(ha_str path)
{
    for (const struct ha_runtime *const *runtime = ha_runtimes; *runtime; runtime++)
        for (const char *const *ending = (*runtime)->assemblies; *ending; ending++)
            if (ha_str_ends(path, *ending))
                return *runtime;
    return NULL;
}

static void parts_deinit(struct ha_name_parts *parts)
{
    ha_buffer_deinit(&parts->name);
}

static const struct ha_runtime *parse_name(ha_str text, struct ha_name_parts *parts)
{
    const struct ha_runtime *const *runtime = ha_runtimes;
    while (*runtime && !((*runtime)->parse_name && (*runtime)->parse_name(text, parts)))
        runtime++;
    return *runtime;
}

static void recognise(struct ha_symbol *symbol)
{
    for (const struct ha_runtime *const *runtime = ha_runtimes; *runtime; runtime++) {
        bool is_ruled_out = symbol->runtime && symbol->runtime != *runtime;
        if (!is_ruled_out && (*runtime)->recognise && (*runtime)->recognise(symbol))
            symbol->runtime = *runtime;
    }
}

static ha_error *copy_part(struct ha_arena *arena, ha_str part, const char **copy)
{
    if (part.size)
        NEED(*copy = ha_arena_str(arena, part));
    return NULL;
}

ha_error *ha_name_jit_symbol(struct ha_arena *arena, ha_str text, struct ha_symbol *symbol)
{
    text = ha_str_slice(ha_str_trim(text), 0, HA_MAX_NAME_BYTES);
    text.size = text.size ? strnlen(text.data, text.size) : 0;
    symbol->positional = !text.size;
    NEED(symbol->name = text.size ? ha_arena_str(arena, text)
                                  : ha_arena_printf(arena, "sub_%" PRIx64, symbol->address));

    HA_SCOPED(parts_deinit) struct ha_name_parts parts = {0};
    if ((symbol->runtime = parse_name(text, &parts)) && !parts.hides_text)
        symbol->signature = symbol->name;
    NEED(!parts.name.failed);
    TRY(copy_part(arena, ha_buffer_str(&parts.name), &symbol->name));
    TRY(copy_part(arena, parts.tier, &symbol->tier));
    TRY(copy_part(arena, parts.object, &symbol->object));
    recognise(symbol);
    return NULL;
}

void ha_find_runtime(struct ha_symbol *symbol)
{
    HA_SCOPED(parts_deinit) struct ha_name_parts parts = {0};
    if (symbol->signature)
        symbol->runtime = parse_name(ha_str_of(symbol->signature), &parts);
    recognise(symbol);
}

/* Whether the name starts with the text that some runtime has at this place of its descriptor. */
static bool has_prefix(ha_str name, size_t field)
{
    for (const struct ha_runtime *const *runtime = ha_runtimes; *runtime; runtime++) {
        const char *prefix = *(const char *const *)((const char *)*runtime + field);
        if (prefix && ha_str_starts(name, prefix))
            return true;
    }
    return false;
}

bool ha_is_runtime_helper(ha_str name)
{
    return has_prefix(name, offsetof(struct ha_runtime, helper_prefix));
}

bool ha_is_runtime_throw(ha_str name)
{
    return has_prefix(name, offsetof(struct ha_runtime, throw_prefix));
}

bool ha_is_runtime_pattern(ha_str name)
{
    return has_prefix(name, offsetof(struct ha_runtime, pattern_prefix));
}

bool ha_precedes_runtime_counter(ha_str start)
{
    for (const struct ha_runtime *const *runtime = ha_runtimes; *runtime; runtime++)
        if ((*runtime)->precedes_counter && (*runtime)->precedes_counter(start))
            return true;
    return false;
}
