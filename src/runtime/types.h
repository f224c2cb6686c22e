/* Short spellings of the types in the method names of managed runtimes. */
#pragma once

#include "base/buffer.h"

/* Copies types, with generic arguments in angle brackets, and no namespace inside any brackets. */
void ha_put_short_types(struct ha_buffer *out, ha_str text);
