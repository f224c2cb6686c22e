/* Sections for a file that has only program headers, as sstrip or a cut-off copy leaves it. */
#include "image/elf/bare.h"
#include "image/elf/file.h"
#include "image/elf/unwind.h"

/* From `address` to the end of what the file holds of its segment. */
static struct ha_cursor segment_bytes_at(const struct ha_elf_file *file, uint64_t address)
{
    ha_vec_each (segment, &file->segments) {
        uint64_t offset = address - segment->p_vaddr;
        if (segment->p_type != PT_LOAD || offset >= segment->p_filesz)
            continue;
        struct ha_cursor bytes = file->bytes;
        ha_skip(&bytes, segment->p_offset);
        ha_skip(&bytes, offset);
        bytes.left = HA_MIN(bytes.left, segment->p_filesz - offset);
        return bytes;
    }
    return (struct ha_cursor){0};
}

static ha_error *add_segment(struct ha_elf_file *file, const GElf_Phdr *segment)
{
    struct ha_section section = {
        .name = "",
        .type = segment->p_type == PT_NOTE ? SHT_NOTE : SHT_PROGBITS,
        .address = segment->p_vaddr,
        .size = HA_MIN(segment->p_memsz, ~segment->p_vaddr),
        .bytes = file->bytes,
    };
    ha_skip(&section.bytes, segment->p_offset);
    file->cut_off |= section.bytes.left < segment->p_filesz;
    section.bytes.left = HA_MIN(section.bytes.left, segment->p_filesz);
    if (segment->p_type == PT_LOAD)
        section.flags = SHF_ALLOC | (segment->p_flags & PF_W ? SHF_WRITE : 0) |
                        (segment->p_flags & PF_X ? SHF_EXECINSTR : 0);
    else if (segment->p_type == PT_ARM_EXIDX)
        section.type = SHT_ARM_EXIDX;
    NEED(ha_vec_push(&file->sections, section));
    return NULL;
}

/* A table inside a segment. Its `link` is the section that was added before it. */
static ha_error *add_table(struct ha_elf_file *file, const char *name, uint32_t type,
                           uint64_t address, uint64_t size)
{
    if (!address)
        return NULL;
    struct ha_section section = {.name = name, .type = type, .address = address};
    section.link = (uint32_t)file->sections.count - 1;
    section.bytes = segment_bytes_at(file, address);
    section.size = section.bytes.left = HA_MIN(size, section.bytes.left);
    NEED(ha_vec_push(&file->sections, section));
    return NULL;
}

/* The last chain of a GNU hash table ends at the last symbol. */
static uint64_t count_by_gnu_hash(const struct ha_elf_file *file, struct ha_cursor table)
{
    uint32_t bucket_count = ha_read_u32(&table), first_hashed = ha_read_u32(&table);
    uint32_t filter_words = ha_read_u32(&table);
    ha_skip(&table, 4);
    ha_skip_items(&table, filter_words, file->word_size);
    uint64_t last = 0;
    for (uint32_t i = 0; i < bucket_count && !table.failed; i++) {
        uint32_t start = ha_read_u32(&table);
        last = HA_MAX(last, start);
    }
    if (last < first_hashed)
        return first_hashed;
    ha_skip_items(&table, last - first_hashed, 4);
    while (table.left && !(ha_read_u32(&table) & 1))
        last++;
    return last + 1;
}

static uint64_t count_dynamic_symbols(const struct ha_elf_file *file)
{
    uint64_t hash = ha_elf_dynamic_value(file, DT_HASH);
    if (!hash)
        return count_by_gnu_hash(file,
                                 segment_bytes_at(file, ha_elf_dynamic_value(file, DT_GNU_HASH)));
    struct ha_cursor table = ha_cursor_at(segment_bytes_at(file, hash), 4, 4);
    return ha_read_u32(&table);
}

static ha_error *add_dynamic_tables(struct ha_elf_file *file)
{
#define VALUE(tag) ha_elf_dynamic_value(file, tag)
    uint64_t count = count_dynamic_symbols(file);
    uint64_t symbols_size = count * (file->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
    TRY(add_table(file, ".dynstr", SHT_STRTAB, VALUE(DT_STRTAB), VALUE(DT_STRSZ)));
    TRY(add_table(file, ".dynsym", SHT_DYNSYM, VALUE(DT_SYMTAB), symbols_size));
    TRY(add_table(file, ".gnu.version", SHT_GNU_versym, VALUE(DT_VERSYM), count * 2));
    TRY(add_table(file, ".rela.dyn", SHT_RELA, VALUE(DT_RELA), VALUE(DT_RELASZ)));
    TRY(add_table(file, ".rel.dyn", SHT_REL, VALUE(DT_REL), VALUE(DT_RELSZ)));
    return add_table(file, ".rel.plt", VALUE(DT_PLTREL) == DT_RELA ? SHT_RELA : SHT_REL,
                     VALUE(DT_JMPREL), VALUE(DT_PLTRELSZ));
#undef VALUE
}

ha_error *ha_elf_infer_sections(struct ha_elf_file *file)
{
    file->has_inferred_sections = true;
    file->sections.count = 0;
    NEED(ha_vec_push(&file->sections, (struct ha_section){.name = ""}));
    ha_vec_each (segment, &file->segments) {
        if (segment->p_type == PT_LOAD || segment->p_type == PT_NOTE ||
            segment->p_type == PT_ARM_EXIDX)
            TRY(add_segment(file, segment));
    }
    const GElf_Phdr *index = ha_elf_segment_of_type(file, PT_GNU_EH_FRAME);
    if (index) {
        uint64_t frames =
            ha_eh_frame_address(file, segment_bytes_at(file, index->p_vaddr), index->p_vaddr);
        TRY(add_table(file, ".eh_frame", SHT_PROGBITS, frames, UINT64_MAX));
    }
    return add_dynamic_tables(file);
}
