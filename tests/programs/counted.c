/* Runs for a fixed processor time, with calls whose numbers are known. For -pg builds. */
#include <time.h>

#define KEEP __attribute__((noinline))

volatile unsigned sink;

KEEP void light(void)
{
    for (unsigned i = 0; i < 20000; i++)
        sink += i;
}

KEEP void heavy(void)
{
    for (unsigned i = 0; i < 60000; i++)
        sink ^= i * sink;
}

KEEP void recurse(unsigned depth)
{
    if (depth)
        recurse(depth - 1);
    sink++;
}

int main(void)
{
    recurse(9);
    while (clock() < CLOCKS_PER_SEC / 4) {
        light();
        heavy();
        light();
    }
    return 0;
}
