/* Finds the functions of stripped 32-bit Arm code, of which unwind tables tell little. */
#pragma once

#include "image/elf/unwind.h"

/*
 * Reads the code between the starts in `ranges` for more, and keeps them in order. Those in
 * `handled` have exception handlers, which nothing branches to, and so are not divided.
 */
HA_CHECKED ha_error *ha_sweep_arm_code(const struct ha_elf_file *file, const ha_range_list *handled,
                                       ha_range_list *ranges);
