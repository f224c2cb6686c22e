/* A runtime knows the names of its helpers, which its stripped library has lost. */
#include "live/live.h"
#include "live/naming/naming.h"

ha_error *ha_find_helper_names(struct ha_program *program)
{
    struct ha_arena *arena = &program->live->arena;
    HA_AUTO_FREE ha_named_addresses found = {0};
    ha_vec_each (hosted, &program->runtimes) {
        if (hosted->runtime->list_helpers && !program->naming.helpers.count)
            TRY(hosted->runtime->list_helpers(hosted->reader, arena, &found));
    }
    ha_vec_each (named, &found) {
        const struct ha_mapping *mapping = ha_process_mapping_at(&program->process, named->address);
        if (!mapping || !ha_mapping_is_file(mapping)) {
            TRY(ha_add_stub(program, named));
            continue;
        }
        struct ha_helper helper = {named->name, ha_arena_text(arena, mapping->path),
                                   named->address - mapping->start + mapping->file_offset};
        NEED(helper.path && ha_vec_push(&program->naming.helpers, helper));
    }
    return NULL;
}

static ha_error *name_helper(ha_subject *subject, struct ha_image *image,
                             const struct ha_helper *helper)
{
    uint64_t address;
    const struct ha_symbol *found = ha_image_address_of(image, helper->file_offset, &address)
                                        ? ha_image_symbol_at(image, address, HA_LATEST)
                                        : NULL;
    if (!found || found->address != address)
        return NULL;
    struct ha_symbol *symbol = &image->symbols.items[found - image->symbols.items];
    if (strcmp(symbol->name, helper->name) == 0)
        return NULL;
    /* A library with its debug symbols has a name of its own for it. */
    if (!symbol->positional && !symbol->aliases)
        NEED(symbol->aliases = ha_arena_copy(&image->arena, (const char *[]){symbol->name, NULL}, 2,
                                             sizeof(char *)));
    NEED(symbol->name = ha_arena_text(&image->arena, helper->name));
    symbol->positional = false;
    symbol->variant = NULL;
    struct ha_function *function = ha_subject_find(subject, symbol);
    if (function)
        function->name = function->title = symbol->name;
    return NULL;
}

ha_error *ha_live_name_helpers(const struct ha_live *live, ha_subject *subject)
{
    ha_vec_each (program, &live->programs) {
        ha_vec_each (helper, &(*program)->naming.helpers) {
            ha_vec_each (image, &subject->images) {
                if ((*image)->kind == HA_IMAGE_ELF &&
                    !ha_compare_text((*image)->path, helper->path))
                    TRY(name_helper(subject, *image, helper));
            }
        }
    }
    return NULL;
}
