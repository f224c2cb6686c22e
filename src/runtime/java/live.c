/*
 * Reads Java's code from the running JVM, since every switch for a perf map shows in its output.
 */
#include "runtime/java/hotspot.h"
#include "runtime/java/java.h"

#include <gelf.h>

/* The unit of StackShadowPages, whatever the size of the system's pages. */
enum { SHADOW_PAGE_BYTES = 4096 };

struct reader {
    struct ha_memory memory;
    bool has_layout; /* it is read on first need, when the JVM has surely filled in its tables */
    struct ha_hotspot_layout layout;
    uint64_t entry_alignment;
    uint32_t shadow_bytes; /* how far below the stack pointer a method probes */
    struct ha_map known_blobs;
    struct ha_memory_cache cache;
    struct ha_memory cached;       /* for one batch of questions */
    uint64_t found_at;             /* the `now` of the last search for code */
    struct ha_hotspot_sites sites; /* of the function that is being asked about */
};

struct library {
    Elf *elf;
    uint64_t base;
};

static uint64_t find_export(void *context, const char *name)
{
    const struct library *library = context;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(library->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
            if (ha_compare_text(elf_strptr(library->elf, header.sh_link, symbol.st_name), name) ==
                0)
                return library->base + symbol.st_value;
    }
    return 0;
}

static void read_layout(struct reader *java)
{
    const struct ha_memory *memory = &java->memory;
    struct ha_mapping mapping = {0};
    while (memory->mapping_from(memory->self, mapping.end, &mapping)) {
        if (mapping.file_offset || strcmp(ha_basename(mapping.path), HA_JVM_FILE) != 0)
            continue;
        HA_AUTO_CLOSE int fd = memory->open_file(memory->self, mapping.path);
        elf_version(EV_CURRENT);
        struct library library = {elf_begin(fd, ELF_C_READ, NULL), mapping.start};
        ha_hotspot_read_layout(&java->cached, find_export, &library, &java->layout);
        java->entry_alignment = ha_peek_u32(memory, java->layout.flags[HA_JVM_ENTRY_ALIGNMENT]);
        java->shadow_bytes =
            SHADOW_PAGE_BYTES * ha_peek_u32(memory, java->layout.flags[HA_JVM_SHADOW_PAGES]);
        ha_memory_cache_clear(&java->cache);
        elf_end(library.elf);
        return;
    }
}

void *ha_java_attach(struct ha_memory memory, struct ha_warnings *warnings)
{
    struct reader *java = calloc(1, sizeof *java);
    if (!java)
        return NULL;
    java->memory = memory;
    java->memory.read = memory.read_unlisted; /* its metadata grows all the time */
    java->cache.source = java->memory;
    java->cached = ha_cached_memory(&java->cache);
    return java;
}

void ha_java_detach(void *reader)
{
    struct reader *java = reader;
    ha_map_deinit(&java->known_blobs);
    ha_vec_free(&java->sites.all);
    ha_vec_free(&java->sites.mirrors);
    free(java);
}

static struct ha_jvm jvm_of(struct reader *java, const struct ha_memory *memory)
{
    if (!java->has_layout)
        read_layout(java);
    java->has_layout = true;
    return (struct ha_jvm){memory, &java->layout};
}

void ha_java_refresh(void *reader)
{
    struct reader *java = reader;
    ha_memory_cache_clear(&java->cache);
}

/* Whether the symbol's method is still where it was, and other code has not taken its place. */
static ha_error *find_own_blob(struct ha_jvm jvm, const struct ha_symbol *symbol,
                               struct ha_hotspot_blob *blob, bool *is_found)
{
    HA_AUTO_FREE struct ha_buffer name = {0};
    *is_found =
        ha_hotspot_find_blob(jvm, symbol->address, blob) && blob->start == symbol->address &&
        blob->end - blob->start == symbol->size && ha_hotspot_tier_of(jvm, blob) &&
        ha_hotspot_put_name(&name, jvm, blob) &&
        ha_str_is(ha_buffer_str(&name), symbol->signature ? symbol->signature : symbol->name);
    NEED(!name.failed);
    return NULL;
}

ha_error *ha_java_is_freed(void *reader, const struct ha_symbol *symbol, bool *is_freed)
{
    struct reader *java = reader;
    struct ha_jvm jvm = jvm_of(java, &java->cached);
    struct ha_hotspot_blob blob;
    bool is_found = true;
    if (symbol->tier && ha_jvm_knows(jvm, HA_JVM_HEAPS, HA_JVM_SYMBOL_BODY))
        TRY(find_own_blob(jvm, symbol, &blob, &is_found));
    *is_freed = !is_found;
    return NULL;
}

ha_error *ha_java_read_function(void *reader, struct ha_arena *arena, struct ha_symbol *symbol)
{
    struct reader *java = reader;
    struct ha_jvm jvm = jvm_of(java, &java->cached);
    struct ha_hotspot_blob blob;
    struct ha_hotspot_tables tables;
    bool is_found;
    java->sites.all.count = java->sites.mirrors.count = java->sites.metadata.start = 0;
    TRY(find_own_blob(jvm, symbol, &blob, &is_found));
    if (!is_found || !ha_hotspot_find_tables(jvm, &blob, &tables))
        return NULL;
    if (!symbol->lines) {
        struct ha_line_table *table = ha_arena_new(arena, struct ha_line_table, 1);
        NEED(symbol->lines = table);
        TRY(ha_hotspot_read_lines(jvm, &blob, &tables, arena, table));
    }
    return ha_hotspot_read_sites(jvm, &tables, &java->sites);
}

ha_error *ha_java_name_address(void *reader, uint64_t address, enum ha_use use,
                               struct ha_arena *arena, struct ha_referent *referent,
                               struct ha_clue *clue)
{
    struct reader *java = reader;
    HA_AUTO_FREE struct ha_buffer name = {0};
    if (use != HA_USE_MEMORY ||
        !ha_hotspot_put_static_at(&name, jvm_of(java, &java->cached), &java->sites, address))
        return NULL;
    *referent =
        (struct ha_referent){HA_REFERENT_DATA, .name = ha_arena_str(arena, ha_buffer_str(&name))};
    NEED(referent->name && !name.failed);
    return NULL;
}

ha_error *ha_java_name_rows(void *reader, const struct ha_code *code, struct ha_facts *facts)
{
    struct reader *java = reader;
    return ha_hotspot_name_rows(jvm_of(java, &java->cached), &java->memory, &java->sites, code,
                                facts);
}

void ha_java_frame_at(void *reader, uint64_t pc, bool is_innermost, struct ha_frame_rule *rule)
{
    struct reader *java = reader;
    ha_hotspot_frame_at(jvm_of(java, &java->memory), pc, is_innermost, rule);
}

ha_error *ha_java_find_code(void *reader, uint64_t address, uint64_t now, struct ha_arena *arena,
                            struct ha_symbol *symbol)
{
    struct reader *java = reader;
    struct ha_hotspot_blob blob;
    if (now != java->found_at)
        ha_memory_cache_clear(&java->cache);
    java->found_at = now;
    struct ha_jvm jvm = jvm_of(java, &java->cached);
    if (!ha_hotspot_find_blob(jvm, address, &blob))
        return NULL;
    uint32_t *known = ha_map_place(&java->known_blobs, blob.start, blob.identity);
    HA_AUTO_FREE struct ha_buffer name = {0};
    NEED(known);
    symbol->address = blob.start;
    symbol->size = blob.end - blob.start;
    if (*known != HA_NONE || !ha_hotspot_put_name(&name, jvm, &blob))
        return NULL;
    *known = true;
    symbol->tier = ha_hotspot_tier_of(jvm, &blob);
    NEED(!name.failed && (symbol->name = ha_arena_str(arena, ha_buffer_str(&name))));
    return NULL;
}

ha_error *ha_java_describe_code(void *reader, const struct ha_memory *last, struct ha_arena *arena,
                                struct ha_symbol *symbol)
{
    const struct reader *java = reader;
    struct ha_jvm jvm = {last, &java->layout};
    if (strcmp(symbol->name, "Interpreter") == 0)
        return ha_hotspot_divide_interpreter(jvm, java->entry_alignment, arena, symbol);
    if (strcmp(symbol->name, "vtable chunks") == 0 && symbol->arch == HA_ARCH_X86_64)
        return ha_hotspot_divide_chunk(arena, symbol);
    if (!symbol->tier)
        symbol->tier = ha_hotspot_find_tier(jvm, symbol->address, symbol->size);
    if (symbol->tier && symbol->arch == HA_ARCH_X86_64)
        ha_hotspot_restore_entry(symbol, java->shadow_bytes);
    return NULL;
}
