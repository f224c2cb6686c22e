/* libFuzzer's entry point, built once for each target. */
#include "base/map.h"
#include "targets.h"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET "listing"
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one(FUZZ_TARGET, data, size, (uint8_t)ha_hash_str((ha_str){(const char *)data, size}));
    return 0;
}
