/* Writes Zydis's operands as tokens, in Intel, MASM or AT&T syntax. */
#include "isa/x86/form.h"

struct writer {
    const struct ha_x86_decoded *decoded;
    const ZydisDecodedInstruction *instruction;
    struct ha_x86_form *form;
    bool att;
    bool in_memory;
    uint8_t operand;
};

static void put(struct writer *writer, enum ha_token_kind kind, const char *text, uint64_t value)
{
    if (writer->form->token_count < HA_X86_MAX_TOKENS)
        writer->form->tokens[writer->form->token_count++] = (struct ha_token){
            text, value, (uint32_t)strlen(text), kind, writer->operand, writer->in_memory};
}

static void put_text(struct writer *writer, const char *text)
{
    put(writer, HA_TOKEN_TEXT, text, 0);
}

static void put_number(struct writer *writer, enum ha_token_kind kind, struct ha_x86_number number)
{
    struct ha_x86_form *form = writer->form;
    if (form->number_count == HA_X86_MAX_NUMBERS || form->token_count == HA_X86_MAX_TOKENS)
        return;
    number.token = form->token_count;
    form->numbers[form->number_count++] = number;
    put(writer, kind, "", 0);
}

/* clang-format off */
#define FIRST_EIGHT(before, after)                                              \
    "%" before "0" after, "%" before "1" after, "%" before "2" after, "%" before "3" after, \
    "%" before "4" after, "%" before "5" after, "%" before "6" after, "%" before "7" after
#define SECOND_EIGHT(before, after)                                             \
    "%" before "8" after, "%" before "9" after, "%" before "10" after, "%" before "11" after, \
    "%" before "12" after, "%" before "13" after, "%" before "14" after, "%" before "15" after
#define SIXTEEN(name) FIRST_EIGHT(name, ""), SECOND_EIGHT(name, "")
#define THIRTY_TWO(name) \
    SIXTEEN(name), "%" name "16", "%" name "17", "%" name "18", "%" name "19", \
    FIRST_EIGHT(name "2", ""), "%" name "28", "%" name "29", "%" name "30", "%" name "31"
#define GENERAL(before, after)                                                  \
    "%" before "ax", "%" before "cx", "%" before "dx", "%" before "bx",         \
    "%" before "sp", "%" before "bp", "%" before "si", "%" before "di", SECOND_EIGHT("r", after)

/* In AT&T syntax; the others leave out the first character. */
static const char register_names[ZYDIS_REGISTER_MAX_VALUE + 1][8] = {
    [ZYDIS_REGISTER_AL] = "%al", "%cl", "%dl", "%bl", "%ah", "%ch", "%dh", "%bh",
                          "%spl", "%bpl", "%sil", "%dil", SECOND_EIGHT("r", "b"),
    [ZYDIS_REGISTER_AX] = GENERAL("", "w"),
    [ZYDIS_REGISTER_EAX] = GENERAL("e", "d"),
    [ZYDIS_REGISTER_RAX] = GENERAL("r", ""),
    [ZYDIS_REGISTER_ST0] = FIRST_EIGHT("st(", ")"),
    [ZYDIS_REGISTER_MM0] = FIRST_EIGHT("mm", ""),
    [ZYDIS_REGISTER_XMM0] = THIRTY_TWO("xmm"),
    [ZYDIS_REGISTER_YMM0] = THIRTY_TWO("ymm"),
    [ZYDIS_REGISTER_ZMM0] = THIRTY_TWO("zmm"),
    [ZYDIS_REGISTER_TMM0] = FIRST_EIGHT("tmm", ""),
    [ZYDIS_REGISTER_EIP] = "%eip", "%rip",
    [ZYDIS_REGISTER_ES] = "%es", "%cs", "%ss", "%ds", "%fs", "%gs",
    [ZYDIS_REGISTER_CR0] = SIXTEEN("cr"),
    [ZYDIS_REGISTER_DR0] = SIXTEEN("dr"),
    [ZYDIS_REGISTER_K0] = FIRST_EIGHT("k", ""),
    [ZYDIS_REGISTER_BND0] = "%bnd0", "%bnd1", "%bnd2", "%bnd3",
};
/* clang-format on */

static void put_register(struct writer *writer, ZydisRegister zydis)
{
    const char *name = register_names[zydis][0] ? register_names[zydis] + !writer->att
                                                : ZydisRegisterGetString(zydis);
    struct ha_register found;
    if (ha_register_find(HA_ARCH_X86_64, HA_SYNTAX_INTEL, ha_str_of(name), &found))
        put(writer, HA_TOKEN_REGISTER, name, found.family);
    else
        put_text(writer, name);
}

static void put_immediate(struct writer *writer, const ZydisDecodedOperand *operand)
{
    /* The 1 of a shift, and the selector that shares a byte with a register. */
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_NONE ||
        operand->encoding == ZYDIS_OPERAND_ENCODING_IS4) {
        static const char *const digits[] = {"$0", "$1", "$2", "$3"};
        put(writer, HA_TOKEN_IMMEDIATE, digits[operand->imm.value.u & 3] + !writer->att,
            operand->imm.value.u & 3);
        return;
    }
    bool second = operand->id && operand[-1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    const struct ZydisDecodedInstructionRawImm_ *raw = &writer->instruction->raw.imm[second];
    struct ha_x86_number number = {.offset = raw->offset, .size = raw->size / 8};
    if (raw->is_relative) {
        number.is_signed = number.relative = number.is_target = true;
        writer->form->use = HA_USE_BRANCH;
    } else {
        number.is_signed = raw->is_signed && raw->size < writer->instruction->operand_width;
        number.dollar = writer->att;
    }
    put_number(writer, raw->is_relative ? HA_TOKEN_ADDRESS : HA_TOKEN_IMMEDIATE, number);
}

static void put_far_pointer(struct writer *writer)
{
    for (int i = 1; i >= 0; i--) {
        const struct ZydisDecodedInstructionRawImm_ *raw = &writer->instruction->raw.imm[i];
        put_number(writer, HA_TOKEN_IMMEDIATE,
                   (struct ha_x86_number){
                       .offset = raw->offset, .size = raw->size / 8, .dollar = writer->att});
        if (i)
            put_text(writer, writer->att ? ", " : ":");
    }
}

static bool shows_segment(const struct writer *writer)
{
    return (writer->instruction->attributes & ZYDIS_ATTRIB_HAS_SEGMENT) && !writer->form->padding;
}

static void put_displacement(struct writer *writer, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    const struct ZydisDecodedInstructionRawDisp_ *raw = &writer->instruction->raw.disp;
    if (!raw->size)
        return;
    bool has_register = memory->base || memory->index;
    struct ha_x86_number number = {
        .offset = raw->offset,
        .size = raw->size / 8,
        .is_signed = memory->base || (writer->instruction->address_width == 64 && raw->size < 64),
        .plus = has_register && !writer->att,
        .relative = memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP,
        .drops_zero = raw->size == 8};
    if (raw->size == 8 && writer->instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) {
        writer->form->key_size = writer->form->size; /* a zero would not tell the scale */
        number.shift = raw->value ? (uint8_t)__builtin_ctzll(memory->disp.value / raw->value) : 0;
    }
    bool is_address = number.relative || (!has_register && !shows_segment(writer));
    if (is_address && writer->form->indirect)
        writer->form->use = HA_USE_CELL;
    else if (is_address)
        writer->form->use = memory->type == ZYDIS_MEMOP_TYPE_AGEN ? HA_USE_VALUE : HA_USE_MEMORY;
    put_number(writer, is_address ? HA_TOKEN_ADDRESS : HA_TOKEN_DISPLACEMENT, number);
}

static void put_size(struct writer *writer, unsigned bits)
{
    static const struct {
        unsigned bits;
        const char *intel, *masm;
    } sizes[] = {
        {8, "byte ", "byte ptr "},         {16, "word ", "word ptr "},
        {32, "dword ", "dword ptr "},      {48, "fword ", "fword ptr "},
        {64, "qword ", "qword ptr "},      {80, "tbyte ", "tbyte ptr "},
        {128, "xmmword ", "xmmword ptr "}, {256, "ymmword ", "ymmword ptr "},
        {512, "zmmword ", "zmmword ptr "},
    };
    for (size_t i = 0; i < HA_COUNT(sizes); i++) {
        if (sizes[i].bits == bits)
            put_text(writer,
                     writer->decoded->syntax == HA_SYNTAX_MASM ? sizes[i].masm : sizes[i].intel);
    }
}

static void put_intel_address(struct writer *writer, const ZydisDecodedOperand *operand)
{
    static const char *const scales[] = {"*1", "*2", "*4", "*8"};
    const ZydisDecodedOperandMem *memory = &operand->mem;
    put_text(writer, "[");
    if (memory->base)
        put_register(writer, memory->base);
    if (memory->base && memory->index)
        put_text(writer, "+");
    if (memory->index)
        put_register(writer, memory->index);
    if (memory->index && (memory->scale > 1 || !memory->base))
        put_text(writer, scales[__builtin_ctz(HA_MAX(memory->scale, 1))]);
    put_displacement(writer, operand);
    put_text(writer, "]");
}

static void put_att_address(struct writer *writer, const ZydisDecodedOperand *operand)
{
    static const char *const scales[] = {",1", ",2", ",4", ",8"};
    const ZydisDecodedOperandMem *memory = &operand->mem;
    put_displacement(writer, operand);
    if (!memory->base && !memory->index)
        return;
    put_text(writer, "(");
    if (memory->base)
        put_register(writer, memory->base);
    if (memory->index) {
        put_text(writer, ",");
        put_register(writer, memory->index);
        put_text(writer, scales[__builtin_ctz(HA_MAX(memory->scale, 1))]);
    }
    put_text(writer, ")");
}

static void put_broadcast(struct writer *writer)
{
    static const char *const counts[] = {
        [ZYDIS_BROADCAST_MODE_1_TO_2] = "{1to2}",   [ZYDIS_BROADCAST_MODE_1_TO_4] = "{1to4}",
        [ZYDIS_BROADCAST_MODE_1_TO_8] = "{1to8}",   [ZYDIS_BROADCAST_MODE_1_TO_16] = "{1to16}",
        [ZYDIS_BROADCAST_MODE_1_TO_32] = "{1to32}", [ZYDIS_BROADCAST_MODE_1_TO_64] = "{1to64}"};
    ZydisBroadcastMode mode = writer->instruction->avx.broadcast.mode;
    if (mode && mode < HA_COUNT(counts) && !writer->instruction->avx.broadcast.is_static)
        put_text(writer, counts[mode]);
}

static void put_memory(struct writer *writer, const ZydisDecodedOperand *operand)
{
    bool always_sized = writer->decoded->syntax == HA_SYNTAX_MASM &&
                        operand->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
                        (operand->size <= 128 || operand->element_count > 1 ||
                         writer->instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY);
    if (!writer->att && (always_sized || !writer->decoded->size_is_implied))
        put_size(writer, operand->size);
    writer->in_memory = true;
    if (shows_segment(writer)) {
        put_register(writer, operand->mem.segment);
        put_text(writer, ":");
    }
    (writer->att ? put_att_address : put_intel_address)(writer, operand);
    writer->in_memory = false;
    put_broadcast(writer);
}

static void put_mask(struct writer *writer)
{
    const struct ZydisDecodedInstructionAvxMask_ *mask = &writer->instruction->avx.mask;
    if (mask->mode == ZYDIS_MASK_MODE_INVALID || mask->reg == ZYDIS_REGISTER_K0)
        return;
    put_text(writer, "{");
    put_register(writer, mask->reg);
    put_text(writer, writer->instruction->raw.evex.z ? "}{z}" : "}");
}

static void put_operand(struct writer *writer, const ZydisDecodedOperand *operand)
{
    if (writer->att && writer->form->indirect && operand->type != ZYDIS_OPERAND_TYPE_POINTER)
        put_text(writer, "*");
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        put_register(writer, operand->reg.value);
    else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        put_memory(writer, operand);
    else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        put_immediate(writer, operand);
    else
        put_far_pointer(writer);
    if (operand->id == 0)
        put_mask(writer);
}

/* Lists the operands in Intel's order. NULL stands for the rounding mode. */
static unsigned list_operands(const struct ha_x86_decoded *decoded,
                              const ZydisDecodedOperand **list)
{
    const ZydisDecodedInstructionAvx *avx = &decoded->instruction.avx;
    bool rounds = avx->rounding.mode || avx->has_sae;
    unsigned count = 0;
    for (unsigned i = 0; i < decoded->shown; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (rounds && operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            list[count++] = NULL;
            rounds = false;
        }
        if (operand->encoding != ZYDIS_OPERAND_ENCODING_MASK)
            list[count++] = operand;
    }
    if (rounds)
        list[count++] = NULL;
    return count;
}

void ha_x86_write_operands(const struct ha_x86_decoded *decoded, struct ha_x86_form *form)
{
    static const char *const roundings[] = {"{sae}", "{rn-sae}", "{rd-sae}", "{ru-sae}",
                                            "{rz-sae}"};
    struct writer writer = {decoded, &decoded->instruction, form, decoded->syntax == HA_SYNTAX_ATT};
    const ZydisDecodedOperand *list[ZYDIS_MAX_OPERAND_COUNT + 1];
    unsigned count = list_operands(decoded, list);
    bool reversed = writer.att && decoded->instruction.mnemonic != ZYDIS_MNEMONIC_ENTER;
    for (unsigned i = 0; i < count; i++) {
        const ZydisDecodedOperand *operand = list[reversed ? count - 1 - i : i];
        writer.operand = HA_BETWEEN_OPERANDS;
        if (i)
            put_text(&writer, ", ");
        writer.operand = (uint8_t)i;
        if (operand)
            put_operand(&writer, operand);
        else
            put_text(&writer, roundings[decoded->instruction.avx.rounding.mode]);
    }
}
