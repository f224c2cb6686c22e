/* The thread-local variables of a linked file, which code finds from the thread pointer. */
#include "image/elf/binary.h"
#include "image/sort.h"

/*
 * Of a program's variables from the thread pointer. A library's are put elsewhere when it is
 * loaded, but the same rule serves to number them.
 */
static uint64_t start_of_block(const struct ha_binary *binary, const GElf_Phdr *segment)
{
    uint64_t mask = HA_MAX(segment->p_align, 1) - 1;
    int header = binary->file.linking->thread_header;
    if (header == HA_VARIABLES_BELOW)
        return -(segment->p_memsz + (-(segment->p_vaddr + segment->p_memsz) & mask));
    return (uint64_t)header + ((segment->p_vaddr - (uint64_t)header) & mask);
}

static ha_error *name_variable(const struct ha_binary *binary, uint64_t offset,
                               struct ha_arena *arena, struct ha_referent *referent)
{
    const struct ha_mark *mark = ha_vec_last_upto(&binary->thread_marks, offset);
    if (mark && offset - mark->address < HA_MAX(mark->size, 1))
        return ha_refer_to(arena, HA_REFERENT_DATA, mark->name, (int64_t)(offset - mark->address),
                           referent);
    *referent = (struct ha_referent){HA_REFERENT_DATA, true, HA_THREAD_BLOCK_NAME, (int64_t)offset};
    return NULL;
}

static uint64_t word_at(const struct ha_elf_file *file, uint64_t address)
{
    struct ha_cursor cell = ha_elf_bytes_at(file, address);
    return (uint64_t)ha_sign_extend(ha_read_uint(&cell, file->word_size), 8 * file->word_size);
}

/*
 * A pair holds a module and an offset in its block. So does a cell with a relocation hold an
 * offset, and one without it the finished distance.
 */
static void read_cell(const struct ha_binary *binary, uint64_t cell, bool is_pair, uint64_t start,
                      struct ha_referent *referent)
{
    const struct ha_elf_file *file = &binary->file;
    const struct ha_section *section = ha_elf_section_at(file, cell);
    struct ha_relocation relocation;
    bool is_relocated = ha_binary_find_relocation(binary, cell, &relocation);
    if (!section || !ha_section_is_got(section) ||
        (is_relocated && (relocation.symbol || relocation.type == file->linking->relative)))
        return;
    uint64_t distance = word_at(file, cell);
    if (is_pair)
        distance = start + word_at(file, cell + file->word_size) + file->linking->thread_bias;
    else if (is_relocated)
        distance = start + (relocation.has_addend ? (uint64_t)relocation.addend : distance);
    *referent = (struct ha_referent){HA_REFERENT_UNNAMED, .offset = (int64_t)distance};
}

ha_error *ha_binary_name_thread_local(const struct ha_binary *binary, uint64_t address,
                                      enum ha_use use, struct ha_arena *arena,
                                      struct ha_referent *referent)
{
    const GElf_Phdr *segment = ha_elf_segment_of_type(&binary->file, PT_TLS);
    if (!segment)
        return NULL;
    uint64_t start = start_of_block(binary, segment);
    if (use != HA_USE_THREAD)
        read_cell(binary, address, use == HA_USE_THREAD_PAIR, start, referent);
    else if (address - start == -segment->p_vaddr) /* as linkers resolve a weak one to address 0 */
        return ha_refer_to(arena, HA_REFERENT_DATA, "(undefined)", 0, referent);
    else if (address - start < segment->p_memsz)
        return name_variable(binary, address - start, arena, referent);
    return NULL;
}
