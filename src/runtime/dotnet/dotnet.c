#include "runtime/dotnet/clr.h"

#include <stdio.h>

/* This many methods without the expected structure, and none with it, show a runtime to differ. */
enum { MAX_DOUBTS = 16 };

void *ha_dotnet_attach(struct ha_memory memory, struct ha_warnings *warnings)
{
    struct ha_dotnet *clr = calloc(1, sizeof *clr);
    if (!clr)
        return NULL;
    clr->cache.source = memory;
    clr->memory = ha_cached_memory(&clr->cache);
    clr->warnings = warnings;
    return clr;
}

void ha_dotnet_detach(void *reader)
{
    struct ha_dotnet *clr = reader;
    ha_vec_free(&clr->statics.known);
    ha_vec_free(&clr->statics.waiting);
    ha_vec_free(&clr->statics.per_thread);
    ha_map_deinit(&clr->statics.seen);
    ha_vec_free(&clr->precompiled.images);
    ha_map_deinit(&clr->precompiled.signature_of_code);
    ha_vec_each (pdb, &clr->pdbs)
        ha_pdb_destroy(*pdb);
    ha_vec_free(&clr->pdbs);
    ha_map_deinit(&clr->pdb_of_base);
    free(clr);
}

static void warn_of_unknown_runtime(const struct ha_dotnet *clr)
{
    const char *version = clr->layout.version;
    ha_warn(
        clr->warnings,
        "the structures of this .NET%s%s runtime are not known, so its classes, fields, literals "
        "and some calls have no names; those of .NET 8 to 11 are",
        version[0] ? " " : "", version);
}

static bool is_alive(const struct ha_dotnet *clr)
{
    const struct ha_memory *memory = &clr->cache.source;
    struct ha_mapping first;
    uint64_t word;
    return memory->mapping_from(memory->self, clr->layout.runtime.start, &first) &&
           ha_memory_word(memory, first.start, &word);
}

void ha_dotnet_refresh(void *reader)
{
    struct ha_dotnet *clr = reader;
    ha_memory_cache_clear(&clr->cache);
    for (size_t i = 0; i < HA_COUNT(clr->open); i++)
        clr->open[i].module = 0;
    clr->statics.fresh = false;
    if (!clr->identified) {
        ha_clr_identify(&clr->cache.source, &clr->layout);
        /* A process that has ended shows nothing, whatever its runtime. */
        clr->identified = clr->layout.generation || is_alive(clr);
        if (clr->identified && !clr->layout.generation)
            warn_of_unknown_runtime(clr);
    }
    ha_clr_find_domain(clr);
}

/* The dump spells some classes in another way, so only the method's own name counts. */
static bool is_same_method(ha_str name, const struct ha_symbol *symbol)
{
    char own[HA_CLI_MAX_NAME + 2];
    name = ha_str_from(name, ha_str_find(name, "::"));
    name = ha_str_slice(name, 0, ha_str_find(name, "("));
    /* Its type arguments go. A name that a compiler made has a bracket right after the colons. */
    if (ha_str_ends(name, ">"))
        name = ha_str_slice(name, 0, 3 + ha_str_find(ha_str_from(name, 3), "<"));
    snprintf(own, sizeof own, "%.*s", HA_STR_ARGS(name));
    return strstr(symbol->name, own);
}

/* The method whose header stands before the symbol's code, if it has the symbol's name; else 0. */
static ha_error *find_method(struct ha_dotnet *clr, const struct ha_symbol *symbol,
                             uint64_t *method)
{
    HA_AUTO_FREE struct ha_buffer plain = {0};
    *method = ha_clr_method_of_code(clr, symbol->address);
    bool is_valid = ha_clr_put_plain_method(clr, &plain, *method);
    clr->confirmed |= is_valid;
    if (*method && !clr->confirmed && ++clr->doubts == MAX_DOUBTS)
        warn_of_unknown_runtime(clr);
    if (!is_valid || !is_same_method(ha_buffer_str(&plain), symbol))
        *method = 0;
    NEED(!plain.failed);
    return NULL;
}

static bool is_compiled(const struct ha_dotnet *clr, const struct ha_symbol *symbol)
{
    return clr->layout.generation && symbol->tier && !symbol->precompiled;
}

ha_error *ha_dotnet_complete_name(void *reader, struct ha_arena *arena, struct ha_symbol *symbol)
{
    struct ha_dotnet *clr = reader;
    HA_AUTO_FREE struct ha_buffer name = {0};
    uint64_t method = 0;
    if (is_compiled(clr, symbol) &&
        ha_clr_method_arguments(clr, ha_clr_method_of_code(clr, symbol->address)))
        TRY(find_method(clr, symbol, &method));
    if (method && !ha_clr_put_method(clr, &name, method))
        name.size = 0;
    if (symbol->precompiled)
        TRY(ha_clr_name_precompiled(clr, &name, symbol->address));
    NEED(!name.failed);
    if (name.size && is_same_method(ha_buffer_str(&name), symbol))
        NEED(symbol->name = ha_arena_str(arena, ha_buffer_str(&name)));
    return NULL;
}

ha_error *ha_dotnet_read_method(void *reader, struct ha_arena *arena, struct ha_symbol *symbol)
{
    struct ha_dotnet *clr = reader;
    uint64_t method = 0;
    if (is_compiled(clr, symbol) && !symbol->lines)
        TRY(find_method(clr, symbol, &method));
    return method ? ha_clr_read_lines(clr, method, arena, symbol) : NULL;
}

/* Code holds the address of an object only if that never moves, as literals and types do not. */
static enum ha_referent_kind put_object(struct ha_dotnet *clr, struct ha_buffer *out,
                                        uint64_t object)
{
    enum { STRING_LENGTH = 8, STRING_TEXT = 12, TYPE_HANDLE = 24 };
    const struct ha_memory *memory = &clr->memory;
    struct ha_mapping mapping;
    /* The runtime's own tables point to classes too, but an object has a header of 4 bytes in 8. */
    if (!ha_memory_mapping(memory, object, &mapping) || mapping.path[0] == '/' ||
        ha_peek_u32(memory, object - 8) || !ha_clr_put_type(clr, out, ha_peek_word(memory, object)))
        return HA_REFERENT_NONE;
    bool is_string = ha_str_is(ha_buffer_str(out), "System.String");
    bool is_type = ha_str_is(ha_buffer_str(out), "System.RuntimeType");
    out->size = 0;
    if (is_string) {
        uint32_t length = ha_peek_u32(memory, object + STRING_LENGTH);
        uint16_t end = 1;
        memory->read(memory->self, object + STRING_TEXT + 2 * (uint64_t)length, &end, sizeof end);
        bool whole = !end && ha_cli_put_utf16(out, memory, object + STRING_TEXT, length);
        return whole ? HA_REFERENT_STRING : HA_REFERENT_NONE;
    }
    ha_put(out, "typeof(");
    bool whole = is_type && ha_clr_put_type(clr, out, ha_peek_word(memory, object + TYPE_HANDLE));
    ha_put_char(out, ')');
    return whole ? HA_REFERENT_CLASS : HA_REFERENT_NONE;
}

static enum ha_referent_kind put_handle(struct ha_dotnet *clr, struct ha_buffer *out,
                                        uint64_t address)
{
    static const struct {
        bool (*put)(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t address);
        enum ha_referent_kind kind;
    } handles[] = {
        {ha_clr_put_type, HA_REFERENT_CLASS},
        {ha_clr_put_method, HA_REFERENT_METHOD},
        {ha_clr_put_field_handle, HA_REFERENT_FIELD},
    };
    for (size_t i = 0; i < HA_COUNT(handles); i++) {
        if (handles[i].put(clr, out, address))
            return handles[i].kind;
        out->size = 0;
    }
    return HA_REFERENT_NONE;
}

static bool is_assembly(const struct ha_dotnet *clr, const struct ha_mapping *mapping)
{
    ha_str path = ha_str_of(mapping->path);
    struct ha_mapping program;
    if (clr->layout.is_single_file && !ha_clr_library_holds(clr->layout.runtime, mapping->start) &&
        ha_memory_mapping(&clr->memory, clr->layout.runtime.start, &program) &&
        ha_str_is(path, program.path))
        return true;
    return ha_str_ends(path, ".dll") || ha_str_ends(path, ".exe");
}

static bool name_data(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t address,
                      enum ha_use use, struct ha_referent *referent)
{
    if (use == HA_USE_VALUE)
        referent->kind = put_handle(clr, out, address);
    if (use == HA_USE_VALUE && !referent->kind)
        referent->kind = put_object(clr, out, address);
    return referent->kind || ha_clr_name_static(clr, out, address, referent);
}

/* A cell of an assembly leads back into that assembly until it is filled in. */
static enum ha_referent_kind put_cell(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t cell,
                                      const struct ha_mapping *mapping, uint64_t *code)
{
    struct ha_mapping target;
    if (ha_clr_put_cell(clr, out, cell, code))
        return HA_REFERENT_CODE;
    bool is_empty = is_assembly(clr, mapping) && ha_memory_mapping(&clr->memory, *code, &target) &&
                    strcmp(target.path, mapping->path) == 0;
    return is_empty ? HA_REFERENT_UNNAMED : HA_REFERENT_NONE;
}

static void name_address(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t address,
                         enum ha_use use, struct ha_referent *referent, struct ha_clue *clue)
{
    struct ha_mapping mapping;
    if (!ha_memory_mapping(&clr->memory, address, &mapping))
        return;
    bool is_data = mapping.writable && clr->layout.generation && use != HA_USE_BRANCH;
    bool is_import = is_data && is_assembly(clr, &mapping);
    if (is_import)
        referent->kind = ha_clr_put_import(clr, out, address);
    if (!referent->kind && use == HA_USE_CELL)
        referent->kind = put_cell(clr, out, address, &mapping, &clue->code);
    if (referent->kind == HA_REFERENT_CODE && clue->code)
        referent->positional = ha_clr_is_unbound_import(clr, clue->code);
    if (referent->kind || use == HA_USE_CELL)
        return;
    if (mapping.executable && use != HA_USE_MEMORY) {
        uint64_t reached = address;
        if (ha_clr_put_callee(clr, out, &reached)) {
            referent->kind = HA_REFERENT_CODE;
            return;
        }
        clue->code = reached == address ? 0 : reached;
    }
    out->size = 0;
    if (is_data && !is_import && !name_data(clr, out, address, use, referent))
        clue->needs_search = !clr->statics.fresh;
}

ha_error *ha_dotnet_name(void *reader, uint64_t address, enum ha_use use, struct ha_arena *arena,
                         struct ha_referent *referent, struct ha_clue *clue)
{
    HA_AUTO_FREE struct ha_buffer name = {0};
    *referent = (struct ha_referent){0};
    *clue = (struct ha_clue){0};
    name_address(reader, &name, address, use, referent, clue);
    NEED(!name.failed);
    if (referent->kind)
        clue->code = 0;
    if (referent->kind > HA_REFERENT_UNNAMED)
        NEED(referent->name = ha_arena_str(arena, ha_buffer_str(&name)));
    return NULL;
}
