/* The versions of a Java method: they share a name in the perf map, and old ones are patched. */
#include "pipeline/record_match.h"

#include <gelf.h>

/* On x86-64 a jump takes the place of most of a method's first instruction. */
enum { JUMP_OPCODE = 0xe9, JUMP_BYTES = 5, FIRST_INSTRUCTION_BYTES = 7, COMPARED_BYTES = 16 };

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

/* Puts back what the jump replaced, if any copy was taken before it was written. */
static bool restore_entry(const struct ha_snapshots *snapshots, const struct ha_symbol *symbol,
                          uint64_t entry)
{
    uint8_t *code = (uint8_t *)symbol->bytes + (entry - symbol->address), early[COMPARED_BYTES];
    size_t end = ha_first_sighting(snapshots, symbol->address + symbol->size);
    for (size_t i = ha_first_sighting(snapshots, symbol->address); i < end; i++) {
        const struct ha_sighting *sighting = &snapshots->sightings.items[i];
        if (ha_snapshots_read(snapshots, entry, sighting->seen, early, sizeof early) &&
            early[0] != JUMP_OPCODE &&
            memcmp(early + JUMP_BYTES, code + JUMP_BYTES, sizeof early - JUMP_BYTES) == 0) {
            memcpy(code, early, JUMP_BYTES);
            return true;
        }
    }
    return false;
}

static ha_error *mend_entry(struct ha_code_match *match, struct ha_symbol *symbol, uint64_t entry)
{
    uint32_t offset = (uint32_t)(entry - symbol->address);
    const uint8_t *code = symbol->bytes + offset;
    if (symbol->arch != HA_ARCH_X86_64 || symbol->size - offset < COMPARED_BYTES ||
        code[0] != JUMP_OPCODE || restore_entry(match->snapshots, symbol, entry))
        return NULL;
    /* What is left of a stack probe or of a sub rsp is the top of its 32-bit number. */
    uint8_t last = code[FIRST_INSTRUCTION_BYTES - 1];
    if (last != 0xff && (last || code[JUMP_BYTES]))
        return NULL;
    const struct ha_region regions[] = {{offset + JUMP_BYTES, HA_ARCH_UNKNOWN},
                                        {offset + FIRST_INSTRUCTION_BYTES, symbol->arch}};
    NEED(symbol->regions =
             ha_arena_copy(&match->image->arena, regions, HA_COUNT(regions), sizeof *regions));
    symbol->region_count = HA_COUNT(regions);
    return NULL;
}

ha_error *ha_describe_java_methods(struct ha_code_match *match,
                                   const struct ha_hotspot_layout *layout)
{
    struct ha_memory memory = {(void *)match->snapshots, ha_arch_host(), read_last_copy};
    ha_vec_each (symbol, &match->image->symbols) {
        struct ha_hotspot_method method;
        if (symbol->bytes &&
            ha_hotspot_find_method(&memory, layout, symbol->address, symbol->size, &method)) {
            symbol->tier = method.tier;
            TRY(mend_entry(match, symbol, method.entry));
        }
    }
    return NULL;
}
