#include "analysis/callees.h"

#include "base/demangle.h"

static ha_error *index_name(struct ha_selection *selection, struct ha_named_symbol named,
                            const char *raw)
{
    struct ha_symbol_names *names = &selection->names;
    const char *name = ha_demangle(&selection->arena, raw);
    uint32_t *first = name ? ha_text_map_place(&names->first_of_name, ha_str_of(name)) : NULL;
    NEED(first);
    named.next = *first;
    *first = (uint32_t)names->symbols.count;
    NEED(ha_vec_push(&names->symbols, named));
    return NULL;
}

static ha_error *index_names(struct ha_selection *selection)
{
    ha_vec_each (image, &selection->subject->images) {
        ha_vec_each (symbol, &(*image)->symbols) {
            struct ha_named_symbol named = {*image, symbol};
            TRY(index_name(selection, named, symbol->name));
            for (const char *const *alias = symbol->aliases; alias && *alias; alias++)
                TRY(index_name(selection, named, *alias));
        }
    }
    return NULL;
}

/* Among symbols of one name: one of the caller's job, then of its image, then the most sampled. */
static uint64_t preference(const struct ha_selection *selection,
                           const struct ha_named_symbol *named, const struct ha_function *caller)
{
    const struct ha_function *function = ha_subject_find(selection->subject, named->symbol);
    uint64_t samples =
        function && selection->event != HA_NONE ? function->self[selection->event].samples : 0;
    return (uint64_t)(ha_compare_text(named->symbol->job, caller->symbol->job) == 0) << 63 |
           (uint64_t)(named->image == caller->image) << 62 | samples;
}

static ha_error *find_by_name(struct ha_selection *selection, const struct ha_function *caller,
                              ha_str name, struct ha_named_symbol *best)
{
    const struct ha_symbol_names *names = &selection->names;
    if (!names->symbols.count)
        TRY(index_names(selection));
    if (ha_str_ends(name, "@plt"))
        name.size -= strlen("@plt");
    for (uint32_t at = ha_text_map_get(&names->first_of_name, name); at < names->symbols.count;
         at = names->symbols.items[at].next) {
        const struct ha_named_symbol *named = &names->symbols.items[at];
        if (!best->symbol ||
            preference(selection, named, caller) > preference(selection, best, caller))
            *best = *named;
    }
    return NULL;
}

const struct ha_symbol *ha_direct_callee(const struct ha_function *caller,
                                         const struct ha_instruction *row)
{
    const struct ha_reference *reference = &row->reference;
    const struct ha_image *image = caller->image;
    bool is_direct = image->kind == HA_IMAGE_ELF && !image->relocatable && reference->has_address &&
                     reference->use == HA_USE_BRANCH && reference->to.name &&
                     !ha_str_ends(ha_str_of(reference->to.name), "@plt");
    return is_direct ? ha_image_symbol_at(image, reference->address, HA_LATEST) : NULL;
}

ha_error *ha_find_callee(struct ha_selection *selection, const struct ha_function *caller,
                         const struct ha_instruction *row, const struct ha_function **callee)
{
    const struct ha_reference *reference = &row->reference;
    *callee = NULL;
    if (row->flow == HA_FLOW_NEXT || row->target != HA_NONE ||
        reference->to.kind != HA_REFERENT_CODE || !reference->to.name)
        return NULL;
    struct ha_named_symbol found = {caller->image, ha_direct_callee(caller, row)};
    if (!found.symbol)
        TRY(find_by_name(selection, caller, ha_str_of(reference->to.name), &found));
    return found.symbol ? ha_selection_function(selection, found.image, found.symbol, callee)
                        : NULL;
}

static ha_error *select_callees_of(struct ha_selection *selection, struct ha_entry caller,
                                   struct ha_arena *arena)
{
    const char *problem;
    struct ha_code code = {0};
    TRY(ha_lister_problem(selection->lister, caller.function, &problem));
    if (!problem)
        TRY(ha_lister_load(selection->lister, (struct ha_load){.arena = arena}, caller.function,
                           &code));
    for (uint32_t row = 0; row < code.row_count; row++) {
        uint32_t seen;
        const struct ha_callee *callees = ha_code_callees(&code, row, &seen);
        const struct ha_function *named = NULL;
        for (uint32_t i = 0; i < seen; i++)
            TRY(ha_select(selection, callees[i].function, caller.depth + 1));
        if (!seen)
            TRY(ha_find_callee(selection, caller.function, &code.rows[row], &named));
        if (named)
            TRY(ha_select(selection, named, caller.depth + 1));
    }
    return NULL;
}

ha_error *ha_select_callees(struct ha_selection *selection, unsigned depth)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    for (size_t i = 0; i < selection->entries.count; i++) {
        ha_arena_reset(&arena);
        if (selection->entries.items[i].depth < depth)
            TRY(select_callees_of(selection, selection->entries.items[i], &arena));
    }
    return NULL;
}
