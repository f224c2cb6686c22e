/*
 * Tables are read in place, and not through libelf: it needs real section headers, which some files
 * lack, and it copies a table that is not in the host's byte order or alignment.
 */
#include "image/elf/file.h"

#include "base/buffer.h"
#include "image/sort.h"

#include <errno.h>
#include <pthread.h>

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

ha_error *ha_libelf_open(const void *bytes, size_t size, Elf **elf)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    errno = 0;
    NEED((*elf = elf_memory((char *)bytes, size)) || errno != ENOMEM);
    return NULL;
}

struct ha_cursor ha_whole_strings(const struct ha_section *section)
{
    struct ha_cursor table = section ? section->bytes : (struct ha_cursor){0};
    const uint8_t *last = table.left ? memrchr(table.next, 0, table.left) : NULL;
    table.left = last ? (size_t)(last - table.next) + 1 : 0;
    return table;
}

const char *ha_string_at(struct ha_cursor table, uint64_t offset)
{
    return offset < table.left ? (const char *)table.next + offset : "";
}

const struct ha_section *ha_elf_section(const struct ha_elf_file *file, uint64_t index)
{
    return index && index < file->sections.count ? &file->sections.items[index] : NULL;
}

const struct ha_section *ha_elf_section_named(const struct ha_elf_file *file, const char *name)
{
    ha_vec_each (section, &file->sections) {
        if (strcmp(section->name, name) == 0)
            return section;
    }
    return NULL;
}

const struct ha_section *ha_elf_section_of_type(const struct ha_elf_file *file, uint32_t type)
{
    ha_vec_each (section, &file->sections) {
        if (section->type == type)
            return section;
    }
    return NULL;
}

const struct ha_section *ha_elf_section_at(const struct ha_elf_file *file, uint64_t address)
{
    const struct ha_loaded_section *found = ha_vec_last_upto(&file->loaded, address);
    return found && ha_section_holds(found->section, address) ? found->section : NULL;
}

const GElf_Phdr *ha_elf_segment_of_type(const struct ha_elf_file *file, uint32_t type)
{
    ha_vec_each (segment, &file->segments) {
        if (segment->p_type == type)
            return segment;
    }
    return NULL;
}

struct ha_cursor ha_elf_bytes_at(const struct ha_elf_file *file, uint64_t address)
{
    const struct ha_section *section = ha_elf_section_at(file, address);
    if (!section)
        return (struct ha_cursor){.failed = true};
    struct ha_cursor bytes = section->bytes;
    ha_skip(&bytes, address - section->address);
    return bytes;
}

uint64_t ha_elf_dynamic_value(const struct ha_elf_file *file, uint64_t tag)
{
    for (struct ha_cursor entries = file->dynamic; entries.left;) {
        uint64_t found = ha_read_uint(&entries, file->word_size);
        uint64_t value = ha_read_uint(&entries, file->word_size);
        if (found == tag || found == DT_NULL)
            return found == tag ? value : 0;
    }
    return 0;
}

const char *ha_build_id_text(struct ha_arena *arena, struct ha_cursor id)
{
    HA_AUTO_FREE struct ha_buffer hex = {0};
    ha_put_hex_bytes(&hex, id.next, HA_MIN(id.left, (size_t)HA_MAX_BUILD_ID_BYTES));
    return hex.failed ? NULL : ha_arena_str(arena, ha_buffer_str(&hex));
}

static size_t symbol_entry_size(const struct ha_elf_file *file)
{
    return file->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

struct ha_symbol_table ha_elf_symbol_table(const struct ha_elf_file *file,
                                           const struct ha_section *section)
{
    struct ha_symbol_table table = {.file = file};
    if (!section)
        return table;
    table.entries = section->bytes;
    table.names = ha_whole_strings(ha_elf_section(file, section->link));
    table.count = section->bytes.left / symbol_entry_size(file);
    ha_vec_each (other, &file->sections) {
        if (other->type == SHT_SYMTAB_SHNDX && ha_elf_section(file, other->link) == section)
            table.wide_indexes = other->bytes;
        if (other->type == SHT_GNU_versym && ha_elf_section(file, other->link) == section)
            table.versions = other->bytes;
    }
    return table;
}

static const struct ha_section *section_of_symbol(const struct ha_symbol_table *table,
                                                  size_t symbol, uint32_t index)
{
    if (index == SHN_XINDEX) {
        struct ha_cursor wide = ha_cursor_at(table->wide_indexes, symbol * 4, 4);
        return ha_elf_section(table->file, ha_read_u32(&wide));
    }
    return index < SHN_LORESERVE ? ha_elf_section(table->file, index) : NULL;
}

struct ha_elf_symbol ha_elf_symbol(const struct ha_symbol_table *table, size_t index)
{
    const struct ha_elf_file *file = table->file;
    size_t entry_size = symbol_entry_size(file);
    struct ha_cursor entry = ha_cursor_at(table->entries, index * entry_size, entry_size);
    struct ha_elf_symbol symbol = {.name = ha_string_at(table->names, ha_read_u32(&entry))};
    if (file->word_size == 4) {
        symbol.address = ha_read_u32(&entry);
        symbol.size = ha_read_u32(&entry);
    }
    uint8_t info = ha_read_u8(&entry);
    ha_skip(&entry, 1);
    uint16_t section = ha_read_u16(&entry);
    if (file->word_size == 8) {
        symbol.address = ha_read_u64(&entry);
        symbol.size = ha_read_u64(&entry);
    }
    symbol.type = GELF_ST_TYPE(info);
    symbol.binding = GELF_ST_BIND(info);
    symbol.absolute = section == SHN_ABS;
    if (!file->has_inferred_sections)
        symbol.section = section_of_symbol(table, index, section);
    else if (section && section < SHN_LORESERVE)
        symbol.section = ha_elf_section_at(file, symbol.address);
    if (symbol.section && ha_elf_is_object(file))
        symbol.address += symbol.section->address;
    return symbol;
}

static size_t relocation_size(const struct ha_elf_file *file, const struct ha_section *section)
{
    return (size_t)file->word_size * (section->type == SHT_RELA ? 3 : 2);
}

size_t ha_elf_relocation_count(const struct ha_elf_file *file, const struct ha_section *section)
{
    return section->bytes.left / relocation_size(file, section);
}

static inline uint64_t word_at(struct ha_cursor bytes, size_t offset, size_t word)
{
    ha_skip(&bytes, offset);
    return word == 8 ? ha_read_u64(&bytes) : ha_read_u32(&bytes);
}

size_t ha_elf_first_relocation(const struct ha_elf_file *file, const struct ha_section *section,
                               size_t count, uint64_t address)
{
    size_t size = relocation_size(file, section);
    return HA_FIRST_WHERE(i, count, word_at(section->bytes, i * size, file->word_size) >= address);
}

struct ha_relocation ha_elf_relocation(const struct ha_elf_file *file,
                                       const struct ha_section *section, size_t index)
{
    size_t size = relocation_size(file, section), word = file->word_size;
    struct ha_cursor entry = ha_cursor_at(section->bytes, index * size, size);
    struct ha_relocation relocation = {.address = ha_read_uint(&entry, word)};
    uint64_t info = ha_read_uint(&entry, word);
    relocation.type = (uint32_t)(word == 8 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info));
    relocation.symbol = (uint32_t)(word == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info));
    relocation.has_addend = section->type == SHT_RELA;
    if (relocation.has_addend)
        relocation.addend = ha_sign_extend(ha_read_uint(&entry, word), 8 * file->word_size);
    return relocation;
}
