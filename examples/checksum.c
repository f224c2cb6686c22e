/*
 * The program that `make demo` profiles. Built with -DNEW, it has the kind of harmless-looking edit
 * that hotasm is for: the modulus has become a variable, so the compiler must divide where
 * it used to mask.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef NEW
uint32_t modulus = 65536;
#else
static const uint32_t modulus = 65536;
#endif

static uint8_t block[1 << 20];

__attribute__((noinline)) static void fill(uint32_t seed)
{
    for (size_t i = 0; i < sizeof block; i += 4) {
        seed = seed * 1664525 + 1013904223;
        block[i] = (uint8_t)(seed >> 24);
    }
}

__attribute__((noinline)) static uint32_t checksum(void)
{
    uint32_t sum = 1;
    for (size_t i = 0; i < sizeof block; i++)
        sum = (sum * 31 + block[i]) % modulus;
    return sum;
}

int main(int count, char **arguments)
{
    uint32_t rounds = count > 1 ? (uint32_t)atoi(arguments[1]) : 150, total = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        fill(round);
        total ^= checksum();
    }
    printf("checksum %08x\n", total);
    return 0;
}
