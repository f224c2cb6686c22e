/*
 * The checked reader of outside bytes. A read past the end gives zero, empties the cursor and sets
 * `failed`, so a parser reads a whole record and checks once.
 */
#pragma once

#include "base/str.h"

struct ha_cursor {
    const uint8_t *next;
    size_t left;
    bool big_endian;
    bool failed;
};

static inline struct ha_cursor ha_cursor_of(const void *data, size_t size)
{
    return (struct ha_cursor){.next = data, .left = size};
}

static inline void ha_cursor_fail(struct ha_cursor *cursor)
{
    cursor->left = 0;
    cursor->failed = true;
}

/* Steps over `size` bytes and returns where they are, or NULL if there are too few. */
static inline const uint8_t *ha_read_bytes(struct ha_cursor *cursor, uint64_t size)
{
    if (size > cursor->left) {
        ha_cursor_fail(cursor);
        return NULL;
    }
    const uint8_t *bytes = cursor->next;
    if (size) {
        cursor->next += size;
        cursor->left -= size;
    }
    return bytes;
}

static inline void ha_skip(struct ha_cursor *cursor, uint64_t size)
{
    ha_read_bytes(cursor, size);
}

/* Steps over `count` items; a product that overflows fails. */
static inline void ha_skip_items(struct ha_cursor *cursor, uint64_t count, uint64_t item_size)
{
    uint64_t size;
    ha_skip(cursor, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t ha_read_uint(struct ha_cursor *cursor, size_t size)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "hosts are little-endian");
    uint64_t value = 0;
    const uint8_t *bytes = size >= 1 && size <= 8 ? ha_read_bytes(cursor, size) : NULL;
    if (!bytes) {
        ha_cursor_fail(cursor);
        return 0;
    }
    memcpy(&value, bytes, size);
    return cursor->big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

static inline uint8_t ha_read_u8(struct ha_cursor *cursor)
{
    return (uint8_t)ha_read_uint(cursor, 1);
}

static inline uint16_t ha_read_u16(struct ha_cursor *cursor)
{
    return (uint16_t)ha_read_uint(cursor, 2);
}

static inline uint32_t ha_read_u32(struct ha_cursor *cursor)
{
    return (uint32_t)ha_read_uint(cursor, 4);
}

static inline uint64_t ha_read_u64(struct ha_cursor *cursor)
{
    return ha_read_uint(cursor, 8);
}

/* The low `bits` bits (1 to 64) as a signed number. */
static inline int64_t ha_sign_extend(uint64_t value, unsigned bits)
{
    unsigned unused = (64 - bits) % 64;
    return (int64_t)(value << unused) >> unused;
}

/* Steps over `size` bytes and returns a cursor on just those. */
static inline struct ha_cursor ha_read_part(struct ha_cursor *cursor, uint64_t size)
{
    const uint8_t *bytes = ha_read_bytes(cursor, size);
    return (struct ha_cursor){bytes, cursor->failed ? 0 : size, cursor->big_endian, cursor->failed};
}

/* A cursor on `size` bytes that start `offset` bytes further on. */
static inline struct ha_cursor ha_cursor_at(struct ha_cursor cursor, uint64_t offset, uint64_t size)
{
    ha_skip(&cursor, offset);
    return ha_read_part(&cursor, size);
}

/* Text in a field of `size` bytes, up to its first NUL if it has one. */
static inline ha_str ha_read_field(struct ha_cursor *cursor, uint64_t size)
{
    const char *text = (const char *)ha_read_bytes(cursor, size);
    return text ? (ha_str){text, strnlen(text, size)} : (ha_str){"", 0};
}

/* Text that ends in a NUL, which is stepped over and stays readable after the slice. */
static inline ha_str ha_read_text(struct ha_cursor *cursor)
{
    size_t length = cursor->left ? strnlen((const char *)cursor->next, cursor->left) : 0;
    return ha_read_field(cursor, (uint64_t)length + 1);
}

static inline uint64_t ha_read_leb(struct ha_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = ha_read_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && shift < 57 ? (uint64_t)ha_sign_extend(value, shift + 7) : value;
    }
    ha_cursor_fail(cursor);
    return 0;
}
