#include "image/elf/headers.h"

#include "image/elf/bare.h"
#include "image/sort.h"

#include <elfutils/libdwelf.h>

/* An object file's sections are put far from 0, but within reach of a 32-bit distance. */
enum { LAYOUT_START = 0x35b70000, LAYOUT_ALIGNMENT = 64, MAX_LAID_OUT_BYTES = 64 << 20 };
/* These are searched often, and real files have a few dozen. */
enum { MAX_SEGMENTS = 256, MAX_DYNAMIC_BYTES = 64 << 10 };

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
    struct ha_cursor names = ha_whole_strings(ha_elf_section(file, names_index));
    for (size_t i = 0; i < file->sections.count; i++) {
        bool is_read = gelf_getshdr(elf_getscn(elf, i), &header);
        file->sections.items[i].name = is_read ? ha_string_at(names, header.sh_name) : "";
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

static void read_build_id(struct ha_elf_file *file, Elf *elf)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    file->build_id_size = size > 0 ? HA_MIN((size_t)size, sizeof file->build_id) : 0;
    if (file->build_id_size)
        memcpy(file->build_id, id, file->build_id_size);
}

ha_error *ha_elf_file_init(struct ha_elf_file *file, struct ha_cursor bytes)
{
    *file = (struct ha_elf_file){.bytes = bytes};
    HA_SCOPED(ha_libelf_close) Elf *elf = NULL;
    TRY(ha_libelf_open(bytes.next, bytes.left, &elf));
    if (!elf || elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &file->header))
        return ha_fail("the ELF header is cut off or damaged");
    file->word_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    file->bytes.big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    file->linking =
        ha_isa_of(ha_arch_of_machine(file->header.e_machine, file->word_size == 8))->linking;
    read_build_id(file, elf);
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
