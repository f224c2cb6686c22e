/* Rows for bytes that are no instruction. */
#pragma once

#include "isa/descriptor.h"

/* Makes the row show its `size` bytes as a number, or as a list if no number has that size. */
HA_CHECKED ha_error *ha_data_row(const struct ha_site *site, bool big_endian,
                                 struct ha_instruction *row);
/* Makes the row ".zero SIZE". */
HA_CHECKED ha_error *ha_zero_row(const struct ha_site *site, struct ha_instruction *row);
