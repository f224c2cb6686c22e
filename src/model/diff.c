#include "model/diff.h"

#include <math.h>

const char *ha_status_name(enum ha_status status)
{
    static const char *const names[HA_STATUS_COUNT] = {
        "identical", "equivalent", "unverified", "renamed",     "reordered",
        "changed",   "added",      "removed",    "not-sampled", "unexamined",
    };
    return names[status];
}

const char *ha_change_name(enum ha_change change)
{
    static const char *const names[HA_CHANGE_COUNT] = {
        "same",    "address",  "padding", "comment", "register",
        "operand", "replaced", "moved",   "added",   "removed",
    };
    return names[change];
}

const char *ha_cause_kind_name(enum ha_cause_kind kind)
{
    static const char *const names[] = {"more-work",    "less-work",  "instructions",
                                        "dependency",   "throughput", "mispredicts",
                                        "cache-misses", "callee",     "alignment"};
    return names[kind];
}

const char *ha_verdict_name(enum ha_verdict verdict)
{
    static const char *const names[] = {"unknown", "no-change", "slower", "faster"};
    return names[verdict];
}

const char *ha_cost_unit_name(enum ha_cost_unit unit)
{
    static const char *const names[] = {NULL, "seconds", "events", "percent",
                                        "percent-of-function"};
    return names[unit];
}

enum ha_sign ha_sign_of(const ha_options *options, const struct ha_diff_row *row, int side)
{
    if (row->change == HA_CHANGE_MOVED && row->twin != HA_NONE)
        return HA_SIGN_MOVED;
    if (row->change >= HA_CHANGE_OPERAND || (options->strict && row->change != HA_CHANGE_SAME))
        return side == HA_BASE ? HA_SIGN_MINUS : HA_SIGN_PLUS;
    if (row->unverified)
        return HA_SIGN_UNVERIFIED;
    return row->change == HA_CHANGE_REGISTER ? HA_SIGN_REGISTER : HA_SIGN_NONE;
}

const struct ha_comparison *ha_diff_lead(const struct ha_diff *diff)
{
    switch (diff->lead) {
    case HA_LEAD_COST:
        return &diff->cost;
    case HA_LEAD_WALL:
        return &diff->wall;
    case HA_LEAD_CPU:
        return &diff->cpu;
    case HA_LEAD_BENCHMARKS:
        return &diff->benchmarks.items[0].cost;
    default:
        return NULL;
    }
}

bool ha_pair_has_section(const struct ha_diff *diff, const struct ha_pair *pair)
{
    if (!pair->has_code || pair->is_context || pair->is_repeat || pair->is_minor)
        return false;
    /* Where a call explains a library's cost, the caller's section tells it. */
    bool is_told_by_a_call = pair->cause_count && pair->causes[0].where;
    if (!pair->function[HA_BASE] || !pair->function[HA_NEW])
        return diff->options->all || ha_is_narrowed(diff->options) ||
               (!is_told_by_a_call && fmax(pair->cost.cost[HA_BASE], pair->cost.cost[HA_NEW]) > 0);
    return pair->cause_count || ha_status_differs(pair->status) ||
           ha_verdict_differs(pair->cost.verdict) ||
           (pair->status == HA_STATUS_EQUIVALENT && diff->options->strict) ||
           (!ha_was_tested(&pair->cost) && pair->tally.cost_shift > 0);
}

bool ha_diff_is_of_counts(const struct ha_diff *diff)
{
    for (int side = 0; side < HA_SIDES; side++) {
        if (diff->sides[side].event == HA_NONE ||
            !ha_event_is_counted(diff->sides[side].subject, diff->sides[side].event))
            return false;
    }
    return diff->unit == HA_COST_EVENTS;
}
