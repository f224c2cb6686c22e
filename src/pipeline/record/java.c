/* Makes up for Java's perf map, which may never come and does not tell a method's versions apart.
 */
#include "image/jit.h"
#include "pipeline/record/match.h"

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

static struct ha_hotspot_layout read_layout(struct ha_process *process)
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

void ha_java_deinit(struct ha_java *java)
{
    ha_vec_free(&java->symbols);
    ha_map_deinit(&java->known_blobs);
    ha_arena_deinit(&java->arena);
}

static ha_error *name_sighting(struct ha_java *java, const struct ha_memory *memory,
                               const struct ha_sighting *sighting)
{
    struct ha_hotspot_blob blob;
    if (!ha_hotspot_find_blob(memory, &java->layout, sighting->address, &blob))
        return NULL;
    uint32_t *index = ha_map_place(&java->known_blobs, blob.start, blob.identity);
    HA_AUTO_FREE struct ha_buffer name = {0};
    NEED(index);
    if (*index != HA_NONE || !ha_hotspot_put_name(&name, memory, &java->layout, &blob))
        return NULL;
    *index = (uint32_t)java->symbols.count;
    struct ha_symbol symbol = {
        .name = ha_arena_str(&java->arena, ha_buffer_str(&name)),
        .problem = "its code could not be copied while it ran",
        .address = blob.start,
        .size = blob.end - blob.start,
        .born = sighting->first,
        .arch = ha_arch_host(),
        .has_address = true,
        .has_size = true,
    };
    NEED(!name.failed && symbol.name && ha_vec_push(&java->symbols, symbol));
    return NULL;
}

ha_error *ha_java_update(struct ha_java *java, struct ha_snapshots *snapshots)
{
    struct ha_memory memory = {&snapshots->process, ha_arch_host(), read_live};
    if (!java->sightings_done && snapshots->sightings.count)
        java->layout = read_layout(&snapshots->process);
    while (java->sightings_done < snapshots->sightings.count)
        TRY(name_sighting(java, &memory, &snapshots->sightings.items[java->sightings_done++]));
    return NULL;
}

static bool is_vacant(const struct ha_image *image, const struct ha_symbol *symbol)
{
    const struct ha_extent *extents = image->extents.items;
    size_t after =
        HA_FIRST_WHERE(i, image->extents.count, extents[i].start >= symbol->address + symbol->size);
    return !after || extents[after - 1].reach <= symbol->address;
}

ha_error *ha_add_java_symbols(struct ha_image *image, const struct ha_java *java)
{
    ha_vec_each (seen, &java->symbols) {
        struct ha_symbol symbol = *seen;
        if (!is_vacant(image, seen))
            continue;
        TRY(ha_jit_name_symbol(&image->arena, ha_str_of(seen->name), &symbol));
        NEED(ha_vec_push(&image->symbols, symbol));
    }
    return java->symbols.count ? ha_image_index(image) : NULL;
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
