/* All that differs between instruction sets. Each folder here defines those of one family. */
#pragma once

#include "isa/decoder.h"
#include "isa/effect.h"
#include "isa/linking.h"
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

/* What the rest of hotasm needs to know of an instruction by its mnemonic. */
enum ha_role {
    HA_ROLE_PAGE,          /* makes the upper part of an address from the pc */
    HA_ROLE_UPPER,         /* loads the upper part of a number */
    HA_ROLE_MOVE,          /* copies a value, or stores it */
    HA_ROLE_LOADS_NUMBER,  /* one of the spellings that depend on the number that is loaded */
    HA_ROLE_FIRST_PART,    /* loads the first part of a number that later rows complete */
    HA_ROLE_NEXT_PART,     /* adds one more part to it, as often as the number needs */
    HA_ROLE_TAKES_ADDRESS, /* its immediate may be an address, unlike that of a mask */
    HA_ROLE_WORD_ACCESS,   /* loads or stores whole registers and does nothing else */
    HA_ROLE_PUSH,          /* of one word */
    HA_ROLE_POP,
    HA_ROLE_FINDS_GOT,  /* may add the distance to the GOT to the address after a call */
    HA_ROLE_BYTE_TABLE, /* jumps by a table of halved distances that follows it */
    HA_ROLE_HALFWORD_TABLE,
    HA_ROLE_ADDS_ZERO,   /* is spelled as a copy, but in its long form is `add_mnemonic` */
    HA_ROLE_COPY,        /* moves a whole value between registers or to or from memory */
    HA_ROLE_COMPARES,    /* sets flags by its operands, and nothing else */
    HA_ROLE_COMMUTES,    /* its two inputs may change places */
    HA_ROLE_WRITES_PART, /* keeps a part of its destination that compilers seldom use */
    HA_ROLE_DIVIDES,     /* or takes a square root */
    HA_ROLE_MULTIPLIES,  /* or otherwise takes a few cycles, as a floating-point addition does */
    HA_ROLE_READS_FLAGS, /* and is no branch */
    HA_ROLE_COUNT
};

/* Names end with NULL. One that ends in '*' stands for all that start so. */
#define HA_MNEMONICS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The conditions of branches: in each line one and its opposite, each in all its spellings. */
struct ha_conditions {
    const char *const *prefixes; /* of the mnemonics, before the condition; the longest first */
    const char *const (*opposites)[2]; /* equality first; ends with NULL */
};

/* How code is written and laid out. */
struct ha_isa_traits {
    bool has_syntaxes;   /* Intel, AT&T and MASM; the others have only HA_SYNTAX_INTEL */
    bool hash_comments;  /* '#' marks no immediate, so it may start a comment */
    uint8_t opcode_unit; /* bytes that a trace prints as one number; 0 for the whole instruction */
    uint8_t opcode_digits; /* the width of a trace's column for them, if that is over 8 */
    uint8_t fixed_size;    /* of every instruction; 0 if they vary */
    uint8_t mode_bit;      /* set in pointers to code, and no part of its address */
    /* An operand holds a whole address, so there are no literal pools; no-ops have any length. */
    bool wide_operands;
    bool direct_addresses;   /* and compilers use just that, so they keep no bases in registers */
    bool uses_got_register;  /* code finds the GOT itself; relocations keep addends in operands */
    uint8_t global_register; /* holds the global pointer throughout; 0 for none */
    uint8_t thread_register; /* the same for the thread pointer */
    uint8_t loader_argument; /* the register that __tls_get_addr reads */
    const char *add_mnemonic;
};

/* How a row gets at the thread pointer. */
enum ha_thread_use {
    HA_THREAD_UNUSED,
    HA_THREAD_NAMED,    /* as the register that holds it throughout */
    HA_THREAD_GIVEN,    /* to the one register that it writes */
    HA_THREAD_ADDED,    /* to that register */
    HA_THREAD_RELATIVE, /* its memory operand counts from there */
};

struct ha_spelling;
struct ha_statement;

struct ha_isa {
    enum ha_notation notation; /* of HA_SYNTAX_INTEL */
    struct ha_register_names registers, go_registers;
    struct ha_convention convention;
    struct ha_isa_traits traits;
    const char *const *roles[HA_ROLE_COUNT];
    struct ha_conditions conditions;
    const struct ha_linking *linking;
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
    /* The width in bytes of the vectors that the row computes or loads, or 0. May be NULL. */
    unsigned (*vector_bytes)(const struct ha_instruction *row, bool loads);
    /* One mnemonic for all the encodings and spellings of what the row does. May be NULL. */
    ha_str (*plain_mnemonic)(const struct ha_instruction *row);
    /* The same where operands change too, or the row is seldom met; see spelling.h. */
    void (*respell)(struct ha_spelling *spelling);
    enum ha_thread_use (*thread_use)(const struct ha_instruction *row);
    /* Whether `second` takes the argument or result after `first`. If NULL, the next one does. */
    bool (*is_next_argument)(unsigned first, unsigned second);

    /* Sets the row's size, and all else but its position unless the instruction is unknown. */
    ha_error *(*decode)(struct ha_decoder *decoder, const struct ha_site *site,
                        struct ha_instruction *row);
    struct ha_encoding (*examine)(const struct ha_site *site);
    const char *llvm_backend;
    /* For llvm-mca: its target, the processor to assume on another host, and any features. */
    const char *model_triple, *model_cpu, *model_features;
    struct ha_llvm_target llvm_targets[HA_LLVM_TARGETS]; /* tried in order; unused ones are zero */
};

extern const struct ha_isa ha_isa_x86_64, ha_isa_x86, ha_isa_aarch64, ha_isa_arm, ha_isa_thumb,
    ha_isa_cortex_m, ha_isa_riscv32, ha_isa_riscv64;

/* That of HA_ARCH_UNKNOWN has no functions, and says no to everything. */
const struct ha_isa *ha_isa_of(enum ha_arch arch);

static inline const struct ha_isa_traits *ha_traits_of(enum ha_arch arch)
{
    return &ha_isa_of(arch)->traits;
}

bool ha_has_role(const struct ha_instruction *row, enum ha_role role);
/* 0 if it is no conditional branch. Opposite conditions differ in the lowest bit alone. */
uint8_t ha_condition_of(const struct ha_instruction *row);

static inline bool ha_branches_on_equality(const struct ha_instruction *row)
{
    return ha_condition_of(row) / 2 == 1;
}

unsigned ha_vector_bytes(const struct ha_instruction *row, bool loads);
enum ha_thread_use ha_thread_use_of(const struct ha_instruction *row);
/* 32-bit x86 sets a register to a number with mov, and to a distance from the GOT with lea. */
bool ha_takes_got_distance(const struct ha_instruction *row);
ha_str ha_plain_mnemonic(const struct ha_instruction *row);
bool ha_is_next_argument(enum ha_arch arch, unsigned first, unsigned second);
/* How many of the first bytes are no-ops or filler. */
size_t ha_padding_size(enum ha_arch arch, struct ha_cursor bytes);
