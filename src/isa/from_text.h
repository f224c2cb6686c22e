/* Makes rows from what LLVM prints. */
#pragma once

#include "isa/descriptor.h"

/* The `decode` of instruction sets that have `examine`. */
ha_error *ha_decode_with_llvm(struct ha_decoder *decoder, const struct ha_site *site,
                              struct ha_instruction *row);
/* For a row whose size is set. What is relative to the pc gets its absolute address. */
HA_CHECKED ha_error *ha_row_from_text(const struct ha_site *site, ha_str text,
                                      struct ha_instruction *row);
