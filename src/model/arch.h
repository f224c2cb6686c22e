/* Instruction sets and the ways of writing them. */
#pragma once

#include "base/str.h"

enum ha_arch {
    HA_ARCH_UNKNOWN,
    HA_ARCH_X86_64,
    HA_ARCH_X86,
    HA_ARCH_AARCH64,
    HA_ARCH_ARM,
    HA_ARCH_THUMB,
    HA_ARCH_CORTEX_M,
    HA_ARCH_RISCV32,
    HA_ARCH_RISCV64,
    HA_ARCH_COUNT
};

enum ha_syntax {
    HA_SYNTAX_INTEL, /* also stands for the one usual syntax of everything but x86 */
    HA_SYNTAX_ATT,
    HA_SYNTAX_MASM,
    HA_SYNTAX_GO, /* as go tool objdump prints any instruction set; read, never written */
};

/* The name in options, JSON and captures, such as "x86_64"; NULL for HA_ARCH_UNKNOWN. */
const char *ha_arch_name(enum ha_arch arch);
/* For people: "x86-64", "AArch64"; NULL if unknown. */
const char *ha_arch_title(enum ha_arch arch);
/* Also knows the spellings of uname and of toolchains: "amd64", "i686", "armv7l". */
enum ha_arch ha_arch_parse(ha_str name);
/* From an ELF e_machine value. */
enum ha_arch ha_arch_of_machine(unsigned machine, bool is_64_bit);
enum ha_arch ha_arch_host(void);
unsigned ha_arch_pointer_size(enum ha_arch arch);
/* The member of its family whose machines also run it: x86_64 for x86. */
enum ha_arch ha_arch_widest(enum ha_arch arch);
/* Whether the two differ at most in mode, or in a width that a few lines of text do not show. */
bool ha_same_family(enum ha_arch a, enum ha_arch b);
const char *ha_syntax_name(enum ha_syntax syntax);

static inline bool ha_arch_is_x86(enum ha_arch arch)
{
    return arch == HA_ARCH_X86_64 || arch == HA_ARCH_X86;
}

/* Arm, Thumb or Cortex-M, which share registers and can mix in one program. */
static inline bool ha_arch_is_arm32(enum ha_arch arch)
{
    return arch == HA_ARCH_ARM || arch == HA_ARCH_THUMB || arch == HA_ARCH_CORTEX_M;
}

static inline bool ha_arch_is_riscv(enum ha_arch arch)
{
    return arch == HA_ARCH_RISCV32 || arch == HA_ARCH_RISCV64;
}
