/* --depth: the functions that a report's entries call. */
#include "base/demangle.h"
#include "pipeline/lister.h"
#include "pipeline/show/show.h"

struct named_symbol {
    const struct ha_image *image;
    const struct ha_symbol *symbol;
    uint32_t next; /* with the same name, or HA_NONE */
};

struct search {
    struct ha_show *show;
    HA_VEC(struct named_symbol) symbols;
    struct ha_text_map first_of_name;
    struct ha_arena names, code;
};

static void search_deinit(struct search *search)
{
    ha_vec_free(&search->symbols);
    ha_text_map_deinit(&search->first_of_name);
    ha_arena_deinit(&search->names);
    ha_arena_deinit(&search->code);
}

static ha_error *index_name(struct search *search, struct named_symbol named, const char *raw)
{
    const char *name = ha_demangle(&search->names, raw);
    uint32_t *first = name ? ha_text_map_place(&search->first_of_name, ha_str_of(name)) : NULL;
    NEED(first);
    named.next = *first;
    *first = (uint32_t)search->symbols.count;
    NEED(ha_vec_push(&search->symbols, named));
    return NULL;
}

static ha_error *index_names(struct search *search)
{
    ha_vec_each (image, &search->show->report.subject->images) {
        ha_vec_each (symbol, &(*image)->symbols) {
            struct named_symbol named = {*image, symbol};
            TRY(index_name(search, named, symbol->name));
            for (const char *const *alias = symbol->aliases; alias && *alias; alias++)
                TRY(index_name(search, named, *alias));
        }
    }
    return NULL;
}

/* Among namesakes: one of the caller's job, then of its image, then the one that was sampled most.
 */
static uint64_t preference(const struct search *search, const struct named_symbol *named,
                           const struct ha_function *caller)
{
    const struct ha_report *report = &search->show->report;
    const struct ha_function *function = ha_subject_find(report->subject, named->symbol);
    uint64_t samples =
        function && report->event != HA_NONE ? function->self[report->event].samples : 0;
    return (uint64_t)(ha_compare_text(named->symbol->job, caller->symbol->job) == 0) << 63 |
           (uint64_t)(named->image == caller->image) << 62 | samples;
}

static ha_error *find_by_name(struct search *search, const struct ha_function *caller, ha_str name,
                              struct named_symbol *best)
{
    if (!search->symbols.count)
        TRY(index_names(search));
    if (ha_str_ends(name, "@plt"))
        name.size -= strlen("@plt");
    for (uint32_t at = ha_text_map_get(&search->first_of_name, name); at < search->symbols.count;
         at = search->symbols.items[at].next) {
        const struct named_symbol *named = &search->symbols.items[at];
        if (!best->symbol || preference(search, named, caller) > preference(search, best, caller))
            *best = *named;
    }
    return NULL;
}

static ha_error *add_callee(struct search *search, struct ha_entry caller,
                            const struct ha_reference *reference)
{
    const struct ha_image *image = caller.function->image;
    ha_str name = ha_str_of(reference->to.name);
    struct named_symbol found = {image};
    if (image->kind == HA_IMAGE_ELF && !image->relocatable && reference->has_address &&
        reference->use == HA_USE_BRANCH && !ha_str_ends(name, "@plt"))
        found.symbol = ha_image_symbol_at(image, reference->address, HA_LATEST);
    if (!found.symbol)
        TRY(find_by_name(search, caller.function, name, &found));
    if (!found.symbol)
        return NULL;
    const struct ha_function *callee;
    TRY(ha_show_function(search->show, found.image, found.symbol, &callee));
    return ha_show_add(search->show, callee, caller.depth + 1);
}

static ha_error *add_callees(struct search *search, struct ha_entry caller)
{
    const struct ha_lister *lister = search->show->lister;
    const char *problem;
    struct ha_code code = {0};
    ha_arena_reset(&search->code);
    TRY(ha_lister_problem(search->show->lister, caller.function, &problem));
    if (!problem)
        TRY(lister->load(lister, 0, caller.function, &search->code, NULL, &code));
    for (uint32_t i = 0; i < code.row_count; i++) {
        const struct ha_instruction *row = &code.rows[i];
        uint32_t seen;
        const struct ha_callee *callees = ha_code_callees(&code, i, &seen);
        for (uint32_t j = 0; j < seen; j++)
            TRY(ha_show_add(search->show, callees[j].function, caller.depth + 1));
        if (!seen && row->flow != HA_FLOW_NEXT && row->target == HA_NONE &&
            row->reference.to.kind == HA_REFERENT_CODE && row->reference.to.name)
            TRY(add_callee(search, caller, &row->reference));
    }
    return NULL;
}

ha_error *ha_choose_callees(struct ha_show *show)
{
    HA_SCOPED(search_deinit) struct search search = {show};
    const struct ha_report *report = &show->report;
    for (size_t i = 0; i < report->entries.count; i++) {
        if (report->entries.items[i].depth < report->options->depth)
            TRY(add_callees(&search, report->entries.items[i]));
    }
    return NULL;
}
