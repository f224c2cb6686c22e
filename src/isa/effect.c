/* What a row does to values: the steps that all instruction sets share. */
#include "isa/statement.h"
#include "isa/x86/x86.h"

const struct ha_operand *ha_memory_operand_of(const struct ha_statement *statement)
{
    for (unsigned i = 0; i < statement->operands.count; i++) {
        if (statement->operands.at[i].is_memory)
            return &statement->operands.at[i];
    }
    return NULL;
}

unsigned ha_register_size(const struct ha_statement *statement, const struct ha_operand *operand)
{
    struct ha_register found;
    return operand->name && ha_register_find(statement->row->arch, statement->syntax,
                                             ha_token_str(operand->name), &found)
               ? found.shape
               : 0;
}

/* Reads "*4", ",4)", "lsl #2" and "<<2"; notes what makes the address no plain sum. */
static void read_address_text(ha_str text, bool is_x86, struct ha_memory_operand *memory)
{
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (ha_is_digit(c) && is_x86)
            memory->shift = c == '8' ? 3 : c == '4' ? 2 : c == '2' ? 1 : memory->shift;
        else if (ha_is_digit(c))
            memory->shift = (uint8_t)(c - '0');
        else if (!is_x86 && (c == '-' || c == 'v' || c == 'r' || c == ':'))
            memory->is_opaque = true; /* -r1, mul vl, lsr */
    }
}

static bool is_index(const struct ha_token *token, const struct ha_operand *operand)
{
    const struct ha_token *before = token - (token != operand->first), *after = token + 1;
    char mark = before->kind == HA_TOKEN_TEXT ? before->text[before->size - 1] : '\0';
    return mark == '*' || mark == ',' ||
           (after != operand->end && after->kind == HA_TOKEN_TEXT && after->text[0] == '*');
}

static void read_address_register(const struct ha_token *token, const struct ha_operand *operand,
                                  struct ha_memory_operand *memory)
{
    unsigned family = (unsigned)token->value;
    if (!ha_is_general(family) && family != HA_REGISTER_PC)
        memory->is_opaque |= family < HA_REGISTER_ZERO || family >= HA_X86_FS;
    else if (memory->base == HA_NO_REGISTER && !is_index(token, operand))
        memory->base = (uint8_t)family;
    else
        memory->index = (uint8_t)family;
}

void ha_read_address(const struct ha_statement *statement, const struct ha_operand *operand,
                     struct ha_effect *effect)
{
    const struct ha_instruction *row = statement->row;
    struct ha_memory_operand *memory = &effect->memory;
    memory->present = true;
    for (const struct ha_token *token = operand->first; token != operand->end; token++) {
        if (!token->in_memory)
            continue;
        if (token->kind == HA_TOKEN_REGISTER)
            read_address_register(token, operand, memory);
        else if (token->kind == HA_TOKEN_DISPLACEMENT || token->kind == HA_TOKEN_ADDRESS)
            memory->displacement = (int64_t)((uint64_t)memory->displacement + token->value);
        else if (token->kind != HA_TOKEN_TEXT)
            memory->is_opaque = true;
        else if (token->size > 1)
            read_address_text(ha_token_str(token), ha_arch_is_x86(row->arch), memory);
    }
    if (memory->index == HA_NO_REGISTER)
        memory->shift = 0;
    if (memory->base != HA_REGISTER_PC)
        return;
    memory->base = HA_NO_REGISTER;
    bool is_literal = memory->index == HA_NO_REGISTER;
    uint64_t pc = is_literal && ha_arch_is_arm32(row->arch) ? effect->pc & ~3ull : effect->pc;
    if (is_literal && row->reference.has_address)
        memory->displacement = (int64_t)row->reference.address;
    else if (pc)
        memory->displacement = (int64_t)(pc + (uint64_t)memory->displacement);
    else
        memory->is_opaque = true;
}

void ha_read_literal(const struct ha_statement *statement, struct ha_effect *effect)
{
    const struct ha_reference *reference = &statement->row->reference;
    effect->memory.present = true;
    effect->memory.is_opaque = !reference->has_address || !statement->operands.at[1].number;
    effect->memory.displacement = (int64_t)reference->address;
}

static bool is_operand_register(const struct ha_operand *operand)
{
    return ha_is_general(operand->family) || operand->family == HA_REGISTER_PC;
}

static bool start(struct ha_effect *effect, enum ha_operation operation,
                  const struct ha_operand *to)
{
    if (!is_operand_register(to))
        return false;
    effect->operation = operation;
    effect->destination = to->family;
    return true;
}

void ha_effect_set(struct ha_effect *effect, const struct ha_operand *to, uint64_t value)
{
    if (start(effect, HA_OP_SET, to))
        effect->value = effect->width == 4 ? (uint32_t)value : value;
}

void ha_effect_set_address(struct ha_effect *effect, const struct ha_operand *to,
                           const struct ha_instruction *row)
{
    if (row->reference.has_address) {
        ha_effect_set(effect, to, row->reference.address);
        effect->from_pc = true;
    }
}

static void add_number(struct ha_effect *effect, const struct ha_operand *to,
                       const struct ha_operand *from, uint64_t value)
{
    if (from->family == HA_REGISTER_ZERO) {
        ha_effect_set(effect, to, value);
    } else if (from->family == HA_REGISTER_PC && effect->pc) {
        ha_effect_set(effect, to, effect->pc + value);
        effect->from_pc = true;
    } else if (ha_is_general(from->family) && start(effect, HA_OP_ADD, to)) {
        effect->source = from->family;
        effect->value = value;
    }
}

void ha_effect_copy(struct ha_effect *effect, const struct ha_operand *to,
                    const struct ha_operand *from)
{
    if (from->name)
        add_number(effect, to, from, 0);
    else if (from->number)
        ha_effect_set(effect, to, from->number->value);
}

void ha_effect_add(struct ha_effect *effect, const struct ha_operand *to,
                   const struct ha_operand *left, const struct ha_operand *right, bool subtracts)
{
    if (!right->name && right->number) {
        uint64_t value = right->number->value << effect->shift;
        effect->shift = 0;
        add_number(effect, to, left, subtracts ? -value : value);
        return;
    }
    if (subtracts || !is_operand_register(left) || !is_operand_register(right) ||
        !start(effect, HA_OP_ADD_REGISTER, to))
        return;
    bool swaps = left->family == HA_REGISTER_PC && !effect->shift;
    effect->source = swaps ? right->family : left->family;
    effect->other = swaps ? left->family : right->family;
}

void ha_effect_add_product(struct ha_effect *effect, const struct ha_operand *to,
                           const struct ha_operand *addend)
{
    if (is_operand_register(addend) && start(effect, HA_OP_ADD_REGISTER, to))
        effect->source = addend->family;
}

void ha_effect_shift(struct ha_effect *effect, const struct ha_operand *to,
                     const struct ha_operand *from, const struct ha_operand *count)
{
    if (count->number && count->number->value < 8u * effect->width && ha_is_general(from->family) &&
        start(effect, HA_OP_SHIFT, to)) {
        effect->source = from->family;
        effect->shift = (uint8_t)count->number->value;
    }
}

void ha_effect_compare(struct ha_effect *effect, const struct ha_operand *left,
                       const struct ha_operand *right)
{
    if (right->name || !right->number || !(left->is_memory || ha_is_general(left->family)))
        return;
    effect->operation = HA_OP_COMPARE;
    effect->source = left->family;
    effect->value = right->number->value << effect->shift;
    effect->shift = 0;
}

void ha_effect_load(struct ha_effect *effect, const struct ha_operand *to)
{
    if (effect->memory.present && ha_is_general(to->family))
        start(effect, HA_OP_LOAD, to);
}
