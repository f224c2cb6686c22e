/* What the files about AArch64 share. */
#pragma once

#include "isa/descriptor.h"

enum { HA_AARCH64_FP = 29, HA_AARCH64_LR = 30, HA_AARCH64_SP = 31 };

void ha_aarch64_effect(const struct ha_statement *statement, struct ha_effect *effect);
void ha_aarch64_use(const struct ha_statement *statement, struct ha_register_use *use);
void ha_aarch64_respell(struct ha_spelling *spelling);
struct ha_encoding ha_aarch64_examine(const struct ha_site *site);

extern const struct ha_linking ha_aarch64_linking;
