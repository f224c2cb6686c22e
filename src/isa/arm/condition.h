/* The condition codes that Arm and AArch64 mnemonics end in. */
#pragma once

#include "base/str.h"

#define HA_ARM_CONDITION_NAMES "eqnecscchslomiplvsvchilsgeltgtle"

/* For the two letters of a condition that may fail; else 0. Opposites differ in the lowest bit. */
static inline uint8_t ha_arm_condition(ha_str text)
{
    static const char conditions[] = HA_ARM_CONDITION_NAMES;
    for (size_t i = 0; text.size == 2 && conditions[i]; i += 2) {
        if (conditions[i] == text.data[0] && conditions[i + 1] == text.data[1])
            return (uint8_t)(i / 2 + 2);
    }
    return 0;
}

/* "hs" and "lo" also for "cs" and "cc"; nothing for 0. */
static inline ha_str ha_arm_condition_name(unsigned condition)
{
    size_t index = condition - 2 + (condition / 2 == 2 ? 2 : 0);
    return condition ? (ha_str){&HA_ARM_CONDITION_NAMES[2 * index], 2} : ha_str_of("");
}

/* For struct ha_conditions. */
#define HA_ARM_CONDITIONS                                                                     \
    {"eq", "ne"}, {"lt", "ge"}, {"gt", "le"}, {"lo cc", "hs cs"}, {"hi", "ls"}, {"mi", "pl"}, \
        {"vs", "vc"}, {"cbz", "cbnz"},                                                        \
    {                                                                                         \
        "tbz", "tbnz"                                                                         \
    }
