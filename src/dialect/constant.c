/* Words the value of a constant that a listing defines under a label. */
#include "dialect/rows.h"
#include "isa/effect.h"

static uint64_t number_at(const struct ha_datum *datum, size_t offset, size_t size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | datum->bytes[offset + size];
    return value;
}

static void put_element(struct ha_buffer *out, uint64_t bits, enum ha_element element)
{
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    double value = element == HA_ELEMENT_FLOAT ? narrow.value : wide.value;
    bool is_real = element == HA_ELEMENT_FLOAT || element == HA_ELEMENT_DOUBLE;
    if (is_real && __builtin_isfinite(value)) {
        ha_put_general(out, value, element == HA_ELEMENT_FLOAT ? 8 : 16);
    } else {
        ha_put(out, "0x");
        ha_put_hex(out, bits, 1);
    }
}

const char *ha_constant_of(const struct ha_rows *rows, const struct ha_datum *datum,
                           const struct ha_instruction *row)
{
    HA_AUTO_FREE struct ha_buffer text = {0};
    struct ha_effect effect;
    ha_effect_of(rows->code->syntax, row, &effect);
    const struct ha_memory_operand *access = &effect.memory;
    enum ha_element element = access->present ? access->element : HA_ELEMENT_UNKNOWN;
    size_t size = access->present && access->size ? HA_MIN(access->size, datum->size) : datum->size;
    size_t step = element == HA_ELEMENT_FLOAT ? 4 : 8;
    if (size % step)
        element = HA_ELEMENT_UNKNOWN;
    for (size_t offset = 0; offset < size; offset += step) {
        ha_put(&text, offset ? ", " : size > step ? "{" : "");
        put_element(&text, number_at(datum, offset, HA_MIN(step, size - offset)), element);
    }
    ha_put(&text, size > step ? "}" : "");
    return text.failed ? NULL : ha_arena_str(rows->arena, ha_buffer_str(&text));
}
