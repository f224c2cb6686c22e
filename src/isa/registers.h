/* Register families and calling conventions. */
#pragma once

#include "model/arch.h"

/*
 * A family is a number below 128 that all widths of one register share. General registers are 0 to
 * 31 in the order of their encoding, vector and floating-point ones are 32 to 63, mask and
 * predicate ones 64 to 79, and all others from 80 on.
 */
enum {
    HA_FIRST_VECTOR_REGISTER = 32,
    HA_FIRST_MASK_REGISTER = 64,
    HA_FIRST_SPECIAL_REGISTER = 80,
    HA_REGISTER_PC = 80,
    HA_REGISTER_ZERO = 81, /* xzr, RISC-V's zero */
    HA_REGISTER_COUNT = 128,
    HA_NO_REGISTER = 255,
};

/* One bit per family. Being 16-byte aligned, it cannot live in an arena. */
typedef unsigned __int128 ha_register_set;

static inline ha_register_set ha_register_bit(unsigned family)
{
    return family < HA_REGISTER_COUNT ? (ha_register_set)1 << family : 0;
}

/* The set must not be empty. */
static inline unsigned ha_lowest_register(ha_register_set set)
{
    return (unsigned)((uint64_t)set ? __builtin_ctzll((uint64_t)set)
                                    : 64 + __builtin_ctzll((uint64_t)(set >> 64)));
}

#define ha_each_register(family, set)               \
    for (ha_register_set rest_ = (set), family = 0; \
         rest_ && ((family) = ha_lowest_register(rest_), true); rest_ &= rest_ - 1)

/* The platform's calling convention: System V on x86. */
struct ha_convention {
    ha_register_set arguments, results;
    ha_register_set preserved; /* across a call */
    uint8_t stack_pointer, frame_pointer;
};

const struct ha_convention *ha_convention_of(enum ha_arch arch);

struct ha_register {
    uint8_t family;
    /* Tells apart the names of one family: equal for eax and ecx, not for eax and rax or al. */
    uint8_t shape;
};

/* Looks a name up in any letter case, with or without '%'. */
bool ha_register_find(enum ha_arch arch, enum ha_syntax syntax, ha_str name,
                      struct ha_register *found);
