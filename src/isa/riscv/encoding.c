/* Finds the sizes and targets of RISC-V instructions in their bits. */
#include "isa/bits.h"
#include "isa/riscv/riscv.h"

static unsigned size_of(uint32_t half)
{
    if ((half & 3) != 3)
        return 2;
    if ((half & 0x1f) != 0x1f)
        return 4;
    if ((half & 0x7f) != 0x7f)
        return half & 0x20 ? 8 : 6;
    unsigned count = ha_field(half, 14, 12, 0);
    return count < 7 ? 10 + 2 * count : 2; /* the last is reserved, and all ones are never valid */
}

static struct ha_encoding examine_compressed(const struct ha_site *site, uint32_t half)
{
    unsigned opcode = half & 0xe003;
    if (opcode == 0xa001 || (opcode == 0x2001 && site->arch == HA_ARCH_RISCV32)) /* c.j, c.jal */
        return ha_relative(2, site->address,
                           ha_field(half, 12, 12, 11) | ha_field(half, 11, 11, 4) |
                               ha_field(half, 10, 9, 8) | ha_field(half, 8, 8, 10) |
                               ha_field(half, 7, 7, 6) | ha_field(half, 6, 6, 7) |
                               ha_field(half, 5, 3, 1) | ha_field(half, 2, 2, 5),
                           12);
    if (opcode == 0xc001 || opcode == 0xe001) /* c.beqz, c.bnez */
        return ha_relative(2, site->address,
                           ha_field(half, 12, 12, 8) | ha_field(half, 11, 10, 3) |
                               ha_field(half, 6, 5, 6) | ha_field(half, 4, 3, 1) |
                               ha_field(half, 2, 2, 5),
                           9);
    return (struct ha_encoding){2};
}

struct ha_encoding ha_riscv_examine(const struct ha_site *site)
{
    uint32_t half = ha_site_unit(site, 0, 2), word = ha_site_unit(site, 0, 4);
    if (size_of(half) == 2)
        return examine_compressed(site, half);
    switch (half & 0x7f) {
    case 0x6f: /* jal */
        return ha_relative(4, site->address,
                           ha_field(word, 31, 31, 20) | ha_field(word, 30, 21, 1) |
                               ha_field(word, 20, 20, 11) | ha_field(word, 19, 12, 12),
                           21);
    case 0x63: /* beq and its like */
        return ha_relative(4, site->address,
                           ha_field(word, 31, 31, 12) | ha_field(word, 30, 25, 5) |
                               ha_field(word, 11, 8, 1) | ha_field(word, 7, 7, 11),
                           13);
    case 0x17: /* auipc and lui are easier to read in hex */
    case 0x37:
        return (struct ha_encoding){4, true, word >> 12};
    default:
        return (struct ha_encoding){size_of(half)};
    }
}
