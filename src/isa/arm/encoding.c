/* Finds the sizes and targets of Arm and Thumb instructions in their bits. */
#include "isa/arm/arm.h"
#include "isa/bits.h"

struct ha_encoding ha_arm_examine(const struct ha_site *site)
{
    uint32_t word = ha_site_unit(site, 0, 4);
    if ((word & 0x0e000000) != 0x0a000000)
        return (struct ha_encoding){4};
    uint32_t half = word >> 28 == 15 ? ha_field(word, 24, 24, 1) : 0; /* blx goes to Thumb code */
    return ha_relative(4, site->address + 8, ha_field(word, 23, 0, 2) | half, 26);
}

static struct ha_encoding examine_narrow(uint32_t half, uint64_t pc)
{
    if ((half & 0xf000) == 0xd000 && ha_field(half, 11, 8, 0) < 14) /* b with a condition */
        return ha_relative(2, pc, ha_field(half, 7, 0, 1), 9);
    if ((half & 0xf800) == 0xe000) /* b */
        return ha_relative(2, pc, ha_field(half, 10, 0, 1), 12);
    if ((half & 0xf500) == 0xb100) /* cbz, cbnz */
        return ha_relative(2, pc, ha_field(half, 9, 9, 6) | ha_field(half, 7, 3, 1), 32);
    if ((half & 0xf800) == 0xa000) /* adr */
        return ha_relative(2, pc & ~3ull, ha_field(half, 7, 0, 2), 32);
    return (struct ha_encoding){2};
}

static struct ha_encoding examine_wide_branch(uint32_t first, uint32_t second, uint64_t pc)
{
    uint32_t sign = ha_field(first, 10, 10, 0), low = ha_field(second, 10, 0, 1);
    uint32_t j1 = ha_field(second, 13, 13, 0), j2 = ha_field(second, 11, 11, 0);
    if (!(second & 0x5000)) { /* b with a condition; the last two conditions are other things */
        uint32_t distance = sign << 20 | j2 << 19 | j1 << 18 | ha_field(first, 5, 0, 12) | low;
        return ha_field(first, 9, 6, 0) < 14 ? ha_relative(4, pc, distance, 21)
                                             : (struct ha_encoding){4};
    }
    if ((second & 0x5001) == 0x4001) { /* the loops of Armv8.1-M: le goes back, wls forward */
        uint32_t distance = ha_field(second, 10, 1, 2) | j2 << 1;
        if ((first & 0xff80) != 0xf000 || j1)
            return (struct ha_encoding){4};
        return ha_relative(4, pc, (first & 15) == 15 ? -distance : distance, 32);
    }
    uint32_t high =
        sign << 24 | (j1 == sign) << 23 | (j2 == sign) << 22 | ha_field(first, 9, 0, 12);
    return ha_relative(4, second & 0x1000 ? pc : pc & ~3ull, high | low, 25); /* b, bl or blx */
}

struct ha_encoding ha_thumb_examine(const struct ha_site *site)
{
    uint32_t first = ha_site_unit(site, 0, 2), second = ha_site_unit(site, 2, 2);
    uint64_t pc = site->address + 4;
    if (first < 0xe800)
        return examine_narrow(first, pc);
    if ((first & 0xf800) == 0xf000 && (second & 0x8000))
        return examine_wide_branch(first, second, pc);
    uint32_t distance =
        ha_field(first, 10, 10, 11) | ha_field(second, 14, 12, 8) | ha_field(second, 7, 0, 0);
    if ((first & 0xfbff) == 0xf20f || (first & 0xfbff) == 0xf2af) /* adr, forward or back */
        return ha_relative(4, pc & ~3ull, first & 0x80 ? -distance : distance, 32);
    return (struct ha_encoding){4};
}
