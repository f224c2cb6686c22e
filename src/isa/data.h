/* Rows for bytes that are no instruction. */
#pragma once

#include "isa/descriptor.h"

/* Makes the row show its `size` bytes as one number: 1, 2, 4 or 8 of them. */
HA_CHECKED ha_error *ha_data_row(const struct ha_site *site, bool big_endian,
                                 struct ha_instruction *row);
/* Lists the bytes of an unknown instruction, which is taken to go on to the next. */
HA_CHECKED ha_error *ha_undecoded_row(const struct ha_site *site, struct ha_instruction *row);
/* Makes the row ".zero SIZE". */
HA_CHECKED ha_error *ha_zero_row(const struct ha_site *site, struct ha_instruction *row);
