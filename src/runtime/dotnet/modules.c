/* The loaded modules: their list, their metadata and their classes. */
#include "runtime/dotnet/clr.h"

enum { MAX_MODULES = 1 << 16 };

uint64_t ha_clr_module_base(const struct ha_dotnet *clr, uint64_t module)
{
    uint64_t image = ha_clr_word(clr, ha_clr_word(clr, module, HA_MODULE_FILE), HA_FILE_IMAGE);
    return ha_clr_word(clr, ha_clr_word(clr, image, HA_IMAGE_LAYOUT), HA_LAYOUT_BASE);
}

const struct ha_metadata *ha_clr_metadata(struct ha_dotnet *clr, uint64_t module)
{
    __auto_type open = &clr->open[ha_hash_u64(module) % HA_CLR_OPEN_MODULES];
    if (open->module != module) {
        uint64_t base = ha_clr_module_base(clr, module);
        open->module = ha_metadata_open(&clr->memory, base, &open->metadata) ? module : 0;
    }
    /* .NET 8 does not tell where its domain is, but each assembly starts with it. */
    if (open->module && !clr->domain && clr->layout.generation == HA_CLR_8)
        clr->domain = ha_peek_word(&clr->memory, ha_clr_word(clr, module, HA_MODULE_ASSEMBLY));
    return open->module ? &open->metadata : NULL;
}

uint64_t ha_clr_defined_type(const struct ha_dotnet *clr, uint64_t module, uint32_t row)
{
    uint64_t map = module + clr->layout.at[HA_MODULE_TYPES];
    if (row >= ha_clr_uint(clr, map, HA_LOOKUP_COUNT, 4))
        return 0;
    uint64_t entry = ha_clr_word(clr, map, HA_LOOKUP_DATA) + 8 * (uint64_t)row;
    return ha_peek_word(&clr->memory, entry) & ~UINT64_C(7);
}

/* The list is a count and a chain of blocks, each with its next, its size and its entries. */
bool ha_clr_next_module(const struct ha_dotnet *clr, struct ha_clr_module_walk *walk)
{
    const struct ha_memory *memory = &clr->memory;
    uint64_t list = clr->domain + clr->layout.at[HA_DOMAIN_ASSEMBLIES];
    if (!walk->total)
        walk->block = list + 8;
    while (clr->domain && walk->total < ha_peek_u32(memory, list) && walk->total < MAX_MODULES) {
        if (walk->index >= ha_peek_u32(memory, walk->block + 8)) {
            walk->block = ha_peek_word(memory, walk->block);
            walk->index = 0;
        }
        uint64_t entry = ha_peek_word(memory, walk->block + 16 + 8 * (uint64_t)walk->index);
        walk->index++;
        walk->total++;
        uint64_t assembly = ha_peek_word(memory, entry);
        walk->module = ha_clr_word(clr, assembly, HA_ASSEMBLY_MODULE);
        if (assembly && ha_clr_word(clr, walk->module, HA_MODULE_ASSEMBLY) == assembly)
            return true;
    }
    return false;
}
