/*
 * A function ends where control cannot fall through, and nothing before branches further.
 * Assembly often has no unwind entries, and is often hot.
 */
#include "isa/x86/bounds.h"

#include "isa/descriptor.h"

#include <Zydis/Zydis.h>

enum { FUNCTION_ALIGNMENT = 16 };

struct sweep {
    enum ha_arch arch;
    struct ha_cursor code;
    uint64_t address;
    size_t at;
    size_t reach;       /* the function goes on past this offset */
    bool hides_targets; /* so code that nothing branches to may still be its own */
};

static bool starts_with(struct ha_cursor code, const char *bytes)
{
    const uint8_t *start = ha_read_bytes(&code, strlen(bytes));
    return start && memcmp(start, bytes, strlen(bytes)) == 0;
}

/* endbr64 or endbr32; or a push of the frame pointer, which is then set. */
static bool has_prologue(struct ha_cursor code)
{
    return starts_with(code, "\xf3\x0f\x1e\xfa") || starts_with(code, "\xf3\x0f\x1e\xfb") ||
           starts_with(code, "\x55\x48\x89\xe5") || starts_with(code, "\x55\x89\xe5");
}

/* push, or sub rsp. */
static bool may_make_frame(struct ha_cursor code)
{
    bool subtracts = starts_with(code, "\x48\x83\xec") || starts_with(code, "\x48\x81\xec");
    uint8_t first = ha_read_u8(&code);
    return subtracts || (first == 0x41 ? ha_read_u8(&code) : first) >> 3 == 0x50 >> 3;
}

/* Steps over the padding, unless another function starts after it. */
static bool ends_here(struct sweep *sweep)
{
    struct ha_cursor rest = sweep->code;
    ha_skip(&rest, sweep->at);
    size_t padding = ha_padding_size(sweep->arch, rest), next = sweep->at + padding;
    ha_skip(&rest, padding);
    bool is_aligned = (sweep->address + next) % FUNCTION_ALIGNMENT == 0;
    bool ends = !rest.left || !sweep->hides_targets || has_prologue(rest) ||
                (is_aligned && may_make_frame(rest));
    if (sweep->reach < sweep->at && ends)
        return true;
    sweep->at = next;
    return false;
}

static bool is_tail_call(const struct sweep *sweep, const ZydisDecodedInstruction *jump,
                         uint64_t target)
{
    enum { LONGEST_JUMP = 4096 };
    struct ha_cursor there = sweep->code;
    ha_skip(&there, target);
    if (has_prologue(there) || may_make_frame(there))
        return true;
    return jump->raw.imm[0].size > 8 && ((sweep->address + target) % FUNCTION_ALIGNMENT == 0 ||
                                         target - sweep->at > LONGEST_JUMP);
}

/* False if control does not go on to the next instruction. */
static bool follow(struct sweep *sweep, const ZydisDecodedInstruction *one)
{
    bool jumps = one->mnemonic == ZYDIS_MNEMONIC_JMP;
    if (one->raw.imm[0].is_relative && one->mnemonic != ZYDIS_MNEMONIC_CALL) {
        uint64_t target = sweep->at + one->raw.imm[0].value.u;
        if (target < sweep->code.left && !(jumps && is_tail_call(sweep, one, target)))
            sweep->reach = HA_MAX(sweep->reach, target);
    } else if (jumps) {
        /* Through a register or an indexed table. One cell is a tail call's. */
        sweep->hides_targets |= one->raw.modrm.mod == 3 || one->raw.modrm.rm == 4;
    }
    return !jumps && one->mnemonic != ZYDIS_MNEMONIC_RET && one->mnemonic != ZYDIS_MNEMONIC_UD2 &&
           one->mnemonic != ZYDIS_MNEMONIC_HLT && one->mnemonic != ZYDIS_MNEMONIC_INT3;
}

static ZydisDecoder decoder_for(enum ha_arch arch)
{
    bool is_wide = arch == HA_ARCH_X86_64;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, is_wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
    return decoder;
}

size_t ha_x86_measure_function(enum ha_arch arch, struct ha_cursor code, uint64_t address)
{
    struct sweep sweep = {arch, code, address};
    ZydisDecoder decoder = decoder_for(arch);
    while (sweep.at < code.left) {
        ZydisDecodedInstruction one;
        bool is_known = ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
            &decoder, NULL, code.next + sweep.at, code.left - sweep.at, &one));
        sweep.at += is_known ? one.length : 1;
        /* It is a table, which is not to be cut where its bytes happen to read as a return. */
        sweep.hides_targets |= !is_known;
        if (is_known && !follow(&sweep, &one) && ends_here(&sweep))
            return sweep.at;
    }
    return code.left;
}

/* What programs have no use for: ports, far returns, flags in ah, two zeros, a 64-bit address. */
static bool is_strange(const ZydisDecodedInstruction *one)
{
    static const uint8_t opcodes[] = {0x6c, 0x6d, 0x6e, 0x6f, 0xe4, 0xe5, 0xe6, 0xe7, 0xec, 0xed,
                                      0xee, 0xef, 0xca, 0xcb, 0xcf, 0x9e, 0x9f, 0xd7, 0xf1};
    bool is_zeros =
        !one->opcode && !one->raw.modrm.mod && !one->raw.modrm.reg && !one->raw.modrm.rm;
    return one->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
           (is_zeros || memchr(opcodes, one->opcode, sizeof opcodes) || one->raw.disp.size == 64);
}

bool ha_x86_starts_as_code(enum ha_arch arch, struct ha_cursor code)
{
    struct sweep sweep = {arch, code};
    ZydisDecoder decoder = decoder_for(arch);
    ZydisDecodedInstruction one;
    for (;
         ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code.next, code.left, &one)) &&
         !is_strange(&one);
         ha_skip(&code, one.length)) {
        if (!follow(&sweep, &one) || one.mnemonic == ZYDIS_MNEMONIC_CALL)
            return true;
    }
    return false;
}
