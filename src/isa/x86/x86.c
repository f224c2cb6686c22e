/* The descriptors of x86-64 and x86. */
#include "isa/x86/x86.h"

/* clang-format off */
#define BYTE_REGISTERS                                                  \
    {"al", 0, 1}, {"cl", 1, 1}, {"dl", 2, 1}, {"bl", 3, 1},             \
    {"ah", 0, HA_X86_HIGH_BYTE}, {"ch", 1, HA_X86_HIGH_BYTE},           \
    {"dh", 2, HA_X86_HIGH_BYTE}, {"bh", 3, HA_X86_HIGH_BYTE},           \
    {"spl", 4, 1}, {"bpl", 5, 1}, {"sil", 6, 1}, {"dil", 7, 1},         \
    {"r#b", 8, 1, 8, 31}, {"r#l", 8, 1, 8, 31}
#define SEGMENT_REGISTERS \
    {"es", HA_X86_SEGMENT}, {"cs", HA_X86_SEGMENT + 1}, {"ss", HA_X86_SEGMENT + 2}, \
    {"ds", HA_X86_SEGMENT + 3}, {"fs", HA_X86_FS}, {"gs", HA_X86_GS}

static const struct ha_register_name registers[] = {
    {"rax", 0, 8}, {"rcx", 1, 8}, {"rdx", 2, 8}, {"rbx", 3, 8},
    {"rsp", 4, 8}, {"rbp", 5, 8}, {"rsi", 6, 8}, {"rdi", 7, 8}, {"r#", 8, 8, 8, 31},
    {"eax", 0, 4}, {"ecx", 1, 4}, {"edx", 2, 4}, {"ebx", 3, 4},
    {"esp", 4, 4}, {"ebp", 5, 4}, {"esi", 6, 4}, {"edi", 7, 4}, {"r#d", 8, 4, 8, 31},
    {"rip", HA_REGISTER_PC, 8}, {"eip", HA_REGISTER_PC, 4},
    {"xmm#", 32, 16, 0, 31}, {"ymm#", 32, 32, 0, 31}, {"zmm#", 32, 64, 0, 31},
    BYTE_REGISTERS,
    {"ax", 0, 2}, {"cx", 1, 2}, {"dx", 2, 2}, {"bx", 3, 2},
    {"sp", 4, 2}, {"bp", 5, 2}, {"si", 6, 2}, {"di", 7, 2}, {"r#w", 8, 2, 8, 31},
    {"k#", HA_FIRST_MASK_REGISTER, 0, 0, 7},
    SEGMENT_REGISTERS,
    {"st", HA_X86_ST, 10}, {"st#", HA_X86_ST, 10, 0, 7}, {"st(#)", HA_X86_ST, 10, 0, 7},
    {"mm#", HA_X86_MM, 8, 0, 7}, {"tmm#", HA_X86_TMM, 0, 0, 7}, {"bnd#", HA_X86_BND, 0, 0, 3},
    {"riz", HA_REGISTER_ZERO, 8}, {"eiz", HA_REGISTER_ZERO, 4},
};

static const struct ha_register_name go_registers[] = {
    {"ax", 0, 8}, {"cx", 1, 8}, {"dx", 2, 8}, {"bx", 3, 8},
    {"sp", 4, 8}, {"bp", 5, 8}, {"si", 6, 8}, {"di", 7, 8}, {"r#", 8, 8, 8, 15},
    {"ip", HA_REGISTER_PC, 8},
    {"x#", 32, 16, 0, 31}, {"y#", 32, 32, 0, 31}, {"z#", 32, 64, 0, 31},
    BYTE_REGISTERS,
    {"spb", 4, 1}, {"bpb", 5, 1}, {"sib", 6, 1}, {"dib", 7, 1},
    {"k#", HA_FIRST_MASK_REGISTER, 0, 0, 7},
    SEGMENT_REGISTERS,
    {"f#", HA_X86_ST, 10, 0, 7}, {"m#", HA_X86_MM, 8, 0, 7},
};
/* clang-format on */

/* The last spelling of some is Go's. */
static const char *const conditions[][2] = {{"e z eq", "ne nz"},      {"l nge lt", "ge nl"},
                                            {"g nle gt", "le ng"},    {"b c nae", "ae nb nc"},
                                            {"a nbe hi", "be na ls"}, {"cs", "cc"},
                                            {"s mi", "ns pl"},        {"o os", "no oc"},
                                            {"p pe ps", "np po pc"},  {NULL}};

/*
 * Scalar code copies and clears whole registers too, but only vector code loads or computes them.
 */
static bool is_packed(ha_str name, bool loads)
{
    static const char *const neutral[] = {"mov", "xor", "pxor", "and", "or", "unpck"};
    ha_str_skip(&name, "v");
    bool packed = ha_str_starts(name, "p") || ha_str_starts(name, "movdq") ||
                  ha_str_ends(name, "ps") || ha_str_ends(name, "pd");
    for (size_t i = 0; i < HA_COUNT(neutral); i++) {
        if (ha_str_starts(name, neutral[i]))
            return packed && loads && i == 0;
    }
    return packed;
}

static unsigned vector_bytes(const struct ha_instruction *row, bool loads)
{
    unsigned widest = 0;
    for (unsigned i = 0; i < row->token_count; i++) {
        const struct ha_token *token = &row->tokens[i];
        struct ha_register found;
        if (token->kind == HA_TOKEN_REGISTER && token->value >= HA_FIRST_VECTOR_REGISTER &&
            token->value < HA_FIRST_MASK_REGISTER &&
            ha_register_find(row->arch, HA_SYNTAX_INTEL, ha_token_str(token), &found))
            widest = HA_MAX(widest, found.shape);
    }
    return widest && is_packed(ha_str_of(row->mnemonic), loads) ? widest : 0;
}

/* In System V, and in the conventions of Rust and Go. */
static bool is_next_argument(unsigned first, unsigned second)
{
    enum { AX, CX, DX, BX, SI = 6, DI, R8, R9 };
    static const uint8_t pairs[][2] = {{DI, SI}, {SI, DX}, {DX, CX}, {CX, R8}, {R8, R9},
                                       {AX, DX}, {AX, BX}, {BX, CX}, {CX, DI}, {SI, R8}};
    for (size_t i = 0; i < HA_COUNT(pairs); i++) {
        if (pairs[i][0] == first && pairs[i][1] == second)
            return true;
    }
    return false;
}

static bool is_on_the_stack(unsigned first, unsigned second)
{
    return false;
}

/* The word at the thread pointer holds that pointer. Those above it are the C library's. */
static enum ha_thread_use thread_use(const struct ha_instruction *row)
{
    unsigned segment = row->arch == HA_ARCH_X86_64 ? HA_X86_FS : HA_X86_GS;
    const struct ha_token *token = row->tokens, *end = token + row->token_count;
    while (token < end && (token->value != segment || token->kind != HA_TOKEN_REGISTER))
        token++;
    if (token == end || !token->in_memory)
        return HA_THREAD_UNUSED;
    int32_t distance = 0;
    for (token++; token < end && token->in_memory; token++) {
        if (token->kind == HA_TOKEN_REGISTER)
            return HA_THREAD_RELATIVE;
        distance |= token->kind == HA_TOKEN_TEXT ? 0 : (int32_t)token->value;
    }
    if (distance)
        return distance < 0 ? HA_THREAD_RELATIVE : HA_THREAD_UNUSED;
    return ha_str_starts(ha_str_of(row->mnemonic), "add") ? HA_THREAD_ADDED
           : ha_has_role(row, HA_ROLE_COPY)               ? HA_THREAD_GIVEN
                                                          : HA_THREAD_UNUSED;
}

#define R(name) HA_REGISTER(HA_X86_##name)

#define X86_COMMON                                                                                \
    .registers = HA_REGISTER_NAMES(registers), .go_registers = HA_REGISTER_NAMES(go_registers),   \
    .convention.stack_pointer = HA_X86_SP, .convention.frame_pointer = HA_X86_BP,                 \
    .classify = ha_x86_classify, .refine = ha_x86_refine, .is_short = ha_x86_is_short,            \
    .effect = ha_x86_effect, .use = ha_x86_use, .decode = ha_x86_decode, .llvm_backend = "X86",   \
    .traits.has_syntaxes = true, .traits.hash_comments = true, .traits.opcode_unit = 1,           \
    .traits.opcode_digits = 20, .traits.wide_operands = true,                                     \
    .conditions = {HA_MNEMONICS("j"), conditions}, .vector_bytes = vector_bytes,                  \
    .respell = ha_x86_respell, .thread_use = thread_use, .plain_mnemonic = ha_x86_plain_mnemonic, \
    .roles[HA_ROLE_COPY] = HA_MNEMONICS("mov", "movl", "movq", "movd", "movap*", "movup*",        \
                                        "movdq*", "movss", "movsd", "vmov*", "kmov*"),            \
    .roles[HA_ROLE_COMMUTES] =                                                                    \
        HA_MNEMONICS("add", "addl", "addq", "and", "andl", "andq", "or*", "xor*", "imul*",        \
                     "test*", "addp*", "adds*", "mulp*", "muls*", "padd*", "pand", "por", "pxor", \
                     "vaddp*", "vmulp*", "vpadd*", "vpand", "vpor", "vpxor"),                     \
    .model_cpu = "skylake",                                                                       \
    .roles[HA_ROLE_DIVIDES] = HA_MNEMONICS("div*", "idiv*", "vdiv*", "sqrt*", "vsqrt*", "fdiv*"), \
    .roles[HA_ROLE_MULTIPLIES] = HA_MNEMONICS(                                                    \
        "imul*", "mul*", "vmul*", "pmul*", "vpmul*", "vfm*", "vfnm*", "adds*", "addp*", "vadd*",  \
        "subs*", "subp*", "vsub*", "cvt*", "vcvt*", "crc32*", "popcnt*"),                         \
    .roles[HA_ROLE_READS_FLAGS] = HA_MNEMONICS("cmov*", "set*", "adc*", "sbb*"),                  \
    .roles[HA_ROLE_COMPARES] = HA_MNEMONICS("cmp", "cmpl", "cmpq"),                               \
    .roles[HA_ROLE_WRITES_PART] =                                                                 \
        HA_MNEMONICS("set*", "cvtsi2*", "cvtss2sd", "cvtsd2ss", "sqrts*"),                        \
    .roles[HA_ROLE_PUSH] = HA_MNEMONICS("push", "pushl", "pushq"),                                \
    .roles[HA_ROLE_POP] = HA_MNEMONICS("pop", "popl", "popq"),                                    \
    .roles[HA_ROLE_MOVE] = HA_MNEMONICS("mov*"),                                                  \
    .roles[HA_ROLE_LOADS_NUMBER] =                                                                \
        HA_MNEMONICS("mov", "movabs", "movabsq", "movl", "movq", "movw"),                         \
    .roles[HA_ROLE_TAKES_ADDRESS] =                                                               \
        HA_MNEMONICS("mov*", "push*", "cmp*", "add*", "sub*", "lea*", ".quad", ".long")

const struct ha_isa ha_isa_x86_64 = {
    X86_COMMON,
    .convention.arguments = R(DI) | R(SI) | R(DX) | R(CX) | HA_REGISTERS(8, 9) | HA_VECTORS(0, 7),
    .convention.results = R(AX) | R(DX) | HA_VECTORS(0, 1) | R(ST),
    .convention.preserved = R(BX) | R(SP) | R(BP) | HA_REGISTERS(12, 15),
    .traits.direct_addresses = true,
    .linking = &ha_x86_64_linking,
    .traits.loader_argument = HA_X86_DI,
    .model_triple = "x86_64",
    .is_next_argument = is_next_argument,
    .llvm_targets = {{"x86_64-linux-gnu", .second_syntax = true}, {"x86_64-linux-gnu"}},
};

/* Arguments go on the stack, but compilers pass those of local functions in registers. */
const struct ha_isa ha_isa_x86 = {
    X86_COMMON,
    .model_triple = "i686",
    .convention.arguments = R(AX) | R(DX) | R(CX) | HA_VECTORS(0, 2),
    .convention.results = R(AX) | R(DX) | HA_VECTORS(0, 0) | R(ST),
    .convention.preserved = R(BX) | R(SP) | R(BP) | R(SI) | R(DI),
    .traits.uses_got_register = true,
    .roles[HA_ROLE_WORD_ACCESS] = HA_MNEMONICS("mov", "movl"),
    .roles[HA_ROLE_FINDS_GOT] = HA_MNEMONICS("add", "addl"),
    .linking = &ha_x86_linking,
    .is_next_argument = is_on_the_stack,
    .llvm_targets = {{"i686-linux-gnu", .second_syntax = true}, {"i686-linux-gnu"}},
};
