/* What is fuzzed. The fuzzers and the test that replays their findings share it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * Runs the named target on one input, with options that `variant` picks. Errors are expected; only
 * a crash, a hang or a leak is a finding.
 */
void fuzz_one(const char *target, const uint8_t *data, size_t size, uint8_t variant);
