/* Gathers a file's relocations, and tells what the loader puts into a linked file's cells. */
#include "image/elf/binary.h"
#include "image/sort.h"

/* How many relative relocations the section starts with. */
static size_t count_relative(const struct ha_elf_file *file, const struct ha_section *section)
{
    bool has_addends = section->type == SHT_RELA;
    if (section->address != ha_elf_dynamic_value(file, has_addends ? DT_RELA : DT_REL))
        return 0;
    uint64_t stated = ha_elf_dynamic_value(file, has_addends ? DT_RELACOUNT : DT_RELCOUNT);
    return HA_MIN(stated, ha_elf_relocation_count(file, section));
}

static ha_error *add_relocations(struct ha_binary *binary, const struct ha_section *section,
                                 size_t first, uint64_t base)
{
    size_t count = ha_elf_relocation_count(&binary->file, section);
    if (binary->relocations.count + count > binary->file.bytes.left / 4)
        return ha_fail("its relocation sections overlap");
    for (size_t i = first; i < count; i++) {
        struct ha_relocation relocation = ha_elf_relocation(&binary->file, section, i);
        relocation.address += base;
        NEED(ha_vec_push(&binary->relocations, relocation));
    }
    return NULL;
}

static ha_error *read_section(struct ha_binary *binary, const struct ha_section *section)
{
    const struct ha_elf_file *file = &binary->file;
    if (ha_elf_is_object(file)) {
        const struct ha_section *patched = ha_elf_section(file, section->info);
        bool is_loaded = patched && patched->flags & SHF_ALLOC;
        return is_loaded ? add_relocations(binary, section, 0, patched->address) : NULL;
    }
    if (!(section->flags & SHF_ALLOC) && !file->has_inferred_sections)
        return NULL;
    size_t relative = binary->relative_section ? 0 : count_relative(file, section);
    if (relative) {
        binary->relative_section = section;
        binary->relative_count = relative;
    }
    return add_relocations(binary, section, relative, 0);
}

/* An even entry is an address, and an odd one a bitmap of the words that follow. */
static ha_error *read_packed(struct ha_binary *binary, const struct ha_section *section)
{
    unsigned word = binary->file.word_size;
    uint64_t next = 0;
    for (struct ha_cursor entries = section->bytes; entries.left >= word;) {
        uint64_t entry = ha_read_uint(&entries, word);
        struct ha_packed_run run = {entry % 2 ? next : entry, entry % 2 ? entry >> 1 : 1};
        NEED(ha_vec_push(&binary->packed, run));
        next = run.address + (entry % 2 ? (8 * word - 1) * word : word);
    }
    return NULL;
}

bool ha_binary_is_packed_pointer(const struct ha_binary *binary, uint64_t address)
{
    const struct ha_packed_run *run = ha_vec_last_upto(&binary->packed, address);
    uint64_t index = run ? (address - run->address) / binary->file.word_size : UINT64_MAX;
    return index < 64 && run->words >> index & 1;
}

ha_error *ha_binary_read_relocations(struct ha_binary *binary)
{
    const struct ha_elf_file *file = &binary->file;
    uint32_t type = ha_elf_is_object(file) ? SHT_SYMTAB : SHT_DYNSYM;
    binary->relocation_symbols = ha_elf_symbol_table(file, ha_elf_section_of_type(file, type));
    ha_vec_each (section, &file->sections) {
        if (ha_section_is_relocations(section) && file->linking->relocations)
            TRY(read_section(binary, section));
    }
    const struct ha_section *packed = ha_elf_section_of_type(file, SHT_RELR);
    if (packed)
        TRY(read_packed(binary, packed));
    NEED(ha_vec_sort_by_address(&binary->relocations));
    return NULL;
}

bool ha_binary_find_relocation(const struct ha_binary *binary, uint64_t address,
                               struct ha_relocation *found)
{
    const struct ha_relocation *last = ha_vec_last_upto(&binary->relocations, address);
    if (last && last->address == address) {
        *found = *last;
        return true;
    }
    const struct ha_section *section = binary->relative_section;
    size_t at =
        section ? ha_elf_first_relocation(&binary->file, section, binary->relative_count, address)
                : 0;
    if (at == binary->relative_count)
        return false;
    *found = ha_elf_relocation(&binary->file, section, at);
    return found->address == address;
}

static struct ha_pointer pointer_to_symbol(const struct ha_binary *binary,
                                           const struct ha_relocation *relocation,
                                           bool is_jump_slot)
{
    struct ha_elf_symbol symbol = ha_elf_symbol(&binary->relocation_symbols, relocation->symbol);
    int64_t offset = relocation->addend;
    return (struct ha_pointer){
        .has_target = symbol.section && (symbol.type == STT_FUNC || symbol.type == STT_OBJECT),
        .target = symbol.address + (uint64_t)offset,
        .name = symbol.name[0] ? symbol.name : NULL,
        .offset = offset,
        .is_code = is_jump_slot || symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC,
        .is_relocated = true,
    };
}

/* A GOT cell may hold the end of a section, as for __stop_NAME. */
static bool holds_end(const struct ha_elf_file *file, uint64_t address, uint64_t stored)
{
    const struct ha_section *own = ha_elf_section_at(file, address);
    return own && ha_section_is_got(own) && ha_elf_section_at(file, stored - 1);
}

struct ha_pointer ha_binary_pointer_at(const struct ha_binary *binary, uint64_t address)
{
    const struct ha_elf_file *file = &binary->file;
    struct ha_cursor cell = ha_elf_bytes_at(file, address);
    uint64_t stored = ha_read_uint(&cell, file->word_size);
    struct ha_relocation relocation;
    if (!ha_binary_find_relocation(binary, address, &relocation)) {
        /* Packed relative relocations leave the address in the cell, as a fixed program does. */
        bool is_address =
            stored && (ha_elf_section_at(file, stored) || holds_end(file, address, stored));
        return (struct ha_pointer){.has_target = is_address, .target = stored};
    }
    const struct ha_linking *types = file->linking;
    uint64_t target =
        relocation.has_addend ? ha_elf_wrap(file, (uint64_t)relocation.addend) : stored;
    if (relocation.type == types->relative)
        return (struct ha_pointer){.has_target = true, .target = target, .is_relocated = true};
    if (relocation.type != types->resolved_by_function)
        return pointer_to_symbol(binary, &relocation, relocation.type == types->jump_slot);
    target &= ~(uint64_t)ha_traits_of(binary->image->arch)->mode_bit;
    const struct ha_mark *chooser = ha_binary_mark_at(binary, target);
    bool is_named = chooser && chooser->address == target;
    return (struct ha_pointer){
        .name = is_named ? chooser->name : NULL, .is_code = true, .is_relocated = true};
}
