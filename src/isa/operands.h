/* A row's tokens, grouped by operand. */
#pragma once

#include "isa/descriptor.h"

struct ha_operand {
    const struct ha_token *first, *end;
    const struct ha_token *name;   /* its first register outside an address, or NULL */
    const struct ha_token *number; /* its first number outside an address, or NULL */
    uint8_t family;                /* of `name`, or HA_NO_REGISTER */
    bool is_memory;
};

enum { HA_MAX_OPERANDS = 6 };

/* The first three may be read whatever the count: missing ones are empty. */
struct ha_operands {
    unsigned count;
    struct ha_operand at[HA_MAX_OPERANDS];
};

/* The destination comes first: AT&T's and Go's order is reversed. */
void ha_operands_of(enum ha_syntax syntax, const struct ha_instruction *row,
                    struct ha_operands *operands);
/* All registers that it names, with ranges such as {d8-d15} filled in. */
ha_register_set ha_operand_registers(const struct ha_operand *operand);
ha_register_set ha_row_registers(const struct ha_instruction *row);
/* Whether one of its text tokens holds these lower-case letters, in any case. */
bool ha_operand_says(const struct ha_operand *operand, const char *text);

static inline bool ha_is_general(unsigned family)
{
    return family < HA_FIRST_VECTOR_REGISTER;
}
