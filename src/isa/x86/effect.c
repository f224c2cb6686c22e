/* What an x86 row does to addresses and registers. */
#include "isa/x86/behaviour.h"

/* Quicker than ha_register_size(), which every row would need. */
static unsigned general_size(const struct ha_token *name)
{
    ha_str text = ha_str_from(ha_token_str(name), name->text[0] == '%');
    char first = ha_lower(text.data[0]), last = ha_lower(text.data[text.size - 1]);
    if (first == 'r')
        return last == 'd' ? 4 : last == 'w' ? 2 : last == 'b' || last == 'l' ? 1 : 8;
    return first == 'e' ? 4 : last == 'l' || last == 'h' ? 1 : 2;
}

/* Go's registers do not tell their size. */
static unsigned size_of(const struct ha_statement *statement, const struct ha_operand *operand,
                        unsigned by_mnemonic)
{
    if (!ha_is_general(operand->family))
        return operand->name ? ha_register_size(statement, operand) : 0;
    if (statement->syntax != HA_SYNTAX_GO)
        return general_size(operand->name);
    return by_mnemonic ? by_mnemonic : ha_arch_pointer_size(statement->row->arch);
}

static unsigned size_by_keyword(const struct ha_operand *memory)
{
    static const uint8_t by_letter['z' + 1] = {
        ['b'] = 1, ['w'] = 2,  ['d'] = 4,  ['f'] = 6,  ['q'] = 8,  ['g'] = 8,
        ['m'] = 8, ['t'] = 10, ['x'] = 16, ['o'] = 16, ['y'] = 32, ['z'] = 64};
    const struct ha_token *word = memory->first;
    if (word->in_memory || word->size < 4 || !ha_is_letter(word->text[0]))
        return 0;
    char letter = ha_lower(word->text[0]);
    return letter == 'b' && ha_lower(word->text[1]) == 'w' ? 8 : by_letter[(size_t)letter];
}

/* The two letters that tell what a vector instruction reads: "sd" of addsd, "ps" of cvtps2pd. */
static ha_str type_letters(const ha_word *mnemonic)
{
    ha_str name = ha_word_str(mnemonic);
    ha_str_skip(&name, "v");
    if (ha_str_starts(name, "cvt"))
        name = ha_str_cut(&name, '2');
    bool is_integer = name.data[0] == 'p' && !ha_str_starts(name, "perm");
    return is_integer || name.size < 4 ? ha_str_of("pi") : ha_str_from(name, name.size - 2);
}

/* Whether its memory operand may be narrower than its register. */
static bool may_read_less(ha_str name)
{
    static const char *const parts[] = {"cvt",  "broadcast", "ins",  "ext",
                                        "pmov", "movh",      "movl", "ddup"};
    for (size_t i = 0; i < HA_COUNT(parts); i++) {
        if (ha_str_has(name, parts[i]))
            return true;
    }
    return false;
}

static void describe_vector_memory(const struct ha_statement *statement,
                                   struct ha_memory_operand *memory)
{
    static const ha_name any_data[] = {"mova", "movu", "vmova", "vmovu", "and",
                                       "vand", "xor",  "vxor",  "or",    "vor"};
    ha_str type = type_letters(&statement->mnemonic), name = ha_word_str(&statement->mnemonic);
    bool is_float = ha_str_is(type, "ss") || ha_str_is(type, "ps");
    bool is_double = ha_str_is(type, "sd") || ha_str_is(type, "pd");
    if (!HA_WORD_STARTS_ANY(any_data, &statement->mnemonic) && (is_float || is_double))
        memory->element = is_float ? HA_ELEMENT_FLOAT : HA_ELEMENT_DOUBLE;
    else if (ha_str_is(type, "pi") || ha_str_is(type, "si") || ha_str_is(type, "dq"))
        memory->element = HA_ELEMENT_INTEGER;
    if (memory->size)
        return;
    if (((is_float || is_double) && type.data[0] == 's') || ha_str_ends(name, "movd") ||
        ha_str_ends(name, "movq"))
        memory->size = is_float || ha_str_ends(name, "movd") ? 4 : 8;
    else if (!may_read_less(name))
        memory->size = (uint8_t)HA_MAX(size_of(statement, &statement->operands.at[0], 0),
                                       size_of(statement, &statement->operands.at[1], 0));
}

static void describe_x87_memory(const ha_word *mnemonic, struct ha_memory_operand *memory)
{
    ha_str name = ha_word_str(mnemonic);
    bool is_integer = mnemonic->text[1] == 'i';
    if (!memory->size && !is_integer)
        memory->size = ha_str_ends(name, "s") ? 4 : ha_str_ends(name, "l") ? 8 : 0;
    if (is_integer)
        memory->element = HA_ELEMENT_INTEGER;
    else if (memory->size == 4 || memory->size == 8)
        memory->element = memory->size == 4 ? HA_ELEMENT_FLOAT : HA_ELEMENT_DOUBLE;
    memory->is_store =
        (ha_str_has(name, "st") && !ha_str_has(name, "rst")) || ha_str_has(name, "sav");
}

static void describe_memory(const struct ha_statement *statement,
                            const struct ha_x86_behaviour *behaviour,
                            const struct ha_operand *operand, struct ha_memory_operand *memory)
{
    const struct ha_operand *first = &statement->operands.at[0];
    const struct ha_operand *other = operand == first ? first + 1 : first;
    memory->size = (uint8_t)size_by_keyword(operand);
    memory->is_store = operand == first && behaviour->access != HA_READS_ALL;
    memory->is_signed = behaviour->kind == HA_X86_SIGN_EXTEND;
    if (behaviour->kind == HA_X86_X87) {
        describe_x87_memory(&statement->mnemonic, memory);
    } else if (behaviour->kind != HA_X86_MOVE && !behaviour->size &&
               ((other->name && !ha_is_general(other->family)) ||
                ha_word_starts(&statement->mnemonic, "cvt") ||
                statement->mnemonic.text[0] == 'v')) {
        describe_vector_memory(statement, memory);
    } else {
        memory->element = HA_ELEMENT_INTEGER;
        if (!memory->size)
            memory->size =
                behaviour->size ? behaviour->size : (uint8_t)size_of(statement, other, 0);
        if (!memory->size && statement->row->indirect)
            memory->size = (uint8_t)ha_arch_pointer_size(statement->row->arch);
    }
}

static void take_address(const struct ha_statement *statement, struct ha_effect *effect)
{
    const struct ha_operand *to = &statement->operands.at[0];
    struct ha_memory_operand address = effect->memory;
    effect->memory = (struct ha_memory_operand){.base = HA_NO_REGISTER, .index = HA_NO_REGISTER};
    if (!address.present || address.is_opaque || effect->width < 4)
        return;
    ha_effect_set(effect, to, (uint64_t)address.displacement);
    if (address.base == HA_NO_REGISTER && address.index == HA_NO_REGISTER) {
        effect->from_pc = ha_operand_registers(&statement->operands.at[1]) != 0;
        return;
    }
    effect->value = (uint64_t)address.displacement;
    effect->shift = address.shift;
    if (address.base == HA_NO_REGISTER) {
        effect->operation = !address.shift         ? HA_OP_ADD
                            : address.displacement ? HA_OP_OTHER
                                                   : HA_OP_SHIFT;
        effect->source = address.index;
    } else {
        effect->operation = address.index == HA_NO_REGISTER ? HA_OP_ADD : HA_OP_ADD_REGISTER;
        effect->source = address.base;
        effect->other = address.index;
    }
}

static void extend(const struct ha_statement *statement, const struct ha_x86_behaviour *behaviour,
                   struct ha_effect *effect)
{
    const struct ha_operand *to = &statement->operands.at[0], *from = to + 1;
    if (from->is_memory) {
        ha_effect_load(effect, to);
    } else if (from->name && ha_lower(from->name->text[from->name->size - 1]) != 'h') {
        int size = (int)size_of(statement, from, behaviour->size);
        ha_effect_copy(effect, to, from);
        effect->extension = (int8_t)(behaviour->kind == HA_X86_SIGN_EXTEND ? -size : size);
    }
}

/* "xor eax, eax" and "vpxor xmm0, xmm1, xmm1". */
static bool cancels(const struct ha_statement *statement, const struct ha_x86_behaviour *behaviour)
{
    const struct ha_operands *operands = &statement->operands;
    if ((behaviour->kind != HA_X86_CANCEL && behaviour->kind != HA_X86_SUBTRACT) ||
        operands->count < 2)
        return false;
    const struct ha_token *left = operands->at[operands->count - 2].name;
    const struct ha_token *right = operands->at[operands->count - 1].name;
    return left && right && left->value == right->value &&
           ha_str_same(ha_token_str(left), ha_token_str(right));
}

/* For a destination that is a whole general register. */
static void find_operation(const struct ha_statement *statement,
                           const struct ha_x86_behaviour *behaviour, struct ha_effect *effect)
{
    const struct ha_operand *to = &statement->operands.at[0], *from = to + 1;
    if (cancels(statement, behaviour))
        ha_effect_set(effect, to, 0);
    else if (behaviour->kind == HA_X86_MOVE && from->is_memory)
        ha_effect_load(effect, to);
    else if (behaviour->kind == HA_X86_MOVE)
        ha_effect_copy(effect, to, from);
    else if (behaviour->kind == HA_X86_ZERO_EXTEND || behaviour->kind == HA_X86_SIGN_EXTEND)
        extend(statement, behaviour, effect);
    else if (behaviour->kind == HA_X86_ADD || behaviour->kind == HA_X86_SUBTRACT)
        ha_effect_add(effect, to, to, from, behaviour->kind == HA_X86_SUBTRACT);
    else if (behaviour->kind == HA_X86_SHIFT_LEFT)
        ha_effect_shift(effect, to, to, from);
}

static uint32_t clobbers_of(const struct ha_statement *statement,
                            const struct ha_x86_behaviour *behaviour)
{
    unsigned written = behaviour->access == HA_READS_ALL  ? 0
                       : behaviour->access < HA_READS_ALL ? 1
                                                          : 2;
    uint32_t clobbers = behaviour->writes;
    for (unsigned i = 0; i < written; i++) {
        if (ha_is_general(statement->operands.at[i].family))
            clobbers |= 1u << statement->operands.at[i].family;
    }
    return clobbers;
}

void ha_x86_effect(const struct ha_statement *statement, struct ha_effect *effect)
{
    const struct ha_instruction *row = statement->row;
    const struct ha_operand *first = &statement->operands.at[0];
    const struct ha_operand *memory = ha_memory_operand_of(statement);
    struct ha_x86_behaviour behaviour = ha_x86_behaviour_of(statement);
    effect->pc = row->has_address && row->size ? row->address + row->size : 0;
    effect->clobbers = clobbers_of(statement, &behaviour);
    if (ha_is_general(first->family))
        effect->width = (uint8_t)size_of(statement, first, behaviour.width);
    if (memory)
        ha_read_address(statement, memory, effect);
    if (memory && behaviour.kind != HA_X86_LEA)
        describe_memory(statement, &behaviour, memory, &effect->memory);
    if (row->indirect) {
        effect->branches = first->family;
    } else if (behaviour.kind == HA_X86_LEA) {
        take_address(statement, effect);
    } else if (behaviour.kind == HA_X86_COMPARE) {
        bool in_order = statement->syntax != HA_SYNTAX_GO; /* Go does not reverse a comparison */
        ha_effect_compare(effect, first + !in_order, first + in_order);
    } else if (behaviour.kind == HA_X86_WIDEN_AX) {
        effect->operation = HA_OP_ADD;
        effect->destination = effect->source = HA_X86_AX;
        effect->width = 8;
        effect->extension = -4;
    } else if (effect->width >= 4 && statement->operands.count == 2) {
        find_operation(statement, &behaviour, effect);
    }
}

/* A byte, a word or a masked vector leaves the rest of the register as it was. */
static bool writes_part(const struct ha_statement *statement,
                        const struct ha_x86_behaviour *behaviour)
{
    const struct ha_operand *to = &statement->operands.at[0];
    if (ha_is_general(to->family))
        return size_of(statement, to, behaviour->width) < 4;
    if (statement->syntax == HA_SYNTAX_GO) /* its mask is an operand of its own */
        return ha_row_registers(statement->row) >> HA_FIRST_MASK_REGISTER & 0xff;
    return ha_operand_says(to, "{") && !ha_operand_says(to, "{z}");
}

/* What the kind of instruction adds to its operands. */
static void use_hidden(const struct ha_statement *statement,
                       const struct ha_x86_behaviour *behaviour, struct ha_register_use *use)
{
    const ha_register_set x87 = HA_REGISTERS(HA_X86_ST, HA_X86_ST + 7), xmm0 = HA_VECTORS(0, 0);
    const struct ha_operands *operands = &statement->operands;
    ha_str name = ha_word_str(&statement->mnemonic);
    bool shifts = behaviour->kind == HA_X86_SHIFT || behaviour->kind == HA_X86_SHIFT_LEFT;
    ha_use_fixed(behaviour->reads, behaviour->writes, use);
    if (shifts && operands->count > 1 && operands->at[operands->count - 1].family == HA_X86_CX)
        use->fixed |= HA_REGISTER(HA_X86_CX);
    if (behaviour->kind == HA_X86_X87)
        ha_use_fixed(x87, x87, use);
    if (behaviour->kind == HA_X86_X87 && operands->at[0].family == HA_X86_AX)
        use->fixed |= HA_REGISTER(HA_X86_AX);
    if (behaviour->kind == HA_X86_BY_XMM0)
        ha_use_fixed(xmm0, behaviour->access == HA_READS_ALL ? xmm0 : 0, use);
    if (ha_str_is(name, "vzeroall"))
        ha_use_fixed(HA_VECTORS(0, 15), HA_VECTORS(0, 15), use);
    if (name.data[0] == 'v' && (ha_str_has(name, "gather") || ha_str_has(name, "scatter")))
        use->writes |=
            use->reads & HA_REGISTERS(HA_FIRST_MASK_REGISTER, HA_FIRST_MASK_REGISTER + 7);
    use->fixed |= use->reads & HA_REGISTERS(HA_X86_SEGMENT, HA_X86_GS);
}

void ha_x86_use(const struct ha_statement *statement, struct ha_register_use *use)
{
    struct ha_x86_behaviour behaviour = ha_x86_behaviour_of(statement);
    enum ha_access access = behaviour.access;
    bool is_partial = writes_part(statement, &behaviour);
    if (cancels(statement, &behaviour) && !is_partial) {
        use->writes = ha_register_bit(statement->operands.at[0].family);
        use->reads = ha_operand_registers(&statement->operands.at[0]) & ~use->writes;
        return;
    }
    ha_use_operands(statement, access == HA_WRITES_FIRST && is_partial ? HA_UPDATES_FIRST : access,
                    use);
    use_hidden(statement, &behaviour, use);
}
