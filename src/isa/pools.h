/*
 * Finds the constants and jump tables that lie among a function's instructions, from the
 * instructions that use them. Stripped Arm code and JIT code have nothing else that tells.
 */
#pragma once

#include "base/vec.h"
#include "isa/descriptor.h"

/* Zero has no marks. */
struct ha_pools {
    HA_VEC(uint8_t) units; /* by offset: the size of the datum that starts there, or 0 */
    bool marked_behind;    /* something that was already decoded as code turned out to be data */
};

/* Marks the data within the function that the row uses. The rows before it are read too. */
HA_CHECKED ha_error *ha_pools_note(struct ha_pools *pools, const struct ha_decode_request *request,
                                   enum ha_syntax syntax, const struct ha_instruction *row);

static inline unsigned ha_pools_unit_at(const struct ha_pools *pools, size_t offset)
{
    return offset < pools->units.count ? pools->units.items[offset] : 0;
}

/* How many of `size` bytes from `offset` on come before the next datum. */
size_t ha_pools_room(const struct ha_pools *pools, size_t offset, size_t size);
