/* A subject's events, functions and calls as data. */
#include "analysis/calls.h"
#include "api/report.h"
#include "model/scores.h"

#include <math.h>

struct hotasm_calls {
    const ha_subject *subject;
    ha_call_list list;
    struct ha_arena arena;
};

int hotasm_get_event(const hotasm_subject *subject, size_t index, hotasm_event *event)
{
    if (index >= subject->events.count)
        return 0;
    const struct ha_event *own = &subject->events.items[index];
    return HA_HAND_OVER(event, own->name, own->is_time, ha_event_has_counts(own),
                        own->total.samples, own->total.period, own->lost);
}

int hotasm_get_thread(const hotasm_subject *subject, size_t index, hotasm_thread *thread)
{
    return index < subject->threads.count &&
           HA_HAND_OVER(thread, subject->threads.items[index].name,
                        subject->threads.items[index].tid);
}

int hotasm_get_score(const hotasm_subject *subject, size_t index, hotasm_score *score)
{
    return index < subject->benchmarks.count &&
           HA_HAND_OVER(score, subject->benchmarks.items[index],
                        ha_mean_score(subject, (uint32_t)index));
}

const hotasm_function *hotasm_subject_function(const hotasm_subject *subject, size_t index)
{
    ha_error_destroy(ha_subject_load_deferred(subject)); /* without memory, the placeholder stays */
    return index < subject->functions.count ? ha_function_out(subject->functions.items[index])
                                            : NULL;
}

const hotasm_function *hotasm_report_function(const hotasm_report *report, size_t index)
{
    const ha_entry_list *entries = report->show ? &report->show->report.entries : NULL;
    return entries && index < entries->count ? ha_function_out(entries->items[index].function)
                                             : NULL;
}

void hotasm_get_function(const hotasm_function *function, hotasm_function_info *info)
{
    const struct ha_function *own = ha_function_in(function);
    const struct ha_symbol *symbol = own->symbol;
    HA_HAND_OVER(info, own->name, own->title, symbol->tier, ha_function_object(own),
                 symbol->has_address ? symbol->address : 0, symbol->has_size ? symbol->size : 0,
                 ha_function_has_code(own), symbol->problem);
}

int hotasm_is_same_function(const hotasm_function *a, const hotasm_function *b)
{
    return a && b && ha_function_in(a)->symbol == ha_function_in(b)->symbol;
}

hotasm_error *hotasm_find_function(hotasm_report *report, const hotasm_function *function,
                                   const hotasm_function **found)
{
    const struct ha_function *own = ha_function_in(function);
    if (!report->show)
        return ha_fail("functions are found in a report of hotasm_show() or hotasm_top()");
    TRY(ha_selection_function(&report->show->selection, own->image, own->symbol, &own));
    *found = ha_function_out(own);
    return NULL;
}

int ha_hand_over_cost(const ha_subject *subject, const struct ha_function *function,
                      const struct ha_cost *costs, size_t event, hotasm_cost *cost)
{
    if (!costs || event >= subject->events.count)
        return 0;
    struct ha_cost own = costs[event];
    bool has_counts = ha_event_has_counts(&subject->events.items[event]);
    double of_function = function ? ha_percent(&(struct ha_report){subject}, function,
                                               (uint32_t)event, own, HA_BASIS_FUNCTION)
                                  : NAN;
    return HA_HAND_OVER(cost, has_counts ? own.samples : 0, has_counts ? own.period : 0,
                        ha_seconds(subject, (uint32_t)event, own),
                        ha_share(subject, (uint32_t)event, own), of_function);
}

int hotasm_get_self_cost(const hotasm_subject *subject, const hotasm_function *function,
                         size_t event, hotasm_cost *cost)
{
    return ha_hand_over_cost(subject, NULL, ha_function_in(function)->self, event, cost);
}

int hotasm_get_total_cost(const hotasm_subject *subject, const hotasm_function *function,
                          size_t event, hotasm_cost *cost)
{
    return ha_hand_over_cost(subject, NULL, ha_function_in(function)->total, event, cost);
}

static hotasm_error *load_calls(const hotasm_subject *subject, const hotasm_function *function,
                                bool callers, hotasm_calls **calls)
{
    hotasm_calls *made = calloc(1, sizeof *made);
    NEED(made);
    made->subject = subject;
    ha_error *error =
        ha_list_calls(subject, ha_function_in(function), callers, &made->arena, &made->list);
    if (error)
        hotasm_calls_destroy(made);
    else
        *calls = made;
    return error;
}

hotasm_error *hotasm_callers_load(const hotasm_subject *subject, const hotasm_function *function,
                                  hotasm_calls **calls)
{
    return load_calls(subject, function, true, calls);
}

hotasm_error *hotasm_callees_load(const hotasm_subject *subject, const hotasm_function *function,
                                  hotasm_calls **calls)
{
    return load_calls(subject, function, false, calls);
}

int hotasm_get_call(const hotasm_calls *calls, size_t index, hotasm_call *call)
{
    return index < calls->list.count &&
           HA_HAND_OVER(call, ha_function_out(calls->list.items[index].function),
                        calls->list.items[index].count);
}

int hotasm_get_call_cost(const hotasm_calls *calls, size_t index, size_t event, hotasm_cost *cost)
{
    return index < calls->list.count &&
           ha_hand_over_cost(calls->subject, NULL, calls->list.items[index].cost, event, cost);
}

void hotasm_calls_destroy(hotasm_calls *calls)
{
    if (!calls)
        return;
    ha_vec_free(&calls->list);
    ha_arena_deinit(&calls->arena);
    free(calls);
}
