#include "model/arch.h"

#include <elf.h>
#include <strings.h>

/* The first spelling of each is the official one. */
static const struct {
    const char *name;
    enum ha_arch arch;
} spellings[] = {
    {"x86_64", HA_ARCH_X86_64},   {"x86-64", HA_ARCH_X86_64}, {"amd64", HA_ARCH_X86_64},
    {"x64", HA_ARCH_X86_64},      {"x86", HA_ARCH_X86},       {"i386", HA_ARCH_X86},
    {"i486", HA_ARCH_X86},        {"i586", HA_ARCH_X86},      {"i686", HA_ARCH_X86},
    {"aarch64", HA_ARCH_AARCH64}, {"arm64", HA_ARCH_AARCH64}, {"arm", HA_ARCH_ARM},
    {"armhf", HA_ARCH_ARM},       {"thumb", HA_ARCH_THUMB},   {"cortex-m", HA_ARCH_CORTEX_M},
    {"riscv32", HA_ARCH_RISCV32}, {"rv32", HA_ARCH_RISCV32},  {"riscv64", HA_ARCH_RISCV64},
    {"rv64", HA_ARCH_RISCV64},
};

const char *ha_arch_name(enum ha_arch arch)
{
    for (size_t i = 0; i < HA_COUNT(spellings); i++) {
        if (spellings[i].arch == arch)
            return spellings[i].name;
    }
    return NULL;
}

enum ha_arch ha_arch_parse(ha_str name)
{
    for (size_t i = 0; i < HA_COUNT(spellings); i++) {
        if (name.size == strlen(spellings[i].name) &&
            strncasecmp(name.data, spellings[i].name, name.size) == 0)
            return spellings[i].arch;
    }
    return ha_str_starts(name, "armv") ? HA_ARCH_ARM : HA_ARCH_UNKNOWN;
}

enum ha_arch ha_arch_of_machine(unsigned machine, bool is_64_bit)
{
    switch (machine) {
    case EM_X86_64:
        return HA_ARCH_X86_64;
    case EM_386:
        return HA_ARCH_X86;
    case EM_AARCH64:
        return HA_ARCH_AARCH64;
    case EM_ARM:
        return HA_ARCH_ARM;
    case EM_RISCV:
        return is_64_bit ? HA_ARCH_RISCV64 : HA_ARCH_RISCV32;
    default:
        return HA_ARCH_UNKNOWN;
    }
}

enum ha_arch ha_arch_host(void)
{
#if defined(__x86_64__)
    return HA_ARCH_X86_64;
#elif defined(__aarch64__)
    return HA_ARCH_AARCH64;
#else
    return HA_ARCH_UNKNOWN;
#endif
}

unsigned ha_arch_pointer_size(enum ha_arch arch)
{
    return arch == HA_ARCH_X86 || arch == HA_ARCH_RISCV32 || ha_arch_is_arm32(arch) ? 4 : 8;
}

const char *ha_syntax_name(enum ha_syntax syntax)
{
    static const char *const names[] = {"intel", "att", "masm", "go"};
    return names[syntax];
}

enum ha_arch ha_arch_widest(enum ha_arch arch)
{
    if (ha_arch_is_arm32(arch))
        return HA_ARCH_AARCH64;
    return ha_arch_is_x86(arch) ? HA_ARCH_X86_64 : ha_arch_is_riscv(arch) ? HA_ARCH_RISCV64 : arch;
}

bool ha_same_family(enum ha_arch a, enum ha_arch b)
{
    return a == b || (ha_arch_is_x86(a) && ha_arch_is_x86(b)) ||
           (ha_arch_is_arm32(a) && ha_arch_is_arm32(b)) ||
           (ha_arch_is_riscv(a) && ha_arch_is_riscv(b));
}

const char *ha_arch_title(enum ha_arch arch)
{
    static const char *const titles[HA_ARCH_COUNT] = {
        [HA_ARCH_X86_64] = "x86-64",     [HA_ARCH_X86] = "x86",
        [HA_ARCH_AARCH64] = "AArch64",   [HA_ARCH_ARM] = "Arm",
        [HA_ARCH_THUMB] = "Thumb",       [HA_ARCH_CORTEX_M] = "Cortex-M",
        [HA_ARCH_RISCV32] = "RISC-V 32", [HA_ARCH_RISCV64] = "RISC-V 64",
    };
    return titles[arch];
}
