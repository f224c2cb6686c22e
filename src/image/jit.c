
#include "image/jit.h"

#include "base/demangle.h"

/* The code at `address` as the asking function knew it, since addresses are reused. */
static const struct ha_symbol *symbol_at(const struct ha_view *view, uint64_t address)
{
    const struct ha_jit_code *code = view->self;
    const struct ha_symbol *asker = view->symbol;
    if (asker && address - asker->address < asker->size)
        return asker;
    return ha_image_symbol_at(code->image, address, asker && asker->born ? asker->born : HA_LATEST);
}

static bool read_code(const struct ha_view *view, uint64_t address, void *bytes, size_t size)
{
    const struct ha_symbol *symbol = symbol_at(view, address);
    if (!symbol || !symbol->bytes || symbol->is_stub)
        return false;
    struct ha_cursor held = ha_cursor_of(symbol->bytes, symbol->size);
    return ha_copy_bytes(ha_cursor_at(held, address - symbol->address, size), bytes, size);
}

static ha_error *name_code(const struct ha_view *view, uint64_t address, enum ha_use use,
                           struct ha_arena *arena, struct ha_referent *referent)
{
    const struct ha_symbol *symbol = symbol_at(view, address);
    if (!symbol)
        return NULL;
    uint64_t offset = address - symbol->address;
    bool is_entered = use == HA_USE_BRANCH || (use == HA_USE_VALUE && !offset);
    if (!is_entered || symbol->placeholder) {
        referent->kind = HA_REFERENT_UNNAMED;
        return NULL;
    }
    *referent = (struct ha_referent){HA_REFERENT_CODE, symbol->positional || symbol->is_stub,
                                     ha_demangle(arena, symbol->name), (int64_t)offset};
    NEED(referent->name);
    return NULL;
}

/* Only a missing file of the function's own is worth a warning. */
static ha_error *add_texts(struct ha_jit_code *code, const struct ha_line_table *table,
                           struct ha_arena *arena, struct ha_warnings *warnings,
                           struct ha_source *source)
{
    for (struct ha_source *caller;; source = caller) {
        /* A runtime's own scripts have names such as "node:fs", which are not files. */
        if (source->line && source->file && (source->file[0] == '/' || table->folders))
            TRY(ha_source_files_add_text_from(
                &code->sources, table->folders, arena,
                source->caller || table->is_of_runtime ? NULL : warnings, source));
        if (!source->caller)
            return NULL;
        NEED(source->caller = caller = ha_arena_copy(arena, source->caller, 1, sizeof *caller));
    }
}

static ha_error *find_source(const struct ha_view *view, uint64_t address, struct ha_arena *arena,
                             struct ha_warnings *warnings, struct ha_source *source)
{
    struct ha_jit_code *code = view->self;
    const struct ha_symbol *symbol = symbol_at(view, address);
    const struct ha_line_table *table = symbol ? symbol->lines : NULL;
    if (!table)
        return NULL;
    if (table->problem)
        ha_warn(warnings, "%s", table->problem);
    size_t after =
        HA_FIRST_WHERE(i, table->count, table->lines[i].offset > address - symbol->address);
    if (!after)
        return NULL;
    struct ha_line line = table->lines[after - 1];
    if (table->start.source.file && line.source.line && line.source.file[0] == '/')
        TRY(ha_find_original(&code->scripts, &table->start, warnings, &line));
    *source = line.source;
    return source->text ? NULL : add_texts(code, table, arena, warnings, source);
}

static void release(void *self)
{
    struct ha_jit_code *code = self;
    ha_scripts_deinit(&code->scripts);
    ha_vec_each (record, &code->waiting_lines)
        ha_buffer_deinit(record);
    ha_vec_free(&code->waiting_lines);
    ha_map_deinit(&code->symbol_of_load);
    ha_map_deinit(&code->lines_of_address);
    ha_source_files_deinit(&code->sources);
}

struct ha_image *ha_jit_image_create(const char *path, uint32_t pid, const ha_options *options)
{
    static const struct ha_view_ops ops = {
        .read = read_code, .name = name_code, .source = find_source};
    HA_AUTO_IMAGE struct ha_image *image = ha_image_create(HA_IMAGE_JIT, path);
    struct ha_jit_code *code = image ? ha_arena_new(&image->arena, struct ha_jit_code, 1) : NULL;
    if (!code)
        return NULL;
    *code = (struct ha_jit_code){.image = image, .sources = HA_SOURCE_FILES_INIT};
    code->sources.options = options;
    code->scripts = (struct ha_scripts){&code->sources, PTHREAD_MUTEX_INITIALIZER};
    image->pid = pid;
    image->view = (struct ha_view){&ops, code};
    image->release = release;
    return HA_TAKE(image);
}

/* The versions of one function, in the order in which they were compiled. */
struct versions {
    struct ha_symbol *first, *last;
    unsigned count;
};

/* A dump repeats code that was moved, and a perf map what is known already. */
static bool is_repeat(const struct ha_symbol *symbol, const struct ha_symbol *earlier)
{
    return (symbol->bytes && symbol->bytes == earlier->bytes) ||
           (symbol->address == earlier->address && symbol->size == earlier->size);
}

static ha_error *add_version(struct ha_arena *arena, struct versions *versions,
                             struct ha_symbol *symbol)
{
    if (is_repeat(symbol, versions->last) || is_repeat(symbol, versions->first)) {
        symbol->variant =
            (is_repeat(symbol, versions->last) ? versions->last : versions->first)->variant;
        return NULL;
    }
    versions->first->variant = "#1";
    versions->last = symbol;
    NEED(symbol->variant = ha_arena_printf(arena, "#%u", ++versions->count));
    return NULL;
}

ha_error *ha_number_versions(struct ha_image *image)
{
    HA_AUTO_FREE struct ha_map index = {0};
    HA_AUTO_FREE HA_VEC(struct versions) all = {0};
    ha_vec_each (symbol, &image->symbols) {
        if (!symbol->tier || symbol->precompiled)
            continue;
        uint32_t *at = ha_map_place(&index, ha_mix_text(ha_mix_text(0, symbol->name), symbol->tier),
                                    ha_mix_text(0, symbol->object));
        NEED(at && ha_vec_reserve(&all, all.count + 1));
        if (*at != HA_NONE) {
            TRY(add_version(&image->arena, &all.items[*at], symbol));
            continue;
        }
        *at = (uint32_t)all.count;
        NEED(ha_vec_push(&all, (struct versions){symbol, symbol, 1}));
    }
    return NULL;
}
