#include "analysis/selection.h"

#include "model/function.h"

ha_error *ha_selection_init(struct ha_selection *selection, const ha_options *options,
                            const ha_subject *subject)
{
    *selection = (struct ha_selection){.subject = subject, .event = HA_NONE};
    return ha_lister_create(options, subject, &selection->lister);
}

void ha_selection_deinit(struct ha_selection *selection)
{
    ha_lister_destroy(selection->lister);
    ha_vec_free(&selection->entries);
    ha_map_deinit(&selection->entry_of_symbol);
    ha_map_deinit(&selection->unsampled_of_symbol);
    ha_vec_free(&selection->unsampled);
    ha_vec_free(&selection->names.symbols);
    ha_text_map_deinit(&selection->names.first_of_name);
    ha_arena_deinit(&selection->arena);
}

ha_error *ha_select(struct ha_selection *selection, const struct ha_function *function,
                    unsigned depth)
{
    uint32_t *index = ha_map_place(&selection->entry_of_symbol, (uintptr_t)function->symbol, 0);
    NEED(index);
    if (*index != HA_NONE)
        return NULL;
    *index = (uint32_t)selection->entries.count;
    struct ha_entry entry = {function, NULL, depth};
    if (!selection->skips_code || function->symbol->placeholder)
        TRY(ha_lister_problem(selection->lister, function, &entry.problem));
    NEED(ha_vec_push(&selection->entries, entry));
    return NULL;
}

bool ha_is_selected(const struct ha_selection *selection, const struct ha_function *function)
{
    return ha_map_get(&selection->entry_of_symbol, (uintptr_t)function->symbol, 0) != HA_NONE;
}

ha_error *ha_selection_function(struct ha_selection *selection, const struct ha_image *image,
                                const struct ha_symbol *symbol, const struct ha_function **function)
{
    if ((*function = ha_subject_find(selection->subject, symbol)))
        return NULL;
    uint32_t *index = ha_map_place(&selection->unsampled_of_symbol, (uintptr_t)symbol, 0);
    NEED(index);
    if (*index == HA_NONE) {
        struct ha_arena *arena = &selection->arena;
        struct ha_function *made = ha_arena_new(arena, struct ha_function, 1);
        NEED(made && ha_function_init(made, image, symbol, arena));
        NEED(made->self = ha_arena_new(arena, struct ha_cost, selection->subject->events.count));
        NEED(ha_vec_push(&selection->unsampled, made));
        *index = (uint32_t)selection->unsampled.count - 1;
    }
    *function = selection->unsampled.items[*index];
    return NULL;
}
