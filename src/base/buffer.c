#include "base/buffer.h"

#include "base/vec.h"

#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

void ha_buffer_deinit(struct ha_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct ha_buffer){0};
}

bool ha_buffer_reserve(struct ha_buffer *buffer, size_t more)
{
    if (more <= buffer->capacity - buffer->size)
        return true;
    if (more > SIZE_MAX / 2 ||
        !ha_vec_grow(&buffer->data, &buffer->capacity, buffer->size + more + 64, 1)) {
        buffer->failed = true;
        return false;
    }
    return true;
}

void ha_putf(struct ha_buffer *buffer, const char *format, ...)
{
    for (size_t room = 128; ha_buffer_reserve(buffer, room);) {
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer->data + buffer->size, room, format, arguments);
        va_end(arguments);
        if (length < 0) {
            buffer->failed = true;
            return;
        }
        if ((size_t)length < room) {
            buffer->size += (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

void ha_put_repeat(struct ha_buffer *buffer, char c, size_t count)
{
    if (count && ha_buffer_reserve(buffer, count)) {
        memset(buffer->data + buffer->size, c, count);
        buffer->size += count;
    }
}

static inline void put_digits(struct ha_buffer *buffer, uint64_t value, unsigned base, size_t least)
{
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = "0123456789abcdef"[value % base];
        value /= base;
    } while (start && (value || sizeof digits - start < least));
    ha_put_bytes(buffer, digits + start, sizeof digits - start);
}

void ha_put_decimal(struct ha_buffer *buffer, uint64_t value)
{
    put_digits(buffer, value, 10, 1);
}

void ha_put_hex(struct ha_buffer *buffer, uint64_t value, unsigned digits)
{
    put_digits(buffer, value, 16, digits);
}

void ha_put_hex_bytes(struct ha_buffer *buffer, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        put_digits(buffer, bytes[i], 16, 2);
}

/* Turns the locale's decimal mark, which may be several bytes long, into a point. */
static void normalise_point(struct ha_buffer *buffer, size_t start)
{
    size_t kept = start;
    for (size_t i = start; i < buffer->size; i++) {
        char c = buffer->data[i];
        if (ha_is_digit(c) || ha_is_letter(c) || c == '-' || c == '+')
            buffer->data[kept++] = c;
        else if (kept == start || buffer->data[kept - 1] != '.')
            buffer->data[kept++] = '.';
    }
    buffer->size = kept;
}

void ha_put_fixed(struct ha_buffer *buffer, double value, unsigned decimals)
{
    size_t start = buffer->size;
    ha_putf(buffer, "%.*f", (int)decimals, value);
    normalise_point(buffer, start);
}

void ha_put_general(struct ha_buffer *buffer, double value, unsigned digits)
{
    size_t start = buffer->size;
    ha_putf(buffer, "%.*g", (int)digits, value);
    normalise_point(buffer, start);
}

void ha_put_utf8(struct ha_buffer *buffer, uint32_t code_point)
{
    if (ha_buffer_reserve(buffer, 4))
        buffer->size += (size_t)utf8proc_encode_char((int32_t)code_point,
                                                     (uint8_t *)buffer->data + buffer->size);
}

const char *ha_buffer_text(struct ha_buffer *buffer)
{
    if (!ha_buffer_reserve(buffer, 1) || buffer->failed)
        return "";
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}
