/* Settles what both sides' costs are counted in, or says why they cannot be compared. */
#include "diff/state.h"
#include "model/select.h"

static bool are_alike(const struct ha_event *a, const struct ha_event *b)
{
    return (ha_event_tells_time(a) && ha_event_tells_time(b)) ||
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
    return ha_event_tells_time(event) ? HA_COST_SECONDS : HA_COST_EVENTS;
}

/* Samples without periods are in one measure only if they were taken at one rate. */
static enum ha_cost_unit choose_unit(const struct ha_diff *diff, enum ha_per per)
{
    const struct ha_event *a = ha_side_event(&diff->sides[HA_BASE]),
                          *b = ha_side_event(&diff->sides[HA_NEW]);
    enum ha_cost_unit unit = HA_MAX(unit_of(a, per), unit_of(b, per));
    if (unit != HA_COST_EVENTS || !a || !b ||
        (a->has_period == b->has_period && a->is_time == b->is_time))
        return unit;
    ha_warn(diff->warnings,
            "only one side states what a sample stands for, so shares are compared");
    return HA_COST_SHARE;
}

static void warn_of_losses(const struct ha_diff *diff, const struct ha_diff_side *side)
{
    const struct ha_event *event = ha_side_event(side);
    double percent =
        event ? 100 * (double)event->lost / (double)(event->lost + event->total.samples) : 0;
    if (percent >= 1)
        ha_warn(diff->warnings,
                "%s: %.0f%% of the samples were lost, so the others stand for more; use a lower "
                "rate (-F)",
                side->name, percent);
}

ha_error *ha_choose_measure(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    TRY(choose_events(diff));
    bool has_scores = state->timing.shared_count;
    if (has_scores && diff->options->per == HA_PER_SHARE)
        ha_warn(diff->warnings,
                "--per share has no effect, since the benchmarks' scores are known");
    diff->unit = choose_unit(diff, has_scores ? HA_PER_RUN : diff->options->per);
    for (int side = 0; side < HA_SIDES; side++) {
        state->sides[side].is_sampled = diff->sides[side].subject->events.count > 0;
        warn_of_losses(diff, &diff->sides[side]);
    }
    return NULL;
}
