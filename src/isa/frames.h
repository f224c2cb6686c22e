/* The registers that unwinding a stack needs, by their numbers in DWARF. */
#pragma once

#include "model/arch.h"

enum { HA_FRAME_REGISTERS = 33 };
/* The last is the other one that a frame's address is sometimes kept in. */
enum { HA_RETURN_ADDRESS, HA_FRAME_POINTER, HA_SPARE_BASE, HA_KEPT_REGISTERS };

struct ha_frame_layout {
    uint8_t word_bytes, stack_pointer, kept[HA_KEPT_REGISTERS];
    bool has_link_register; /* else the return address has a number, but no register */
    uint8_t record_below;   /* how far below the frame pointer its earlier value is */
    uint64_t address_mask;  /* leaves out a pointer's signature */
    /* In the order in which Linux samples them; NULL if that is DWARF's. 0xff for any other. */
    const uint8_t *of_sampled;
    uint8_t sampled_count, sampled_pc;
};

/* NULL if stacks of this instruction set are not unwound. */
const struct ha_frame_layout *ha_frame_layout_of(enum ha_arch arch);
