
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

static ha_error *find_source(const struct ha_view *view, uint64_t address, struct ha_arena *arena,
                             struct ha_warnings *warnings, struct ha_source *source)
{
    struct ha_jit_code *code = view->self;
    const struct ha_symbol *symbol = symbol_at(view, address);
    if (!symbol || !symbol->section || symbol->section > code->line_tables.count)
        return NULL;
    struct ha_jit_line_table table = code->line_tables.items[symbol->section - 1];
    size_t after =
        HA_FIRST_WHERE(i, table.count, table.lines[i].offset > address - symbol->address);
    if (!after || !table.lines[after - 1].line)
        return NULL;
    *source = (struct ha_source){table.lines[after - 1].file, table.lines[after - 1].line};
    /* A runtime's own scripts have names such as "node:fs", which are not files. */
    return source->file[0] == '/'
               ? ha_source_files_add_text(&code->sources, arena, warnings, source)
               : NULL;
}

static void release(void *self)
{
    struct ha_jit_code *code = self;
    ha_vec_free(&code->line_tables);
    ha_vec_free(&code->waiting_lines);
    ha_map_deinit(&code->symbol_of_load);
    ha_map_deinit(&code->lines_of_address);
    ha_source_files_deinit(&code->sources);
}

struct ha_image *ha_jit_image_create(const char *path, uint32_t pid)
{
    static const struct ha_view_ops ops = {
        .read = read_code, .name = name_code, .source = find_source};
    HA_AUTO_IMAGE struct ha_image *image = ha_image_create(HA_IMAGE_JIT, path);
    struct ha_jit_code *code = image ? ha_arena_new(&image->arena, struct ha_jit_code, 1) : NULL;
    if (!code)
        return NULL;
    *code = (struct ha_jit_code){.image = image, .sources = HA_SOURCE_FILES_INIT};
    image->pid = pid;
    image->view = (struct ha_view){&ops, code};
    image->release = release;
    return HA_TAKE(image);
}

void ha_jit_image_use_options(struct ha_image *image, const ha_options *options)
{
    struct ha_jit_code *code = image->view.self;
    code->sources.options = options;
}
