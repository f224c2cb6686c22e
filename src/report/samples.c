#include "report/samples.h"

#include "model/select.h"

struct listing {
    const ha_subject *subject;
    bool *function_wanted, *frame_wanted;
    struct ha_cost *stacked; /* per function and event: the part of its own cost that has stacks */
    ha_sampled_list *list;
};

static struct ha_cost less(struct ha_cost whole, struct ha_cost part)
{
    return (struct ha_cost){whole.samples - HA_MIN(whole.samples, part.samples),
                            whole.period - HA_MIN(whole.period, part.period)};
}

static ha_error *add_without_stack(struct listing *listing, uint32_t function, uint32_t offset,
                                   uint32_t event, struct ha_cost cost)
{
    if (cost.samples)
        NEED(ha_vec_push(listing->list,
                         (struct ha_sampled){{HA_NONE, function, offset}, event, cost}));
    return NULL;
}

static ha_error *add_stacks(struct listing *listing)
{
    const ha_subject *subject = listing->subject;
    for (size_t i = 0; i < subject->frames.count; i++) {
        const struct ha_frame *frame = &subject->frames.items[i];
        listing->frame_wanted[i] =
            listing->function_wanted[frame->function] ||
            (frame->parent != HA_NONE && listing->frame_wanted[frame->parent]);
    }
    ha_vec_each (stack, &subject->stacks) {
        struct ha_frame frame = subject->frames.items[stack->frame];
        ha_cost_add(&listing->stacked[frame.function * subject->events.count + stack->event],
                    stack->cost);
        if (listing->frame_wanted[stack->frame])
            NEED(ha_vec_push(listing->list, (struct ha_sampled){frame, stack->event, stack->cost}));
    }
    return NULL;
}

/* Where only some runs have stacks, the others' cost is known for the whole function only. */
static ha_error *add_hits(struct listing *listing, const struct ha_function *function)
{
    size_t event_count = listing->subject->events.count;
    const struct ha_cost *stacked = &listing->stacked[function->index * event_count];
    ha_vec_each (hit, &function->hits) {
        if (!stacked[hit->event].samples)
            TRY(add_without_stack(listing, function->index, function->hits_by_row ? 0 : hit->offset,
                                  hit->event, hit->cost));
    }
    for (uint32_t event = 0; event < event_count; event++) {
        if (stacked[event].samples)
            TRY(add_without_stack(listing, function->index, 0, event,
                                  less(function->self[event], stacked[event])));
    }
    return NULL;
}

static ha_error *add_unknown(struct listing *listing)
{
    const ha_subject *subject = listing->subject;
    for (uint32_t event = 0; event < subject->events.count; event++) {
        struct ha_cost rest = subject->events.items[event].total;
        ha_vec_each (function, &subject->functions)
            rest = less(rest, (*function)->self[event]);
        TRY(add_without_stack(listing, HA_NONE, 0, event, rest));
    }
    return NULL;
}

ha_error *ha_list_sampled(const ha_subject *subject, const ha_text_list *patterns,
                          ha_sampled_list *list)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct listing listing = {.subject = subject, .list = list};
    size_t count = subject->functions.count;
    bool filtered = patterns && patterns->count;
    NEED(listing.function_wanted = ha_arena_new(&arena, bool, count));
    NEED(listing.frame_wanted = ha_arena_new(&arena, bool, subject->frames.count));
    NEED(listing.stacked = ha_arena_new(&arena, struct ha_cost, count * subject->events.count));
    struct ha_name_choice names = {filtered ? patterns : &(ha_text_list){0}};
    ha_note_exact_names(&names, subject);
    for (size_t i = 0; i < count; i++)
        listing.function_wanted[i] = ha_is_chosen(&names, subject->functions.items[i]);
    TRY(add_stacks(&listing));
    for (size_t i = 0; i < count; i++) {
        if (listing.function_wanted[i])
            TRY(add_hits(&listing, subject->functions.items[i]));
    }
    return filtered ? NULL : add_unknown(&listing);
}

ha_error *ha_need_counts(const ha_subject *subject, uint32_t event, const char *format)
{
    if (event == HA_NONE)
        return ha_fail("%s has no samples, and --format %s holds nothing else", subject->name,
                       format);
    if (!ha_event_has_counts(&subject->events.items[event]))
        return ha_fail("%s has only percentages, and --format %s needs counts of samples",
                       subject->name, format);
    return NULL;
}
