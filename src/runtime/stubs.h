/* Recognises short pieces of machine code by their shape, and takes out their operands. */
#pragma once

#include "runtime/memory.h"

enum { HA_MAX_STUB_HOPS = 8 };

enum ha_operand_form {
    HA_OPERAND_NONE,
    HA_OPERAND_WORD,        /* the 8 bytes that stand there */
    HA_OPERAND_X86_BRANCH,  /* the address that the 4 bytes there, which end an instruction, give */
    HA_OPERAND_X86_SLOT,    /* the word at that address */
    HA_OPERAND_A64_BRANCH,  /* the target of the b that stands there */
    HA_OPERAND_A64_LITERAL, /* the word that the ldr there loads */
    HA_OPERAND_A64_THIRD,   /* the third word from the address that the adr there takes */
};

struct ha_stub_operand {
    enum ha_operand_form form;
    uint8_t at; /* bytes from the start of the shape */
};

struct ha_stub_shape {
    enum ha_arch arch;
    /*
     * In hex: bytes for x86, where ".." is any byte, and words for AArch64, where the distance in a
     * branch, adr or literal load is ignored. On AArch64 a barrier may come first.
     */
    const char *code;
    int kind; /* for the table's owner */
    struct ha_stub_operand target, parameter;
};

struct ha_stub {
    int kind;
    uint64_t target, parameter;
    uint64_t target_slot; /* where the target is stored, or 0 if the code itself holds it */
};

/* Tries the shapes in order. False if there is none of them at `address`. */
bool ha_match_stub(const struct ha_memory *memory, const struct ha_stub_shape *shapes, size_t count,
                   uint64_t address, struct ha_stub *stub);
/* Where the code at `address` leads, if it does nothing but jump to other code. */
bool ha_follow_jump(const struct ha_memory *memory, uint64_t address, uint64_t *target);
/* Patches change a few bytes of a function; other code in its place changes most. */
bool ha_is_same_code(const uint8_t *a, const uint8_t *b, size_t size);
