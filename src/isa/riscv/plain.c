/* The aliases of RISC-V on which GCC, GNU's objdump and LLVM disagree. */
#include "isa/riscv/riscv.h"
#include "isa/spelling.h"

/* GNU's objdump leaves out the "i" that the operands imply. */
ha_str ha_riscv_plain_mnemonic(const struct ha_instruction *row)
{
    static const struct {
        ha_name name;
        const char *plain;
    } with_number[] = {{"addi", "add"},   {"addiw", "addw"}, {"andi", "and"},   {"ori", "or"},
                       {"xori", "xor"},   {"slli", "sll"},   {"slliw", "sllw"}, {"srli", "srl"},
                       {"srliw", "srlw"}, {"srai", "sra"},   {"sraiw", "sraw"}, {"slti", "slt"},
                       {"sltiu", "sltu"}};
    ha_str name = ha_str_of(row->mnemonic);
    __auto_type found = HA_WORD_FIND(with_number, ha_word_of(name));
    return found ? ha_str_of(found->plain) : name;
}

/* clang-format off */
#define WITH_ZERO(name) {name, "_ zero _", name "z", "$0 $2"}
#define BRANCH_OF(name, plain) {name, "_ _ _", plain, "$1 $0 $2"}
#define TEST_OF(name, plain) {name, "_ _ _", plain, "$0 $2 $1"}
static const struct ha_alias aliases[] = {
    WITH_ZERO("beq"), WITH_ZERO("bne"), WITH_ZERO("blt"), WITH_ZERO("bge"), WITH_ZERO("bgt"),
    WITH_ZERO("ble"),
    BRANCH_OF("bgt", "blt"), BRANCH_OF("ble", "bge"), BRANCH_OF("bgtu", "bltu"),
    BRANCH_OF("bleu", "bgeu"),
    {"sgt", "_ _ zero", "sgtz", "$0 $1"}, {"slt", "_ _ zero", "sltz", "$0 $1"},
    TEST_OF("sgt", "slt"), TEST_OF("sgtu", "sltu"), TEST_OF("fgt.s", "flt.s"),
    TEST_OF("fgt.d", "flt.d"), TEST_OF("fge.s", "fle.s"), TEST_OF("fge.d", "fle.d"),
    {"jr", "ra", "ret", ""}, {"zext.b", "_ _", "andi", "$0 $1 255"},
    {"xori", "_ _ -1", "not", "$0 $1"}, {"sub", "_ zero _", "neg", "$0 $2"},
    {"subw", "_ zero _", "negw", "$0 $2"}, {"addiw", "_ _ 0", "sext.w", "$0 $1"},
    {"fmv.x.s", "_ _", "fmv.x.w", "$0 $1"}, {"fmv.s.x", "_ _", "fmv.w.x", "$0 $1"},
    {"csrsi", "_ _", "csrs", "$0 $1"}, {"csrci", "_ _", "csrc", "$0 $1"},
    {"csrwi", "_ _", "csrw", "$0 $1"}, {"fence", "iorw iorw", "fence", ""},
};
/* clang-format on */

void ha_riscv_respell(struct ha_spelling *spelling)
{
    enum { UPPER_SHIFT = 12, UPPER_MASK = 0xfffff };
    ha_spelling_start(spelling);
    ha_word name = ha_word_of_text(spelling->row->mnemonic);
    const char *plain = ha_apply_alias(spelling, &name, aliases, HA_COUNT(aliases));
    int64_t number;
    if (plain) {
        ha_spell_mnemonic(spelling, "%s", plain);
    } else if (ha_word_is(&name, "li") && ha_operand_number(&spelling->written.at[1], &number) &&
               number && number == (int32_t)number && number % (1 << UPPER_SHIFT) == 0) {
        ha_spell_mnemonic(spelling, "lui");
        ha_spell_operand(spelling, 1, "%u", (uint32_t)number >> UPPER_SHIFT & UPPER_MASK);
    }
}
