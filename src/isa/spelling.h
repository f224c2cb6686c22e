/* One way to write an instruction that compilers and disassemblers write in several. */
#pragma once

#include "isa/operands.h"

enum { HA_LONGEST_SPELLED_OPERAND = 192 };

struct ha_spelled_operand {
    uint8_t written;                       /* the operand that it stands for */
    char text[HA_LONGEST_SPELLED_OPERAND]; /* empty if that stays as it is */
};

/* A row that is being respelled. Operands count from the destination, in any syntax. */
struct ha_spelling {
    const struct ha_instruction *row;
    enum ha_syntax syntax;
    bool differs;
    /* Set by ha_spelling_start(). */
    struct ha_operands written;
    char mnemonic[32]; /* empty if it stays */
    unsigned count;
    struct ha_spelled_operand at[HA_MAX_OPERANDS];
};

void ha_spelling_start(struct ha_spelling *spelling);
void ha_spell_mnemonic(struct ha_spelling *spelling, const char *format, ...) HA_PRINTF(2, 3);
/* Replaces an operand, or adds one after the last. */
void ha_spell_operand(struct ha_spelling *spelling, unsigned index, const char *format, ...)
    HA_PRINTF(3, 4);
/* Replaces all operands by a list such as "$0 $0 #1", where $N is the Nth as it is now. */
void ha_pick_operands(struct ha_spelling *spelling, const char *list);
/* Writes out the registers of ranges such as {d8-d11}. */
void ha_spell_out_ranges(struct ha_spelling *spelling);

/* The text of an operand as written, in lower case and without spaces or '#'; cut if it is long. */
ha_word ha_operand_word(const struct ha_operand *operand);
/* False unless the operand is a plain number, which stands for no address. */
bool ha_operand_number(const struct ha_operand *operand, int64_t *number);
/* Spells an operand such as "#2.5e+0" by its bits. False if it has no decimal point. */
bool ha_spell_real(struct ha_spelling *spelling, unsigned index);
void ha_spell_real_as(struct ha_spelling *spelling, unsigned index, double value);

struct ha_alias {
    ha_name name;
    /* A word for each operand: "_" for any, "$N" for the same as the Nth, a number or its text. */
    const char *operands;
    const char *plain_name, *plain_operands; /* the latter for ha_pick_operands() */
};

/* Picks the operands of the first alias that fits, and gives its plain name; else NULL. */
const char *ha_apply_alias(struct ha_spelling *spelling, const ha_word *name,
                           const struct ha_alias *aliases, size_t count);
