#include "diff/align/keys.h"

#include "diff/names.h"
#include "isa/descriptor.h"
#include "isa/lexer.h"
#include "isa/x86/x86.h"

/* Quicker than ha_hash_mix(), for the many small parts of a row. */
static uint64_t fold(uint64_t hash, uint64_t value)
{
    hash = (hash ^ (value + 0x9e3779b97f4a7c15u)) * 0xff51afd7ed558ccdu;
    return hash ^ hash >> 31;
}

/* Letter case, separators, "ptr" and a scale of 1 depend on who printed the text. */
static uint64_t fold_text(uint64_t hash, ha_str text)
{
    for (size_t i = 0; i < text.size; i++) {
        char c = ha_lower(text.data[i]);
        ha_str rest = ha_str_from(text, i);
        if (c == 'p' && (ha_str_starts(rest, "ptr") || ha_str_starts(rest, "PTR")))
            i += 2;
        else if (c == ',' && ha_str_starts(rest, ",1"))
            i++;
        else if (c != ' ' && c != ',' && c != '+' && c != '#')
            hash = fold(hash, (uint8_t)c);
    }
    return hash;
}

/* The first step of an address is spelled by the value that it happens to load. */
static bool loads_address(const struct ha_instruction *row)
{
    if (row->token_count < 3 || (row->reference.use == HA_USE_MEMORY && !row->address_part))
        return false;
    bool has_address = false;
    for (unsigned i = 0; i < row->token_count; i++) {
        if (row->tokens[i].in_memory)
            return false;
        has_address |= row->tokens[i].kind == HA_TOKEN_ADDRESS;
    }
    return has_address && ha_has_role(row, HA_ROLE_LOADS_NUMBER);
}

static uint64_t mnemonic_key(const struct ha_instruction *row, const struct ha_item *item)
{
    ha_str name = ha_plain_mnemonic(row);
    uint64_t hash = row->prefix ? fold_text(1, ha_str_of(row->prefix)) : 0;
    if (item->condition)
        return fold(hash, item->condition / 2u);
    if (ha_item_is_jump(item))
        return hash;
    /* The addition of an address's low bits is spelled as a copy when they are all zero. */
    if (ha_row_has_reference(row) && ha_has_role(row, HA_ROLE_ADDS_ZERO))
        name = ha_str_of(ha_traits_of(row->arch)->add_mnemonic);
    return fold_text(hash, name);
}

static void add_register(const struct ha_form *form, const struct ha_instruction *row,
                         const struct ha_token *token, struct ha_operand_keys *keys)
{
    struct ha_register found;
    bool known = ha_register_find(row->arch, form->code->syntax, ha_token_str(token), &found);
    uint64_t name =
        known ? fold(1, found.family << 8 | found.shape) : fold_text(0, ha_token_str(token));
    keys->outline = fold(keys->outline, known ? found.shape : name);
    keys->registers = fold(keys->registers, name);
    keys->spelling = fold(keys->spelling, name);
}

/* The size of a row's first register outside an address, or 0. */
static unsigned register_size(const struct ha_form *form, const struct ha_instruction *row)
{
    struct ha_register found;
    ha_each (token, row->tokens, row->token_count) {
        if (token->kind != HA_TOKEN_REGISTER || token->in_memory ||
            !ha_register_find(row->arch, form->code->syntax, ha_token_str(token), &found))
            continue;
        bool is_high_byte = ha_arch_is_x86(row->arch) && found.shape == HA_X86_HIGH_BYTE;
        return is_high_byte ? 1 : found.shape;
    }
    return 0;
}

static unsigned memory_size(const struct ha_form *form, const struct ha_instruction *row)
{
    struct ha_effect effect;
    ha_effect_of(form->code->syntax, row, &effect);
    return effect.memory.present ? effect.memory.size : ha_arch_pointer_size(row->arch);
}

/* The size of what a row works on. */
static unsigned operand_size(const struct ha_form *form, const struct ha_instruction *row)
{
    unsigned size = register_size(form, row);
    return size ? size : memory_size(form, row);
}

/* A compiler writes -1 where a disassembler writes 0xffffffff. */
static uint64_t signed_value(const struct ha_form *form, const struct ha_instruction *row,
                             const struct ha_token *token)
{
    if (token->in_memory && ha_arch_pointer_size(row->arch) == 4)
        return (uint64_t)ha_sign_extend(token->value, 32);
    unsigned bits = token->value ? 64 - (unsigned)__builtin_clzll(token->value) : 0;
    bool may_be_negative = token->kind != HA_TOKEN_DISPLACEMENT && !token->in_memory &&
                           (bits == 8 || bits == 16 || bits == 32);
    return may_be_negative && 8 * operand_size(form, row) == bits
               ? (uint64_t)ha_sign_extend(token->value, bits)
               : token->value;
}

static void add_number(const struct ha_token *token, uint64_t value, bool is_slot,
                       struct ha_operand_keys *keys)
{
    if (token->kind == HA_TOKEN_DISPLACEMENT && token->value == 0)
        return;
    if (memchr(token->text, '.', token->size))
        value = fold_text(value, ha_token_str(token));
    uint64_t *key = is_slot ? &keys->registers : &keys->numbers;
    *key = fold(*key, value);
    keys->spelling = fold(keys->spelling, value);
}

static void add_symbol(const struct ha_instruction *row, const struct ha_token *token,
                       struct ha_operand_keys *keys)
{
    /* An assembler makes the same call of "f@PLT" and of "f". */
    ha_str text = ha_token_str(token);
    size_t end = HA_MIN(ha_str_find(text, "@PLT"), ha_str_find(text, "(PLT)"));
    uint64_t name = ha_hash_str(ha_str_slice(text, 0, HA_MIN(end, ha_str_find(text, "@plt"))));
    keys->spelling = fold(keys->spelling, name);
    if (row->reference.to.kind == HA_REFERENT_NONE)
        keys->numbers = fold(keys->numbers, name);
    else
        keys->refers = true;
    keys->is_symbol = keys->refers && !ha_str_has(ha_token_str(token), ".L");
}

static void add_text(ha_str text, struct ha_operand_keys *keys)
{
    keys->outline = fold_text(keys->outline, text);
    keys->spelling = fold_text(keys->spelling, text);
}

static unsigned usual_size(const struct ha_form *form, const struct ha_instruction *row)
{
    unsigned size = register_size(form, row);
    return size ? size : ha_arch_pointer_size(row->arch);
}

/*
 * x86's printers differ in whether they write "qword" where that is the row's size anyway, in which
 * side of an index its scale is on, and in "fs:[8]" or "fs:8".
 */
static void add_x86_text(const struct ha_form *form, const struct ha_instruction *row, ha_str text,
                         struct ha_operand_keys *keys)
{
    size_t keywords = text.size > 3 ? ha_scan_keywords(text) : 0;
    if (keywords && usual_size(form, row) == memory_size(form, row))
        text = ha_str_from(text, keywords);
    size_t start = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *at = &text.data[i], *digit = at + (*at == '*');
        bool is_scale = i + 1 < text.size && (at[0] == '*' || at[1] == '*') && ha_is_digit(*digit);
        if (!is_scale && *at != '[' && *at != ']' && *at != ':')
            continue;
        add_text(ha_str_slice(text, start, i), keys);
        keys->addressing |= is_scale ? 2 * (uint8_t)(*digit - '1') : 1;
        i += is_scale;
        start = i + 1;
    }
    add_text(ha_str_from(text, start), keys);
}

/* RISC-V's "jalr -44(ra)" is spelled "jalr ra" where the low bits happen to be zero. */
static bool is_around_target(const struct ha_instruction *row, const struct ha_token *token)
{
    return row->indirect && ha_arch_is_riscv(row->arch) && token->size == 1 &&
           strchr("()", *token->text);
}

static void add_token(const struct ha_form *form, const struct ha_item *item,
                      const struct ha_token *token, struct ha_operand_keys *keys)
{
    const struct ha_instruction *row = ha_item_row(form, item);
    switch ((enum ha_token_kind)token->kind) {
    case HA_TOKEN_TEXT:
        if (ha_arch_is_x86(row->arch))
            add_x86_text(form, row, ha_token_str(token), keys);
        else if (!is_around_target(row, token))
            add_text(ha_token_str(token), keys);
        break;
    case HA_TOKEN_REGISTER:
        if (!ha_arch_is_x86(row->arch) || !token->in_memory || token->value != HA_X86_DS)
            add_register(form, row, token, keys);
        break;
    case HA_TOKEN_IMMEDIATE:
    case HA_TOKEN_DISPLACEMENT:
        if (token->is_second) {
            keys->refers = true;
            keys->spelling = fold(keys->spelling, token->value);
            break;
        }
        add_number(token, signed_value(form, row, token),
                   item->slot.base != HA_NO_REGISTER && token->in_memory &&
                       token->operand == item->slot.operand,
                   keys);
        break;
    case HA_TOKEN_ADDRESS:
        keys->refers = true;
        keys->spelling = fold(keys->spelling, signed_value(form, row, token));
        break;
    case HA_TOKEN_SYMBOL:
        add_symbol(row, token, keys);
        break;
    case HA_TOKEN_LABEL:
        keys->is_label = true;
        break;
    }
}

/* Only the register and the address matter, not the width or the shift that the value needed. */
static void keep_destination(const struct ha_instruction *row, struct ha_row_keys *keys)
{
    keys->mnemonic = fold_text(0, ha_str_of("mov"));
    keys->count = HA_MIN(keys->count, 2);
    for (unsigned i = 0; i < keys->count; i++)
        keys->operands[i].outline = keys->operands[i].numbers = keys->operands[i].registers = 0;
    ha_each (t, row->tokens, row->token_count) {
        if (t->kind == HA_TOKEN_REGISTER && t->operand < keys->count)
            keys->operands[t->operand].registers = fold(0, t->value);
    }
}

void ha_row_keys_of(const struct ha_form *form, const struct ha_item *item,
                    struct ha_row_keys *keys)
{
    const struct ha_instruction *row = ha_item_row(form, item);
    keys->mnemonic = mnemonic_key(row, item);
    keys->count = 0;
    ha_each (t, row->tokens, row->token_count) {
        if (t->operand == HA_BETWEEN_OPERANDS)
            continue;
        while (keys->count <= ha_operand_index(t))
            keys->operands[keys->count++] = (struct ha_operand_keys){0};
        add_token(form, item, t, &keys->operands[ha_operand_index(t)]);
    }
    for (unsigned i = 0; i < keys->count; i++) {
        /* "short" says how far away the label is. */
        if (keys->operands[i].is_label && item->flow != HA_FLOW_NEXT)
            keys->operands[i].outline = keys->operands[i].spelling = 0;
        keys->operands[i].outline += keys->operands[i].addressing;
        keys->operands[i].spelling += keys->operands[i].addressing;
    }
    if (loads_address(row))
        keep_destination(row, keys);
}

/* A memory operand that is the stack or frame pointer plus a number, and changes no register. */
static struct ha_slot slot_of(const struct ha_form *form, const struct ha_instruction *row)
{
    const struct ha_slot none = {.base = HA_NO_REGISTER};
    struct ha_slot slot = none;
    ha_each (t, row->tokens, row->token_count) {
        if (t->kind == HA_TOKEN_TEXT && memchr(t->text, '!', t->size))
            return none;
        if (!t->in_memory || t->kind == HA_TOKEN_TEXT)
            continue;
        if (t->kind == HA_TOKEN_DISPLACEMENT && (int64_t)t->value == (int32_t)t->value) {
            slot.offset = (int32_t)t->value;
        } else if (t->kind == HA_TOKEN_REGISTER && slot.base == HA_NO_REGISTER &&
                   (t->value == form->stack_pointer || t->value == form->frame_pointer)) {
            slot.base = (uint8_t)t->value;
            slot.operand = t->operand;
        } else {
            return none;
        }
    }
    return slot.base == HA_NO_REGISTER ? none : slot;
}

static uint64_t reference_key(const struct ha_instruction *row)
{
    const struct ha_referent *to = &row->reference.to;
    if (!ha_row_has_reference(row) || !to->name || to->positional || ha_is_short_text(to))
        return 0;
    if (to->kind == HA_REFERENT_CODE)
        return ha_stem_key(to->name, true);
    if (to->kind == HA_REFERENT_DATA)
        return fold(ha_stem_key(to->name, true), (uint64_t)to->offset);
    return ha_hash_str(ha_str_of(to->name));
}

void ha_item_set_keys(const struct ha_form *form, struct ha_item *item)
{
    const struct ha_instruction *row = ha_item_row(form, item);
    struct ha_row_keys keys;
    item->slot = slot_of(form, row);
    ha_row_keys_of(form, item, &keys);
    uint64_t outline = 0, numbers = reference_key(row), registers = 0;
    for (unsigned i = 0; i < keys.count; i++) {
        const struct ha_operand_keys *operand = &keys.operands[i];
        /* An address's last bits may or may not need an operand of their own. */
        if (operand->outline || operand->numbers || operand->registers) {
            outline = fold(outline + i, operand->outline);
            numbers = fold(numbers + i, operand->numbers);
            registers = fold(registers + i, operand->registers);
        }
    }
    item->opcode = (uint32_t)keys.mnemonic;
    item->operands = (uint32_t)fold(fold(outline + item->flow, numbers), registers);
    outline = fold(fold(1, keys.mnemonic), outline);
    item->outline = (uint32_t)outline;
    item->shape = fold(outline, numbers);
    item->exact = fold(fold(item->shape, registers), item->condition);
}
