/* Numbers and units as harnesses print them. */
#pragma once

#include "harness/harness.h"

/* Removes "1,234.5", "1_000", "0,25" or "1.2e+03". NAN if the text does not start with one. */
double ha_take_figure(ha_str *text, bool has_decimal_commas);
/* The time per operation that the fields tell; NAN if they lack a figure or a unit. */
double ha_seconds_of_fields(const ha_str fields[HA_SCORE_FIELDS], bool has_decimal_commas);
/* Sets the fields for the unit after the figure that `text` starts with: "ms", "k rows/s". */
void ha_find_units(ha_str text, ha_str fields[HA_SCORE_FIELDS]);
