/* Reads an ELF file's headers through libelf, and its tables in place. */
#include "image/elf/file.h"

#include "base/buffer.h"
#include "image/sort.h"

#include <pthread.h>

/* An object file's sections are put far from 0, but within reach of a 32-bit distance. */
enum {
    LAYOUT_START = 0x35b70000,
    LAYOUT_ALIGNMENT = 64,
    MAX_LAID_OUT_BYTES = 64 << 20,
    MAX_BUILD_ID_BYTES = 64
};

/* These are searched often, and real files have a few dozen. */
enum { MAX_SEGMENTS = 256, MAX_DYNAMIC_BYTES = 64 << 10 };

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

Elf *ha_libelf_open(const void *bytes, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    return elf_memory((char *)bytes, size);
}

static void close_libelf(Elf **elf)
{
    elf_end(*elf);
}

/* Ends a string table at its last NUL, so that any offset into it gives a whole string. */
static struct ha_cursor whole_strings(const struct ha_section *section)
{
    struct ha_cursor table = section ? section->bytes : (struct ha_cursor){0};
    const uint8_t *last = table.left ? memrchr(table.next, 0, table.left) : NULL;
    table.left = last ? (size_t)(last - table.next) + 1 : 0;
    return table;
}

static const char *string_at(struct ha_cursor table, uint64_t offset)
{
    return offset < table.left ? (const char *)table.next + offset : "";
}

static struct ha_cursor held_bytes(struct ha_elf_file *file, uint64_t offset, uint64_t size)
{
    offset = HA_MIN(offset, file->bytes.left);
    file->cut_off |= size > file->bytes.left - offset;
    return ha_cursor_at(file->bytes, offset, HA_MIN(size, file->bytes.left - offset));
}

static ha_error *read_segments(struct ha_elf_file *file, Elf *elf)
{
    size_t count = 0;
    elf_getphdrnum(elf, &count);
    GElf_Phdr segment;
    for (size_t i = 0;
         i < HA_MIN(count, (size_t)MAX_SEGMENTS) && gelf_getphdr(elf, (int)i, &segment); i++) {
        NEED(ha_vec_push(&file->segments, segment));
        if (segment.p_type == PT_DYNAMIC)
            file->dynamic = ha_cursor_at(file->bytes, segment.p_offset,
                                         HA_MIN(segment.p_filesz, (uint64_t)MAX_DYNAMIC_BYTES));
    }
    return NULL;
}

static ha_error *read_sections(struct ha_elf_file *file, Elf *elf)
{
    size_t count = 0, names_index = 0;
    elf_getshdrnum(elf, &count);
    elf_getshdrstrndx(elf, &names_index);
    GElf_Shdr header;
    for (size_t i = 0; i < count && gelf_getshdr(elf_getscn(elf, i), &header); i++) {
        bool is_held = header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL;
        NEED(ha_vec_push(&file->sections, (struct ha_section){
                                              .type = header.sh_type,
                                              .link = header.sh_link,
                                              .info = header.sh_info,
                                              .flags = header.sh_flags,
                                              .entry_size = header.sh_entsize,
                                              .address = header.sh_addr,
                                              .size = HA_MIN(header.sh_size, ~header.sh_addr),
                                              .bytes = held_bytes(file, header.sh_offset,
                                                                  is_held ? header.sh_size : 0),
                                          }));
    }
    struct ha_cursor names = whole_strings(ha_elf_section(file, names_index));
    for (size_t i = 0; i < file->sections.count; i++) {
        bool is_read = gelf_getshdr(elf_getscn(elf, i), &header);
        file->sections.items[i].name = is_read ? string_at(names, header.sh_name) : "";
    }
    file->cut_off |= file->header.e_shoff && file->header.e_shnum && !file->sections.count;
    return NULL;
}

/* Gaps keep an address just past one section from being taken for the start of the next. */
static void lay_out_object(struct ha_elf_file *file)
{
    uint64_t next = LAYOUT_START;
    ha_vec_each (section, &file->sections) {
        section->address = section->flags & SHF_ALLOC ? next : 0;
        if (!(section->flags & SHF_ALLOC))
            continue;
        uint64_t limit = HA_MAX(section->bytes.left, (uint64_t)MAX_LAID_OUT_BYTES);
        section->size = HA_MIN(section->size, limit);
        next += (section->size / LAYOUT_ALIGNMENT + 2) * LAYOUT_ALIGNMENT;
    }
    file->layout_end = next;
}

static ha_error *index_loaded_sections(struct ha_elf_file *file)
{
    ha_vec_each (section, &file->sections) {
        bool takes_no_room =
            section->type == SHT_NOBITS && section->flags & SHF_TLS && !ha_elf_is_object(file);
        if (section->flags & SHF_ALLOC && section->size && !takes_no_room)
            NEED(ha_vec_push(&file->loaded, (struct ha_loaded_section){section->address, section}));
    }
    NEED(ha_vec_sort_by_address(&file->loaded));
    return NULL;
}

ha_error *ha_elf_file_init(struct ha_elf_file *file, struct ha_cursor bytes)
{
    *file = (struct ha_elf_file){.bytes = bytes};
    HA_SCOPED(close_libelf) Elf *elf = ha_libelf_open(bytes.next, bytes.left);
    if (!elf || elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &file->header))
        return ha_fail("the ELF header is cut off or damaged");
    file->word_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    file->bytes.big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    TRY(read_segments(file, elf));
    TRY(read_sections(file, elf));
    if (ha_elf_is_object(file))
        lay_out_object(file);
    TRY(index_loaded_sections(file));
    if (file->loaded.count || ha_elf_is_object(file))
        return NULL;
    TRY(ha_elf_infer_sections(file));
    return index_loaded_sections(file);
}

void ha_elf_file_deinit(struct ha_elf_file *file)
{
    ha_vec_free(&file->segments);
    ha_vec_free(&file->sections);
    ha_vec_free(&file->loaded);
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

static struct ha_cursor find_build_id(struct ha_cursor notes)
{
    /* The build id is among the first notes; a limit keeps overlapping sections cheap. */
    for (unsigned tries = 0; notes.left && tries < 64; tries++) {
        uint32_t name_size = ha_read_u32(&notes), size = ha_read_u32(&notes);
        uint32_t type = ha_read_u32(&notes);
        ha_str owner = ha_read_field(&notes, name_size);
        ha_skip(&notes, -name_size % 4);
        struct ha_cursor contents = ha_read_part(&notes, size);
        if (type == NT_GNU_BUILD_ID && ha_str_is(owner, "GNU"))
            return contents;
        ha_skip(&notes, -size % 4);
    }
    return (struct ha_cursor){0};
}

struct ha_cursor ha_elf_build_id(const struct ha_elf_file *file)
{
    struct ha_cursor id = {0};
    ha_vec_each (section, &file->sections) {
        if (section->type == SHT_NOTE && !id.left)
            id = find_build_id(section->bytes);
    }
    return id;
}

const char *ha_build_id_text(struct ha_arena *arena, struct ha_cursor id)
{
    HA_AUTO_FREE struct ha_buffer hex = {0};
    ha_put_hex_bytes(&hex, id.next, HA_MIN(id.left, (size_t)MAX_BUILD_ID_BYTES));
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
    table.names = whole_strings(ha_elf_section(file, section->link));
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
    struct ha_elf_symbol symbol = {.name = string_at(table->names, ha_read_u32(&entry))};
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
