/* Finds function bounds without symbols. Of unwind tables, only the addresses are read. */
#include "image/elf/unwind.h"

#include "image/elf/sweep.h"
#include "image/sort.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* What the entries that share a CIE have in common. */
struct cie {
    uint64_t offset;
    uint8_t encoding; /* of their addresses */
    bool is_signal_frame;
};

/* `address` is that of the pointer itself. */
static uint64_t read_encoded(const struct ha_elf_file *file, struct ha_cursor *bytes,
                             uint8_t encoding, uint64_t address)
{
    bool is_signed = encoding & DW_EH_PE_signed;
    unsigned format = encoding & 7;
    uint64_t value;
    if ((encoding & 0xf) == DW_EH_PE_sdata4) { /* nearly always, so it is worth a fast path */
        value = (uint64_t)ha_sign_extend(ha_read_u32(bytes), 32);
    } else if (format == DW_EH_PE_uleb128) {
        value = ha_read_leb(bytes, is_signed);
    } else {
        unsigned size = format == DW_EH_PE_absptr ? file->word_size : 1u << (format - 1);
        value = ha_read_uint(bytes, size);
        if (is_signed && !bytes->failed)
            value = (uint64_t)ha_sign_extend(value, 8 * size);
    }
    return ha_elf_wrap(file, (encoding & 0x70) == DW_EH_PE_pcrel ? address + value : value);
}

uint64_t ha_eh_frame_address(const struct ha_elf_file *file, struct ha_cursor header,
                             uint64_t address)
{
    uint8_t version = ha_read_u8(&header), encoding = ha_read_u8(&header);
    ha_skip(&header, 2);
    uint64_t frames = read_encoded(file, &header, encoding, address + 4);
    return version == 1 && !header.failed ? frames : 0;
}

/* `letters` say what the augmentation data holds. */
static uint8_t find_encoding(const struct ha_elf_file *file, ha_str letters, struct ha_cursor data)
{
    for (size_t i = 0; i < letters.size; i++) {
        if (letters.data[i] == 'R')
            return ha_read_u8(&data);
        if (letters.data[i] == 'L')
            ha_skip(&data, 1);
        else if (letters.data[i] == 'P')
            read_encoded(file, &data, ha_read_u8(&data), 0);
    }
    return data.failed ? DW_EH_PE_omit : DW_EH_PE_absptr;
}

static struct cie read_cie(const struct ha_elf_file *file, Elf_Data *frames, uint64_t offset)
{
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    if (dwarf_next_cfi(file->header.e_ident, frames, true, offset, &next, &entry) != 0 ||
        !dwarf_cfi_cie_p(&entry))
        return (struct cie){offset, DW_EH_PE_omit};
    ha_str letters = ha_str_of(entry.cie.augmentation);
    struct ha_cursor data = {entry.cie.augmentation_data, entry.cie.augmentation_data_size,
                             file->bytes.big_endian};
    return (struct cie){offset, find_encoding(file, letters, data), ha_str_has(letters, "S")};
}

static ha_error *read_eh_frame(const struct ha_elf_file *file, const struct ha_section *section,
                               ha_range_list *ranges)
{
    Elf_Data frames = {.d_buf = (void *)section->bytes.next, .d_size = section->bytes.left};
    struct cie cie = {UINT64_MAX, DW_EH_PE_omit};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0, next = 0; offset < frames.d_size; offset = next) {
        int status = dwarf_next_cfi(file->header.e_ident, &frames, true, offset, &next, &entry);
        if (status > 0 || next <= offset)
            break;
        if (status || dwarf_cfi_cie_p(&entry))
            continue;
        if (entry.fde.CIE_pointer != cie.offset)
            cie = read_cie(file, &frames, entry.fde.CIE_pointer);
        uint64_t place = (uint64_t)(entry.fde.start - section->bytes.next);
        struct ha_cursor fields =
            ha_cursor_at(section->bytes, place, (uint64_t)(entry.fde.end - entry.fde.start));
        uint64_t start = read_encoded(file, &fields, cie.encoding, section->address + place);
        uint64_t size = read_encoded(file, &fields, cie.encoding & 0xf, 0);
        uint64_t early = file->linking->has_early_signal_frames && cie.is_signal_frame && start % 2;
        if (!fields.failed && size > early)
            NEED(ha_vec_push(ranges, (struct ha_range){start + early, size - early}));
    }
    return NULL;
}

/* `handled` gets the entries that have a table of their own. */
static ha_error *read_exidx(const struct ha_section *section, ha_range_list *ranges,
                            ha_range_list *handled)
{
    enum { CANNOT_UNWIND = 1 };
    uint64_t address = section->address;
    for (struct ha_cursor entries = section->bytes; entries.left >= 8; address += 8) {
        uint64_t start = address + (uint64_t)ha_sign_extend(ha_read_u32(&entries), 31);
        uint32_t rule = ha_read_u32(&entries);
        struct ha_range range = {(uint32_t)start, 0};
        NEED(ha_vec_push(ranges, range));
        NEED(rule == CANNOT_UNWIND || rule >> 31 || ha_vec_push(handled, range));
    }
    return NULL;
}

static ha_error *read_pointers(const struct ha_elf_file *file, struct ha_cursor pointers,
                               ha_range_list *ranges)
{
    while (pointers.left) {
        uint64_t start = ha_read_uint(&pointers, file->word_size);
        if (start)
            NEED(ha_vec_push(ranges, (struct ha_range){start, 0}));
    }
    return NULL;
}

ha_error *ha_elf_function_ranges(const struct ha_elf_file *file, ha_range_list *ranges)
{
    if (ha_elf_is_object(file))
        return NULL;
    bool is_arm = file->header.e_machine == EM_ARM;
    const struct ha_section *section;
    HA_AUTO_FREE ha_range_list handled = {0};
    if ((section = ha_elf_section_named(file, ".eh_frame")))
        TRY(read_eh_frame(file, section, ranges));
    if (is_arm && (section = ha_elf_section_of_type(file, SHT_ARM_EXIDX)))
        TRY(read_exidx(section, ranges, &handled));
    if ((section = ha_elf_section_of_type(file, SHT_INIT_ARRAY)))
        TRY(read_pointers(file, section->bytes, ranges));
    if ((section = ha_elf_section_of_type(file, SHT_FINI_ARRAY)))
        TRY(read_pointers(file, section->bytes, ranges));
    if (file->header.e_entry)
        NEED(ha_vec_push(ranges, (struct ha_range){file->header.e_entry, 0}));
    for (size_t i = 0; is_arm && i < ranges->count; i++)
        ranges->items[i].address &= ~(uint64_t)1;
    NEED(ha_vec_sort_by_address(ranges));
    return is_arm && !ha_elf_section_of_type(file, SHT_SYMTAB)
               ? ha_sweep_arm_code(file, &handled, ranges)
               : NULL;
}
