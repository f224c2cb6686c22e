/* What the relocation types of object files mean, for every instruction set. */
#pragma once

#include "image/elf/file.h"
#include "model/reference.h"

/* S is the symbol, A the addend, P the place, GOT the table and G the symbol's cell in it. */
enum ha_formula {
    HA_FORMULA_OTHER,         /* refers to S + A, in a way that gives no address, as TLS does */
    HA_FORMULA_HINT,          /* refers to nothing */
    HA_FORMULA_ABSOLUTE,      /* S + A */
    HA_FORMULA_FROM_PLACE,    /* S + A - P */
    HA_FORMULA_FROM_GOT,      /* S + A - GOT */
    HA_FORMULA_CELL,          /* G + A - P, or a part of G */
    HA_FORMULA_CELL_FROM_GOT, /* G + A - GOT */
    HA_FORMULA_ADD,           /* what is there + S + A */
    HA_FORMULA_SUBTRACT,      /* what is there - S - A */
    HA_FORMULA_LOW_PART,      /* RISC-V: finishes the relocation that is at S */
};

/* Where the result goes, which is also where a relocation without an addend keeps it. */
enum ha_field {
    HA_FIELD_INSTRUCTION = 0,
    /* 1 to 8: an integer of that many bytes */
    HA_FIELD_ARM_BRANCH = 9,
    HA_FIELD_ARM_MOVE,
    HA_FIELD_THUMB_BRANCH,
    HA_FIELD_THUMB_MOVE,
    HA_FIELD_RISCV_CALL, /* an auipc and the jalr after it */
};

struct ha_relocation_kind {
    uint16_t first_type, last_type;
    uint8_t formula; /* enum ha_formula */
    uint8_t field;   /* enum ha_field */
    uint8_t use;     /* enum ha_use; on x86 the instruction tells instead */
};

struct ha_relocation_kind ha_relocation_kind_of(const struct ha_elf_file *file, uint32_t type);

/* `place` starts at the relocated bytes. That of an Arm branch comes without the pipeline's bias.
 */
int64_t ha_relocation_addend(const struct ha_relocation *relocation, struct ha_relocation_kind kind,
                             struct ha_cursor place);

struct ha_relocation_terms {
    uint64_t symbol, place, got, cell;
};

/* Applies a relocation of an integer to `size` bytes at `bytes`. False if it is of another kind. */
bool ha_relocation_apply(const struct ha_elf_file *file, const struct ha_relocation *relocation,
                         struct ha_relocation_terms terms, uint8_t *bytes, size_t size);

static inline bool ha_field_is_integer(unsigned field)
{
    return field >= 1 && field <= 8;
}

/* From a 32-bit branch to its target. Thumb's first halfword is the low half of `bits`. */
int64_t ha_arm_branch_distance(uint32_t bits);
int64_t ha_thumb_branch_distance(uint32_t bits);

/* The operand of a Thumb movw or movt, whose first halfword is the low half of `bits`. */
static inline uint32_t ha_thumb_move_immediate(uint32_t bits)
{
    return (bits & 0xf) << 12 | (bits >> 10 & 1) << 11 | (bits >> 28 & 7) << 8 |
           (bits >> 16 & 0xff);
}
