/* What each x86 mnemonic does with registers, in any syntax. */
#pragma once

#include "isa/statement.h"
#include "isa/x86/x86.h"

enum ha_x86_kind {
    HA_X86_OTHER,
    HA_X86_MOVE,
    HA_X86_ZERO_EXTEND,
    HA_X86_SIGN_EXTEND,
    HA_X86_WIDEN_AX, /* cdqe */
    HA_X86_LEA,
    HA_X86_ADD,
    HA_X86_SUBTRACT, /* like the next, it gives zero for one register twice */
    HA_X86_CANCEL,   /* xor */
    HA_X86_COMPARE,
    HA_X86_SHIFT_LEFT,
    HA_X86_SHIFT,    /* a count in a register must be in cl */
    HA_X86_MULTIPLY, /* with one operand it works on rdx:rax */
    HA_X86_STRING,   /* a prefix repeats it rcx times */
    HA_X86_BY_XMM0,  /* xmm0 is a further source */
    HA_X86_X87,
};

struct ha_x86_behaviour {
    uint8_t kind;           /* enum ha_x86_kind */
    uint8_t access;         /* enum ha_access */
    uint16_t reads, writes; /* general registers that it has no choice of, a bit each */
    uint8_t size;           /* in bytes, if the mnemonic tells that of its source; else 0 */
    uint8_t width;          /* the same for its destination */
};

struct ha_x86_behaviour ha_x86_behaviour_of(const struct ha_statement *statement);
