/* The aliases of AArch64 on which GCC, GNU's objdump and LLVM disagree. */
#include "isa/aarch64/aarch64.h"
#include "isa/arm/condition.h"
#include "isa/spelling.h"

/* clang-format off */
static const struct ha_alias aliases[] = {
    {"movk", "_ _ lsl0", "movk", "$0 $1"},
    {"sxtl", "_ _", "sshll", "$0 $1 #0"}, {"sxtl2", "_ _", "sshll2", "$0 $1 #0"},
    {"uxtl", "_ _", "ushll", "$0 $1 #0"}, {"uxtl2", "_ _", "ushll2", "$0 $1 #0"},
    {"bfi", "_ _ 0 _", "bfxil", "$0 $1 $2 $3"},
    {"ins", "_ _", "mov", "$0 $1"}, {"not", "_ _", "mvn", "$0 $1"},
    {"hint", "7", "xpaclri", ""}, {"hint", "25", "paciasp", ""}, {"hint", "29", "autiasp", ""},
    {"hint", "34", "bti", "c"}, {"hint", "36", "bti", "j"}, {"hint", "38", "bti", "jc"},
};
/* These mean the same with one source less and the opposite condition. */
static const struct ha_alias selections[] = {
    {"csneg", "_ _ $1 _", "cneg", "$0 $1 $3"}, {"csinv", "_ _ $1 _", "cinv", "$0 $1 $3"},
    {"csinc", "_ _ $1 _", "cinc", "$0 $1 $3"},
};
/* clang-format on */

static void spell_condition(struct ha_spelling *spelling, bool is_inverted)
{
    const struct ha_operand *last = &spelling->written.at[spelling->written.count - 1];
    ha_word word = ha_operand_word(last);
    uint8_t condition = ha_arm_condition(ha_word_str(&word));
    if (!condition || last->first->kind != HA_TOKEN_TEXT)
        return;
    ha_str name = ha_arm_condition_name(condition ^ is_inverted);
    if (!ha_str_same(name, ha_word_str(&word)))
        ha_spell_operand(spelling, spelling->count - 1, "%.*s", HA_STR_ARGS(name));
}

static void spell_as_word(struct ha_spelling *spelling, unsigned index)
{
    const struct ha_operand *operand = &spelling->written.at[index];
    if (operand->family <= HA_AARCH64_LR && ha_lower(operand->name->text[0]) == 'x')
        ha_spell_operand(spelling, index, "w%u", operand->family);
}

/* An assembler takes any number that it can encode by a shift, or by the opposite operation. */
static void spell_sum(struct ha_spelling *spelling, const ha_word *name)
{
    static const struct {
        ha_name name;
        const char *opposite;
        unsigned place; /* of the number */
    } sums[] = {{"add", "sub", 2},   {"sub", "add", 2}, {"adds", "subs", 2},
                {"subs", "adds", 2}, {"cmp", "cmn", 1}, {"cmn", "cmp", 1}};
    const struct ha_operands *written = &spelling->written;
    __auto_type sum = HA_WORD_FIND(sums, *name);
    int64_t number;
    if (!sum || !ha_is_general(written->at[0].family) ||
        !ha_operand_number(&written->at[sum->place], &number) || number != (int32_t)number)
        return;
    if (written->count == sum->place + 2) {
        ha_word shift = ha_operand_word(&written->at[sum->place + 1]);
        if (!ha_word_is(&shift, "lsl12"))
            return;
        spelling->count--;
        ha_spell_operand(spelling, sum->place, "#%lld", (long long)number * 4096);
    } else if (number < 0) {
        ha_spell_mnemonic(spelling, "%s", sum->opposite);
        ha_spell_operand(spelling, sum->place, "#%lld", -(long long)number);
    }
}

/* A move between a lane and a whole register of its size. */
static bool moves_lane(const ha_word *name, const struct ha_operands *written)
{
    if (ha_word_is(name, "umov"))
        return ha_operand_says(&written->at[1], ".s") || ha_operand_says(&written->at[1], ".d");
    return ha_word_is(name, "dup") && written->at[0].end - written->at[0].first == 1;
}

void ha_aarch64_respell(struct ha_spelling *spelling)
{
    ha_spelling_start(spelling);
    const struct ha_operands *written = &spelling->written;
    ha_word name = ha_word_of_text(spelling->row->mnemonic);
    int64_t bit;
    if (!written->count)
        return;
    ha_spell_out_ranges(spelling);
    spell_sum(spelling, &name);
    const char *selection = ha_apply_alias(spelling, &name, selections, HA_COUNT(selections));
    spell_condition(spelling, selection);
    const char *plain =
        selection ? selection : ha_apply_alias(spelling, &name, aliases, HA_COUNT(aliases));
    if (plain) {
        ha_spell_mnemonic(spelling, "%s", plain);
    } else if (ha_word_starts(&name, "ldur") || ha_word_starts(&name, "stur")) {
        ha_spell_mnemonic(spelling, "%.2s%s", name.text, name.text + 3);
    } else if (ha_word_is(&name, "prfum")) {
        ha_spell_mnemonic(spelling, "prfm");
    } else if (ha_word_is(&name, "uxtw") && written->count == 2) {
        ha_spell_mnemonic(spelling, "mov");
        spell_as_word(spelling, 0);
    } else if (moves_lane(&name, written)) {
        ha_spell_mnemonic(spelling, "mov");
    } else if (name.text[0] == 'f') {
        ha_spell_real(spelling, written->count - 1);
    } else if ((ha_word_is(&name, "tbz") || ha_word_is(&name, "tbnz")) &&
               ha_operand_number(&written->at[1], &bit) && bit < 32) {
        spell_as_word(spelling, 0);
    }
}
