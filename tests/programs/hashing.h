/* What the benchmarks of the tests run. With -DSLOW, hashing takes over twice as long. */
#pragma once

#include <stdint.h>

enum { VALUES = 1000 };

uint64_t hash_all(const volatile uint32_t *values);
double add_all(const volatile uint32_t *values);

__attribute__((noinline)) uint64_t hash_all(const volatile uint32_t *values)
{
    uint64_t hash = 1;
    for (int i = 0; i < VALUES; i++) {
        hash = hash * 0x2545f4914f6cdd1d + values[i];
#ifdef SLOW
        hash = (hash ^ hash >> 29) * 0x2545f4914f6cdd1d;
        hash = (hash ^ hash >> 31) * 0x2545f4914f6cdd1d;
#endif
    }
    return hash;
}

__attribute__((noinline)) double add_all(const volatile uint32_t *values)
{
    double sum = 0;
    for (int i = 0; i < VALUES; i++)
        sum += values[i];
    return sum;
}
