#include "input/perf/kernel_core.h"

#include "image/elf/file.h"

#include <fcntl.h>

/* The file is as large as the address space, so it is read in parts and never mapped. */
static ha_error *read_segment(int fd, const GElf_Phdr *segment, struct ha_image *image)
{
    ha_vec_each (symbol, &image->symbols) {
        uint64_t offset = symbol->address - segment->p_vaddr;
        if (symbol->bytes || offset >= segment->p_filesz ||
            symbol->size > segment->p_filesz - offset)
            continue;
        uint8_t *bytes = ha_arena_new(&image->arena, uint8_t, symbol->size);
        NEED(bytes);
        if (pread(fd, bytes, symbol->size, (off_t)(segment->p_offset + offset)) !=
            (ssize_t)symbol->size)
            continue;
        symbol->bytes = bytes;
        symbol->has_size = true;
        symbol->problem = NULL;
    }
    return NULL;
}

ha_error *ha_read_kernel_code(const char *path, struct ha_image *image)
{
    HA_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    HA_SCOPED(ha_libelf_close) Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        TRY(segment.p_type == PT_LOAD ? read_segment(fd, &segment, image) : NULL);
    return NULL;
}
