/* The functions of one side that take part in the diff. */
#include "diff/pair/likeness.h"
#include "model/report.h"
#include "model/select.h"

#include <math.h>

enum { NAMES_SUGGESTED = 4 };

typedef HA_VEC(const struct ha_function *) function_list;

static uint64_t period_of(const struct ha_diff_side *side, const struct ha_function *function)
{
    return side->event == HA_NONE ? 0 : function->self[side->event].period;
}

static ha_error *fail_ambiguous(const struct ha_diff_side *side, const function_list *found,
                                const char *name)
{
    HA_AUTO_FREE struct ha_buffer names = {0};
    for (size_t i = 0; i < HA_MIN(found->count, NAMES_SUGGESTED); i++)
        ha_putf(&names, "%s'%s'", i ? ", " : "", found->items[i]->title);
    return ha_fail("%zu functions in %s match '%s', such as %s; name one of them", found->count,
                   side->name, name, ha_buffer_text(&names));
}

/* Keeps the one function that `name` means, with its copies; of its tiers, the hottest or last. */
static ha_error *keep_named(const struct ha_diff_side *side, function_list *list, const char *name)
{
    bool exact = false;
    ha_vec_each (function, list)
        exact |= ha_function_is_named(*function, name);
    size_t count = 0;
    const struct ha_function *best = NULL;
    bool one_name = true;
    ha_vec_each (at, list) {
        const struct ha_function *function = *at;
        if (!(exact ? ha_function_is_named(function, name) : ha_function_matches(function, name)))
            continue;
        one_name &= !best || strcmp(best->name, function->name) == 0;
        best = best && period_of(side, best) > period_of(side, function) ? best : function;
        list->items[count++] = function;
    }
    list->count = count;
    if (!best)
        return ha_fail_no_match(side->subject, name);
    if (!one_name)
        return fail_ambiguous(side, list, name);
    count = 0;
    ha_vec_each (at, list) {
        if (*at == best || (side->event != HA_NONE && ha_title_key(*at) == ha_title_key(best)))
            list->items[count++] = *at;
    }
    list->count = count;
    return NULL;
}

/* Equal for copies of one function. A runtime puts its code somewhere else each time. */
static uint64_t copy_key(const struct ha_function *function)
{
    const struct ha_symbol *symbol = function->symbol;
    if (function->image->kind == HA_IMAGE_JIT && symbol->positional)
        return 1;
    uint64_t key = ha_mix_text(ha_mix_text(ha_title_key(function), symbol->signature), symbol->job);
    if (function->image->kind == HA_IMAGE_JIT)
        return ha_mix_text(key, symbol->object);
    if (!symbol->has_address && !symbol->placeholder)
        return ha_hash_u64((uintptr_t)function);
    return ha_hash_mix(ha_mix_text(key, ha_function_object(function)), symbol->address);
}

struct member {
    const struct ha_function *function;
    uint32_t unit;
    uint64_t period;
};

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->unit != b->unit)
        return HA_ORDER(a->unit, b->unit);
    if (ha_function_has_code(a->function) != ha_function_has_code(b->function))
        return ha_function_has_code(a->function) ? -1 : 1;
    return a->period != b->period ? HA_ORDER(b->period, a->period)
                                  : HA_ORDER(a->function->index, b->function->index);
}

static ha_error *add_up_copies(struct ha_diff_state *state, size_t event_count,
                               struct ha_unit *unit)
{
    struct ha_function *sum = ha_arena_copy(&state->arena, unit->function, 1, sizeof *sum);
    NEED(sum && (sum->self = ha_arena_new(&state->arena, struct ha_cost, 2 * event_count)));
    sum->total = sum->total ? sum->self + event_count : NULL;
    sum->calls = 0;
    for (uint32_t i = 0; i < unit->copy_count; i++) {
        const struct ha_function *copy = unit->copies[i];
        sum->calls += copy->calls;
        for (size_t event = 0; event < event_count; event++) {
            ha_cost_add(&sum->self[event], copy->self[event]);
            if (sum->total && copy->total)
                ha_cost_add(&sum->total[event], copy->total[event]);
        }
    }
    unit->function = sum;
    return NULL;
}

ha_error *ha_add_unit(struct ha_diff_state *state, int side,
                      const struct ha_function *const *copies, uint32_t count)
{
    const struct ha_diff_side *about = &state->diff.sides[side];
    struct ha_side_state *own = &state->sides[side];
    struct ha_unit unit = {
        .function = copies[0], .copies = copies, .copy_count = count, .share = NAN};
    if (count > 1)
        TRY(add_up_copies(state, about->subject->events.count, &unit));
    if (about->event != HA_NONE)
        unit.share =
            ha_share(about->subject, about->event, unit.function->self[about->event]) / 100;
    TRY(ha_lister_problem(own->lister, unit.function, &unit.problem));
    uint32_t *place = ha_map_place(&own->unit_of_function, (uintptr_t)unit.function, 0);
    NEED(place && ha_vec_push(&own->units, unit));
    *place = (uint32_t)own->units.count - 1;
    return NULL;
}

static ha_error *add_units(struct ha_diff_state *state, int side, const struct ha_function **copies,
                           uint32_t count, bool all_one)
{
    if (count == 1 || all_one)
        return ha_add_unit(state, side, copies, count);
    HA_AUTO_FREE bool *starts = calloc(count, sizeof *starts);
    NEED(starts);
    TRY(ha_part_copies(state, side, copies, count, starts));
    for (uint32_t first = 0, end = 1; first < count; end++) {
        if (end == count || starts[end]) {
            TRY(ha_add_unit(state, side, copies + first, end - first));
            first = end;
        }
    }
    return NULL;
}

static ha_error *group_copies(struct ha_diff_state *state, int side, const function_list *list,
                              bool all_one)
{
    HA_AUTO_FREE struct member *members = calloc(list->count + 1, sizeof *members);
    HA_AUTO_FREE struct ha_map units = {0};
    const struct ha_function **copies =
        ha_arena_new(&state->arena, const struct ha_function *, list->count);
    NEED(members && copies);
    bool has_costs = state->diff.sides[side].event != HA_NONE;
    for (uint32_t i = 0; i < list->count; i++) {
        const struct ha_function *function = list->items[i];
        members[i] = (struct member){function, i, period_of(&state->diff.sides[side], function)};
        if (!has_costs)
            continue;
        uint32_t *unit = ha_map_place(&units, all_one ? 0 : copy_key(function), 0);
        NEED(unit);
        members[i].unit = *unit = HA_MIN(*unit, i);
    }
    if (has_costs)
        ha_sort(members, list->count, sizeof *members, compare_members);
    for (uint32_t i = 0, first = 0; i < list->count; i++) {
        copies[i] = members[i].function;
        if (i + 1 == list->count || members[i + 1].unit != members[i].unit) {
            TRY(add_units(state, side, copies + first, i + 1 - first, all_one));
            first = i + 1;
        }
    }
    return NULL;
}

ha_error *ha_gather_units(struct ha_diff_state *state, int side)
{
    const struct ha_diff_side *about = &state->diff.sides[side];
    const ha_options *options = state->diff.options;
    HA_AUTO_FREE function_list list = {0};
    ha_vec_each (function, &about->subject->functions) {
        const struct ha_symbol *symbol = (*function)->symbol;
        if (!symbol->filler && (!about->job || ha_compare_text(about->job, symbol->job) == 0))
            NEED(ha_vec_push(&list, *function));
    }
    const char *names[] = {options->base_function, options->new_function};
    const char *name = names[side] ? names[side] : names[!side];
    if (name)
        TRY(keep_named(about, &list, name));
    return group_copies(state, side, &list, name != NULL);
}
