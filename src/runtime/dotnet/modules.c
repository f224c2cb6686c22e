/* The loaded modules: their list, their metadata and their classes. */
#include "runtime/dotnet/clr.h"

enum { MAX_MODULES = 1 << 16 };

uint64_t ha_clr_module_base(const struct ha_dotnet *clr, uint64_t module)
{
    /* On .NET 8 the way leads through its file, that one's image, and the image's loaded layout. */
    static const uint32_t way_on_8[] = {272, 8, 120, 8};
    if (clr->layout.generation != HA_CLR_8)
        return ha_clr_word(clr, module, HA_MODULE_BASE);
    for (size_t i = 0; i < HA_COUNT(way_on_8); i++)
        module = ha_peek_word(&clr->memory, module + way_on_8[i]);
    return module;
}

const struct ha_metadata *ha_clr_metadata(struct ha_dotnet *clr, uint64_t module)
{
    __auto_type open = &clr->open[ha_hash_u64(module) % HA_CLR_OPEN_MODULES];
    if (open->module != module) {
        uint64_t base = ha_clr_module_base(clr, module);
        open->module = ha_metadata_open(&clr->memory, base, &open->metadata) ? module : 0;
    }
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

static uint64_t module_of(const struct ha_dotnet *clr, uint64_t assembly)
{
    uint64_t module = ha_clr_word(clr, assembly, HA_ASSEMBLY_MODULE);
    return assembly && ha_clr_word(clr, module, HA_MODULE_ASSEMBLY) == assembly ? module : 0;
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
        /* Before .NET 11 an entry only leads to its assembly. */
        if ((walk->module = module_of(clr, ha_peek_word(memory, entry))) ||
            (walk->module = module_of(clr, entry)))
            return true;
    }
    return false;
}

/* The domain lists the assemblies, and each of those and its module point to one another. */
static bool is_domain(void *self, uint64_t address, uint64_t pointer)
{
    struct ha_dotnet *clr = self;
    struct ha_mapping mapping;
    if (ha_clr_library_holds(clr->layout.runtime, pointer) ||
        !ha_memory_mapping(&clr->memory, pointer, &mapping))
        return false;
    uint64_t first_entry = pointer + clr->layout.at[HA_DOMAIN_ASSEMBLIES] + 24;
    uint64_t assembly = ha_peek_word(&clr->memory, ha_peek_word(&clr->memory, first_entry));
    /* On .NET 8 every assembly also starts with its domain. */
    return module_of(clr, assembly) &&
           (clr->layout.generation != HA_CLR_8 || ha_peek_word(&clr->memory, assembly) == pointer);
}

void ha_clr_find_domain(struct ha_dotnet *clr)
{
    enum { MAX_SEARCHES = 4 };
    struct ha_clr_layout *layout = &clr->layout;
    if (layout->generation && !layout->domain_variable && clr->domain_searches < MAX_SEARCHES) {
        clr->domain_searches++;
        layout->domain_variable =
            ha_clr_find_variable(&clr->cache.source, layout->runtime, is_domain, clr);
    }
    if (!clr->domain)
        clr->domain = ha_peek_word(&clr->memory, layout->domain_variable);
}
