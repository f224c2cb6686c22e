/* Recognises what assemblers and linkers put between functions. */
#include "image/elf/binary.h"

struct filler {
    const char *bytes;
    size_t size;
};

#define FILLER(bytes)            \
    {                            \
        bytes, sizeof(bytes) - 1 \
    }

/* Any of these may follow operand-size and segment prefixes. */
static const struct filler x86_fillers[] = {
    FILLER("\xcc"),
    FILLER("\x90"),
    FILLER("\0"),
    FILLER("\x0f\x1f\0"),
    FILLER("\x0f\x1f\x40\0"),
    FILLER("\x0f\x1f\x44\0\0"),
    FILLER("\x0f\x1f\x80\0\0\0\0"),
    FILLER("\x0f\x1f\x84\0\0\0\0\0"),
    /* 32-bit code moves esi or edi to itself. */
    FILLER("\x89\xf6"),
    FILLER("\x8d\x76\0"),
    FILLER("\x8d\x74\x26\0"),
    FILLER("\x8d\xb6\0\0\0\0"),
    FILLER("\x8d\xb4\x26\0\0\0\0"),
    FILLER("\x8d\xbc\x27\0\0\0\0"),
    {0},
};
static const struct filler aarch64_fillers[] = {
    FILLER("\x1f\x20\x03\xd5"), FILLER("\0\0\0\0"), {0}};
static const struct filler arm_fillers[] = {
    FILLER("\0\xf0\x20\xe3"), FILLER("\0\0\xa0\xe1"), FILLER("\xaf\xf3\0\x80"), FILLER("\0\xbf"),
    FILLER("\xc0\x46"),       FILLER("\xd4\xd4"),     FILLER("\0\0"),           {0},
};
static const struct filler riscv_fillers[] = {
    FILLER("\x13\0\0\0"), FILLER("\x01\0"), FILLER("\0\0"), {0}};
static const struct filler other_fillers[] = {FILLER("\0\0\0\0"), {0}};

static const struct filler *fillers_of(enum ha_arch arch)
{
    if (ha_arch_is_x86(arch))
        return x86_fillers;
    if (ha_arch_is_arm32(arch))
        return arm_fillers;
    if (ha_arch_is_riscv(arch))
        return riscv_fillers;
    return arch == HA_ARCH_AARCH64 ? aarch64_fillers : other_fillers;
}

static bool skip_filler(enum ha_arch arch, struct ha_cursor *bytes)
{
    struct ha_cursor rest = *bytes;
    while (ha_arch_is_x86(arch) && rest.left && (rest.next[0] == 0x66 || rest.next[0] == 0x2e))
        ha_skip(&rest, 1);
    for (const struct filler *filler = fillers_of(arch); filler->size; filler++) {
        if (rest.left >= filler->size && rest.next[0] == (uint8_t)filler->bytes[0] &&
            memcmp(rest.next, filler->bytes, filler->size) == 0) {
            ha_skip(&rest, filler->size);
            *bytes = rest;
            return true;
        }
    }
    return false;
}

static size_t fillers_size(enum ha_arch arch, struct ha_cursor bytes)
{
    size_t size = bytes.left;
    while (skip_filler(arch, &bytes)) {
    }
    return size - bytes.left;
}

size_t ha_padding_size(enum ha_arch arch, struct ha_cursor bytes)
{
    /* GNU as starts long x86 padding with a short jump over it. */
    struct ha_cursor rest = bytes;
    if (ha_arch_is_x86(arch) && ha_read_u8(&rest) == 0xeb) {
        size_t distance = ha_read_u8(&rest);
        if (distance && distance == rest.left && fillers_size(arch, rest) == distance)
            return bytes.left;
    }
    size_t size = fillers_size(arch, bytes);
    /* An Arm instruction may start with a halfword that looks like filler. */
    return size == bytes.left || ha_arch_is_x86(arch) || ha_arch_is_riscv(arch) ? size
                                                                                : size / 4 * 4;
}
