/* Growable text or bytes. Running out of memory is remembered, so writers check once at the end. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct ha_buffer {
    char *data; /* first, so that HA_AUTO_FREE releases a buffer */
    size_t size, capacity;
    bool failed;
};

void ha_buffer_deinit(struct ha_buffer *buffer);
/* Makes room for `more` bytes after the contents; on failure sets `failed`. */
bool ha_buffer_reserve(struct ha_buffer *buffer, size_t more);

/* Most pieces of text are a few bytes long, for which calling memcpy() is most of the cost. */
static inline void ha_copy_short(char *to, const char *from, size_t size)
{
    if (__builtin_constant_p(size) || size > 16) {
        memcpy(to, from, size);
    } else if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
}

static inline void ha_put_bytes(struct ha_buffer *buffer, const void *data, size_t size)
{
    if (size && (size <= buffer->capacity - buffer->size || ha_buffer_reserve(buffer, size))) {
        ha_copy_short(buffer->data + buffer->size, data, size);
        buffer->size += size;
    }
}

static inline void ha_put_char(struct ha_buffer *buffer, char c)
{
    ha_put_bytes(buffer, &c, 1);
}

static inline void ha_put_str(struct ha_buffer *buffer, ha_str text)
{
    ha_put_bytes(buffer, text.data, text.size);
}

static inline void ha_put(struct ha_buffer *buffer, const char *text)
{
    ha_put_bytes(buffer, text, strlen(text));
}

void ha_putf(struct ha_buffer *buffer, const char *format, ...) HA_PRINTF(2, 3);
void ha_put_repeat(struct ha_buffer *buffer, char c, size_t count);
void ha_put_decimal(struct ha_buffer *buffer, uint64_t value);
/* Lower case, no prefix, padded with zeros to `digits`. */
void ha_put_hex(struct ha_buffer *buffer, uint64_t value, unsigned digits);
/* Two lower-case digits a byte, in memory order. */
void ha_put_hex_bytes(struct ha_buffer *buffer, const uint8_t *bytes, size_t size);
/* Like "%.*f", but with a point whatever the locale. */
void ha_put_fixed(struct ha_buffer *buffer, double value, unsigned decimals);
/* Like "%.*g", but with a point whatever the locale. */
void ha_put_general(struct ha_buffer *buffer, double value, unsigned digits);
void ha_put_utf8(struct ha_buffer *buffer, uint32_t code_point);

static inline ha_str ha_buffer_str(const struct ha_buffer *buffer)
{
    return (ha_str){buffer->data ? buffer->data : "", buffer->size};
}

/* The contents with a NUL after them, until the next write; "" after a failure. */
const char *ha_buffer_text(struct ha_buffer *buffer);
