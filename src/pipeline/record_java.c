/* Tells apart the versions of a Java method, which share one name in the perf map. */
#include "pipeline/record_match.h"

#include <gelf.h>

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

static bool read_live(void *process, uint64_t address, void *bytes, size_t size)
{
    return ha_process_read(process, address, bytes, size);
}

struct ha_hotspot_layout ha_read_java_layout(struct ha_process *process)
{
    struct ha_hotspot_layout layout = {0};
    ha_vec_each (mapping, &process->mappings) {
        if (mapping->file_offset || strcmp(ha_basename(mapping->path), "libjvm.so") != 0)
            continue;
        HA_AUTO_CLOSE int fd = ha_process_open(process, mapping->path);
        elf_version(EV_CURRENT);
        struct library library = {elf_begin(fd, ELF_C_READ, NULL), mapping->start};
        struct ha_memory memory = {process, ha_arch_host(), read_live};
        layout = ha_hotspot_read_layout(&memory, find_export, &library);
        elf_end(library.elf);
        break;
    }
    return layout;
}

static bool read_last_copy(void *snapshots, uint64_t address, void *bytes, size_t size)
{
    return ha_snapshots_read(snapshots, address, HA_LATEST, bytes, size);
}

void ha_add_java_tiers(struct ha_code_match *match, const struct ha_hotspot_layout *layout)
{
    struct ha_memory memory = {(void *)match->snapshots, ha_arch_host(), read_last_copy};
    ha_vec_each (symbol, &match->image->symbols)
        if (symbol->bytes && !symbol->tier)
            symbol->tier = ha_hotspot_tier(&memory, layout, symbol->address, symbol->size);
}
