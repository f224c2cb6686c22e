/* Finds the targets of AArch64 instructions in their bits. */
#include "isa/aarch64/aarch64.h"
#include "isa/bits.h"

struct ha_encoding ha_aarch64_examine(const struct ha_site *site)
{
    static const struct {
        uint32_t mask, bits;
        uint8_t high, low; /* of the distance in words */
    } forms[] = {
        {0x7c000000, 0x14000000, 25, 0}, /* b, bl */
        {0xff000000, 0x54000000, 23, 5}, /* b.cond */
        {0x7e000000, 0x34000000, 23, 5}, /* cbz, cbnz */
        {0x7e000000, 0x36000000, 18, 5}, /* tbz, tbnz */
        {0x7e000000, 0x74000000, 13, 5}, /* compare and branch */
        {0x3b000000, 0x18000000, 23, 5}, /* loads of literals */
    };
    uint32_t word = ha_site_unit(site, 0, 4);
    for (size_t i = 0; i < HA_COUNT(forms); i++) {
        if ((word & forms[i].mask) == forms[i].bits)
            return ha_relative(4, site->address, ha_field(word, forms[i].high, forms[i].low, 2),
                               forms[i].high - forms[i].low + 3u);
    }
    uint64_t distance = ha_field(word, 23, 5, 2) | ha_field(word, 30, 29, 0);
    if ((word & 0x9f000000) == 0x10000000) /* adr */
        return ha_relative(4, site->address, distance, 21);
    if ((word & 0x9f000000) == 0x90000000) /* adrp */
        return ha_relative(4, site->address & ~0xfffull, distance << 12, 33);
    return (struct ha_encoding){4};
}
