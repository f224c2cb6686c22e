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

double ha_delta(const double *figures)
{
    return (isnan(figures[HA_NEW]) ? 0 : figures[HA_NEW]) -
           (isnan(figures[HA_BASE]) ? 0 : figures[HA_BASE]);
}
