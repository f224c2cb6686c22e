/*
 * An object file, as if it were linked. The asking function's section lies at 0, as listings show
 * it. The other sections follow a made-up layout, and after them come a GOT with a cell for each
 * symbol, and a slot for each undefined symbol.
 */
#pragma once

#include "image/elf/binary.h"

/* Between the asking function's addresses and those of the layout. */
uint64_t ha_object_to_layout(const struct ha_view *view, uint64_t address);
uint64_t ha_object_from_layout(const struct ha_view *view, uint64_t address);

/* In the layout. */
uint64_t ha_object_symbol_address(const struct ha_binary *binary, uint32_t symbol);
uint64_t ha_object_cell_address(const struct ha_binary *binary, uint32_t symbol);

/* The symbol whose GOT cell is at `address`, or HA_NONE. */
uint32_t ha_object_symbol_of_cell(const struct ha_binary *binary, uint64_t address);

/* Names a symbol of the table, plus `offset`. */
HA_CHECKED ha_error *ha_object_name_symbol(const struct ha_view *view, uint32_t symbol,
                                           int64_t offset, enum ha_use use, struct ha_arena *arena,
                                           struct ha_referent *referent);
/* Names the symbol's GOT cell; for HA_USE_CELL, the function that it leads to. */
HA_CHECKED ha_error *ha_object_name_cell(const struct ha_view *view, uint32_t symbol,
                                         enum ha_use use, struct ha_arena *arena,
                                         struct ha_referent *referent);

/* The operations of its view. */
bool ha_object_read(const struct ha_view *view, uint64_t address, void *bytes, size_t size);
HA_CHECKED ha_error *ha_object_name(const struct ha_view *view, uint64_t address, enum ha_use use,
                                    struct ha_arena *arena, struct ha_referent *referent);
HA_CHECKED ha_error *ha_object_site(const struct ha_view *view, uint64_t address, size_t size,
                                    struct ha_arena *arena, struct ha_reference *reference);
