/* Integers, reals and vectors of them, in the fewest characters. */
#include "isa/constant.h"

#include <math.h>
#include <stdio.h>

static double as_real(uint64_t bits, size_t size)
{
    double wide;
    float narrow;
    uint32_t low = (uint32_t)bits;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &low, sizeof narrow);
    return size == 4 ? narrow : wide;
}

/* The fewest digits that tell the value from its neighbours. */
static unsigned digits_needed(double value, size_t size)
{
    unsigned most = size == 4 ? 9 : 17, digits = 1;
    for (char text[40]; digits < most; digits++) {
        snprintf(text, sizeof text, "%.*g", (int)digits, value);
        if (size == 4 ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value)
            break;
    }
    return digits;
}

static void put_real(struct ha_buffer *out, double value, size_t size)
{
    if (value == trunc(value) && fabs(value) < 1e9)
        ha_put_fixed(out, value, 1);
    else
        ha_put_general(out, value, digits_needed(value, size));
}

/* Bits that are no ordinary number are most likely a mask. */
static void put_element(struct ha_buffer *out, uint64_t bits, size_t size, bool is_real)
{
    double value = as_real(bits, size);
    if (is_real && (value == 0 || (size == 4 ? isnormal((float)value) : isnormal(value)))) {
        put_real(out, value, size);
    } else {
        ha_put(out, bits > 9 ? "0x" : "");
        ha_put_hex(out, bits, 1);
    }
}

static size_t element_size(const struct ha_memory_operand *access)
{
    size_t size = access->element == HA_ELEMENT_DOUBLE ? 8 : 4;
    if (access->element != HA_ELEMENT_FLOAT && access->size <= 8)
        size = access->size;
    return access->size % size ? 1 : size;
}

void ha_put_constant(struct ha_buffer *out, struct ha_cursor bytes,
                     const struct ha_memory_operand *access)
{
    size_t size = element_size(access), count = access->size / size;
    bool is_real = (access->element == HA_ELEMENT_FLOAT && size == 4) ||
                   (access->element == HA_ELEMENT_DOUBLE && size == 8);
    bool repeats = count > 1 && memcmp(bytes.next, bytes.next + size, bytes.left - size) == 0;
    ha_put(out, count > 1 ? "{" : "");
    for (size_t i = 0; i < (repeats ? 1 : count); i++) {
        ha_put(out, i ? ", " : "");
        put_element(out, ha_read_uint(&bytes, size), size, is_real);
    }
    if (repeats)
        ha_putf(out, " x %zu", count);
    ha_put(out, count > 1 ? "}" : "");
}
