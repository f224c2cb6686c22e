#include "model/view.h"

#include "base/cursor.h"

/* A link of the chain, as seen from the function that asks. */
static struct ha_view link_for(const struct ha_view *link, const struct ha_view *first)
{
    return (struct ha_view){link->ops, link->self, first->symbol, link->next};
}

bool ha_view_read(const struct ha_view *view, uint64_t address, void *bytes, size_t size)
{
    for (const struct ha_view *link = view; link; link = link->next) {
        struct ha_view asked = link_for(link, view);
        if (link->ops && link->ops->read && link->ops->read(&asked, address, bytes, size))
            return true;
    }
    return false;
}

ha_error *ha_view_name(const struct ha_view *view, uint64_t address, enum ha_use use,
                       struct ha_arena *arena, struct ha_referent *referent)
{
    *referent = (struct ha_referent){0};
    for (const struct ha_view *link = view; link && !referent->name; link = link->next) {
        struct ha_view asked = link_for(link, view);
        struct ha_referent answer = {0};
        if (link->ops && link->ops->name)
            TRY(link->ops->name(&asked, address, use, arena, &answer));
        if (answer.kind)
            *referent = answer;
    }
    return NULL;
}

bool ha_view_has_sites(const struct ha_view *view)
{
    return view && ((view->ops && view->ops->site) || ha_view_has_sites(view->next));
}

ha_error *ha_view_site(const struct ha_view *view, uint64_t address, size_t size,
                       struct ha_arena *arena, struct ha_reference *reference)
{
    *reference = (struct ha_reference){0};
    for (const struct ha_view *link = view; link && !reference->to.kind; link = link->next) {
        struct ha_view asked = link_for(link, view);
        if (link->ops && link->ops->site)
            TRY(link->ops->site(&asked, address, size, arena, reference));
    }
    return NULL;
}

ha_error *ha_view_source(const struct ha_view *view, uint64_t address, struct ha_arena *arena,
                         struct ha_warnings *warnings, struct ha_source *source)
{
    *source = (struct ha_source){0};
    for (const struct ha_view *link = view; link && !ha_source_is_known(source);
         link = link->next) {
        struct ha_view asked = link_for(link, view);
        if (link->ops && link->ops->source)
            TRY(link->ops->source(&asked, address, arena, warnings, source));
    }
    return NULL;
}
