/* Spends its time three calls deep, in a leaf that makes no frame. */
#include <time.h>

static volatile unsigned long sink;

__attribute__((noinline)) unsigned long leaf(unsigned long hash)
{
    for (int i = 0; i < 1000000; i++)
        hash = hash * 31 + (hash >> 7);
    return hash;
}

__attribute__((noinline)) unsigned long mid(unsigned long hash)
{
    return leaf(hash) + 1;
}

__attribute__((noinline)) unsigned long top(unsigned long hash)
{
    return mid(hash) * 3;
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC)
        sink = top(sink);
    return 0;
}
