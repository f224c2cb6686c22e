/* What the files about RISC-V share. */
#pragma once

#include "isa/descriptor.h"

enum {
    HA_RISCV_RA = 1,
    HA_RISCV_SP = 2,
    HA_RISCV_GP = 3,
    HA_RISCV_TP = 4,
    HA_RISCV_T1 = 6,
    HA_RISCV_FP = 8,
    HA_RISCV_V0 = 96
};

/* Without the "c." of a compressed instruction. */
static inline ha_word ha_riscv_stem(const ha_word *mnemonic)
{
    return ha_word_starts(mnemonic, "c.") ? ha_word_of(ha_str_of(mnemonic->text + 2)) : *mnemonic;
}

void ha_riscv_effect(const struct ha_statement *statement, struct ha_effect *effect);
void ha_riscv_use(const struct ha_statement *statement, struct ha_register_use *use);
ha_str ha_riscv_plain_mnemonic(const struct ha_instruction *row);
void ha_riscv_respell(struct ha_spelling *spelling);
struct ha_encoding ha_riscv_examine(const struct ha_site *site);

extern const struct ha_linking ha_riscv_linking;
