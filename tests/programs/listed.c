/* A loop, a switch, strings, constants and a cold path, for tools to make listings of. */
#include <stdio.h>
#include <stdlib.h>

int total;

__attribute__((noinline)) int pick(int kind, int x)
{
    switch (kind) {
    case 0:
        return x + total;
    case 1:
        return x * 7;
    case 2:
        return puts("two; #2") ^ x;
    case 3:
        return x / 3;
    case 4:
        return x - 9;
    case 5:
        return x << 2;
    default:
        abort();
    }
}

__attribute__((noinline)) double accumulate(int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += i * 0.75;
        total ^= i;
    }
    return sum;
}

int main(int argc, char **argv)
{
    printf("%f %d\n", accumulate(60000000 * argc), pick(argc, argc));
    return 0;
}
