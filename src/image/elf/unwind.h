/* Where functions start and end, as unwind tables tell even of stripped code. */
#pragma once

#include "image/elf/file.h"

struct ha_range {
    uint64_t address;
    uint64_t size;   /* 0 if only the start is known */
    bool is_padding; /* a function ends here, and none starts */
};

typedef HA_VEC(struct ha_range) ha_range_list;

/*
 * From .eh_frame, .ARM.exidx, the entry point, the constructor lists and Arm's code itself; in
 * address order.
 */
HA_CHECKED ha_error *ha_elf_function_ranges(const struct ha_elf_file *file, ha_range_list *ranges);
/* Where .eh_frame is, by the .eh_frame_hdr at `address`; or 0. */
uint64_t ha_eh_frame_address(const struct ha_elf_file *file, struct ha_cursor header,
                             uint64_t address);
