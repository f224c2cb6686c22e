#include "isa/arm/modifier.h"

static const struct {
    const char *name;
    int8_t extension;
} modifiers[] = {{"lsl", 0},   {"<<", 0},   {"uxtw", 4},  {"sxtw", -4}, {"uxtb", 1},
                 {"sxtb", -1}, {"uxth", 2}, {"sxth", -2}, {"uxtx", 0},  {"sxtx", 0}};

bool ha_arm_read_modifier(const struct ha_statement *statement, unsigned index,
                          struct ha_effect *effect)
{
    const struct ha_operands *operands = &statement->operands;
    if (index >= operands->count)
        return false;
    /* RyuJIT and Go write no comma before it. */
    const struct ha_operand *last = &operands->at[operands->count - 1];
    if (operands->count == index + 1 && last->end - last->first == 1)
        return true;
    if (operands->count > index + 2 || !last->first || (operands->count == index + 2 && last->name))
        return false;
    for (size_t i = 0; i < HA_COUNT(modifiers); i++) {
        if (!ha_operand_says(last, modifiers[i].name))
            continue;
        const struct ha_token *count = last->end - 1;
        count -= count != last->first && count->kind == HA_TOKEN_TEXT && count->text[0] == ')';
        effect->extension = modifiers[i].extension;
        effect->shift = count->kind == HA_TOKEN_IMMEDIATE ? count->value & 63 : 0;
        return true;
    }
    return false;
}

void ha_arm_extend(const ha_word *stem, const struct ha_operand *operands, struct ha_effect *effect)
{
    for (size_t i = 0; stem->text[1] == 'x' && i < HA_COUNT(modifiers); i++) {
        if (strcmp(stem->text, modifiers[i].name) == 0 && !operands[2].first) {
            ha_effect_copy(effect, &operands[0], &operands[1]);
            effect->extension = modifiers[i].extension;
        }
    }
}
