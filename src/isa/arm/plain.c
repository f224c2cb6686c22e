/*
 * The aliases of Arm and Thumb on which GCC, GNU's objdump and LLVM disagree. Which encoding a row
 * has is left to its size.
 */
#include "isa/arm/arm.h"
#include "isa/arm/condition.h"
#include "isa/spelling.h"

#include <math.h>

/* clang-format off */
#define OF_THREE(name) {name, "_ _", name, "$0 $0 $1"}
static const struct ha_alias aliases[] = {
    OF_THREE("add"), OF_THREE("sub"), OF_THREE("adc"), OF_THREE("sbc"), OF_THREE("and"),
    OF_THREE("orr"), OF_THREE("eor"), OF_THREE("bic"), OF_THREE("lsl"), OF_THREE("lsr"),
    OF_THREE("asr"), OF_THREE("ror"), OF_THREE("rsb"),
    {"mul", "_ _", "mul", "$0 $1 $0"}, {"add", "_ sp $0", "add", "$0 $0 $1"},
    {"addw", "_ _ _", "add", "$0 $1 $2"}, {"subw", "_ _ _", "sub", "$0 $1 $2"},
    {"neg", "_ _", "rsb", "$0 $1 #0"}, {"mov", "_ _ rrx", "rrx", "$0 $1"},
    {"ldm", "sp! _", "pop", "$1"}, {"ldmia", "sp! _", "pop", "$1"}, {"ldmfd", "sp! _", "pop", "$1"},
    {"stmdb", "sp! _", "push", "$1"}, {"stmfd", "sp! _", "push", "$1"},
    {"ldmia", "_ _", "ldm", "$0 $1"}, {"ldmfd", "_ _", "ldm", "$0 $1"},
    {"stmia", "_ _", "stm", "$0 $1"},
    {"vldm", "sp! _", "vpop", "$1"}, {"vldmia", "sp! _", "vpop", "$1"},
    {"vstmdb", "sp! _", "vpush", "$1"},
    {"vldm", "_ _", "vldmia", "$0 $1"}, {"vstm", "_ _", "vstmia", "$0 $1"},
};
/* clang-format on */

/* "addseq.w" has the stem "add", the flag "s", the condition "eq" and the type ".w". */
struct parts {
    ha_word stem;
    ha_str flag, condition, type;
};

static struct parts parts_of(const ha_word *mnemonic)
{
    struct ha_arm_mnemonic split = ha_arm_split(mnemonic);
    ha_str whole = ha_word_str(mnemonic);
    struct parts parts = {split.stem, .type = ha_str_from(whole, ha_str_find(whole, "."))};
    whole.size -= parts.type.size;
    uint8_t condition = split.conditional;
    if (!split.is_known && whole.size > 3) {
        condition = ha_arm_condition(ha_str_from(whole, whole.size - 2));
        parts.stem = ha_word_of(ha_str_slice(whole, 0, whole.size - (condition ? 2 : 0)));
    }
    parts.flag = ha_str_slice(whole, strlen(parts.stem.text), whole.size - (condition ? 2 : 0));
    parts.condition = ha_arm_condition_name(condition);
    return parts;
}

static bool type_says_nothing(const struct parts *parts)
{
    static const ha_name sized_by_registers[] = {"vldr", "vstr",   "vpush",  "vpop",  "vldm",
                                                 "vstm", "vldmia", "vstmia", "vstmdb"};
    return ha_str_is(parts->type, ".w") || ha_str_is(parts->type, ".n") ||
           ((ha_str_is(parts->type, ".32") || ha_str_is(parts->type, ".64")) &&
            HA_WORD_IN(sized_by_registers, parts->stem));
}

/* "mov r0, r1, lsl #2" */
static void spell_shift(struct ha_spelling *spelling, ha_word *stem)
{
    static const ha_name shifts[] = {"lsl", "lsr", "asr", "ror"};
    ha_word operand = ha_operand_word(&spelling->written.at[2]);
    ha_word shift = ha_word_of(ha_str_slice(ha_word_str(&operand), 0, 3));
    if (!HA_WORD_IN(shifts, shift) || !operand.text[3])
        return;
    *stem = shift;
    ha_spell_operand(spelling, 2, "%s", operand.text + 3);
}

/* "ldr r4, [sp], #4" and "str r4, [sp, #-4]!" */
static void spell_single_push(struct ha_spelling *spelling, ha_word *stem)
{
    static const struct ha_alias singles[] = {{"ldr", "_ [sp] 4", "pop", "$0"},
                                              {"str", "_ [sp,-4]!", "push", "$0"},
                                              {"str", "_ [sp,-0x4]!", "push", "$0"}};
    const char *plain = ha_apply_alias(spelling, stem, singles, HA_COUNT(singles));
    if (!plain)
        return;
    *stem = ha_word_of_text(plain);
    ha_spell_operand(spelling, 0, "{%s}", ha_operand_word(&spelling->written.at[0]).text);
}

/* The second register of a pair goes without saying. */
static void spell_pair(struct ha_spelling *spelling)
{
    const struct ha_operands *written = &spelling->written;
    if (written->count > 3 || written->at[1].name || written->at[0].family >= HA_ARM_LR)
        return;
    ha_pick_operands(spelling, written->count == 3 ? "$0 $0 $1 $2" : "$0 $0 $1");
    ha_spell_operand(spelling, 1, "r%u", written->at[0].family + 1u);
}

/* For a scalar vmov, GNU's objdump prints the eight bits that encode the number. */
static void spell_real(struct ha_spelling *spelling, const struct parts *parts)
{
    const struct ha_operands *written = &spelling->written;
    int64_t bits;
    if (ha_spell_real(spelling, written->count - 1) || !ha_word_is(&parts->stem, "vmov") ||
        !written->at[0].name || !ha_operand_number(&written->at[1], &bits) || bits >> 8)
        return;
    if (ha_str_is(parts->type, ".f64") || ha_lower(written->at[0].name->text[0]) == 's')
        ha_spell_real_as(spelling, 1,
                         ldexp((double)((bits & 0x80 ? -1 : 1) * (16 + (bits & 15))),
                               (int)((bits >> 4 & 7) ^ 4) - 7));
}

/* GNU's objdump writes "mrc 15, 0, r2, cr13, cr0, {3}" for "mrc p15, #0, r2, c13, c0, #3". */
static void spell_coprocessor(struct ha_spelling *spelling)
{
    for (unsigned i = 0; i < spelling->count; i++) {
        ha_word word = ha_operand_word(&spelling->written.at[i]);
        ha_str number = ha_str_of(word.text + strspn(word.text, "{pc"));
        uint64_t value;
        ha_str_skip(&number, "r");
        if (strchr("{pc", word.text[0]) && ha_str_number(&number, 10, &value))
            ha_spell_operand(spelling, i, "#%u", (unsigned)value);
    }
}

static void spell_operands(struct ha_spelling *spelling, struct parts *parts)
{
    const struct ha_operands *written = &spelling->written;
    ha_word *stem = &parts->stem;
    ha_spell_out_ranges(spelling);
    const char *plain = ha_apply_alias(spelling, stem, aliases, HA_COUNT(aliases));
    if (plain) {
        *stem = ha_word_of_text(plain);
    } else if (ha_word_is(stem, "mov") && written->count == 3) {
        spell_shift(spelling, stem);
    } else if ((ha_word_is(stem, "ldrd") || ha_word_is(stem, "strd")) && written->count > 1) {
        spell_pair(spelling);
    } else if (ha_str_starts(parts->type, ".f")) {
        spell_real(spelling, parts);
    } else if (ha_word_is(stem, "mrc") || ha_word_is(stem, "mcr")) {
        spell_coprocessor(spelling);
    } else if (ha_word_starts(stem, "it")) {
        ha_word word = ha_operand_word(&written->at[0]);
        ha_str name = ha_arm_condition_name(ha_arm_condition(ha_word_str(&word)));
        if (name.size)
            ha_spell_operand(spelling, 0, "%.*s", HA_STR_ARGS(name));
    } else {
        spell_single_push(spelling, stem);
    }
}

void ha_arm_respell(struct ha_spelling *spelling)
{
    ha_word mnemonic = ha_word_of_text(spelling->row->mnemonic);
    if (strlen(spelling->row->mnemonic) >= sizeof mnemonic.text)
        return;
    struct parts parts = parts_of(&mnemonic);
    ha_spelling_start(spelling);
    if (type_says_nothing(&parts))
        parts.type.size = 0;
    if (spelling->count)
        spell_operands(spelling, &parts);
    ha_spell_mnemonic(spelling, "%s%.*s%.*s%.*s", parts.stem.text, HA_STR_ARGS(parts.flag),
                      HA_STR_ARGS(parts.condition), HA_STR_ARGS(parts.type));
}
