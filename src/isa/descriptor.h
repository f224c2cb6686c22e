/* All that differs between instruction sets. Each folder here defines those of one family. */
#pragma once

#include "isa/decoder.h"
#include "isa/effect.h"
#include "isa/word.h"

/* One name, or a run of numbered names: "xmm#" stands for xmm0, xmm1 and so on. */
struct ha_register_name {
    ha_name pattern;
    uint8_t family; /* of the first */
    uint8_t shape;  /* its size in bytes, where that tells the names of a family apart */
    uint8_t first, last;
};

struct ha_register_names {
    const struct ha_register_name *names;
    size_t count;
};

#define HA_REGISTER_NAMES(table) \
    {                            \
        table, HA_COUNT(table)   \
    }
#define HA_REGISTER(family) ((ha_register_set)1 << (family))
#define HA_REGISTERS(first, last) (HA_REGISTER((last) + 1) - HA_REGISTER(first))
#define HA_VECTORS(first, last) (HA_REGISTERS(first, last) << HA_FIRST_VECTOR_REGISTER)

/* Where one instruction is to be decoded. */
struct ha_site {
    enum ha_arch arch;
    enum ha_syntax syntax;
    const char *features;
    const uint8_t *bytes;
    size_t size; /* at least 1 */
    uint64_t address;
    struct ha_arena *arena;
};

struct ha_isa {
    struct ha_register_names registers, go_registers;
    struct ha_convention convention;
    /* Sets the row's size, and all else but its position unless the instruction is unknown. */
    ha_error *(*decode)(struct ha_decoder *decoder, const struct ha_site *site,
                        struct ha_instruction *row);
};

extern const struct ha_isa ha_isa_x86_64, ha_isa_x86;

/* NULL for HA_ARCH_UNKNOWN. */
const struct ha_isa *ha_isa_of(enum ha_arch arch);
