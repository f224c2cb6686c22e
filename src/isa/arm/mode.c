#include "isa/arm/mode.h"

enum { WORDS_LOOKED_AT = 64, FIRST_BYTES = 32 };

bool ha_arm_starts_with_switch(struct ha_cursor code, uint64_t address)
{
    code.big_endian = false;
    uint32_t word = ha_read_u32(&code);
    return address % 4 == 0 && code.left && (word == 0xe7fd4778 || word == 0x46c04778);
}

/* With sp among its registers, it is rather a Thumb load and half of a Thumb push. */
static bool is_push(uint32_t word)
{
    return (word & 0xffff2000) == 0xe92d0000;
}

/* Arithmetic, a load or a store, a push or a branch, without a condition. */
static bool is_common_in_arm(uint32_t word)
{
    return (word >> 24 >= 0xe0 && word >> 24 <= 0xe5) || is_push(word) || word >> 25 == 0xea >> 1;
}

/* As Thumb code, these words would be branches with nothing to come back to. */
static bool starts_as_arm(struct ha_cursor code)
{
    uint32_t first = ha_read_u32(&code), second = ha_read_u32(&code);
    bool compares = (first & 0xfd90f000) == 0xe1100000;
    return compares || (is_common_in_arm(first) && is_common_in_arm(second));
}

/*
 * Most Arm instructions start with the condition "always", 0xe. So do the wide instructions of
 * Thumb from 0xe8 on, but below that only its branch does, so those are the ones that count.
 */
enum ha_arch ha_arm_guess_mode(const uint8_t *bytes, size_t size, uint64_t address,
                               enum ha_arch otherwise)
{
    if (otherwise == HA_ARCH_CORTEX_M)
        return otherwise;
    struct ha_cursor cursor = ha_cursor_of(bytes, size);
    if (ha_arm_starts_with_switch(cursor, address))
        return HA_ARCH_THUMB;
    if (address % 4 == 0 && starts_as_arm(cursor))
        return HA_ARCH_ARM;
    if (address % 4 || size % 4)
        return HA_ARCH_THUMB;
    unsigned words = 0, always = 0, telling = 0;
    bool is_marked = false;
    for (; cursor.left && words < WORDS_LOOKED_AT; words++) {
        uint32_t word = ha_read_u32(&cursor);
        /* A push at the start, or a bx lr under any condition. */
        is_marked |= (words == 0 && is_push(word)) || (word & 0x0fffffff) == 0x012fff1e;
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
    bool is_unconditional = address % 4 == 0 && !ha_arm_starts_with_switch(code, address) &&
                            ha_read_u32(&code) >> 28 == 0xe;
    if (near == HA_ARCH_ARM || last == HA_ARCH_ARM)
        return is_unconditional ? HA_ARCH_ARM : HA_ARCH_THUMB;
    return near;
}
