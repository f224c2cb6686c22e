/* Finds the assembly that holds precompiled code or a cell, and names those from its tables. */
#include "runtime/dotnet/clr.h"
#include "runtime/dotnet/ready_to_run.h"

/* The module whose instances are listed and whose image holds the address; else 0. */
static uint64_t listed_module_at(const struct ha_dotnet *clr, uint64_t address)
{
    ha_vec_each (image, &clr->precompiled.images) {
        if (address - image->base < image->size)
            return image->module;
    }
    return 0;
}

/* The module whose image starts nearest before the address. */
static uint64_t module_before(const struct ha_dotnet *clr, uint64_t address)
{
    uint64_t nearest = 0, module = 0;
    for (struct ha_clr_module_walk walk = {0}; ha_clr_next_module(clr, &walk);) {
        uint64_t base = ha_clr_module_base(clr, walk.module);
        if (base <= address && base > nearest) {
            nearest = base;
            module = walk.module;
        }
    }
    return module;
}

enum ha_referent_kind ha_clr_put_import(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t cell)
{
    uint64_t module = listed_module_at(clr, cell);
    const struct ha_metadata *metadata =
        ha_clr_metadata(clr, module ? module : module_before(clr, cell));
    return metadata ? ha_r2r_put_cell(out, metadata, cell) : HA_REFERENT_NONE;
}

/* Sets `module` to the one that holds the code, and lists its instances the first time. */
static ha_error *open_image(struct ha_dotnet *clr, uint64_t code, uint64_t *module)
{
    if ((*module = listed_module_at(clr, code)))
        return NULL;
    const struct ha_metadata *metadata = ha_clr_metadata(clr, *module = module_before(clr, code));
    if (!metadata || code - metadata->base >= metadata->image_size)
        return NULL;
    NEED(ha_vec_push(&clr->precompiled.images,
                     (struct ha_clr_image){*module, metadata->base, metadata->image_size}));
    return ha_r2r_list_instances(metadata, &clr->precompiled.signature_of_code);
}

ha_error *ha_clr_name_precompiled(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t code)
{
    uint64_t module;
    TRY(open_image(clr, code, &module));
    uint32_t signature = ha_map_get(&clr->precompiled.signature_of_code, code, 0);
    const struct ha_metadata *metadata = signature == HA_NONE ? NULL : ha_clr_metadata(clr, module);
    if (!metadata || !ha_r2r_put_method(out, metadata, signature))
        out->size = 0;
    return NULL;
}
