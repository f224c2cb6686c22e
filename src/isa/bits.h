/* Fields of instruction words. */
#pragma once

#include "base/cursor.h"
#include "isa/descriptor.h"

/* The bits from `high` down to `low`, moved so that the lowest is at `to`. */
static inline uint32_t ha_field(uint32_t word, unsigned high, unsigned low, unsigned to)
{
    return (word >> low & ((2u << (high - low)) - 1)) << to;
}

/* The little-endian unit of `size` bytes at `offset`; 0 if the code ends before it does. */
static inline uint32_t ha_site_unit(const struct ha_site *site, size_t offset, size_t size)
{
    struct ha_cursor cursor = ha_cursor_at(ha_cursor_of(site->bytes, site->size), offset, size);
    return (uint32_t)ha_read_uint(&cursor, size);
}

/* An instruction whose last operand is `from` plus a signed distance of so many bits. */
static inline struct ha_encoding ha_relative(unsigned size, uint64_t from, uint64_t distance,
                                             unsigned bits)
{
    return (struct ha_encoding){size, true, from + (uint64_t)ha_sign_extend(distance, bits)};
}
