/* Finds hot functions that the other side inlined, and makes them count with their callers. */
#include "analysis/analysis.h"
#include "diff/pair/likeness.h"
#include "diff/pair/traces.h"

enum { MOST_HOT = 24, ROUNDS = 3 };
enum { LEAST_SAMPLES = 8 }; /* with fewer, the other side may have none by chance */

/* Shares of a side's cost, and of the callee's. */
static const double least_share = 0.01, most_left = 0.15, least_found = 0.03, much_growth = 0.3;

struct hot {
    struct ha_unit *unit;
    double cost;
    struct ha_code code, partner_code; /* with source; the latter has its guests' rows too */
};

struct search {
    struct ha_diff_state *state;
    struct hot hot[HA_SIDES][MOST_HOT];
    size_t count[HA_SIDES];
    struct ha_arena arena;
};

static void search_destroy_at(struct search **search)
{
    if (*search)
        ha_arena_deinit(&(*search)->arena);
    free(*search);
}

static int hottest_first(const void *left, const void *right)
{
    const struct ha_unit *a = *(struct ha_unit *const *)left, *b = *(struct ha_unit *const *)right;
    return a->share != b->share ? HA_ORDER(b->share, a->share) : HA_ORDER(a, b);
}

static ha_error *gather(struct search *search, int side)
{
    HA_AUTO_FREE ha_unit_list units = {0};
    ha_vec_each (unit, &search->state->sides[side].units)
        NEED(unit->problem || !(unit->share >= least_share) || ha_vec_push(&units, unit));
    ha_vec_sort(&units, hottest_first);
    for (size_t i = 0; i < HA_MIN(units.count, MOST_HOT); i++)
        search->hot[side][search->count[side]++] =
            (struct hot){units.items[i], ha_unit_cost(search->state, side, units.items[i])};
    return NULL;
}

static ha_error *load_unit(struct search *search, int side, const struct ha_unit *unit,
                           struct ha_code *code)
{
    struct ha_load load = {.arena = &search->arena, .with_source = true};
    return !unit || unit->problem || code->rows
               ? NULL
               : ha_lister_load(search->state->sides[side].lister, load, unit->copies[0], code);
}

/* It is hot on its side, and all but gone on the other. */
static bool has_vanished(const struct search *search, int side, const struct hot *callee)
{
    const struct ha_unit *unit = callee->unit;
    const struct ha_diff_side *own = &search->state->diff.sides[side];
    if (ha_event_has_counts(ha_side_event(own)) &&
        unit->function->self[own->event].samples < LEAST_SAMPLES)
        return false;
    return !unit->is_guest && !unit->guests && !unit->was_inlined && !ha_is_nameless(unit) &&
           !(unit->partner && (unit->partner->guests || unit->partner->was_inlined)) &&
           ha_unit_cost(search->state, !side, unit->partner) < most_left * callee->cost;
}

/* How much of the host's cost, on the other side, is the callee's code. */
static double cost_found(const struct search *search, int side, const struct hot *callee,
                         const struct hot *host, bool *is_certain)
{
    const struct ha_diff_side *sides = search->state->diff.sides;
    const char *name = callee->unit->function->name;
    if (ha_has_same_operations(&host->code, &host->partner_code))
        return 0;
    double before = ha_unit_cost(search->state, side, host->unit->partner);
    double now = host->cost * ha_inlined_share(&host->code, sides[!side].event, name);
    if ((*is_certain = now > 0))
        return now - before * ha_inlined_share(&host->partner_code, sides[side].event, name);
    if (ha_tells_of_inlining(&host->code) || ha_find_call(&host->partner_code, name) == HA_NONE ||
        ha_find_warm_call(&host->code, sides[!side].event, name) != HA_NONE)
        return 0;
    if (host->cost - before >= much_growth * callee->cost)
        return host->cost - before;
    return ha_gained_instructions_of(&host->code, &host->partner_code, &callee->code,
                                     sides[side].event)
               ? host->cost
               : 0;
}

static ha_error *add_costs_of_guest(struct ha_diff_state *state, int side, struct ha_unit *host,
                                    const struct ha_guest *guest)
{
    size_t events = state->diff.sides[side].subject->events.count;
    struct ha_side_state *own = &state->sides[side];
    struct ha_function *sum = ha_arena_copy(&state->arena, host->function, 1, sizeof *sum);
    NEED(sum && (sum->self = ha_arena_copy(&state->arena, sum->self, events, sizeof *sum->self)));
    for (size_t event = 0; event < events; event++) {
        struct ha_cost cost = guest->unit->function->self[event];
        ha_cost_add(&sum->self[event],
                    (struct ha_cost){(uint64_t)llround(guest->share * (double)cost.samples),
                                     (uint64_t)llround(guest->share * (double)cost.period)});
    }
    uint32_t *place = ha_map_place(&own->unit_of_function, (uintptr_t)sum, 0);
    NEED(place);
    *place = (uint32_t)(host - own->units.items);
    host->function = sum;
    host->share += guest->share * guest->unit->share;
    return NULL;
}

static ha_error *join(struct search *search, int side, struct hot *callee, struct hot *host,
                      struct ha_guest guest)
{
    struct ha_unit *caller = host->unit->partner;
    if (!caller) {
        callee->unit->was_inlined = true;
        ha_pair_up(callee->unit, host->unit);
        return load_unit(search, side, callee->unit, &host->partner_code);
    }
    struct ha_guest **last = &caller->guests;
    while (*last)
        last = &(*last)->next;
    NEED(*last = ha_arena_copy(&search->state->arena, &guest, 1, sizeof guest));
    callee->unit->is_guest = true;
    struct ha_code copy = {0};
    TRY(load_unit(search, side, callee->unit, &copy));
    TRY(ha_splice_callee(&host->partner_code, &copy, callee->unit->function->name, guest.share,
                         &search->arena));
    return add_costs_of_guest(search->state, side, caller, &guest);
}

/* A copy that is left on the other side for other callers has no partner any more. */
static void part_from_copy(const struct search *search, int side, struct ha_unit *unit)
{
    struct ha_unit *copy = HA_TAKE(unit->partner);
    if (copy) {
        copy->partner = NULL;
        copy->is_guest = ha_unit_cost(search->state, !side, copy) == 0;
    }
}

static bool may_be_host(const struct hot *callee, const struct hot *host)
{
    const struct ha_unit *caller = host->unit->partner;
    return caller != callee->unit && !host->unit->is_guest &&
           (!caller || (!caller->problem &&
                        caller->function->image->kind == callee->unit->function->image->kind));
}

static ha_error *look_for(struct search *search, int side, struct hot *callee)
{
    double found[MOST_HOT] = {0}, sum = 0;
    bool is_certain[MOST_HOT] = {0};
    size_t best = 0;
    TRY(load_unit(search, side, callee->unit, &callee->code));
    for (size_t i = 0; i < search->count[!side]; i++) {
        struct hot *host = &search->hot[!side][i];
        if (!may_be_host(callee, host))
            continue;
        TRY(load_unit(search, !side, host->unit, &host->code));
        TRY(load_unit(search, side, host->unit->partner, &host->partner_code));
        found[i] = cost_found(search, side, callee, host, &is_certain[i]);
        found[i] = found[i] >= least_found * callee->cost ? found[i] : 0;
        best = found[i] > found[best] ? i : best;
    }
    /* A host without a partner takes the callee whole. */
    bool is_whole = found[best] > 0 && !search->hot[!side][best].unit->partner;
    for (size_t i = 0; i < search->count[!side]; i++) {
        found[i] =
            (is_whole ? i == best : search->hot[!side][i].unit->partner != NULL) ? found[i] : 0;
        sum += found[i];
    }
    if (sum > 0)
        part_from_copy(search, side, callee->unit);
    for (size_t i = 0; i < search->count[!side]; i++) {
        if (found[i] > 0)
            TRY(join(search, side, callee, &search->hot[!side][i],
                     (struct ha_guest){callee->unit, found[i] / sum, is_certain[i]}));
    }
    return NULL;
}

ha_error *ha_find_inlining(struct ha_diff_state *state)
{
    const ha_options *options = state->diff.options;
    if (!state->sides[HA_BASE].is_sampled || !state->sides[HA_NEW].is_sampled ||
        !ha_diff_ranks_by_cost(&state->diff) || options->base_function || options->new_function)
        return NULL;
    HA_SCOPED(search_destroy_at) struct search *search = calloc(1, sizeof *search);
    NEED(search);
    search->state = state;
    for (int side = 0; side < HA_SIDES; side++)
        TRY(gather(search, side));
    /* A callee's callee is found once the callee's rows are in their caller. */
    for (int turn = 0; turn < ROUNDS * HA_SIDES; turn++) {
        int side = turn % HA_SIDES;
        for (size_t i = 0; i < search->count[side]; i++) {
            if (has_vanished(search, side, &search->hot[side][i]))
                TRY(look_for(search, side, &search->hot[side][i]));
        }
    }
    return NULL;
}
