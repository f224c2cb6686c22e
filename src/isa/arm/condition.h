/* The condition codes that Arm and AArch64 mnemonics end in. */
#pragma once

#include "base/str.h"

/* Whether the text is the two letters of a condition that may fail. */
static inline bool ha_arm_is_condition(ha_str text)
{
    static const char conditions[] = "eqnecshscclomiplvsvchilsgeltgtle";
    for (size_t i = 0; text.size == 2 && conditions[i]; i += 2) {
        if (conditions[i] == text.data[0] && conditions[i + 1] == text.data[1])
            return true;
    }
    return false;
}

/* For struct ha_conditions. */
#define HA_ARM_CONDITIONS                                                               \
    {"eq", "ne"}, {"lt", "ge"}, {"gt", "le"}, {"lo", "hs"}, {"hi", "ls"}, {"cs", "cc"}, \
        {"mi", "pl"}, {"vs", "vc"}, {"cbz", "cbnz"},                                    \
    {                                                                                   \
        "tbz", "tbnz"                                                                   \
    }
