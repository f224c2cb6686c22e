/*
 * An x86 instruction with its numbers left open. All instructions that start with the same
 * prefixes, opcode and register fields share one form, so Zydis is asked once for each.
 */
#pragma once

#include "isa/x86/x86.h"

#include <Zydis/Zydis.h>

enum { HA_X86_MAX_TOKENS = 32, HA_X86_MAX_NUMBERS = 3 };

/* Where a token's number is in the instruction's bytes, and how to write it. */
struct ha_x86_number {
    uint8_t token;
    uint8_t offset, size;
    uint8_t shift;       /* EVEX scales a short displacement */
    bool is_signed : 1;  /* extended and written with its sign */
    bool plus : 1;       /* it follows a register, so it has a sign even if positive */
    bool dollar : 1;     /* AT&T's mark of an immediate */
    bool relative : 1;   /* the reference is this far from the next instruction */
    bool is_target : 1;  /* the token shows the reference's address */
    bool drops_zero : 1; /* [rbp] has no encoding but [rbp+0] */
};

struct ha_x86_form {
    const char *mnemonic; /* NULL if it is `spelling` */
    const char *prefix;
    struct ha_x86_number numbers[HA_X86_MAX_NUMBERS];
    uint8_t size;
    uint8_t key_size; /* how many of the leading bytes decide the form */
    uint8_t token_count, number_count;
    uint8_t flow; /* enum ha_flow */
    uint8_t use;  /* enum ha_use */
    bool indirect, padding;
    char spelling[20];
    /* After the tokens comes one more for each number, as room for its text. */
    struct ha_token tokens[HA_X86_MAX_TOKENS + HA_X86_MAX_NUMBERS];
};

struct ha_x86_decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    enum ha_syntax syntax;
    bool size_is_implied; /* the memory operand, if any, needs no word or suffix for its size */
    const ZydisDecodedOperand *memory; /* or NULL */
    unsigned shown;                    /* how many operands are written out */
};

/* False if Zydis knows no instruction there. */
bool ha_x86_make_form(const struct ha_site *site, struct ha_x86_form *form);
/* Whether the bytes are the start of an instruction that needs more than there are. */
bool ha_x86_is_cut_short(const struct ha_site *site);
/* Sets the prefix and the mnemonic. One that spells out an operand takes it from `shown`. */
void ha_x86_name_form(struct ha_x86_decoded *decoded, struct ha_x86_form *form);
/* Makes the tokens and the numbers. */
void ha_x86_write_operands(const struct ha_x86_decoded *decoded, struct ha_x86_form *form);
