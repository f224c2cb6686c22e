/* Asks Zydis about an instruction and makes its form. */
#include "isa/x86/form.h"

static ZyanStatus decode_full(const struct ha_site *site, struct ha_x86_decoded *decoded)
{
    bool wide = site->arch == HA_ARCH_X86_64;
    ZydisDecoder zydis;
    ZydisDecoderInit(&zydis, wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    return ZydisDecoderDecodeFull(&zydis, site->bytes, site->size, &decoded->instruction,
                                  decoded->operands);
}

bool ha_x86_is_cut_short(const struct ha_site *site)
{
    struct ha_x86_decoded decoded;
    return decode_full(site, &decoded) == ZYDIS_STATUS_NO_MORE_DATA;
}

static bool run_zydis(const struct ha_site *site, struct ha_x86_decoded *decoded)
{
    if (!ZYAN_SUCCESS(decode_full(site, decoded)))
        return false;
    /* Knights Corner's encodings were given to other instructions since. */
    ZydisISAExt extension = decoded->instruction.meta.isa_ext;
    return decoded->instruction.encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX &&
           extension != ZYDIS_ISA_EXT_KNC && extension != ZYDIS_ISA_EXT_KNCE &&
           extension != ZYDIS_ISA_EXT_KNCV;
}

static enum ha_flow flow_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return HA_FLOW_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return HA_FLOW_CALL;
    case ZYDIS_MNEMONIC_SYSRET:
    case ZYDIS_MNEMONIC_SYSEXIT:
        return HA_FLOW_RETURN;
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return HA_FLOW_STOP;
    default:
        if (instruction->meta.category == ZYDIS_CATEGORY_RET)
            return HA_FLOW_RETURN;
        return instruction->raw.imm[0].is_relative ? HA_FLOW_BRANCH : HA_FLOW_NEXT;
    }
}

/* Also the "lea esi, [esi+0]" and "mov esi, esi" that assemblers fill 32-bit code with. */
static bool is_no_op(const struct ha_x86_decoded *decoded)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
    if (instruction->mnemonic == ZYDIS_MNEMONIC_NOP)
        return true;
    if (instruction->operand_width != instruction->stack_width)
        return false;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_LEA)
        return from->mem.base == to->reg.value && !from->mem.index && !from->mem.disp.value;
    return instruction->mnemonic == ZYDIS_MNEMONIC_MOV && to->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           from->type == ZYDIS_OPERAND_TYPE_REGISTER && to->reg.value == from->reg.value;
}

/* Whether more than a number depends on the displacement or the immediate. */
static bool numbers_shape_form(const struct ha_x86_decoded *decoded)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_LEA)
        return instruction->operand_width == instruction->stack_width &&
               decoded->operands[1].mem.base == decoded->operands[0].reg.value;
    for (unsigned i = 0; i < instruction->operand_count_visible; i++) {
        if (decoded->operands[i].encoding == ZYDIS_OPERAND_ENCODING_IS4)
            return true;
    }
    return instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW;
}

static uint8_t key_size(const struct ha_x86_decoded *decoded)
{
    const ZydisDecodedInstructionRaw *raw = &decoded->instruction.raw;
    if (numbers_shape_form(decoded) || (!raw->disp.size && !raw->imm[0].size))
        return decoded->instruction.length;
    return raw->disp.size ? raw->disp.offset : raw->imm[0].offset;
}

static bool size_is_implied(const struct ha_x86_decoded *decoded)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    const ZydisDecodedOperand *memory = decoded->memory;
    if (!memory || memory->mem.type != ZYDIS_MEMOP_TYPE_MEM)
        return true;
    if (instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_NEAR)
        return memory->size == instruction->stack_width;
    for (unsigned i = 0; i < decoded->shown; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->encoding != ZYDIS_OPERAND_ENCODING_NONE &&
            ZydisRegisterGetClass(operand->reg.value) != ZYDIS_REGCLASS_MASK &&
            ZydisRegisterGetWidth(instruction->machine_mode, operand->reg.value) == memory->size)
            return true;
    }
    /* A cache line or a saved state is no vector. */
    return memory->size > 80 && memory->element_count <= 1 &&
           instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
}

static void choose_operands(struct ha_x86_decoded *decoded)
{
    decoded->shown = decoded->instruction.operand_count_visible;
    if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
        decoded->shown = HA_MIN(decoded->shown, 1);
    decoded->memory = NULL;
    for (unsigned i = 0; i < decoded->shown; i++) {
        if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            decoded->memory = &decoded->operands[i];
    }
    decoded->size_is_implied = size_is_implied(decoded);
}

bool ha_x86_make_form(const struct ha_site *site, struct ha_x86_form *form)
{
    struct ha_x86_decoded decoded;
    if (!run_zydis(site, &decoded))
        return false;
    decoded.syntax = site->syntax;
    choose_operands(&decoded);
    *form = (struct ha_x86_form){.size = decoded.instruction.length,
                                 .key_size = key_size(&decoded),
                                 .flow = flow_of(&decoded.instruction),
                                 .padding = is_no_op(&decoded)};
    form->indirect = (form->flow == HA_FLOW_JUMP || form->flow == HA_FLOW_CALL) &&
                     !decoded.instruction.raw.imm[0].is_relative;
    ha_x86_name_form(&decoded, form);
    ha_x86_write_operands(&decoded, form);
    return true;
}
