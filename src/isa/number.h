/* Makes the tokens of numbers in decoded instructions. */
#pragma once

#include "base/arena.h"
#include "model/instruction.h"

enum { HA_NUMBER_TEXT = 24 };

/*
 * Writes a number in hex so that it ends at `end`, and returns where it starts: "0x1f", or MASM's
 * "1fh". That takes at most 18 characters.
 */
static inline char *ha_write_hex_before(char *end, uint64_t value, enum ha_syntax syntax)
{
    if (syntax == HA_SYNTAX_MASM && value > 9)
        *--end = 'h';
    do
        *--end = "0123456789abcdef"[value & 15];
    while (value >>= 4);
    if (syntax != HA_SYNTAX_MASM)
        *--end = 'x';
    if (!ha_is_digit(*end))
        *--end = '0';
    return end;
}
