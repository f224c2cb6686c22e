/* The descriptors of Arm, Thumb and Cortex-M: registers, and what mnemonics tell about flow. */
#include "isa/arm/arm.h"

#include "isa/arm/condition.h"
#include "isa/from_text.h"
#include "isa/operands.h"

/*
 * s0 to s3, d0 and d1 are parts of q0. Families cannot tell that, so ha_arm_use() fixes them all.
 */
/* clang-format off */
static const struct ha_register_name registers[] = {
    {"r#", 0, 4, 0, 14}, {"sp", HA_ARM_SP, 4}, {"lr", HA_ARM_LR, 4}, {"pc", HA_REGISTER_PC, 4},
    {"ip", 12, 4}, {"fp", 11, 4}, {"sl", 10, 4}, {"sb", 9, 4}, {"r#", HA_REGISTER_PC, 4, 15, 15},
    {"s#", 32, 4, 0, 31}, {"d#", 32, 8, 0, 31}, {"q#", 32, 16, 0, 15},
};

static const struct ha_register_name go_registers[] = {
    {"r#", 0, 4, 0, 14}, {"r#", HA_REGISTER_PC, 4, 15, 15}, {"f#", 32, 8, 0, 15},
};
/* clang-format on */

static bool is_stem(ha_str text)
{
    static const ha_name stems[] = {
        "mov",   "ldr",   "add",   "b",     "str",   "bl",    "cmp",   "sub",   "bx",    "blx",
        "pop",   "push",  "movw",  "movt",  "mvn",   "adr",   "addw",  "subw",  "lsl",   "ldrb",
        "ldrh",  "ldrsb", "ldrsh", "ldrd",  "strb",  "strh",  "strd",  "cmn",   "tst",   "teq",
        "ldm",   "ldmia", "ldmfd", "ldmdb", "ldmib", "ldmda", "stm",   "stmia", "stmfd", "stmdb",
        "stmib", "stmda", "tbb",   "tbh",   "vldr",  "vstr",  "vpush", "vpop",  "nop",   "svc",
        "and",   "orr",   "eor",   "bic",   "lsr",   "asr",   "ror",   "rsb",   "mul",   "adc",
        "sbc",   "uxtb",  "uxth",  "sxtb",  "sxth",  "ubfx",  "sbfx",  "mla",   "mls",   "udiv",
        "sdiv",  "umull", "smull", "clz",   "rev",   "neg",   "orn",   "pld",   "bxns",  "blxns"};
    return HA_WORD_IN(stems, ha_word_of(text));
}

/* Removes the "s" that sets the flags, if it follows a known stem. "ldrhs" is ldr under "hs". */
static bool find_stem(ha_str *text)
{
    if (is_stem(*text))
        return true;
    ha_str shorter = ha_str_slice(*text, 0, text->size - 1);
    if (text->size < 4 || !ha_str_ends(*text, "s") || ha_str_ends(*text, "hs") || !is_stem(shorter))
        return false;
    *text = shorter;
    return true;
}

struct ha_arm_mnemonic ha_arm_split(const ha_word *mnemonic)
{
    ha_str after_dot = ha_word_str(mnemonic), whole = ha_str_cut(&after_dot, '.');
    ha_str stem = ha_str_slice(whole, 0, whole.size - 2);
    if (find_stem(&whole)) /* Go writes the condition after a dot */
        return (struct ha_arm_mnemonic){ha_word_of(whole), ha_arm_condition(after_dot), true};
    uint8_t condition = whole.size > 2 ? ha_arm_condition(ha_str_from(whole, stem.size)) : 0;
    if (condition && find_stem(&stem))
        return (struct ha_arm_mnemonic){ha_word_of(stem), condition, true};
    return (struct ha_arm_mnemonic){ha_word_of(whole), false};
}

static void classify(const ha_word *mnemonic, struct ha_instruction *row)
{
    static const struct ha_mnemonic_class classes[] = {
        {"ldr", .use = HA_USE_MEMORY},  {"b", HA_FLOW_JUMP},          {"bl", HA_FLOW_CALL},
        {"blx", HA_FLOW_CALL},          {"bx", HA_FLOW_JUMP},         {"cbz", HA_FLOW_BRANCH},
        {"cbnz", HA_FLOW_BRANCH},       {"tbb", HA_FLOW_JUMP},        {"tbh", HA_FLOW_JUMP},
        {"vldr", .use = HA_USE_MEMORY}, {"adr", .use = HA_USE_VALUE}, {"udf", HA_FLOW_STOP},
        {"trap", HA_FLOW_STOP},         {"le", HA_FLOW_BRANCH},       {"letp", HA_FLOW_BRANCH},
        {"wls", HA_FLOW_BRANCH},        {"wlstp", HA_FLOW_BRANCH},    {"bxns", HA_FLOW_JUMP},
        {"blxns", HA_FLOW_CALL},        {"eret", HA_FLOW_RETURN},     {"bxaut", HA_FLOW_RETURN},
    };
    struct ha_arm_mnemonic split = ha_arm_split(mnemonic);
    const struct ha_mnemonic_class *known = HA_WORD_FIND(classes, split.stem);
    if (!known)
        return;
    row->flow = known->flow == HA_FLOW_JUMP && split.conditional ? HA_FLOW_BRANCH : known->flow;
    row->reference.use = known->use;
    row->indirect = strchr(known->name, 'x') || known->name[0] == 't';
}

/* The flow of an instruction that writes the pc as it would any register. */
static enum ha_flow flow_of_write(const ha_word *stem, const struct ha_operands *operands)
{
    const ha_register_set pc = HA_REGISTER(HA_REGISTER_PC);
    ha_register_set sources = ha_operand_registers(&operands->at[1]);
    if (ha_word_is(stem, "pop"))
        return ha_operand_registers(&operands->at[0]) & pc ? HA_FLOW_RETURN : HA_FLOW_NEXT;
    if (ha_word_starts(stem, "ldm") && (sources & pc))
        return operands->at[0].family >= 11 ? HA_FLOW_RETURN : HA_FLOW_JUMP;
    if (operands->at[0].family != HA_REGISTER_PC || operands->count < 2 ||
        ha_word_starts(stem, "st") || ha_word_starts(stem, "cm") || stem->text[0] == 't')
        return HA_FLOW_NEXT;
    unsigned returns_from = operands->at[1].is_memory ? HA_ARM_SP : HA_ARM_LR;
    return sources == HA_REGISTER(returns_from) ? HA_FLOW_RETURN : HA_FLOW_JUMP;
}

static void refine(const ha_word *mnemonic, enum ha_syntax syntax, struct ha_instruction *row)
{
    struct ha_arm_mnemonic split = ha_arm_split(mnemonic);
    struct ha_operands operands;
    ha_operands_of(syntax, row, &operands);
    unsigned first = operands.at[0].family;
    /* Before it had a no-op, Arm used "mov r0, r0" and Thumb "mov r8, r8". */
    row->padding =
        ha_word_is(&split.stem, "nop") || (ha_word_is(mnemonic, "mov") && operands.count == 2 &&
                                           ha_is_general(first) && first == operands.at[1].family);
    if (ha_word_starts(&split.stem, "bx") && first == HA_ARM_LR) {
        row->flow = split.conditional ? HA_FLOW_BRANCH : HA_FLOW_RETURN;
        row->indirect = false;
    } else if (row->flow == HA_FLOW_NEXT) {
        enum ha_flow flow = flow_of_write(&split.stem, &operands);
        row->indirect = flow == HA_FLOW_JUMP;
        row->flow = flow != HA_FLOW_NEXT && split.conditional ? HA_FLOW_BRANCH : flow;
    }
    if (row->indirect && row->reference.use == HA_USE_MEMORY)
        row->reference.use = HA_USE_CELL;
}

static bool is_short(const ha_word *mnemonic)
{
    static const ha_name names[] = {"push", "pop", "nop",   "vpush", "vpop",  "svc",   "swi",
                                    "dmb",  "dsb", "isb",   "pld",   "pldw",  "pli",   "bkpt",
                                    "wfi",  "wfe", "sev",   "yield", "cpsid", "cpsie", "clrex",
                                    "lctp", "sg",  "vpnot", "vmrs"};
    ha_word stem = ha_arm_split(mnemonic).stem;
    size_t block = ha_word_starts(&stem, "it") ? 1 : ha_word_starts(&stem, "vpst") ? 3 : 0;
    return HA_WORD_IN(names, stem) ||
           (block && strspn(stem.text + block, "te") == strlen(stem.text + block));
}

/* "mrc p15, #0, r3, c13, c0, #3", which tools write in several ways. */
static enum ha_thread_use thread_use(const struct ha_instruction *row)
{
    struct ha_operands operands;
    if (!ha_str_starts(ha_str_of(row->mnemonic), "mrc"))
        return HA_THREAD_UNUSED;
    ha_operands_of(HA_SYNTAX_INTEL, row, &operands);
    bool is_it = operands.count == 6 && ha_operand_says(&operands.at[3], "13") &&
                 operands.at[5].number && operands.at[5].number->value == 3;
    return is_it ? HA_THREAD_GIVEN : HA_THREAD_UNUSED;
}

static const struct ha_llvm_features application[] = {
    {"+neon,+crypto,+crc,+fp-armv8,+fullfp16,+fp16fml,+dotprod,+bf16,+i8mm,+sb"}, {NULL}};
/* Armv8 dropped a few instructions, such as swp and those of most coprocessors. */
static const struct ha_llvm_features older[] = {{"+neon,+vfp4,+hwdiv,+hwdiv-arm"}, {NULL}};
static const struct ha_llvm_features microcontroller[] = {
    {"+mve.fp,+fp-armv8d16,+fp64,+dsp,+lob,+8msecext,+pacbti"}, {NULL}};

static const char *const conditions[][2] = {HA_ARM_CONDITIONS, {NULL}};

#define THUMB_8                             \
    {                                       \
        "thumbv8.6a-none-eabi", application \
    }
#define THUMB_7                     \
    {                               \
        "thumbv7a-none-eabi", older \
    }
#define THUMB_M                                      \
    {                                                \
        "thumbv8.1m.main-none-eabi", microcontroller \
    }

#define ARM_COMMON                                                                               \
    .notation = HA_NOTATION_ARM, .registers = HA_REGISTER_NAMES(registers),                      \
    .go_registers = HA_REGISTER_NAMES(go_registers),                                             \
    .convention.arguments = HA_REGISTERS(0, 3) | HA_VECTORS(0, 15),                              \
    .convention.results = HA_REGISTERS(0, 1) | HA_VECTORS(0, 7),                                 \
    .convention.preserved = HA_REGISTERS(4, 11) | HA_REGISTER(HA_ARM_SP) | HA_VECTORS(8, 31),    \
    .convention.stack_pointer = HA_ARM_SP, .classify = classify, .refine = refine,               \
    .is_short = is_short, .effect = ha_arm_effect, .use = ha_arm_use, .respell = ha_arm_respell, \
    .thread_use = thread_use, .decode = ha_decode_with_llvm, .llvm_backend = "ARM",              \
    .traits.mode_bit = 1, .conditions = {HA_MNEMONICS("b.", "b"), conditions},                   \
    .roles = {[HA_ROLE_MOVE] = HA_MNEMONICS("mov*"),                                             \
              [HA_ROLE_COPY] = HA_MNEMONICS("mov", "movs", "ldr", "ldr.w", "str", "str.w"),      \
              [HA_ROLE_DIVIDES] = HA_MNEMONICS("udiv*", "sdiv*", "vdiv*", "vsqrt*"),             \
              [HA_ROLE_MULTIPLIES] =                                                             \
                  HA_MNEMONICS("mul*", "ml*", "umul*", "smul*", "vm*", "vadd*"),                 \
              [HA_ROLE_COMPARES] = HA_MNEMONICS("cmp*"),                                         \
              [HA_ROLE_COMMUTES] = HA_MNEMONICS("add*", "and*", "orr*", "eor*", "mul*", "tst*"), \
              [HA_ROLE_LOADS_NUMBER] = HA_MNEMONICS("mov", "movw"),                              \
              [HA_ROLE_WORD_ACCESS] = HA_MNEMONICS("ldr", "str"),                                \
              [HA_ROLE_BYTE_TABLE] = HA_MNEMONICS("tbb*"),                                       \
              [HA_ROLE_HALFWORD_TABLE] = HA_MNEMONICS("tbh*")}

const struct ha_isa ha_isa_arm = {
    ARM_COMMON,
    .model_triple = "armv8a",
    .model_cpu = "cortex-a57",
    .convention.frame_pointer = 11,
    .linking = &ha_arm_linking,
    .examine = ha_arm_examine,
    .llvm_targets = {{"armv8.6a-none-eabi", application}, {"armv7a-none-eabi", older}},
};

const struct ha_isa ha_isa_thumb = {
    ARM_COMMON,
    .model_triple = "thumbv8a",
    .model_cpu = "cortex-a57",
    .convention.frame_pointer = 7,
    .examine = ha_thumb_examine,
    .traits.opcode_unit = 2,
    .linking = &ha_arm_linking,
    .llvm_targets = {THUMB_8, THUMB_M, THUMB_7},
};

const struct ha_isa ha_isa_cortex_m = {
    ARM_COMMON,
    .model_triple = "thumbv7em",
    .model_cpu = "cortex-m7",
    .convention.frame_pointer = 7,
    .examine = ha_thumb_examine,
    .traits.opcode_unit = 2,
    .linking = &ha_cortex_m_linking,
    .llvm_targets = {THUMB_M, THUMB_8, THUMB_7},
};
