/* What a decoder keeps between instructions. */
#pragma once

#include "isa/x86/cache.h"

struct ha_decoder {
    struct ha_x86_cache x86;
    HA_VEC(struct ha_instruction) rows; /* of the function being decoded */
};
