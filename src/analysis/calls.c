#include "analysis/calls.h"

struct gathering {
    size_t event_count;
    struct ha_arena *arena;
    ha_call_list *calls;
    struct ha_map call_of_function;
};

static void gathering_deinit(struct gathering *gathering)
{
    ha_map_deinit(&gathering->call_of_function);
}

static ha_error *add_arc(struct gathering *gathering, const struct ha_function *other,
                         const struct ha_arc *arc)
{
    uint32_t *index = ha_map_place(&gathering->call_of_function, (uintptr_t)other, 0);
    NEED(index);
    if (*index == HA_NONE) {
        NEED(ha_vec_push(gathering->calls, (struct ha_call){other}));
        *index = (uint32_t)gathering->calls->count - 1;
    }
    struct ha_call *call = &gathering->calls->items[*index];
    call->count += arc->count;
    if (arc->cost && !call->cost)
        NEED(call->cost = ha_arena_new(gathering->arena, struct ha_cost, gathering->event_count));
    for (size_t event = 0; arc->cost && event < gathering->event_count; event++)
        ha_cost_add(&call->cost[event], arc->cost[event]);
    return NULL;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct ha_call *a = left, *b = right;
    uint64_t x = a->cost ? a->cost->period : 0, y = b->cost ? b->cost->period : 0;
    if (x != y)
        return HA_ORDER(y, x);
    return a->count != b->count ? HA_ORDER(b->count, a->count)
                                : HA_ORDER(a->function->index, b->function->index);
}

ha_error *ha_list_calls(const ha_subject *subject, const struct ha_function *function, bool callers,
                        struct ha_arena *arena, ha_call_list *calls)
{
    HA_SCOPED(gathering_deinit) struct gathering gathering = {subject->events.count, arena, calls};
    for (size_t i = 0; !callers && i < function->arcs.count; i++)
        TRY(add_arc(&gathering, function->arcs.items[i].callee, &function->arcs.items[i]));
    for (size_t i = 0; callers && i < subject->functions.count; i++) {
        ha_vec_each (arc, &subject->functions.items[i]->arcs) {
            if (arc->callee->symbol == function->symbol)
                TRY(add_arc(&gathering, subject->functions.items[i], arc));
        }
    }
    ha_vec_sort(calls, heaviest_first);
    return NULL;
}
