/* What a decoder keeps between instructions. */
#pragma once

#include "isa/llvm.h"
#include "isa/pools.h"
#include "isa/x86/cache.h"

struct ha_decoder {
    struct ha_x86_cache x86;
    struct ha_llvm llvm;
    struct ha_pools pools;
    HA_VEC(struct ha_instruction) rows; /* of the function being decoded */
};
