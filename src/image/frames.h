/* Unwinds one frame of a copied stack, by the .eh_frame of an ELF image. */
#pragma once

#include "base/cursor.h"
#include "isa/frames.h"
#include "model/image.h"

/* By their numbers in DWARF. */
struct ha_registers {
    uint64_t values[HA_FRAME_REGISTERS], known;
    uint64_t pc;
    bool was_interrupted; /* so `pc` is no return address */
};

/* The bytes from `start` on. */
struct ha_stack_copy {
    struct ha_cursor bytes;
    uint64_t start;
};

/* An image's rules, read on need. Several threads may ask at a time. */
struct ha_frame_table;
/* How to get from one address to the caller. It lives as long as its table. */
struct ha_unwind_rule;

/* NULL without memory. */
HA_CHECKED struct ha_frame_table *ha_frame_table_create(const struct ha_image *image,
                                                        const struct ha_frame_layout *layout);
void ha_frame_table_destroy(struct ha_frame_table *table);
/* For a link-time address; NULL where the image has none. */
HA_CHECKED ha_error *ha_find_frame_rule(struct ha_frame_table *table, uint64_t address,
                                        const struct ha_unwind_rule **rule);

/* Gives the caller's registers; without a rule, by the frame pointer. False if there is no caller.
 */
bool ha_unwind_frame(const struct ha_frame_layout *layout, const struct ha_unwind_rule *rule,
                     struct ha_stack_copy stack, struct ha_registers *registers);
