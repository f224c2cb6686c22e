/* The shift or extension that may follow the last operand on Arm and AArch64. */
#pragma once

#include "isa/statement.h"

/*
 * Reads "lsl #2" or "sxtw #2" after the operand at `index` into the effect's shift and extension.
 * False if something else follows, which no operation can express.
 */
bool ha_arm_read_modifier(const struct ha_statement *statement, unsigned index,
                          struct ha_effect *effect);
/* The effect of uxtb, sxtw and their like; nothing for other mnemonics. */
void ha_arm_extend(const ha_word *stem, const struct ha_operand *operands,
                   struct ha_effect *effect);
