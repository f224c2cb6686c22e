#include "isa/spelling.h"

#include "isa/lexer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void ha_spelling_start(struct ha_spelling *spelling)
{
    ha_operands_of(spelling->syntax, spelling->row, &spelling->written);
    spelling->mnemonic[0] = '\0';
    spelling->count = spelling->written.count;
    for (unsigned i = 0; i < spelling->count; i++) {
        spelling->at[i].written = (uint8_t)i;
        spelling->at[i].text[0] = '\0';
    }
}

void ha_spell_mnemonic(struct ha_spelling *spelling, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(spelling->mnemonic, sizeof spelling->mnemonic, format, arguments);
    va_end(arguments);
    spelling->differs |= strcmp(spelling->mnemonic, spelling->row->mnemonic) != 0;
}

void ha_spell_operand(struct ha_spelling *spelling, unsigned index, const char *format, ...)
{
    if (index == spelling->count)
        spelling->at[spelling->count++].written = (uint8_t)index;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(spelling->at[index].text, sizeof spelling->at[index].text, format, arguments);
    va_end(arguments);
    spelling->differs = true;
}

void ha_pick_operands(struct ha_spelling *spelling, const char *list)
{
    struct ha_spelled_operand before[HA_MAX_OPERANDS];
    memcpy(before, spelling->at, spelling->count * sizeof *before);
    spelling->count = 0;
    spelling->differs = true;
    for (ha_str rest = ha_str_of(list), word; (word = ha_str_word(&rest)).size;) {
        if (word.data[0] == '$')
            spelling->at[spelling->count++] = before[word.data[1] - '0'];
        else
            ha_spell_operand(spelling, spelling->count, "%.*s", HA_STR_ARGS(word));
    }
}

/* Gives how much of `room` it used, which is all if the text was cut. */
static size_t squeeze(const struct ha_operand *operand, char *room, size_t size)
{
    size_t used = 0;
    for (const struct ha_token *token = operand->first; token != operand->end; token++) {
        for (size_t i = 0; i < token->size && used < size; i++) {
            if (token->text[i] != ' ' && token->text[i] != '#')
                room[used++] = ha_lower(token->text[i]);
        }
    }
    return used;
}

ha_word ha_operand_word(const struct ha_operand *operand)
{
    ha_word word = {0};
    squeeze(operand, word.text, sizeof word.text - 1);
    return word;
}

bool ha_operand_number(const struct ha_operand *operand, int64_t *number)
{
    const struct ha_token *token = operand->number;
    if (!token || token->kind != HA_TOKEN_IMMEDIATE || operand->end - operand->first != 1)
        return false;
    *number = (int64_t)token->value;
    return true;
}

/* "{v0.4s-v2.4s}[1]" has the letter 'v', the arrangement ".4s" and the lane "[1]". */
static void spell_out_range(struct ha_spelling *spelling, unsigned index, ha_str text)
{
    enum { REGISTERS = 32 };
    uint64_t first, last;
    ha_str to = ha_str_from(text, 1), from = ha_str_cut(&to, '-'),
           letter = ha_str_slice(from, 0, 1);
    from = ha_str_from(from, 1);
    to = ha_str_from(to, 1);
    if (!ha_str_number(&from, 10, &first) || !ha_str_number(&to, 10, &last) || first > last ||
        last >= REGISTERS)
        return;
    char list[HA_LONGEST_SPELLED_OPERAND] = "";
    size_t size = 0;
    for (; first < last && size < sizeof list; first++)
        size += (size_t)snprintf(list + size, sizeof list - size, "%.*s%u%.*s,",
                                 HA_STR_ARGS(letter), (unsigned)first, HA_STR_ARGS(from));
    ha_spell_operand(spelling, index, "{%s%.*s%u%.*s", list, HA_STR_ARGS(letter), (unsigned)last,
                     HA_STR_ARGS(to));
}

void ha_spell_out_ranges(struct ha_spelling *spelling)
{
    for (unsigned i = 0; i < spelling->count; i++) {
        const struct ha_operand *operand = &spelling->written.at[i];
        if (!operand->name || operand->name == operand->first)
            continue;
        char room[32];
        ha_str text = {room, squeeze(operand, room, sizeof room)};
        if (text.size < sizeof room && ha_str_starts(text, "{") && !ha_str_has(text, ","))
            spell_out_range(spelling, i, text);
    }
}

void ha_spell_real_as(struct ha_spelling *spelling, unsigned index, double value)
{
    float single = (float)value; /* an instruction holds fewer bits than that */
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    ha_spell_operand(spelling, index, "#%#x", bits);
}

bool ha_spell_real(struct ha_spelling *spelling, unsigned index)
{
    char room[48];
    ha_str text = {room, squeeze(&spelling->written.at[index], room, sizeof room)};
    double value, sign = ha_str_skip(&text, "-") ? -1 : 1;
    uint64_t exponent = 0;
    if (!ha_str_has(text, ".") || !ha_str_decimal(&text, &value))
        return false;
    bool divides = ha_str_skip(&text, "e-");
    if (divides || ha_str_skip(&text, "e+"))
        ha_str_number(&text, 10, &exponent);
    if (text.size || exponent > 9)
        return false;
    value *= sign * pow(10, divides ? -(double)exponent : (double)exponent);
    if (fabs(value) > 1e9)
        return false;
    ha_spell_real_as(spelling, index, value);
    return true;
}

static bool operand_fits(const struct ha_operands *operands, unsigned index, ha_str wanted)
{
    if (ha_str_is(wanted, "_"))
        return true;
    ha_word text = ha_operand_word(&operands->at[index]);
    if (wanted.data[0] == '$')
        return ha_word_is(&text, ha_operand_word(&operands->at[wanted.data[1] - '0']).text);
    int64_t number;
    uint64_t size;
    if (!ha_operand_number(&operands->at[index], &number))
        return ha_str_is(wanted, text.text);
    bool is_negative = ha_str_skip(&wanted, "-");
    return ha_str_number(&wanted, 10, &size) && (uint64_t)number == (is_negative ? -size : size);
}

static bool alias_fits(const struct ha_operands *operands, const struct ha_alias *alias)
{
    ha_str rest = ha_str_of(alias->operands);
    for (unsigned i = 0; i < operands->count; i++) {
        ha_str wanted = ha_str_word(&rest);
        if (!wanted.size || !operand_fits(operands, i, wanted))
            return false;
    }
    return !rest.size;
}

const char *ha_apply_alias(struct ha_spelling *spelling, const ha_word *name,
                           const struct ha_alias *aliases, size_t count)
{
    ha_each (alias, aliases, count) {
        if (memcmp(alias->name, name->text, sizeof alias->name) == 0 &&
            alias_fits(&spelling->written, alias)) {
            ha_pick_operands(spelling, alias->plain_operands);
            return alias->plain_name;
        }
    }
    return NULL;
}
