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

/* An entry of the tables that `classify` looks mnemonics up in. */
struct ha_mnemonic_class {
    ha_name name;
    enum ha_flow flow;
    enum ha_use use;
};

/* How operands are written. */
enum ha_notation {
    HA_NOTATION_INTEL, /* dword ptr [rax+rcx*4+8] */
    HA_NOTATION_ATT,   /* 8(%rax,%rcx,4) */
    HA_NOTATION_ARM,   /* [x0, #8] */
    HA_NOTATION_RISCV, /* 8(a0) */
    HA_NOTATION_GO,    /* 8(AX)(CX*4) */
};

/* What the bits of an instruction tell without a disassembler. */
struct ha_encoding {
    unsigned size;
    bool has_operand;
    uint64_t operand; /* to show as the last one: a target's absolute address */
};

/* Features that a range of LLVM's versions knows. A table of them ends with a NULL list. */
struct ha_llvm_features {
    const char *list;
    unsigned since, until; /* 0 for no limit */
    bool only_if_named;    /* by the file, because they take the encodings of others */
};

struct ha_llvm_target {
    const char *triple;
    const struct ha_llvm_features *features;
    bool second_syntax;
};

enum { HA_LLVM_TARGETS = 3 };

struct ha_statement;

struct ha_isa {
    enum ha_notation notation; /* of HA_SYNTAX_INTEL */
    struct ha_register_names registers, go_registers;
    struct ha_convention convention;
    /*
     * Sets the flow; `indirect` if the target may be computed; and the reference's use if the last
     * operand of what is no branch may be a bare address.
     */
    void (*classify)(const ha_word *mnemonic, struct ha_instruction *row);
    /* Amends the flow, the padding mark and the reference, once the row has its tokens. */
    void (*refine)(const ha_word *mnemonic, enum ha_syntax syntax, struct ha_instruction *row);
    /* Whether it is an instruction that may have fewer than two operands. */
    bool (*is_short)(const ha_word *mnemonic);
    /* Each is given a result that says nothing yet. */
    void (*effect)(const struct ha_statement *statement, struct ha_effect *effect);
    void (*use)(const struct ha_statement *statement, struct ha_register_use *use);
    /* Sets the row's size, and all else but its position unless the instruction is unknown. */
    ha_error *(*decode)(struct ha_decoder *decoder, const struct ha_site *site,
                        struct ha_instruction *row);
    struct ha_encoding (*examine)(const struct ha_site *site);
    const char *llvm_backend;
    struct ha_llvm_target llvm_targets[HA_LLVM_TARGETS]; /* tried in order; unused ones are zero */
};

extern const struct ha_isa ha_isa_x86_64, ha_isa_x86, ha_isa_aarch64, ha_isa_arm, ha_isa_thumb,
    ha_isa_cortex_m, ha_isa_riscv32, ha_isa_riscv64;

/* NULL for HA_ARCH_UNKNOWN. */
const struct ha_isa *ha_isa_of(enum ha_arch arch);
