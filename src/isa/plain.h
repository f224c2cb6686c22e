/* Rows as a diff compares them: in one spelling, whichever tool wrote them. */
#pragma once

#include "model/code.h"

/* Which operand of a row, as written, each operand of its plain row stands for. Zero is the same.
 */
typedef uint32_t ha_operand_order;

/*
 * Fills in `plain` only if the row has a plainer spelling; its mnemonic is NULL otherwise. It is
 * not fit to be shown.
 */
HA_CHECKED ha_error *ha_plain_row(enum ha_syntax syntax, const struct ha_instruction *row,
                                  struct ha_arena *arena, struct ha_instruction *plain,
                                  ha_operand_order *order);
/* Turns a bit for each plain operand into those of the written ones. Other bits stay. */
unsigned ha_written_operands(ha_operand_order order, unsigned bits);
