/*
 * The program that `make demo` profiles. Built with -DNEW, it has the kind of harmless-looking edit
 * that hotasm is for: the modulus has become a variable, so the compiler must really divide.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef NEW
uint32_t modulus = 65521;
#else
static const uint32_t modulus = 65521;
#endif

static uint8_t block[1 << 18];

__attribute__((noinline)) static void fill(uint32_t seed)
{
    for (size_t i = 0; i < sizeof block; i++) {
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
    uint32_t rounds = count > 1 ? (uint32_t)atoi(arguments[1]) : 250, total = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        fill(round);
        total ^= checksum();
    }
    printf("checksum %08x\n", total);
    return 0;
}
