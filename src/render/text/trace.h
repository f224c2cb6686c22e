/* Instructions as an emulator's trace prints them. */
#pragma once

#include "model/code.h"
#include "render/text/terminal.h"

/* x86 in memory order, 32-bit Thumb as two halfwords, all else as one little-endian number. */
void ha_put_opcode(struct ha_buffer *out, const struct ha_instruction *row);
/* One line: the address with so many hex digits, the opcode and the text. */
void ha_term_trace(struct ha_terminal *terminal, const struct ha_instruction *row,
                   unsigned address_digits);
