/* What an Arm or Thumb row does to addresses and registers. */
#include "isa/arm/arm.h"
#include "isa/arm/modifier.h"

static enum ha_access access_of(const struct ha_statement *statement, const ha_word *stem)
{
    static const struct {
        ha_name stem;
        enum ha_access access;
    } stems[] = {
        {"strex", HA_WRITES_FIRST},  {"stlex", HA_WRITES_FIRST},  {"st", HA_READS_ALL},
        {"cm", HA_READS_ALL},        {"tst", HA_READS_ALL},       {"teq", HA_READS_ALL},
        {"push", HA_READS_ALL},      {"pl", HA_READS_ALL},        {"vst", HA_READS_ALL},
        {"vpush", HA_READS_ALL},     {"vcmp", HA_READS_ALL},      {"vldm", HA_WRITES_SECOND},
        {"ldm", HA_WRITES_SECOND},   {"ldrd", HA_WRITES_TWO},     {"ldrexd", HA_WRITES_TWO},
        {"ldaexd", HA_WRITES_TWO},   {"umull", HA_WRITES_TWO},    {"smull", HA_WRITES_TWO},
        {"ld", HA_WRITES_FIRST},     {"pop", HA_WRITES_FIRST},    {"movt", HA_UPDATES_FIRST},
        {"mov", HA_WRITES_FIRST},    {"mvn", HA_WRITES_FIRST},    {"adr", HA_WRITES_FIRST},
        {"uxt", HA_WRITES_FIRST},    {"sxt", HA_WRITES_FIRST},    {"clz", HA_WRITES_FIRST},
        {"rev", HA_WRITES_FIRST},    {"neg", HA_WRITES_FIRST},    {"bf", HA_UPDATES_FIRST},
        {"umlal", HA_UPDATES_TWO},   {"smlal", HA_UPDATES_TWO},   {"smlsl", HA_UPDATES_TWO},
        {"umaal", HA_UPDATES_TWO},   {"le", HA_UPDATES_FIRST},    {"wls", HA_UPDATES_FIRST},
        {"mrc", HA_UPDATES_ALL},     {"mrrc", HA_UPDATES_ALL},    {"v", HA_UPDATES_ALL},
        {"lsll", HA_UPDATES_TWO},    {"lsrl", HA_UPDATES_TWO},    {"asrl", HA_UPDATES_TWO},
        {"uqrshll", HA_UPDATES_TWO}, {"sqrshrl", HA_UPDATES_TWO}, {"uqshll", HA_UPDATES_TWO},
        {"sqshll", HA_UPDATES_TWO},  {"urshrl", HA_UPDATES_TWO},  {"srshrl", HA_UPDATES_TWO},
    };
    __auto_type found = HA_WORD_FIND_STEM(stems, stem);
    if (found)
        return found->access;
    if (statement->row->reference.use == HA_USE_BRANCH || ha_word_starts(stem, "bx") ||
        ha_word_starts(stem, "blx"))
        return HA_READS_ALL;
    return statement->operands.count > 2 ? HA_WRITES_FIRST : HA_UPDATES_FIRST;
}

/* "ldrd r0, [r2]" means r0 and r1. */
static void use_unnamed_half(const struct ha_statement *statement, const ha_word *stem,
                             struct ha_register_use *use)
{
    const struct ha_operand *memory = ha_memory_operand_of(statement);
    bool is_load = ha_word_starts(stem, "ld");
    unsigned named = ha_word_starts(stem, "strex") ? 2 : 1;
    if (memory != &statement->operands.at[named] || !ha_str_ends(ha_word_str(stem), "d") ||
        !(is_load || ha_word_starts(stem, "st")))
        return;
    ha_register_set pair = ha_register_bit(memory[-1].family) * 3;
    ha_use_fixed(is_load ? 0 : pair, is_load ? pair : 0, use);
}

void ha_arm_use(const struct ha_statement *statement, struct ha_register_use *use)
{
    const ha_register_set stack = HA_REGISTER(HA_ARM_SP);
    struct ha_arm_mnemonic split = ha_arm_split(&statement->mnemonic);
    if (statement->syntax == HA_SYNTAX_GO) {
        ha_use_go(statement, use);
    } else {
        ha_use_operands(statement, access_of(statement, &split.stem), use);
        ha_use_write_back(statement, use);
        use_unnamed_half(statement, &split.stem, use);
    }
    if (strstr(split.stem.text, "push") || strstr(split.stem.text, "pop"))
        ha_use_fixed(stack, stack, use);
    else if (statement->row->flow == HA_FLOW_CALL)
        ha_use_fixed(0, HA_REGISTER(HA_ARM_LR), use);
    else if (ha_word_is(&split.stem, "svc") || ha_word_is(&split.stem, "swi"))
        ha_use_fixed(HA_REGISTERS(0, 7), HA_REGISTER(0), use);
    if (split.conditional || !split.is_known)
        use->reads |= use->writes;
    ha_use_fixed((use->reads | use->writes) & HA_VECTORS(0, 31), 0, use);
}

static void access_memory(const struct ha_statement *statement, const ha_word *stem,
                          const struct ha_operand *operand, struct ha_effect *effect)
{
    static const struct {
        ha_name stem;
        uint8_t size;
        bool is_signed;
    } transfers[] = {{"ldr", 4},         {"str", 4},         {"ldrb", 1}, {"strb", 1},
                     {"ldrh", 2},        {"strh", 2},        {"ldrd", 8}, {"strd", 8},
                     {"ldrsb", 1, true}, {"ldrsh", 2, true}, {"tbb", 1},  {"tbh", 2}};
    const struct ha_operand *data = &statement->operands.at[0];
    struct ha_memory_operand *memory = &effect->memory;
    __auto_type transfer = HA_WORD_FIND(transfers, *stem);
    if (operand)
        ha_read_address(statement, operand, effect);
    else
        ha_read_literal(statement, effect);
    memory->is_store = ha_word_starts(stem, "st") || ha_word_starts(stem, "vst");
    if (transfer) {
        memory->size = transfer->size;
        memory->is_signed = transfer->is_signed;
        memory->element = HA_ELEMENT_INTEGER;
        if (!memory->is_store && memory->size <= 4)
            ha_effect_load(effect, data);
    } else if (ha_word_is(stem, "vldr") || ha_word_is(stem, "vstr")) {
        memory->size = (uint8_t)ha_register_size(statement, data);
        memory->element = memory->size == 4 ? HA_ELEMENT_FLOAT : HA_ELEMENT_DOUBLE;
    }
}

static void add(const struct ha_statement *statement, bool subtracts, struct ha_effect *effect)
{
    const struct ha_operand *at = statement->operands.at;
    unsigned last = statement->operands.count > 2 ? 2 : 1;
    uint64_t pc = effect->pc;
    if (!ha_arm_read_modifier(statement, last, effect))
        return;
    if (at[last].number) /* this is adr, which rounds the pc down */
        effect->pc &= ~3ull;
    ha_effect_add(effect, &at[0], &at[last - 1], &at[last], subtracts);
    effect->pc = pc;
}

static void compute(const struct ha_statement *statement, const ha_word *stem,
                    struct ha_effect *effect)
{
    const struct ha_operand *at = statement->operands.at;
    bool has_two = statement->operands.count == 2;
    if ((ha_word_is(stem, "mov") || ha_word_is(stem, "movw")) && has_two) {
        ha_effect_copy(effect, &at[0], &at[1]);
    } else if (ha_word_is(stem, "mvn") && has_two && at[1].number) {
        ha_effect_set(effect, &at[0], ~at[1].number->value);
    } else if (ha_word_is(stem, "movt") && at[1].number && ha_is_general(at[0].family)) {
        ha_effect_set(effect, &at[0], at[1].number->value << 16);
        effect->operation = HA_OP_INSERT;
        effect->mask = 0xffff0000;
    } else if (ha_word_starts(stem, "add") || ha_word_starts(stem, "sub")) {
        add(statement, stem->text[0] == 's', effect);
    } else if (ha_word_is(stem, "mla")) {
        ha_effect_add_product(effect, &at[0], &at[3]);
    } else if (ha_word_is(stem, "cmp") && has_two) {
        ha_effect_compare(effect, &at[0], &at[1]);
    } else if (ha_word_is(stem, "lsl")) {
        ha_effect_shift(effect, &at[0], &at[!has_two], &at[has_two ? 1 : 2]);
    } else if (ha_word_is(stem, "adr") && at[1].number) {
        ha_effect_set_address(effect, &at[0], statement->row);
    } else {
        ha_arm_extend(stem, at, effect);
    }
}

void ha_arm_effect(const struct ha_statement *statement, struct ha_effect *effect)
{
    const struct ha_instruction *row = statement->row;
    const struct ha_operand *memory = ha_memory_operand_of(statement);
    struct ha_arm_mnemonic split = ha_arm_split(&statement->mnemonic);
    struct ha_register_use use = {0};
    ha_arm_use(statement, &use);
    effect->clobbers = (uint32_t)use.writes;
    effect->width = 4;
    effect->pc = !row->has_address ? 0 : row->address + (row->arch == HA_ARCH_ARM ? 8 : 4);
    if (memory || (row->reference.use == HA_USE_MEMORY && strstr(split.stem.text, "ldr")))
        access_memory(statement, &split.stem, memory, effect);
    else if (row->indirect && split.stem.text[0] == 'b')
        effect->branches = statement->operands.at[0].family;
    else if (statement->syntax != HA_SYNTAX_GO)
        compute(statement, &split.stem, effect);
    if (effect->destination == HA_REGISTER_PC && effect->operation == HA_OP_ADD)
        effect->branches = effect->source;
    /* Under a condition, the destination is one of two values afterwards. */
    effect->condition = split.conditional;
    if (split.conditional && effect->destination != HA_REGISTER_PC) {
        effect->operation_if_met = effect->operation;
        effect->operation = HA_OP_OTHER;
    }
}
