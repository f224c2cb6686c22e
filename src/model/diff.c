#include "model/diff.h"

#include <math.h>

const char *ha_status_name(enum ha_status status)
{
    static const char *const names[HA_STATUS_COUNT] = {
        "identical", "equivalent", "renamed",     "reordered",  "changed",
        "added",     "removed",    "not-sampled", "unexamined",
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
