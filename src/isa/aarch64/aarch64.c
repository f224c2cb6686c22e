/* The descriptor of AArch64: registers, and what mnemonics tell about flow. */
#include "isa/aarch64/aarch64.h"

#include "isa/arm/condition.h"
#include "isa/from_text.h"
#include "isa/operands.h"

/* clang-format off */
static const struct ha_register_name registers[] = {
    {"x#", 0, 8, 0, 30}, {"w#", 0, 4, 0, 30}, {"sp", HA_AARCH64_SP, 8},
    {"xzr", HA_REGISTER_ZERO, 8}, {"wzr", HA_REGISTER_ZERO, 4},
    {"v#", 32, 17, 0, 31}, {"q#", 32, 16, 0, 31}, {"d#", 32, 8, 0, 31}, {"s#", 32, 4, 0, 31},
    {"h#", 32, 2, 0, 31}, {"b#", 32, 1, 0, 31}, {"z#", 32, 32, 0, 31},
    {"p#", HA_FIRST_MASK_REGISTER, 0, 0, 15}, {"pn#", HA_FIRST_MASK_REGISTER, 1, 0, 15},
    {"fp", HA_AARCH64_FP, 8}, {"lr", HA_AARCH64_LR, 8}, {"wsp", HA_AARCH64_SP, 4},
    {"xip#", 16, 8, 0, 1}, {"wip#", 16, 4, 0, 1}, {"ip#", 16, 8, 0, 1}, {"xpr", 18, 8},
};

static const struct ha_register_name go_registers[] = {
    {"r#", 0, 8, 0, 30}, {"rsp", HA_AARCH64_SP, 8}, {"zr", HA_REGISTER_ZERO, 8},
    {"f#", 32, 8, 0, 31}, {"v#", 32, 17, 0, 31}, {"pc", HA_REGISTER_PC, 8},
};
/* clang-format on */

static bool is_conditional_branch(const ha_word *mnemonic)
{
    ha_str rest = ha_word_str(mnemonic);
    if (ha_str_skip(&rest, "b.") || ha_str_skip(&rest, "bc."))
        return true; /* SVE has its own names for conditions */
    if (ha_str_skip(&rest, "cb"))
        return rest.size >= 2 && ha_arm_condition(ha_str_from(rest, rest.size - 2));
    return ha_str_skip(&rest, "b") && ha_arm_condition(rest);
}

static void classify(const ha_word *mnemonic, struct ha_instruction *row)
{
    static const struct ha_mnemonic_class classes[] = {
        {"ldr", .use = HA_USE_MEMORY},  {"adrp", .use = HA_USE_VALUE},
        {"bl", HA_FLOW_CALL},           {"b", HA_FLOW_JUMP},
        {"cbz", HA_FLOW_BRANCH},        {"cbnz", HA_FLOW_BRANCH},
        {"tbz", HA_FLOW_BRANCH},        {"tbnz", HA_FLOW_BRANCH},
        {"br", HA_FLOW_JUMP},           {"adr", .use = HA_USE_VALUE},
        {"brk", HA_FLOW_STOP},          {"udf", HA_FLOW_STOP},
        {"hlt", HA_FLOW_STOP},          {"ldrsw", .use = HA_USE_MEMORY},
        {"prfm", .use = HA_USE_MEMORY}, {"cbzw", HA_FLOW_BRANCH},
        {"cbnzw", HA_FLOW_BRANCH},      {"b.al", HA_FLOW_JUMP},
        {"b.nv", HA_FLOW_JUMP},
    };
    const struct ha_mnemonic_class *known = HA_WORD_FIND(classes, *mnemonic);
    if (known) {
        row->flow = known->flow;
        row->reference.use = known->use;
    } else if (ha_word_starts(mnemonic, "ret") || ha_word_starts(mnemonic, "eret")) {
        row->flow = HA_FLOW_RETURN;
    } else if (ha_word_starts(mnemonic, "blr")) {
        row->flow = HA_FLOW_CALL;
    } else if (ha_word_starts(mnemonic, "bra")) {
        row->flow = HA_FLOW_JUMP;
    } else if (is_conditional_branch(mnemonic)) {
        row->flow = HA_FLOW_BRANCH;
    }
    row->indirect = ha_word_starts(mnemonic, "br") || ha_word_starts(mnemonic, "blr");
}

static void refine(const ha_word *mnemonic, enum ha_syntax syntax, struct ha_instruction *row)
{
    row->padding = ha_word_is(mnemonic, "nop") || ha_word_is(mnemonic, "noop");
}

static bool is_short(const ha_word *mnemonic)
{
    static const ha_name names[] = {"nop",   "dmb",  "dsb",    "isb",   "svc", "hvc",   "smc",
                                    "bti",   "hint", "yield",  "wfe",   "wfi", "sev",   "sevl",
                                    "clrex", "csdb", "sb",     "ssbb",  "esb", "ptrue", "pfalse",
                                    "tlbi",  "ic",   "setffr", "rdffr", "msr", "cfinv", "noop"};
    static const ha_name stems[] = {"paci", "auti", "xpac", "smst", "cnt", "inc", "dec"};
    return HA_WORD_IN(names, *mnemonic) ||
           (HA_WORD_STARTS_ANY(stems, mnemonic) && strlen(mnemonic->text) <= 9);
}

static const char *const conditions[][2] = {HA_ARM_CONDITIONS, {NULL}};

/* By Neon's arrangements, such as "v0.4s". */
static unsigned vector_bytes(const struct ha_instruction *row, bool loads)
{
    static const struct {
        const char *text;
        unsigned bytes;
    } widths[] = {{".16b", 16}, {".8h", 16}, {".4s", 16}, {".2d", 16},
                  {".8b", 8},   {".4h", 8},  {".2s", 8}};
    if (ha_has_role(row, HA_ROLE_MOVE))
        return 0;
    for (size_t i = 0; i < HA_COUNT(widths); i++) {
        ha_each (t, row->tokens, row->token_count) {
            if (t->kind <= HA_TOKEN_REGISTER && ha_str_has(ha_token_str(t), widths[i].text))
                return widths[i].bytes;
        }
    }
    return 0;
}

static enum ha_thread_use thread_use(const struct ha_instruction *row)
{
    if (strcmp(row->mnemonic, "mrs") != 0)
        return HA_THREAD_UNUSED;
    ha_word source = ha_word_of(ha_token_str(&row->tokens[row->token_count - 1]));
    return ha_word_is(&source, "tpidr_el0") ? HA_THREAD_GIVEN : HA_THREAD_UNUSED;
}

static const struct ha_llvm_features features[] = {
    {"+all", .since = 15},
    {"+v8.8a,+v9.3a,+sve2,+sve2-aes,+sve2-sha3,+sve2-sm4,+sve2-bitperm,+sme,+sme-f64,+sme-i64,+mte,"
     "+crypto,+sha3,+sm4,+fullfp16,+fp16fml,+bf16,+i8mm,+f32mm,+f64mm,+rand,+tme,+ls64,+spe",
     .until = 14},
    {NULL},
};

const struct ha_isa ha_isa_aarch64 = {
    .notation = HA_NOTATION_ARM,
    .registers = HA_REGISTER_NAMES(registers),
    .go_registers = HA_REGISTER_NAMES(go_registers),
    .convention = {.arguments = HA_REGISTERS(0, 8) | HA_VECTORS(0, 7),
                   .results = HA_REGISTERS(0, 1) | HA_VECTORS(0, 3),
                   .preserved =
                       HA_REGISTERS(19, 29) | HA_REGISTER(HA_AARCH64_SP) | HA_VECTORS(8, 15),
                   .stack_pointer = HA_AARCH64_SP,
                   .frame_pointer = HA_AARCH64_FP},
    .traits = {.fixed_size = 4},
    .roles = {[HA_ROLE_PAGE] = HA_MNEMONICS("adrp"),
              [HA_ROLE_MOVE] = HA_MNEMONICS("mov*"),
              [HA_ROLE_COPY] = HA_MNEMONICS("mov", "fmov", "ldr", "str", "ldur", "stur"),
              [HA_ROLE_DIVIDES] = HA_MNEMONICS("udiv", "sdiv", "fdiv", "fsqrt"),
              [HA_ROLE_MULTIPLIES] =
                  HA_MNEMONICS("mul", "madd", "msub", "umul*", "smul*", "fm*", "fadd", "fsub"),
              [HA_ROLE_READS_FLAGS] = HA_MNEMONICS("cs*", "cinc", "cneg", "fcsel", "adc*", "sbc*"),
              [HA_ROLE_COMPARES] = HA_MNEMONICS("cmp", "ccmp"),
              [HA_ROLE_COMMUTES] = HA_MNEMONICS("add", "adds", "and", "ands", "orr", "eor", "mul",
                                                "tst", "fadd", "fmul"),
              [HA_ROLE_LOADS_NUMBER] = HA_MNEMONICS("mov", "movz", "movn"),
              [HA_ROLE_FIRST_PART] = HA_MNEMONICS("movz"),
              [HA_ROLE_NEXT_PART] = HA_MNEMONICS("movk"),
              [HA_ROLE_WORD_ACCESS] = HA_MNEMONICS("ldr", "str", "ldp", "stp")},
    .conditions = {HA_MNEMONICS("b.", "b"), conditions},
    .linking = &ha_aarch64_linking,
    .vector_bytes = vector_bytes,
    .classify = classify,
    .refine = refine,
    .is_short = is_short,
    .effect = ha_aarch64_effect,
    .use = ha_aarch64_use,
    .respell = ha_aarch64_respell,
    .thread_use = thread_use,
    .decode = ha_decode_with_llvm,
    .examine = ha_aarch64_examine,
    .llvm_backend = "AArch64",
    .model_triple = "aarch64",
    .model_cpu = "neoverse-n1",
    .llvm_targets = {{"aarch64-linux-gnu", features}},
};
