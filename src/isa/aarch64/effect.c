/* What an AArch64 row does to addresses and registers. */
#include "isa/aarch64/aarch64.h"
#include "isa/arm/modifier.h"

/* Most vector instructions may leave a part of their destination as it was. These do not. */
static bool fills_vector(const struct ha_statement *statement)
{
    static const ha_name whole[] = {
        "mov",  "movi", "mvni", "dup",  "add",   "sub",   "mul",   "and",   "eor",
        "fadd", "fsub", "fmul", "fdiv", "fneg",  "fabs",  "shl",   "ushr",  "sshr",
        "cmeq", "cmhi", "cmhs", "cmgt", "cmge",  "ext",   "zip1",  "zip2",  "uzp1",
        "uzp2", "trn1", "trn2", "tbl",  "xtn",   "cnt",   "neg",   "mvn",   "addp",
        "ld1",  "ld2",  "ld3",  "ld4",  "ld1r",  "umaxp", "uminp", "umax",  "umin",
        "smax", "smin", "fmov", "shrn", "scvtf", "ushll", "sshll", "ptrue", "whilelo"};
    static const ha_name accumulating[] = {"fml",  "sqdml", "sqrdml", "sli",    "sri",    "ssra",
                                           "usra", "srsra", "ursra",  "suqadd", "usqadd", "sha"};
    const struct ha_operand *to = &statement->operands.at[0];
    if (to->end - to->first == 1) /* a scalar */
        return !HA_WORD_STARTS_ANY(accumulating, &statement->mnemonic);
    if (ha_operand_says(to, "[") || ha_operand_says(to + 1, "/m"))
        return false;
    return HA_WORD_IN(whole, statement->mnemonic) ||
           (ha_word_is(&statement->mnemonic, "orr") && to[1].name);
}

static enum ha_access access_of(const struct ha_statement *statement)
{
    static const struct {
        ha_name stem;
        enum ha_access access;
    } stems[] = {
        {"stx", HA_WRITES_FIRST},    {"stlx", HA_WRITES_FIRST},   {"st", HA_READS_ALL},
        {"ldp", HA_WRITES_TWO},      {"ldnp", HA_WRITES_TWO},     {"ldxp", HA_WRITES_TWO},
        {"ldaxp", HA_WRITES_TWO},    {"ldiapp", HA_WRITES_TWO},   {"ldadd", HA_WRITES_SECOND},
        {"ldclr", HA_WRITES_SECOND}, {"ldeor", HA_WRITES_SECOND}, {"ldset", HA_WRITES_SECOND},
        {"ldsm", HA_WRITES_SECOND},  {"ldum", HA_WRITES_SECOND},  {"swp", HA_WRITES_SECOND},
        {"casp", HA_UPDATES_TWO},    {"cas", HA_UPDATES_FIRST},   {"movk", HA_UPDATES_FIRST},
        {"bf", HA_UPDATES_FIRST},    {"inc", HA_UPDATES_FIRST},   {"dec", HA_UPDATES_FIRST},
        {"sqinc", HA_UPDATES_FIRST}, {"uqinc", HA_UPDATES_FIRST}, {"sqdec", HA_UPDATES_FIRST},
        {"uqdec", HA_UPDATES_FIRST}, {"pac", HA_UPDATES_FIRST},   {"aut", HA_UPDATES_FIRST},
        {"xpac", HA_UPDATES_FIRST},  {"ldg", HA_UPDATES_FIRST},
    };
    static const ha_name only_read[] = {"cmp",     "cmn",     "tst",    "ccmp",  "ccmn",  "fcmp",
                                        "fcmpe",   "fccmp",   "fccmpe", "ptest", "wrffr", "rmif",
                                        "ctermeq", "ctermne", "setf8",  "setf16"};
    const ha_word *mnemonic = &statement->mnemonic;
    if (statement->row->flow != HA_FLOW_NEXT || HA_WORD_IN(only_read, *mnemonic))
        return HA_READS_ALL;
    __auto_type found = HA_WORD_FIND_STEM(stems, mnemonic);
    if (found)
        return found->access;
    unsigned family = statement->operands.at[0].family;
    bool is_vector = !ha_is_general(family) && family < HA_FIRST_SPECIAL_REGISTER;
    return !is_vector || fills_vector(statement) ? HA_WRITES_FIRST : HA_UPDATES_FIRST;
}

void ha_aarch64_use(const struct ha_statement *statement, struct ha_register_use *use)
{
    static const ha_name signing[] = {"paci", "auti", "xpac", "hint"};
    const ha_register_set link = HA_REGISTER(HA_AARCH64_LR);
    if (statement->syntax == HA_SYNTAX_GO) {
        ha_use_go(statement, use);
    } else {
        ha_use_operands(statement, access_of(statement), use);
        ha_use_write_back(statement, use);
    }
    bool names_none = !statement->operands.at[0].name;
    if (statement->row->flow == HA_FLOW_CALL)
        ha_use_fixed(0, link, use);
    else if (statement->row->flow == HA_FLOW_RETURN && names_none)
        ha_use_fixed(link, 0, use);
    else if (ha_word_is(&statement->mnemonic, "svc"))
        ha_use_fixed(HA_REGISTERS(0, 8), HA_REGISTER(0), use);
    else if (names_none && strstr(statement->mnemonic.text, "1716"))
        ha_use_fixed(HA_REGISTERS(16, 17), HA_REGISTER(17), use);
    else if (names_none && HA_WORD_STARTS_ANY(signing, &statement->mnemonic))
        ha_use_fixed(link | HA_REGISTER(HA_AARCH64_SP), link, use);
}

/* Whether it moves one register: ldr, ldurb, strh, ldarb. If so, describes the memory. */
static bool describe_transfer(const struct ha_statement *statement,
                              struct ha_memory_operand *memory)
{
    static const char *const stems[] = {"ldr", "ldur", "str", "stur", "ldar", "ldapr", "stlr"};
    const struct ha_operand *data = &statement->operands.at[0];
    for (size_t i = 0; i < HA_COUNT(stems); i++) {
        ha_str rest = ha_word_str(&statement->mnemonic);
        if (!ha_str_skip(&rest, stems[i]))
            continue;
        unsigned size = ha_register_size(statement, data);
        memory->is_signed = ha_str_skip(&rest, "s");
        memory->size = ha_str_is(rest, "b")   ? 1
                       : ha_str_is(rest, "h") ? 2
                       : ha_str_is(rest, "w") ? 4
                                              : (size <= 16 ? (uint8_t)size : 0);
        if (ha_is_general(data->family))
            memory->element = HA_ELEMENT_INTEGER;
        else if (data->family < HA_FIRST_MASK_REGISTER && (size == 4 || size == 8))
            memory->element = size == 4 ? HA_ELEMENT_FLOAT : HA_ELEMENT_DOUBLE;
        return rest.size <= 1;
    }
    return false;
}

static void access_memory(const struct ha_statement *statement, const struct ha_operand *operand,
                          struct ha_effect *effect)
{
    const struct ha_operand *first = &statement->operands.at[0];
    if (operand)
        ha_read_address(statement, operand, effect);
    else
        ha_read_literal(statement, effect);
    effect->memory.is_store = ha_word_starts(&statement->mnemonic, "st") ||
                              (statement->syntax == HA_SYNTAX_GO && operand == first);
    bool is_plain = describe_transfer(statement, &effect->memory);
    if (ha_word_is(&statement->mnemonic, "movd")) { /* Go's */
        effect->memory.size = 8;
        is_plain = true;
    }
    if (is_plain && !effect->memory.is_store)
        ha_effect_load(effect, first);
}

static void move_wide(const struct ha_statement *statement, struct ha_effect *effect)
{
    const struct ha_operand *to = &statement->operands.at[0], *from = to + 1;
    if (!from->number || !ha_arm_read_modifier(statement, 1, effect))
        return;
    uint64_t value = from->number->value << effect->shift, mask = 0xffffull << effect->shift;
    char variant = statement->mnemonic.text[3];
    effect->shift = 0;
    ha_effect_set(effect, to, variant == 'n' ? ~value : value);
    if (variant == 'k' && effect->operation == HA_OP_SET) {
        effect->operation = HA_OP_INSERT;
        effect->mask = mask;
        effect->value &= mask;
    }
}

static void compute(const struct ha_statement *statement, struct ha_effect *effect)
{
    static const ha_name wide_moves[] = {"movk", "movz", "movn"};
    static const ha_name sums[] = {"add", "sub", "adds", "subs"};
    static const ha_name multiply_adds[] = {"madd", "smaddl", "umaddl"};
    const ha_word *name = &statement->mnemonic;
    const struct ha_operand *at = statement->operands.at;
    if (ha_word_is(name, "mov") || ha_word_is(name, "movd")) {
        if (ha_arm_read_modifier(statement, 1, effect) && !effect->shift)
            ha_effect_copy(effect, &at[0], &at[1]);
    } else if (HA_WORD_IN(sums, *name)) {
        if (ha_arm_read_modifier(statement, 2, effect))
            ha_effect_add(effect, &at[0], &at[1], &at[2], name->text[0] == 's');
    } else if (HA_WORD_IN(multiply_adds, *name)) {
        ha_effect_add_product(effect, &at[0], &at[3]);
    } else if (ha_word_is(name, "cmp")) {
        if (ha_arm_read_modifier(statement, 1, effect))
            ha_effect_compare(effect, &at[0], &at[1]);
    } else if (HA_WORD_IN(wide_moves, *name)) {
        move_wide(statement, effect);
    } else if (ha_word_starts(name, "adr") && at[1].number) {
        ha_effect_set_address(effect, &at[0], statement->row);
    } else if (ha_word_is(name, "lsl")) {
        ha_effect_shift(effect, &at[0], &at[1], &at[2]);
    } else {
        ha_arm_extend(name, at, effect);
    }
}

/* "ADRP 4096(PC), R0" */
static void take_go_address(const struct ha_statement *statement, struct ha_effect *effect)
{
    uint64_t pc = ha_word_is(&statement->mnemonic, "adrp") ? effect->pc & ~0xfffull : effect->pc;
    const struct ha_token *distance = statement->operands.at[1].first;
    if (effect->pc && distance && distance->kind == HA_TOKEN_ADDRESS) {
        ha_effect_set(effect, &statement->operands.at[0], pc + distance->value);
        effect->from_pc = true;
    }
}

void ha_aarch64_effect(const struct ha_statement *statement, struct ha_effect *effect)
{
    const struct ha_instruction *row = statement->row;
    const struct ha_operand *first = &statement->operands.at[0];
    const struct ha_operand *memory = ha_memory_operand_of(statement);
    struct ha_register_use use = {0};
    ha_aarch64_use(statement, &use);
    effect->clobbers = (uint32_t)use.writes;
    effect->pc = row->has_address ? row->address : 0;
    effect->width = ha_is_general(first->family) ? (uint8_t)ha_register_size(statement, first) : 0;
    if (row->indirect)
        effect->branches = first->family;
    else if (statement->syntax == HA_SYNTAX_GO && ha_word_starts(&statement->mnemonic, "adr"))
        take_go_address(statement, effect);
    else if (memory ||
             (row->reference.use == HA_USE_MEMORY && ha_word_starts(&statement->mnemonic, "ldr")))
        access_memory(statement, memory, effect);
    else if (row->flow == HA_FLOW_NEXT)
        compute(statement, effect);
}
