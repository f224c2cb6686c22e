/* Spells out the entries in which two pieces of data differ. */
#pragma once

#include "diff/referents/inquiry.h"

/* By the code that reads them, or else by their look. Text is one entry. Arrays are by side. */
uint32_t ha_entry_size_of(const struct ha_data_use *uses, const struct ha_data *data);
/* Adds the entry that holds `offset`. */
HA_CHECKED ha_error *ha_add_change(struct ha_arena *arena, struct ha_finding *finding,
                                   const struct ha_data *data, uint64_t offset);
/* Adds the changes, if there are any, of what the pointer at `offset` leads to. */
HA_CHECKED ha_error *ha_add_nested_changes(struct ha_arena *arena, struct ha_finding *finding,
                                           uint64_t offset, const struct ha_data_changes *nested);
/* "[1] = 42, [3] = 7" for one side; NULL without memory. */
HA_CHECKED const char *ha_describe_changes(struct ha_arena *arena,
                                           const struct ha_data_changes *changes, int side);
