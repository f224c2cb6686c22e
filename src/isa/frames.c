#include "isa/frames.h"

enum { NO = 0xff };

const struct ha_frame_layout *ha_frame_layout_of(enum ha_arch arch)
{
    static const uint8_t of_x86_64[] = {0,  3,  2,  1,  4, 5, 6,  7,  NO, NO, NO, NO,
                                        NO, NO, NO, NO, 8, 9, 10, 11, 12, 13, 14, 15};
    static const uint8_t of_x86[] = {0, 3, 1, 2, 6, 7, 5, 4, NO};
    static const struct ha_frame_layout layouts[HA_ARCH_COUNT] = {
        [HA_ARCH_X86_64] = {8, 7, {16, 6, 3}, false, 0, UINT64_MAX, of_x86_64, sizeof of_x86_64, 8},
        [HA_ARCH_X86] = {4, 4, {8, 5, 3}, false, 0, UINT32_MAX, of_x86, sizeof of_x86, 8},
        [HA_ARCH_AARCH64] = {8, 31, {30, 29, 19}, true, 0, UINT64_MAX >> 16, NULL, 33, 32},
        [HA_ARCH_RISCV64] = {8, 2, {1, 8, 9}, true, 16, UINT64_MAX, NULL, 32, 0},
    };
    return layouts[arch].word_bytes ? &layouts[arch] : NULL;
}
