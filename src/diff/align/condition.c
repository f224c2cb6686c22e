/* The conditions of branches, and which is the opposite of which. */
#include "diff/align/form.h"

/* Each line is a condition and its opposite, in the spellings of all instruction sets. */
static const char *const conditions[][2] = {
    {"e z eq", "ne nz"},
    {"l nge lt", "ge nl"},
    {"g nle gt", "le ng"},
    {"b c nae ltu lo", "ae nb nc geu hs"},
    {"a nbe gtu hi", "be na leu ls"},
    {"cs", "cc"},
    {"s mi", "ns pl"},
    {"o vs os", "no vc oc"},
    {"p pe ps", "np po pc"},
    {"eqz", "nez"},
    {"ltz", "gez"},
    {"gtz", "lez"},
    {"cbz", "cbnz"},
    {"tbz", "tbnz"},
};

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
    ha_str_skip(&word, "c.");
    if (!ha_str_skip(&word, "b.") && !ha_str_skip(&word, "j"))
        ha_str_skip(&word, "b");
    word = ha_str_cut(&word, '.');
    for (size_t i = 0; i < 2 * HA_COUNT(conditions); i++) {
        if (is_among(word, conditions[i / 2][i % 2]))
            return (uint8_t)(i + 2);
    }
    return 0;
}
