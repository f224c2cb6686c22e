/*
 * Prepares debug sections for libdw, which does not relocate, inflates sections that no line needs,
 * and in older versions knows no zstd.
 */
#include "base/limits.h"
#include "image/elf/dwarf.h"
#include "image/elf/relocation.h"

#include <zlib.h>
#include <zstd.h>

enum { COMPRESSED_BY_ZLIB = 1, COMPRESSED_BY_ZSTD = 2 };

static const char *const useful[] = {"info", "abbrev",      "line",   "line_str", "str",
                                     "addr", "str_offsets", "ranges", "rnglists"};

static bool is_old_style_compressed(const struct ha_section *section)
{
    return strncmp(section->name, ".zdebug_", 8) == 0;
}

static bool is_compressed(const struct ha_section *section)
{
    return section->flags & SHF_COMPRESSED || is_old_style_compressed(section);
}

const struct ha_section *ha_debug_section(const struct ha_elf_file *file, const char *name)
{
    ha_vec_each (section, &file->sections) {
        const char *rest = section->name;
        if (strncmp(rest, ".debug_", 7) != 0 && !is_old_style_compressed(section))
            continue;
        if (strcmp(strchr(rest, '_') + 1, name) == 0 && section->bytes.left &&
            !(section->flags & SHF_GROUP))
            return section;
    }
    return NULL;
}

/* Steps over the header, and gives the unpacked size. */
static uint64_t read_compression(const struct ha_elf_file *file, const struct ha_section *section,
                                 struct ha_cursor *bytes, uint32_t *method)
{
    if (is_old_style_compressed(section)) {
        *method = COMPRESSED_BY_ZLIB;
        ha_skip(bytes, 4);
        bytes->big_endian = true;
        return ha_read_u64(bytes);
    }
    *method = ha_read_u32(bytes);
    ha_skip(bytes, file->word_size - 4);
    uint64_t size = ha_read_uint(bytes, file->word_size);
    ha_skip(bytes, file->word_size);
    return size;
}

static ha_error *put_unpacked(const struct ha_elf_file *file, const struct ha_section *section,
                              struct ha_buffer *out)
{
    struct ha_cursor bytes = section->bytes;
    uint32_t method;
    uint64_t size = read_compression(file, section, &bytes, &method);
    if (size > HA_MIN(HA_UNPACKED_LIMIT(bytes.left), HA_MAX_UNPACKED_BYTES))
        return ha_fail("its section %s would unpack to more than the limit", section->name);
    NEED(ha_buffer_reserve(out, size));
    uLongf made = size;
    uint8_t *to = (uint8_t *)out->data + out->size;
    if (method == COMPRESSED_BY_ZSTD)
        made = ZSTD_decompress(to, size, bytes.next, bytes.left);
    else if (method != COMPRESSED_BY_ZLIB || uncompress(to, &made, bytes.next, bytes.left) != Z_OK)
        made = size + 1;
    if (made != size)
        return ha_fail("its section %s cannot be unpacked", section->name);
    out->size += size;
    return NULL;
}

static void relocate(const struct ha_elf_file *file, const struct ha_section *section,
                     uint8_t *bytes, size_t size)
{
    const struct ha_section *list = NULL;
    ha_vec_each (other, &file->sections) {
        if (ha_section_is_relocations(other) && ha_elf_section(file, other->info) == section)
            list = other;
    }
    if (!list || !ha_elf_is_object(file))
        return;
    struct ha_symbol_table symbols = ha_elf_symbol_table(file, ha_elf_section(file, list->link));
    for (size_t i = 0; i < ha_elf_relocation_count(file, list); i++) {
        struct ha_relocation relocation = ha_elf_relocation(file, list, i);
        struct ha_relocation_terms terms = {ha_elf_symbol(&symbols, relocation.symbol).address};
        if (relocation.address < size)
            ha_relocation_apply(file, &relocation, terms, bytes + relocation.address,
                                size - relocation.address);
    }
}

static ha_error *put_section(const struct ha_elf_file *file, const struct ha_section *section,
                             struct ha_buffer *out, Elf64_Shdr *header)
{
    header->sh_type = SHT_PROGBITS;
    header->sh_offset = out->size;
    if (is_compressed(section))
        TRY(put_unpacked(file, section, out));
    else
        ha_put_bytes(out, section->bytes.next, section->bytes.left);
    NEED(!out->failed);
    header->sh_size = out->size - header->sh_offset;
    relocate(file, section, (uint8_t *)out->data + header->sh_offset, header->sh_size);
    return NULL;
}

static void to_byte_order(const struct ha_elf_file *file, Elf_Type type, void *items, size_t size)
{
    Elf_Data data = {.d_buf = items, .d_type = type, .d_size = size, .d_version = EV_CURRENT};
    elf64_xlatetof(&data, &data, file->header.e_ident[EI_DATA]);
}

/* libdw takes the width of addresses from the units, so the file's class need not match. */
static ha_error *write_file(const struct ha_elf_file *file, struct ha_buffer *out)
{
    Elf64_Shdr sections[HA_COUNT(useful) + 2] = {0};
    Elf64_Ehdr header = {.e_type = ET_EXEC,
                         .e_machine = file->header.e_machine,
                         .e_version = EV_CURRENT,
                         .e_shoff = sizeof header,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof *sections,
                         .e_shnum = 2,
                         .e_shstrndx = 1};
    memcpy(header.e_ident, file->header.e_ident, EI_NIDENT);
    header.e_ident[EI_CLASS] = ELFCLASS64;
    ha_put_repeat(out, 0, sizeof header + sizeof sections);
    HA_AUTO_FREE struct ha_buffer names = {0};
    ha_put_char(&names, 0);
    for (size_t i = 0; i < HA_COUNT(useful); i++) {
        const struct ha_section *section = ha_debug_section(file, useful[i]);
        if (!section)
            continue;
        sections[header.e_shnum].sh_name = (uint32_t)names.size;
        ha_putf(&names, ".debug_%s%c", useful[i], 0);
        TRY(put_section(file, section, out, &sections[header.e_shnum++]));
    }
    sections[1] =
        (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = out->size, .sh_size = names.size};
    ha_put_str(out, ha_buffer_str(&names));
    NEED(!out->failed && !names.failed);
    to_byte_order(file, ELF_T_EHDR, &header, sizeof header);
    to_byte_order(file, ELF_T_SHDR, sections, sizeof sections);
    memcpy(out->data, &header, sizeof header);
    memcpy(out->data + sizeof header, sections, sizeof sections);
    return NULL;
}

ha_error *ha_plain_debug_file(const struct ha_elf_file *file, struct ha_buffer *storage,
                              struct ha_cursor *bytes)
{
    bool is_plain = !ha_elf_is_object(file);
    ha_vec_each (section, &file->sections)
        is_plain &= !is_compressed(section);
    if (!is_plain)
        TRY(write_file(file, storage));
    *bytes = is_plain ? file->bytes : ha_cursor_of(storage->data, storage->size);
    return NULL;
}
