/*
 * Pairs of programs whose times differ for one known reason. -DCASE=name picks the pair, -DNEW its
 * second build, and the argument is the number of rounds. All the time is in work().
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef NEW
#define PICK(base, new) new
#else
#define PICK(base, new) base
#endif
#define KEEP(value) __asm__ volatile("" : "+r"(value))
#define KEEP_DOUBLE(value) __asm__ volatile("" : "+x"(value))
#define KERNEL static inline __attribute__((always_inline)) uint64_t
#define EACH(i) for (long i = 0; i < count; i++)

enum { COUNT = 1 << 16, FAR = 1 << 23 };

static volatile uint32_t divisor = 65521;

/* The data differs, and the code does not. */

KERNEL sum(const uint32_t *at, const uint32_t *values, long count)
{
    uint64_t hash = 1;
    EACH(i) hash = hash * 31 + (at[i] ^ (hash >> 7));
    return hash + values[0];
}

KERNEL choose(const uint32_t *at, const uint32_t *values, long count)
{
    uint64_t total = 0;
    EACH(i)
    {
        if (values[i] & 1) {
            total += values[i];
            KEEP(total);
        }
    }
    return total + at[0];
}

KERNEL gather(const uint32_t *at, const uint32_t *values, long count)
{
    uint64_t total = 0;
    EACH(i)
    {
        total += values[at[i]];
        KEEP(total);
    }
    return total;
}

/* The code differs. */

KERNEL divide(const uint32_t *at, const uint32_t *values, long count)
{
    uint32_t hash = values[0], by = PICK(65536, divisor);
    EACH(i) hash = (hash * 31 + at[i]) % by;
    return hash;
}

KERNEL mix(const uint32_t *at, const uint32_t *values, long count)
{
    uint64_t hash = values[0];
    EACH(i)
    {
        hash = (hash + at[i]) * 0x9e3779b97f4a7c15;
        hash = PICK(hash, (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9);
        KEEP(hash);
    }
    return hash;
}

KERNEL quotients(const uint32_t *at, const uint32_t *values, long count)
{
    double by = divisor;
    EACH(i)
    {
        double value = values[i];
        value = PICK(value * by, value / by);
        KEEP_DOUBLE(value);
    }
    return at[0];
}

KERNEL checks(const uint32_t *at, const uint32_t *values, long count)
{
    EACH(i)
    {
        uint32_t value = values[i];
#pragma GCC unroll 16
        for (uint32_t step = 0; step < PICK(3, 14); step++) {
            uint32_t other = value + step * 0x1234;
            KEEP(other);
        }
    }
    return at[0];
}

KERNEL vectors(const uint32_t *at, const uint32_t *values, long count)
{
    uint32_t total = 0;
    EACH(i)
    {
        total += values[i] ^ 5;
        PICK((void)0, KEEP(total));
    }
    return total + at[0];
}

static __attribute__((PICK(always_inline, noinline))) inline uint32_t
digest(const uint32_t *at, long count, uint32_t by)
{
    uint32_t hash = 1;
    KEEP(by);
    EACH(i) hash = (hash * 31 + at[i]) ^ (hash >> 3) ^ by;
    return hash;
}

KERNEL call(const uint32_t *at, const uint32_t *values, long count)
{
    return digest(at, count, values[0]) + 1;
}

/* The same short loop, within one cache line or across two. */
KERNEL placed(const uint32_t *at, const uint32_t *values, long count)
{
    __asm__ volatile(".p2align 6; .nops %c1; 1: xor %%eax, %%eax; xor %%edx, %%edx; dec %0; jnz 1b"
                     : "+r"(count)
                     : "i"(PICK(1, 60))
                     : "eax", "edx");
    return at[0] + values[0];
}

__attribute__((noinline)) uint64_t work(const uint32_t *at, const uint32_t *values, long count)
{
    return CASE(at, values, count);
}

int main(int argc, char **argv)
{
    static uint32_t at[COUNT], values[FAR];
    char data = argc > 2 ? argv[2][0] : 0;
    uint32_t random = 1;
    uint64_t result = 0;
    for (long i = 0; data == 'f' && i < FAR; i += 1024)
        values[i] = 1;
    for (uint32_t i = 0; i < COUNT; i++) {
        random ^= random << 13;
        random ^= random >> 17;
        random ^= random << 5;
        at[i] = data == 'f' ? random % FAR : i;
        values[i] = data == 'r' ? random >> 9 : 1;
    }
    for (long round = strtol(argv[1], NULL, 10); round > 0; round--) {
        long count = COUNT;
        KEEP(count);
        result += work(at, values, count) | 1;
    }
    printf("%llu\n", (unsigned long long)result);
    return 0;
}
