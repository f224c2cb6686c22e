/* Hashes of an instruction's parts, which leave out spelling and whatever stands for an address. */
#pragma once

#include "diff/align/item.h"

enum { HA_KEYED_OPERANDS = 14 };

struct ha_operand_keys {
    uint64_t outline;   /* punctuation, keywords and the widths of registers */
    uint64_t numbers;   /* but for a stack slot's offset */
    uint64_t registers; /* and a stack slot's offset */
    uint64_t spelling;  /* all of it, addresses included */
    uint8_t addressing; /* x86 brackets and scale, wherever they stand; part of the outline */
    bool refers;        /* a token stands for the row's reference */
    bool is_symbol;     /* that token is a name, and no label that the assembler keeps to itself */
    bool is_label;
};

struct ha_row_keys {
    uint64_t mnemonic;
    unsigned count;
    struct ha_operand_keys operands[HA_KEYED_OPERANDS];
};

/* The item's condition and slot must be set. */
void ha_row_keys_of(const struct ha_form *form, const struct ha_item *item,
                    struct ha_row_keys *keys);
/* Sets the item's slot and all its hashes. */
void ha_item_set_keys(const struct ha_form *form, struct ha_item *item);

static inline unsigned ha_operand_index(const struct ha_token *token)
{
    return HA_MIN(token->operand, HA_KEYED_OPERANDS - 1);
}

/* Whether up to three letters pass for a string depends on the bytes around them. */
static inline bool ha_is_short_text(const struct ha_referent *referent)
{
    return referent->kind == HA_REFERENT_STRING && strnlen(referent->name, 4) < 4;
}

static inline bool ha_row_has_reference(const struct ha_instruction *row)
{
    return row->target == HA_NONE &&
           (row->reference.use != HA_USE_NONE || row->reference.to.kind != HA_REFERENT_NONE);
}
