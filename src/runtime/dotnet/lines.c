/* Joins the compiler's map to IL with the PDBs of the method and of those that were inlined. */
#include "base/limits.h"
#include "runtime/dotnet/clr.h"
#include "runtime/dotnet/il_map.h"

/* An inlinee of the map, once it has been looked up. */
struct method {
    bool is_read;
    const char *name; /* NULL if its handle is not valid */
    const struct ha_pdb *pdb;
    ha_sequence_points points;
    uint32_t document; /* the last one that was asked for */
    const char *file;
    const struct ha_source *call; /* in its caller; NULL until it is needed */
};

struct reading {
    struct ha_dotnet *clr;
    struct ha_arena *arena;
    struct ha_il_map map;
    struct method *methods;
    HA_VEC(struct ha_line) lines;
    uint32_t own_il; /* of the last entry of the method's own map */
};

static void reading_deinit(struct reading *reading)
{
    for (size_t i = 0; reading->methods && i < reading->map.inlinees.count; i++)
        ha_vec_free(&reading->methods[i].points);
    free(reading->methods);
    ha_il_map_deinit(&reading->map);
    ha_vec_free(&reading->lines);
}

static ha_error *find_pdb(struct ha_dotnet *clr, uint64_t module, const struct ha_pdb **found)
{
    const struct ha_metadata *metadata = ha_clr_metadata(clr, module);
    uint32_t *at = metadata ? ha_map_place(&clr->pdb_of_base, metadata->base, module) : NULL;
    *found = NULL;
    if (!metadata)
        return NULL;
    NEED(at && ha_vec_reserve(&clr->pdbs, clr->pdbs.count + 1));
    if (*at == HA_NONE) {
        struct ha_mapping mapping = {.path = ""};
        ha_memory_mapping(&clr->memory, metadata->base, &mapping);
        TRY(ha_pdb_find(metadata, mapping.path, &clr->cache.source,
                        &clr->pdbs.items[clr->pdbs.count]));
        *at = (uint32_t)clr->pdbs.count++;
    }
    *found = clr->pdbs.items[*at];
    return NULL;
}

static ha_error *read_method(struct reading *reading, uint32_t inlinee)
{
    struct method *method = &reading->methods[inlinee];
    uint64_t handle = reading->map.inlinees.items[inlinee].method;
    HA_AUTO_FREE struct ha_buffer name = {0};
    struct ha_clr_type type;
    uint32_t row;
    method->is_read = true;
    if (!ha_clr_method_at(reading->clr, handle, &type, &row) ||
        !ha_clr_put_method(reading->clr, &name, handle))
        return NULL;
    NEED(!name.failed && (method->name = ha_arena_str(reading->arena, ha_buffer_str(&name))));
    TRY(find_pdb(reading->clr, type.module, &method->pdb));
    return method->pdb ? ha_pdb_read_points(method->pdb, row, &method->points) : NULL;
}

/* Hidden IL counts with the statement before it, as in a stack trace. */
static ha_error *find_line(struct ha_arena *arena, struct method *method, uint32_t il,
                           struct ha_source *source)
{
    const struct ha_sequence_point *points = method->points.items;
    if (!method->points.count || il == HA_IL_NONE || il == HA_IL_EPILOG)
        return NULL;
    size_t after =
        il == HA_IL_PROLOG ? 0 : HA_FIRST_WHERE(i, method->points.count, points[i].offset > il);
    const struct ha_sequence_point *point = &points[after ? after - 1 : 0];
    if (point->document != method->document) {
        HA_AUTO_FREE struct ha_buffer file = {0};
        method->document = point->document;
        method->file = NULL;
        if (ha_pdb_put_document(&file, method->pdb, point->document))
            NEED(!file.failed && (method->file = ha_arena_str(arena, ha_buffer_str(&file))));
    }
    source->file = method->file;
    source->line = method->file ? point->line : 0;
    return NULL;
}

/* .NET 10 gives wrong places for the calls that it inlined; that of the outermost is known anyway.
 */
static uint32_t place_of_call(const struct reading *reading, const struct ha_inlinee *node)
{
    if (!node->caller)
        return reading->own_il;
    return reading->clr->layout.map_form == HA_CLR_MAP_OF_NIBBLES ? node->call : HA_IL_NONE;
}

/* Where a method cannot be named, or is too deep, its code counts with its call. */
static ha_error *describe(struct reading *reading, uint32_t inlinee, uint32_t il, unsigned depth,
                          struct ha_source *source)
{
    const struct ha_inlinee *node = &reading->map.inlinees.items[inlinee];
    struct method *method = &reading->methods[inlinee];
    *source = (struct ha_source){0};
    if (inlinee && (node->caller == HA_NONE || depth >= HA_MAX_INLINE_DEPTH))
        return NULL;
    if (!method->is_read)
        TRY(read_method(reading, inlinee));
    if (inlinee && !method->call) {
        TRY(describe(reading, node->caller, place_of_call(reading, node), depth + 1, source));
        NEED(method->call = ha_arena_copy(reading->arena, source, 1, sizeof *source));
    }
    if (inlinee && (!method->name || ha_source_depth(method->call) + 1 >= HA_MAX_INLINE_DEPTH)) {
        *source = *method->call;
        return NULL;
    }
    *source = (struct ha_source){.inlined = inlinee ? method->name : NULL, .caller = method->call};
    return find_line(reading->arena, method, il, source);
}

static ha_error *add_line(struct reading *reading, const struct ha_il_entry *entry)
{
    struct ha_line line = {entry->offset};
    while (reading->lines.count && ha_vec_last(&reading->lines).offset >= line.offset)
        reading->lines.count--;
    TRY(describe(reading, entry->inlinee, entry->il, 0, &line.source));
    NEED(ha_vec_push(&reading->lines, line));
    return NULL;
}

/*
 * What follows the last statement of an inlined method has no entry of its own. So only the first
 * instruction is surely that method's; the rest counts with the one that the next statement is in
 * too.
 */
static ha_error *end_inlinee(struct reading *reading, const struct ha_il_entry *entry,
                             uint32_t next)
{
    const struct ha_inlinee *all = reading->map.inlinees.items;
    uint32_t left = HA_NONE;
    for (uint32_t own = entry->inlinee; own != next && own != HA_NONE && next != HA_NONE;) {
        if (own > next)
            own = all[left = own].caller;
        else
            next = all[next].caller;
    }
    const struct ha_source *call = left == HA_NONE ? NULL : reading->methods[left].call;
    NEED(!call || ha_vec_push(&reading->lines, (struct ha_line){entry->offset + 1, 0, *call}));
    return NULL;
}

/* Statements come last at an offset, since they say more; only the other map has gaps and ends. */
static ha_error *merge_entries(struct reading *reading)
{
    const ha_il_entries *own = &reading->map.own, *statements = &reading->map.statements;
    for (size_t i = 0, k = 0; k <= statements->count; k++) {
        const struct ha_il_entry *statement = k < statements->count ? &statements->items[k] : NULL;
        for (; i < own->count && (!statement || own->items[i].offset <= statement->offset); i++) {
            reading->own_il = own->items[i].il;
            TRY(add_line(reading, &own->items[i]));
        }
        if (!statement || reading->own_il == HA_IL_EPILOG)
            continue;
        TRY(add_line(reading, statement));
        TRY(end_inlinee(reading, statement, k + 1 < statements->count ? statement[1].inlinee : 0));
    }
    return NULL;
}

static bool is_of_framework(const struct ha_symbol *symbol)
{
    ha_str assembly = ha_str_of(symbol->object ? symbol->object : "");
    return ha_str_starts(assembly, "System.") || ha_str_starts(assembly, "Microsoft.");
}

ha_error *ha_clr_read_lines(struct ha_dotnet *clr, uint64_t method, struct ha_arena *arena,
                            struct ha_symbol *symbol)
{
    HA_SCOPED(reading_deinit) struct reading reading = {clr, arena};
    /* The header before the code starts with the address of its debug information. */
    uint64_t address = ha_peek_word(&clr->memory, ha_peek_word(&clr->memory, symbol->address - 8));
    if (!address)
        return NULL;
    TRY(ha_il_map_read(&clr->memory, address, clr->layout.map_form, &reading.map));
    if (!reading.map.inlinees.count || reading.map.inlinees.items[0].method != method) {
        reading.map.inlinees.count = reading.map.statements.count = 0;
        NEED(ha_vec_push(&reading.map.inlinees, (struct ha_inlinee){method, .caller = HA_NONE}));
    }
    /* Every map starts with the prolog, so one that does not is of a form that is not known. */
    const ha_il_entries *own = &reading.map.own;
    if (!own->count || own->items[0].offset || ha_vec_last(own).offset > symbol->size)
        return NULL;
    NEED(reading.methods = calloc(reading.map.inlinees.count, sizeof *reading.methods));
    TRY(read_method(&reading, 0));
    TRY(merge_entries(&reading));
    struct ha_line_table table = {ha_arena_vec(arena, &reading.lines), reading.lines.count,
                                  .is_of_runtime = is_of_framework(symbol)};
    if (!reading.methods[0].pdb)
        NEED(table.problem =
                 table.is_of_runtime
                     ? "the framework's own methods have no source lines, since .NET "
                       "comes without their PDBs"
                     : ha_arena_printf(arena,
                                       "%s has no source lines: build it with a portable "
                                       "or embedded PDB, and keep that beside it",
                                       symbol->object ? symbol->object : symbol->name));
    NEED(table.lines && (symbol->lines = ha_arena_copy(arena, &table, 1, sizeof table)));
    return NULL;
}
