/* A row taken apart, and the steps that the effects of all instruction sets are built from. */
#pragma once

#include "isa/operands.h"

struct ha_statement {
    const struct ha_instruction *row;
    enum ha_syntax syntax;
    ha_word mnemonic;
    struct ha_operands operands;
};

/* What an instruction does with the registers that it names outside addresses. */
enum ha_access {
    HA_UPDATES_FIRST, /* reads all and writes the first: safe to assume of what is unknown */
    HA_WRITES_FIRST,
    HA_READS_ALL,
    HA_WRITES_TWO,
    HA_WRITES_SECOND,
    HA_UPDATES_TWO,
    HA_UPDATES_ALL,
};

void ha_use_operands(const struct ha_statement *statement, enum ha_access access,
                     struct ha_register_use *use);
/* Registers that it uses without naming them, or has no choice of. */
void ha_use_fixed(ha_register_set reads, ha_register_set writes, struct ha_register_use *use);
/* Adds the base registers of "[x0, #8]!" and "[x0], #8" to what it writes. */
void ha_use_write_back(const struct ha_statement *statement, struct ha_register_use *use);
/* For what Go prints of every instruction set but x86. */
void ha_use_go(const struct ha_statement *statement, struct ha_register_use *use);

/* The first operand that is an address expression, or NULL. */
const struct ha_operand *ha_memory_operand_of(const struct ha_statement *statement);
/* Fills in all but the size and kind of the memory operand. The effect's pc must be set. */
void ha_read_address(const struct ha_statement *statement, const struct ha_operand *operand,
                     struct ha_effect *effect);
/* The size in bytes of the register that the operand names, or 0. */
unsigned ha_register_size(const struct ha_statement *statement, const struct ha_operand *operand);
/* A memory operand at the address that the row refers to: "ldr x0, 0x4006c8". */
void ha_read_literal(const struct ha_statement *statement, struct ha_effect *effect);

/*
 * These set the operation if the operands allow it. The effect's width must be set. An operand is a
 * general register, the zero register, the pc or a number.
 */
void ha_effect_set(struct ha_effect *effect, const struct ha_operand *to, uint64_t value);
void ha_effect_copy(struct ha_effect *effect, const struct ha_operand *to,
                    const struct ha_operand *from);
void ha_effect_add(struct ha_effect *effect, const struct ha_operand *to,
                   const struct ha_operand *left, const struct ha_operand *right, bool subtracts);
/* A multiply-add: the product counts as an index of which nothing is known. */
void ha_effect_add_product(struct ha_effect *effect, const struct ha_operand *to,
                           const struct ha_operand *addend);
void ha_effect_shift(struct ha_effect *effect, const struct ha_operand *to,
                     const struct ha_operand *from, const struct ha_operand *count);
void ha_effect_compare(struct ha_effect *effect, const struct ha_operand *left,
                       const struct ha_operand *right);
void ha_effect_load(struct ha_effect *effect, const struct ha_operand *to);
/* To the address that the row refers to. */
void ha_effect_set_address(struct ha_effect *effect, const struct ha_operand *to,
                           const struct ha_instruction *row);
