/* Which functions a report shows, and in what order. */
#pragma once

#include "analysis/selection.h"

/*
 * Selects those that the report's options ask for. A placeholder whose names are deferred is
 * selected if one of its functions might be.
 */
HA_CHECKED ha_error *ha_choose_functions(const struct ha_report *report,
                                         struct ha_selection *selection);
