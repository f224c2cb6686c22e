/*
 * Reads Java's code from the running JVM, since every switch for a perf map shows in its output.
 */
#include "runtime/java/hotspot.h"
#include "runtime/java/java.h"

#include <gelf.h>

/* On x86-64 a jump takes the place of most of a method's first instruction. */
enum { JUMP_OPCODE = 0xe9, JUMP_BYTES = 5, FIRST_INSTRUCTION_BYTES = 7, COMPARED_BYTES = 16 };

struct reader {
    struct ha_memory memory;
    bool has_layout; /* it is read on first need, when the JVM has surely filled in its tables */
    struct ha_hotspot_layout layout;
    uint64_t entry_alignment;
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

/* Puts back what the jump replaced, if any copy was taken before it was written. */
static bool restore_entry(const struct ha_code_history *history, const struct ha_symbol *symbol,
                          uint64_t entry)
{
    uint8_t *code = (uint8_t *)symbol->bytes + (entry - symbol->address), early[COMPARED_BYTES];
    for (size_t copy = 0; copy < history->count; copy++) {
        if (history->read(history, copy, entry, early, sizeof early) && early[0] != JUMP_OPCODE &&
            memcmp(early + JUMP_BYTES, code + JUMP_BYTES, sizeof early - JUMP_BYTES) == 0) {
            memcpy(code, early, JUMP_BYTES);
            return true;
        }
    }
    return false;
}

static ha_error *mend_entry(const struct ha_code_history *history, struct ha_arena *arena,
                            struct ha_symbol *symbol, uint64_t entry)
{
    uint32_t offset = (uint32_t)(entry - symbol->address);
    const uint8_t *code = symbol->bytes + offset;
    if (symbol->arch != HA_ARCH_X86_64 || symbol->size - offset < COMPARED_BYTES ||
        code[0] != JUMP_OPCODE || restore_entry(history, symbol, entry))
        return NULL;
    /* What is left of a stack probe or of a sub rsp is the top of its 32-bit number. */
    uint8_t last = code[FIRST_INSTRUCTION_BYTES - 1];
    if (last != 0xff && (last || code[JUMP_BYTES]))
        return NULL;
    const struct ha_region regions[] = {{offset + JUMP_BYTES, HA_ARCH_UNKNOWN},
                                        {offset + FIRST_INSTRUCTION_BYTES, symbol->arch}};
    NEED(symbol->regions = ha_arena_copy(arena, regions, HA_COUNT(regions), sizeof *regions));
    symbol->region_count = HA_COUNT(regions);
    return NULL;
}

ha_error *ha_java_describe_code(void *reader, const struct ha_code_history *history,
                                struct ha_arena *arena, struct ha_symbol *symbol)
{
    const struct reader *java = reader;
    struct ha_hotspot_method method;
    struct ha_jvm jvm = {&history->last, &java->layout};
    if (strcmp(symbol->name, "Interpreter") == 0)
        return ha_hotspot_divide_interpreter(jvm, java->entry_alignment, arena, symbol);
    if (!ha_hotspot_find_method(jvm, symbol->address, symbol->size, &method))
        return NULL;
    symbol->tier = method.tier;
    return mend_entry(history, arena, symbol, method.entry);
}
