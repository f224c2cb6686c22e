/* What the files about Arm, Thumb and Cortex-M share. */
#pragma once

#include "isa/descriptor.h"

enum { HA_ARM_SP = 13, HA_ARM_LR = 14 };

/* "addseq.w" is the stem "add", which sets the flags, under a condition. */
struct ha_arm_mnemonic {
    ha_word stem;
    uint8_t conditional; /* by ha_arm_condition() */
    bool is_known;       /* if not, the stem may still end in a condition */
};

/* Unknown mnemonics lose only what follows a dot. */
struct ha_arm_mnemonic ha_arm_split(const ha_word *mnemonic);

void ha_arm_effect(const struct ha_statement *statement, struct ha_effect *effect);
void ha_arm_use(const struct ha_statement *statement, struct ha_register_use *use);
void ha_arm_respell(struct ha_spelling *spelling);
struct ha_encoding ha_arm_examine(const struct ha_site *site);
struct ha_encoding ha_thumb_examine(const struct ha_site *site);

extern const struct ha_linking ha_arm_linking, ha_cortex_m_linking;
