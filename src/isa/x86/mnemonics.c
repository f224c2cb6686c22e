/* Spells the prefix and mnemonic of a decoded x86 instruction as objdump does. */
#include "isa/x86/form.h"

#include <stdio.h>

#define M(name) ZYDIS_MNEMONIC_##name

struct respelling {
    ZydisMnemonic mnemonic;
    const char *text;
};

#define CONDITION(zydis, usual)                             \
    {M(J##zydis), "j" usual}, {M(SET##zydis), "set" usual}, \
    {                                                       \
        M(CMOV##zydis), "cmov" usual                        \
    }

static const struct respelling usual_names[] = {
    CONDITION(Z, "e"),   CONDITION(NZ, "ne"), CONDITION(NB, "ae"),
    CONDITION(NBE, "a"), CONDITION(NL, "ge"), CONDITION(NLE, "g"),
};

static const struct respelling att_names[] = {
    {M(CBW), "cbtw"},    {M(CWDE), "cwtl"},   {M(CDQE), "cltq"},     {M(CWD), "cwtd"},
    {M(CDQ), "cltd"},    {M(CQO), "cqto"},    {M(STOSD), "stosl"},   {M(LODSD), "lodsl"},
    {M(SCASD), "scasl"}, {M(INSD), "insl"},   {M(OUTSD), "outsl"},   {M(PUSHFD), "pushfl"},
    {M(POPFD), "popfl"}, {M(IRETD), "iretl"}, {M(PUSHAD), "pushal"}, {M(POPAD), "popal"},
};

/* AT&T swaps these where the result goes to another register than st(0). */
static const struct respelling att_reversed[] = {
    {M(FSUB), "fsubr"}, {M(FSUBR), "fsub"}, {M(FSUBP), "fsubrp"}, {M(FSUBRP), "fsubp"},
    {M(FDIV), "fdivr"}, {M(FDIVR), "fdiv"}, {M(FDIVP), "fdivrp"}, {M(FDIVRP), "fdivp"},
};

static const char *respell(const struct respelling *table, size_t count, ZydisMnemonic mnemonic,
                           const char *otherwise)
{
    for (size_t i = 0; i < count; i++) {
        if (table[i].mnemonic == mnemonic)
            return table[i].text;
    }
    return otherwise;
}

#define RESPELL(table, mnemonic, otherwise) respell(table, HA_COUNT(table), mnemonic, otherwise)

static const char *prefix_of(const ZydisDecodedInstruction *instruction)
{
    static const struct {
        ZydisInstructionAttributes all_of;
        const char *text;
    } prefixes[] = {
        {ZYDIS_ATTRIB_HAS_XACQUIRE | ZYDIS_ATTRIB_HAS_LOCK, "xacquire lock"},
        {ZYDIS_ATTRIB_HAS_XRELEASE | ZYDIS_ATTRIB_HAS_LOCK, "xrelease lock"},
        {ZYDIS_ATTRIB_HAS_NOTRACK | ZYDIS_ATTRIB_HAS_BND, "notrack bnd"},
        {ZYDIS_ATTRIB_HAS_XACQUIRE, "xacquire"},
        {ZYDIS_ATTRIB_HAS_XRELEASE, "xrelease"},
        {ZYDIS_ATTRIB_HAS_LOCK, "lock"},
        {ZYDIS_ATTRIB_HAS_REP, "rep"},
        {ZYDIS_ATTRIB_HAS_REPE, "repz"},
        {ZYDIS_ATTRIB_HAS_REPNE, "repnz"},
        {ZYDIS_ATTRIB_HAS_NOTRACK, "notrack"},
        {ZYDIS_ATTRIB_HAS_BND, "bnd"},
    };
    for (size_t i = 0; i < HA_COUNT(prefixes); i++) {
        if ((instruction->attributes & prefixes[i].all_of) == prefixes[i].all_of)
            return prefixes[i].text;
    }
    return NULL;
}

static void spell(struct ha_x86_form *form, const char *first, const char *second,
                  const char *third)
{
    snprintf(form->spelling, sizeof form->spelling, "%s%s%s", first, second, third);
    form->mnemonic = NULL;
}

/* "cmpps xmm0, xmm1, 1" is written "cmpltps xmm0, xmm1". */
static bool spell_predicate(struct ha_x86_decoded *decoded, struct ha_x86_form *form)
{
    static const char *const predicates[] = {
        "eq",    "lt",     "le",     "unord",    "neq",    "nlt",    "nle",    "ord",
        "eq_uq", "nge",    "ngt",    "false",    "neq_oq", "ge",     "gt",     "true",
        "eq_os", "lt_oq",  "le_oq",  "unord_s",  "neq_us", "nlt_uq", "nle_uq", "ord_s",
        "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq",  "gt_oq",  "true_us"};
    static const struct {
        const char *stem;
        uint32_t named; /* a bit for each predicate that has a name */
    } stems[] = {{"cmp", 0xff}, {"vcmp", 0xffffffff}, {"vpcmp", 0x77}};
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    if (decoded->shown < 3 || !instruction->raw.imm[0].size)
        return false;
    for (size_t i = 0; i < HA_COUNT(stems); i++) {
        ha_str type = ha_str_of(form->mnemonic);
        if (!ha_str_skip(&type, stems[i].stem) || type.size > 2)
            continue;
        uint64_t predicate = instruction->raw.imm[0].value.u;
        form->key_size = form->size;
        if (predicate >= 32 || !(stems[i].named >> predicate & 1))
            return false;
        spell(form, stems[i].stem, predicates[predicate], type.data);
        decoded->shown--;
        return true;
    }
    return false;
}

static const char *integer_suffix(unsigned bits)
{
    return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : bits == 64 ? "q" : "";
}

static const char *x87_suffix(const ZydisDecodedOperand *memory)
{
    switch (memory->element_type) {
    case ZYDIS_ELEMENT_TYPE_FLOAT32:
        return "s";
    case ZYDIS_ELEMENT_TYPE_FLOAT64:
        return "l";
    case ZYDIS_ELEMENT_TYPE_FLOAT80:
        return "t";
    default:
        return memory->size == 16 ? "s" : memory->size == 32 ? "l" : memory->size == 64 ? "ll" : "";
    }
}

/* What AT&T adds to a mnemonic whose registers do not tell the size of its memory operand. */
static const char *att_suffix(const struct ha_x86_decoded *decoded, const char *name)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    unsigned bits = decoded->memory->size;
    if (name[0] == 'f')
        return strstr(name, "cw") || strstr(name, "sw") ? "" : x87_suffix(decoded->memory);
    if (strstr(name, "si2s"))
        return integer_suffix(bits);
    if (ha_str_starts(ha_str_of(name), "vcvt") || ha_str_starts(ha_str_of(name), "vfpclassp"))
        return bits == 256 ? "y" : bits == 512 ? "z" : "";
    bool is_sized = (instruction->operand_width == bits || strcmp(name, "crc32") == 0) &&
                    instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
                    instruction->meta.category != ZYDIS_CATEGORY_SETCC && !strstr(name, "mxcsr");
    for (unsigned i = 0; i < decoded->shown; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value > ZYDIS_REGISTER_R15)
            is_sized = false;
    }
    return is_sized ? integer_suffix(bits) : "";
}

static void spell_att(const struct ha_x86_decoded *decoded, struct ha_x86_form *form)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    const ZydisDecodedOperand *operands = decoded->operands;
    ZydisMnemonic mnemonic = instruction->mnemonic;
    form->mnemonic = RESPELL(att_names, mnemonic, form->mnemonic);
    if (!decoded->memory && (instruction->opcode == 0xdc || instruction->opcode == 0xde))
        form->mnemonic = RESPELL(att_reversed, mnemonic, form->mnemonic);
    if (mnemonic == M(MOVZX) || mnemonic == M(MOVSX) ||
        (mnemonic == M(MOVSXD) && operands[0].size == 64))
        spell(form, mnemonic == M(MOVZX) ? "movz" : "movs", integer_suffix(operands[1].size),
              integer_suffix(operands[0].size));
    else if ((mnemonic == M(MOVSD) || mnemonic == M(CMPSD)) && !decoded->shown)
        form->mnemonic = mnemonic == M(MOVSD) ? "movsl" : "cmpsl";
    else if (instruction->raw.imm[0].size == 64 || instruction->raw.disp.size == 64)
        form->mnemonic = "movabs";
    else if (instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        spell(form, "l", form->mnemonic, "");
    else if (!decoded->size_is_implied)
        spell(form, form->mnemonic, att_suffix(decoded, form->mnemonic), "");
}

void ha_x86_name_form(struct ha_x86_decoded *decoded, struct ha_x86_form *form)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    ZydisMnemonic mnemonic = instruction->mnemonic;
    form->prefix = prefix_of(instruction);
    form->mnemonic = RESPELL(usual_names, mnemonic, ZydisMnemonicGetString(mnemonic));
    if (spell_predicate(decoded, form))
        return;
    if (decoded->syntax == HA_SYNTAX_ATT)
        spell_att(decoded, form);
    else if (mnemonic == M(RET) && instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        form->mnemonic = "retf";
}
