/* The functions that are hot only with their callees, which a flame graph's wide frames lead to. */
#pragma once

#include "model/report.h"

/* The report's entries, then those. They are no part of its shown total. */
HA_CHECKED ha_error *ha_entries_with_callers(const struct ha_report *report,
                                             ha_entry_list *entries);
