/* The descriptors of RISC-V: registers, and what mnemonics tell about flow. */
#include "isa/riscv/riscv.h"

#include "isa/from_text.h"
#include "isa/operands.h"

/* The vector registers are apart from the floating-point ones, so they are among the others. */
/* clang-format off */
static const struct ha_register_name registers[] = {
    {"a#", 10, 8, 0, 7}, {"s#", 8, 8, 0, 1}, {"s#", 18, 8, 2, 11}, {"sp", HA_RISCV_SP, 8},
    {"ra", HA_RISCV_RA, 8}, {"t#", 5, 8, 0, 2}, {"t#", 28, 8, 3, 6}, {"zero", HA_REGISTER_ZERO, 8},
    {"gp", 3, 8}, {"tp", HA_RISCV_TP, 8}, {"fp", HA_RISCV_FP, 8},
    {"x#", HA_REGISTER_ZERO, 8, 0, 0}, {"x#", 1, 8, 1, 31},
    {"fa#", 42, 9, 0, 7}, {"ft#", 32, 9, 0, 7}, {"ft#", 60, 9, 8, 11},
    {"fs#", 40, 9, 0, 1}, {"fs#", 50, 9, 2, 11}, {"f#", 32, 9, 0, 31},
    {"v#", HA_RISCV_V0, 16, 0, 31},
};

static const struct ha_register_name go_registers[] = {
    {"x#", HA_REGISTER_ZERO, 8, 0, 0}, {"x#", 1, 8, 1, 31}, {"zero", HA_REGISTER_ZERO, 8},
    {"f#", 32, 9, 0, 31}, {"v#", HA_RISCV_V0, 16, 0, 31}, {"pc", HA_REGISTER_PC, 8},
};
/* clang-format on */

static void classify(const ha_word *mnemonic, struct ha_instruction *row)
{
    static const struct ha_mnemonic_class classes[] = {
        {"j", HA_FLOW_JUMP},      {"jal", HA_FLOW_CALL},         {"jalr", HA_FLOW_CALL},
        {"ret", HA_FLOW_RETURN},  {"jr", HA_FLOW_JUMP},          {"call", HA_FLOW_CALL},
        {"tail", HA_FLOW_JUMP},   {"la", .use = HA_USE_VALUE},   {"lla", .use = HA_USE_VALUE},
        {"ebreak", HA_FLOW_STOP}, {"unimp", HA_FLOW_STOP},       {"mret", HA_FLOW_RETURN},
        {"sret", HA_FLOW_RETURN}, {"cm.popret", HA_FLOW_RETURN}, {"cm.popretz", HA_FLOW_RETURN},
    };
    static const ha_name branches[] = {"beq", "bne", "blt", "bge", "bgt", "ble"};
    ha_word stem = ha_riscv_stem(mnemonic);
    const struct ha_mnemonic_class *known = HA_WORD_FIND(classes, stem);
    if (known) {
        row->flow = known->flow;
        row->reference.use = known->use;
        row->indirect = ha_word_is(&stem, "jr") || ha_word_is(&stem, "jalr");
    } else if (HA_WORD_STARTS_ANY(branches, &stem)) {
        row->flow = HA_FLOW_BRANCH;
    }
}

/* What a jump and link does depends on its registers. */
static void refine_jump(const struct ha_operands *operands, struct ha_instruction *row)
{
    if (operands->count > 1 && operands->at[0].family == HA_REGISTER_ZERO)
        row->flow = HA_FLOW_JUMP;
    if (!row->indirect || row->flow != HA_FLOW_JUMP)
        return;
    bool has_offset = false;
    for (unsigned i = 0; i < row->token_count; i++)
        has_offset |= row->tokens[i].kind > HA_TOKEN_REGISTER && row->tokens[i].value;
    if (!has_offset && (ha_row_registers(row) & HA_REGISTER(HA_RISCV_RA))) {
        row->flow = HA_FLOW_RETURN;
        row->indirect = false;
    }
}

static void refine(const ha_word *mnemonic, enum ha_syntax syntax, struct ha_instruction *row)
{
    ha_word stem = ha_riscv_stem(mnemonic);
    struct ha_operands operands;
    row->padding = ha_word_is(&stem, "nop");
    if (stem.text[0] == 'j' && syntax != HA_SYNTAX_GO) {
        ha_operands_of(syntax, row, &operands);
        refine_jump(&operands, row);
    }
    for (unsigned i = 0; ha_word_is(&stem, "auipc") && i < row->token_count; i++) {
        if (row->tokens[i].kind == HA_TOKEN_IMMEDIATE) {
            row->tokens[i].kind = HA_TOKEN_ADDRESS;
            row->reference.use = HA_USE_VALUE;
        }
    }
}

static bool is_short(const ha_word *mnemonic)
{
    static const ha_name names[] = {"nop",    "ecall",   "wfi",   "pause",   "frrm",
                                    "fsrm",   "fsrmi",   "frcsr", "frflags", "fsflags",
                                    "rdtime", "rdcycle", "fscsr", "vid.v",   "rdinstret"};
    static const ha_name stems[] = {"fence", "sfence", "cbo.", "prefetch.", "csr"};
    ha_word stem = ha_riscv_stem(mnemonic);
    return HA_WORD_IN(names, stem) || HA_WORD_STARTS_ANY(stems, &stem);
}

static enum ha_thread_use thread_use(const struct ha_instruction *row)
{
    return ha_row_registers(row) & HA_REGISTER(HA_RISCV_TP) ? HA_THREAD_NAMED : HA_THREAD_UNUSED;
}

static const struct ha_llvm_features features[] = {
    {"+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zfh,+zbkb,+zbkc,+zbkx,+zknd,+zkne,+zknh,+zksed,+zksh"},
    {"+zihintpause,+zicbom,+zicbop,+zicboz", .since = 15},
    {"+zfinx,+zdinx,+zhinx", .since = 15, .only_if_named = true},
    {"+zicsr,+zifencei,+zca,+zcb,+zawrs,+svinval,+h", .since = 17},
    {"+zcmp,+zcmt,+xtheadba,+xtheadbb,+xtheadbs,+xtheadcondmov,+xtheadmac,+xtheadmemidx,"
     "+xtheadmempair,+xtheadfmemidx,+xtheadcmo,+xtheadsync",
     .since = 17, .only_if_named = true},
    {"+zicond,+zfa,+zihintntl,+zvbb,+zvbc,+zvkg,+zvkned,+zvknhb,+zvksed,+zvksh", .since = 18},
    {"+zabha,+zimop,+zcmop,+zfbfmin,+zvfbfmin,+zvfbfwma", .since = 19},
    {"+zacas", .since = 20},
    {NULL},
};

static const char *const conditions[][2] = {{"eq", "ne"},   {"lt", "ge"},   {"gt", "le"},
                                            {"ltu", "geu"}, {"gtu", "leu"}, {"eqz", "nez"},
                                            {"ltz", "gez"}, {"gtz", "lez"}, {NULL}};

#define RISCV_COMMON                                                                               \
    .plain_mnemonic = ha_riscv_plain_mnemonic, .respell = ha_riscv_respell,                        \
    .thread_use = thread_use, .notation = HA_NOTATION_RISCV,                                       \
    .registers = HA_REGISTER_NAMES(registers), .go_registers = HA_REGISTER_NAMES(go_registers),    \
    .convention = {.arguments = HA_REGISTERS(10, 17) | HA_VECTORS(10, 17),                         \
                   .results = HA_REGISTERS(10, 11) | HA_VECTORS(10, 11),                           \
                   .preserved = HA_REGISTERS(2, 4) | HA_REGISTERS(8, 9) | HA_REGISTERS(18, 27) |   \
                                HA_VECTORS(8, 9) | HA_VECTORS(18, 27),                             \
                   .stack_pointer = HA_RISCV_SP,                                                   \
                   .frame_pointer = HA_RISCV_FP},                                                  \
    .classify = classify, .refine = refine, .is_short = is_short, .effect = ha_riscv_effect,       \
    .use = ha_riscv_use, .decode = ha_decode_with_llvm, .examine = ha_riscv_examine,               \
    .model_features = "+m,+a,+f,+d,+c", .llvm_backend = "RISCV", .linking = &ha_riscv_linking,     \
    .traits = {.hash_comments = true,                                                              \
               .global_register = HA_RISCV_GP,                                                     \
               .thread_register = HA_RISCV_TP,                                                     \
               .loader_argument = 10,                                                              \
               .add_mnemonic = "add"},                                                             \
    .conditions = {HA_MNEMONICS("c.b", "b"), conditions},                                          \
    .roles = {[HA_ROLE_PAGE] = HA_MNEMONICS("auipc"),                                              \
              [HA_ROLE_UPPER] = HA_MNEMONICS("lui"),                                               \
              [HA_ROLE_DIVIDES] = HA_MNEMONICS("div*", "rem*", "fdiv*", "fsqrt*"),                 \
              [HA_ROLE_MULTIPLIES] = HA_MNEMONICS("mul*", "fm*", "fadd*", "fsub*"),                \
              [HA_ROLE_COPY] = HA_MNEMONICS("mv", "fmv.*", "ld", "sd", "lw", "sw", "fld", "fsd"),  \
              [HA_ROLE_COMMUTES] = HA_MNEMONICS("add", "addw", "and", "or", "xor", "mul", "mulw"), \
              [HA_ROLE_WORD_ACCESS] = HA_MNEMONICS("ld", "sd", "lw", "sw"),                        \
              [HA_ROLE_ADDS_ZERO] = HA_MNEMONICS("mv")}

/* The first target has the extensions that a file names, and the second all the usual ones. */
const struct ha_isa ha_isa_riscv32 = {
    RISCV_COMMON, .model_triple = "riscv32", .model_cpu = "sifive-e76",
    .llvm_targets = {{"riscv32", features}, {"riscv32", features}}};
const struct ha_isa ha_isa_riscv64 = {
    RISCV_COMMON, .model_triple = "riscv64", .model_cpu = "sifive-u74",
    .llvm_targets = {{"riscv64", features}, {"riscv64", features}}};
