/*
 * What a row does, as far as following addresses and registers needs to know. It is worked out from
 * the tokens, so it is the same for decoded and for pasted code.
 */
#pragma once

#include "isa/registers.h"
#include "model/code.h"

enum ha_operation {
    HA_OP_OTHER,        /* whatever it writes is unknown afterwards */
    HA_OP_SET,          /* destination = value: mov, movz, lui, adrp, auipc, lea of the pc */
    HA_OP_INSERT,       /* destination = destination & ~mask | value: movk, movt */
    HA_OP_ADD,          /* destination = source + value; also a copy, and lea with a base alone */
    HA_OP_ADD_REGISTER, /* destination = source + (other << shift) + value */
    HA_OP_SHIFT,        /* destination = source << shift */
    HA_OP_LOAD,         /* destination = the memory operand; a general register only */
    HA_OP_COMPARE,      /* compares source, or else the memory operand, with value */
};

enum ha_element { HA_ELEMENT_INTEGER, HA_ELEMENT_FLOAT, HA_ELEMENT_DOUBLE, HA_ELEMENT_UNKNOWN };

/* base + (index << shift) + displacement. With a known pc, that is folded into the displacement. */
struct ha_memory_operand {
    bool present;   /* lea and long no-ops have none */
    bool is_signed; /* a load extends the sign */
    bool is_store;
    bool is_opaque;      /* a segment, a symbol or an unknown pc is part of the address */
    uint8_t base, index; /* or HA_NO_REGISTER */
    uint8_t shift;
    uint8_t size;    /* in bytes; 0 if unknown */
    uint8_t element; /* enum ha_element */
    int64_t displacement;
};

struct ha_effect {
    enum ha_operation operation;
    /* A row with a condition, which is not 0 then, does only HA_OP_OTHER for certain. */
    uint8_t condition; /* opposite ones differ in the lowest bit */
    uint8_t operation_if_met;
    /* Or HA_NO_REGISTER. `other` may be the pc, and is none where a product is added. */
    uint8_t destination, source, other;
    uint8_t shift;
    /*
     * If not 0, the source of HA_OP_ADD or the other of HA_OP_ADD_REGISTER is first cut to this
     * many bytes: movzx, uxtw. If negative, its sign is then extended: movsxd, sxtb.
     */
    int8_t extension;
    uint8_t width;    /* of the destination, in bytes */
    bool from_pc;     /* HA_OP_SET: the value is derived from the pc, so it is an address */
    uint8_t branches; /* the register that an indirect jump or call adds `value` to and goes to */
    uint64_t value, mask;
    uint64_t pc; /* what reading the pc gives on this row; 0 if unknown */
    struct ha_memory_operand memory;
    /* The general registers that it writes, a bit each; what a callee does is not included. */
    uint32_t clobbers;
};

void ha_effect_of(enum ha_syntax syntax, const struct ha_instruction *row,
                  struct ha_effect *effect);

/* Registers of every kind. What a callee or the caller uses is not included. */
struct ha_register_use {
    ha_register_set reads; /* a partial write also reads; "xor eax, eax" does not */
    ha_register_set writes;
    ha_register_set fixed; /* those that the encoding leaves no choice of, written out or not */
};

void ha_register_use_of(enum ha_syntax syntax, const struct ha_instruction *row,
                        struct ha_register_use *use);
