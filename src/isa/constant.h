/* The value of a constant in memory, as text. */
#pragma once

#include "base/cursor.h"
#include "isa/effect.h"

/* `bytes` holds the access's size, which is not 0, and is read as the access reads it. */
void ha_put_constant(struct ha_buffer *out, struct ha_cursor bytes,
                     const struct ha_memory_operand *access);
