#include "report/groups.h"

#include "analysis/lister.h"
#include "model/select.h"

static const struct {
    const char *noun, *name, *object;
} words[] = {[HA_BY_FUNCTION] = {"function", "Function", "Object"},
             [HA_BY_LINE] = {"line", "Line", "Function"},
             [HA_BY_INLINED] = {"function", "Function", "Object"},
             [HA_BY_THREAD] = {"thread", "Thread", "Id"},
             [HA_BY_OBJECT] = {"object", "Object", "Path"}};

const char *ha_grouping_noun(enum ha_grouping by)
{
    return words[by].noun;
}

const char *ha_name_heading(enum ha_grouping by)
{
    return words[by].name;
}

const char *ha_object_heading(enum ha_grouping by)
{
    return words[by].object;
}

struct grouper {
    const ha_subject *from;
    enum ha_grouping by;
    ha_subject *groups;
    struct ha_lister *lister;
    struct ha_map group_of_key;
    struct ha_arena scratch;
    bool has_source;
};

static void grouper_deinit(struct grouper *grouper)
{
    ha_subject_destroy(grouper->groups);
    ha_lister_destroy(grouper->lister);
    ha_map_deinit(&grouper->group_of_key);
    ha_arena_deinit(&grouper->scratch);
}

struct group {
    const char *name, *object;
    const char *file; /* of a line, since its name has only the last part */
};

static ha_error *add_hit(struct grouper *grouper, const struct ha_function *function,
                         struct group group, struct ha_hit hit)
{
    ha_subject *groups = grouper->groups;
    NEED(group.name && group.object);
    uint32_t *place =
        ha_map_place(&grouper->group_of_key, ha_mix_text(ha_mix_text(0, group.name), group.file),
                     ha_mix_text(0, group.object));
    NEED(place);
    if (*place == HA_NONE) {
        struct ha_symbol *symbol = ha_arena_new(&groups->arena, struct ha_symbol, 1);
        struct ha_function *made = ha_arena_new(&groups->arena, struct ha_function, 1);
        NEED(symbol && made && (symbol->name = ha_arena_text(&groups->arena, group.name)) &&
             (symbol->object = ha_arena_text(&groups->arena, group.object)));
        *made = (struct ha_function){symbol->name, symbol->name, function->image, symbol,
                                     (uint32_t)groups->functions.count};
        NEED(ha_vec_push(&groups->functions, made));
        *place = made->index;
    }
    hit.offset = 0;
    NEED(ha_vec_push(&groups->functions.items[*place]->hits, hit));
    return NULL;
}

static struct group group_of_source(struct grouper *grouper, const struct ha_function *function,
                                    const struct ha_source *source)
{
    grouper->has_source |= source != NULL;
    if (grouper->by == HA_BY_INLINED)
        return (struct group){source && source->inlined ? source->inlined : function->title,
                              ha_function_object(function)};
    const struct ha_source *own = source ? ha_own_source(source) : NULL;
    if (!own || !own->file)
        return (struct group){"(no line)", function->title};
    return (struct group){
        ha_arena_printf(&grouper->scratch, "%s:%u", ha_basename(own->file), own->line),
        function->title, own->file};
}

static ha_error *add_by_source(struct grouper *grouper, const struct ha_function *function)
{
    struct ha_code code;
    TRY(ha_lister_load_if_readable(grouper->lister, &grouper->scratch, function, &code));
    ha_vec_each (hit, &function->hits) {
        uint32_t row = !code.row_count         ? HA_NONE
                       : function->hits_by_row ? hit->offset
                                               : ha_code_row_at(&code, hit->offset);
        TRY(add_hit(
            grouper, function,
            group_of_source(grouper, function, row < code.row_count ? code.rows[row].source : NULL),
            *hit));
    }
    return NULL;
}

static struct group group_of_thread(struct grouper *grouper, uint32_t index)
{
    const struct ha_thread *thread = index == HA_NONE ? NULL : &grouper->from->threads.items[index];
    if (!thread)
        return (struct group){"(unknown)", ""};
    /* Ids differ in each run. */
    bool has_id = thread->tid && grouper->from->runs.count == 1;
    return (struct group){thread->name,
                          has_id ? ha_arena_printf(&grouper->scratch, "%u", thread->tid) : ""};
}

static ha_error *add_function(struct grouper *grouper, const struct ha_function *function)
{
    ha_arena_reset(&grouper->scratch);
    if (grouper->by == HA_BY_LINE || grouper->by == HA_BY_INLINED)
        return add_by_source(grouper, function);
    const struct ha_image *image = function->image;
    bool has_path = image->kind == HA_IMAGE_ELF && image->path;
    struct group object = {ha_function_object(function), has_path ? image->path : ""};
    ha_vec_each (hit, &function->hits)
        TRY(add_hit(grouper, function,
                    grouper->by == HA_BY_THREAD ? group_of_thread(grouper, hit->origin.thread)
                                                : object,
                    *hit));
    return NULL;
}

static ha_error *copy_heading(const ha_subject *from, ha_subject *groups)
{
    *groups = (ha_subject){.name = from->name,
                           .arch = from->arch,
                           .whole = from,
                           .per_operation_of = from->per_operation_of};
    NEED(ha_vec_append(&groups->events, &from->events) &&
         ha_vec_append(&groups->runs, &from->runs) &&
         ha_vec_append(&groups->scales, &from->scales));
    return NULL;
}

ha_error *ha_group_samples(const ha_subject *subject, const ha_options *options,
                           struct ha_warnings *warnings, ha_subject **groups)
{
    HA_SCOPED(grouper_deinit) struct grouper grouper = {subject, options->by, ha_subject_create()};
    struct ha_name_choice names = {&options->patterns};
    NEED(grouper.groups);
    if (!subject->events.count || subject->events.items->precision == HA_PERCENT_OF_FUNCTION)
        return ha_fail("%s has no samples to divide by %s", subject->name, words[options->by].noun);
    TRY(copy_heading(subject, grouper.groups));
    TRY(ha_lister_create(options, subject, &grouper.lister));
    ha_note_exact_names(&names, subject);
    ha_vec_each (function, &subject->functions) {
        if ((*function)->hits.count && ha_is_chosen(&names, *function))
            TRY(add_function(&grouper, *function));
    }
    if (options->patterns.count && !grouper.groups->functions.count)
        return ha_fail_no_match(subject, options->patterns.items[0]);
    if (!grouper.has_source && (options->by == HA_BY_LINE || options->by == HA_BY_INLINED))
        ha_warn(warnings, "no sampled code has source lines; build it with -g");
    TRY(ha_subject_finish(grouper.groups));
    for (size_t i = 0; i < subject->events.count; i++)
        grouper.groups->events.items[i] = subject->events.items[i];
    *groups = HA_TAKE(grouper.groups);
    return NULL;
}
