/* The conditions of branches, and which is the opposite of which. */
#include "isa/descriptor.h"

static bool is_among(ha_str word, const char *list)
{
    for (ha_str rest = ha_str_of(list); rest.size;) {
        if (ha_str_same(ha_str_word(&rest), word))
            return true;
    }
    return false;
}

uint8_t ha_condition_of(const struct ha_instruction *row)
{
    char lower[12];
    size_t size = strlen(row->mnemonic);
    if (row->flow != HA_FLOW_BRANCH || size > sizeof lower)
        return 0;
    for (size_t i = 0; i < size; i++)
        lower[i] = ha_lower(row->mnemonic[i]);
    ha_str word = {lower, size};
    const struct ha_conditions *conditions = &ha_isa_of(row->arch)->conditions;
    for (const char *const *prefix = conditions->prefixes; prefix && *prefix; prefix++) {
        if (ha_str_skip(&word, *prefix))
            break;
    }
    word = ha_str_cut(&word, '.');
    for (size_t i = 0; conditions->opposites && conditions->opposites[i / 2][0]; i++) {
        if (is_among(word, conditions->opposites[i / 2][i % 2]))
            return (uint8_t)(i + 2);
    }
    return 0;
}
