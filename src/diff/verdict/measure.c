/* Settles what both sides' costs are counted in, or says why they cannot be compared. */
#include "diff/state.h"
#include "model/select.h"

static bool is_clock(const struct ha_event *event)
{
    return event->is_time && ha_event_has_counts(event);
}

static bool are_alike(const struct ha_event *a, const struct ha_event *b)
{
    return (is_clock(a) && is_clock(b)) ||
           ha_str_same(ha_event_bare_name(a->name), ha_event_bare_name(b->name));
}

static bool is_usable(const struct ha_event *event)
{
    return event->total.samples || !ha_event_has_counts(event);
}

/* The pair of like events that stands earliest in both sides' lists. */
static bool find_shared_event(struct ha_diff_side *sides)
{
    const ha_subject *a = sides[HA_BASE].subject, *b = sides[HA_NEW].subject;
    uint32_t best = HA_NONE;
    for (uint32_t i = 0; i < a->events.count; i++) {
        for (uint32_t j = 0; j < b->events.count && i + j < best; j++) {
            const struct ha_event *x = &a->events.items[i], *y = &b->events.items[j];
            if (is_usable(x) && is_usable(y) && are_alike(x, y)) {
                best = i + j;
                sides[HA_BASE].event = i;
                sides[HA_NEW].event = j;
            }
        }
    }
    return best != HA_NONE;
}

static ha_error *choose_events(struct ha_diff *diff)
{
    struct ha_diff_side *sides = diff->sides;
    for (int side = 0; side < HA_SIDES; side++) {
        const ha_subject *subject = sides[side].subject;
        bool is_bare = !subject->events.count && sides[!side].subject->events.count;
        TRY(ha_find_event(subject, is_bare ? NULL : diff->options->event, &sides[side].event));
    }
    const struct ha_event *a = ha_side_event(&sides[HA_BASE]), *b = ha_side_event(&sides[HA_NEW]);
    for (int side = 0; side < HA_SIDES; side++) {
        if (sides[side].event == HA_NONE && (a || b || sides[side].subject->events.count))
            ha_warn(diff->warnings, "%s has no samples, so costs cannot be compared",
                    sides[side].name);
    }
    if (!a || !b || diff->options->event || find_shared_event(sides))
        return NULL;
    if (ha_event_has_counts(a) && ha_event_has_counts(b) && diff->options->per != HA_PER_SHARE)
        return ha_fail("%s counts %s but %s counts %s, which cannot be compared; record both with "
                       "the same event (-e), or compare shares with --per share",
                       sides[HA_BASE].name, a->name, sides[HA_NEW].name, b->name);
    ha_warn(diff->warnings, "the shares are of different events: %s and %s", a->name, b->name);
    return NULL;
}

static enum ha_cost_unit unit_of(const struct ha_event *event, enum ha_per per)
{
    if (!event)
        return HA_COST_NONE;
    if (event->precision == HA_PERCENT_OF_FUNCTION)
        return HA_COST_FUNCTION_SHARE;
    if (event->precision == HA_PERCENT_OF_TOTAL || per == HA_PER_SHARE)
        return HA_COST_SHARE;
    return event->is_time ? HA_COST_SECONDS : HA_COST_EVENTS;
}

/* Samples without periods are in one measure only if they were taken at one rate. */
static enum ha_cost_unit choose_unit(const struct ha_diff *diff)
{
    const struct ha_event *a = ha_side_event(&diff->sides[HA_BASE]),
                          *b = ha_side_event(&diff->sides[HA_NEW]);
    enum ha_cost_unit unit = HA_MAX(unit_of(a, diff->options->per), unit_of(b, diff->options->per));
    if (unit != HA_COST_EVENTS || !a || !b ||
        (a->has_period == b->has_period && a->is_time == b->is_time))
        return unit;
    ha_warn(diff->warnings,
            "only one side states what a sample stands for, so shares are compared");
    return HA_COST_SHARE;
}

/* Runs that hold other events alone do not count. Samples in no function are spread evenly. */
static ha_error *count_runs(struct ha_diff_state *state, int side)
{
    struct ha_diff_side *about = &state->diff.sides[side];
    struct ha_side_state *own = &state->sides[side];
    const struct ha_event *event = ha_side_event(about);
    size_t count = HA_MAX(about->subject->runs.count, 1);
    NEED(own->run_slot = ha_arena_new(&state->arena, uint32_t, count));
    NEED(own->run_totals = ha_arena_new(&state->arena, double, count));
    double missing = (double)event->total.period;
    ha_vec_each (function, &about->subject->functions) {
        ha_vec_each (hit, &(*function)->hits) {
            if (hit->event == about->event && hit->run < count) {
                own->run_totals[hit->run] += (double)hit->cost.period;
                missing -= (double)hit->cost.period;
            }
        }
    }
    for (size_t run = 0; run < count; run++) {
        bool counts = own->run_totals[run] > 0 || about->subject->events.count == 1 ||
                      (!about->run_count && run + 1 == count);
        own->run_slot[run] = counts ? about->run_count : HA_NONE;
        if (counts)
            own->run_totals[about->run_count++] = own->run_totals[run];
    }
    for (uint32_t run = 0; missing > 0 && ha_event_has_counts(event) && run < about->run_count;
         run++)
        own->run_totals[run] += missing / about->run_count;
    return NULL;
}

static double scale_of(const struct ha_diff *diff, int side)
{
    const struct ha_event *event = ha_side_event(&diff->sides[side]),
                          *other = ha_side_event(&diff->sides[!side]);
    double runs = diff->sides[side].run_count;
    if (!ha_event_has_counts(event))
        return 1 / (HA_PERCENT_UNIT * runs);
    if (diff->unit >= HA_COST_SHARE)
        return event->total.period ? 100 / (double)event->total.period : 0;
    if (diff->unit == HA_COST_SECONDS)
        return 1e-9 / runs;
    if (!event->has_period && other && event->frequency && other->frequency)
        return (double)HA_MIN(event->frequency, other->frequency) / (double)event->frequency / runs;
    return 1 / runs;
}

ha_error *ha_choose_measure(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    TRY(choose_events(diff));
    diff->unit = choose_unit(diff);
    for (int side = 0; side < HA_SIDES; side++) {
        state->sides[side].is_sampled = diff->sides[side].subject->events.count > 0;
        if (diff->sides[side].event == HA_NONE)
            continue;
        TRY(count_runs(state, side));
        diff->sides[side].scale = scale_of(diff, side);
    }
    return NULL;
}
