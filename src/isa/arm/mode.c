#include "isa/arm/mode.h"

enum { WORDS_LOOKED_AT = 64, FIRST_BYTES = 32 };

/*
 * Most Arm instructions start with the condition "always", 0xe. So do the wide instructions of
 * Thumb from 0xe8 on, but below that only its branch does, so those are the ones that count.
 */
enum ha_arch ha_arm_guess_mode(const uint8_t *bytes, size_t size, uint64_t address,
                               enum ha_arch otherwise)
{
    if (otherwise == HA_ARCH_CORTEX_M)
        return otherwise;
    if (address % 4 || size % 4)
        return HA_ARCH_THUMB;
    struct ha_cursor cursor = ha_cursor_of(bytes, size);
    unsigned words = 0, always = 0, telling = 0;
    bool is_marked = false;
    for (; cursor.left && words < WORDS_LOOKED_AT; words++) {
        uint32_t word = ha_read_u32(&cursor);
        /* A push at the start, or a bx lr under any condition. */
        is_marked |= (words == 0 && word >> 16 == 0xe92d) || (word & 0x0fffffff) == 0x012fff1e;
        always += word >> 28 == 0xe;
        telling += word >> 26 == 0xe0 >> 2 || (word >> 24 | 1) == 0xe5;
    }
    if (is_marked ? 4 * always >= words && 5 * (telling + 1) > words
                  : telling >= 2 && 4 * telling >= words && 5 * always >= 2 * words)
        return HA_ARCH_ARM;
    return words >= 4 && 8 * telling < words && 2 * always < words ? HA_ARCH_THUMB : otherwise;
}

enum ha_arch ha_arm_mode_from(struct ha_cursor code, uint64_t address, enum ha_arch last)
{
    enum ha_arch near =
        ha_arm_guess_mode(code.next, HA_MIN(code.left & ~(size_t)3, FIRST_BYTES), address, last);
    code.big_endian = false;
    bool starts_as_arm = address % 4 == 0 && ha_read_u32(&code) >> 28 == 0xe;
    if (near == HA_ARCH_ARM || last == HA_ARCH_ARM)
        return starts_as_arm ? HA_ARCH_ARM : HA_ARCH_THUMB;
    return near;
}
