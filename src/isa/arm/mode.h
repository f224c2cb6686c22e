/* Tells Arm code from Thumb code where no symbol does. */
#pragma once

#include "base/cursor.h"
#include "model/arch.h"

/* Whether the code starts with Thumb's "bx pc" and its padding, after which Arm code follows. */
bool ha_arm_starts_with_switch(struct ha_cursor code, uint64_t address);
/* HA_ARCH_ARM or HA_ARCH_THUMB for a function's bytes, or `otherwise` if they could be either. */
enum ha_arch ha_arm_guess_mode(const uint8_t *bytes, size_t size, uint64_t address,
                               enum ha_arch otherwise);
/* The same for a function whose size is not known yet, after one in the mode `last`. */
enum ha_arch ha_arm_mode_from(struct ha_cursor code, uint64_t address, enum ha_arch last);
