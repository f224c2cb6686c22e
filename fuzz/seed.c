/* The smallest program with a loop, a jump table, a constant, a string and a call. */
#include <unistd.h>

static volatile double total;

__attribute__((noinline)) static int pick(int i)
{
    switch (i % 8) {
    case 0:
        return "seed"[i % 5];
    case 1:
        return i * 3;
    case 2:
        return i >> 2;
    case 3:
        return ~i;
    case 5:
        return i ^ 99;
    default:
        return 0;
    }
}

int main(void)
{
    for (int i = 0; i < 9000000; i++)
        total += pick(i) * 0.5;
    _exit(0); /* it is linked without start-up code, and so with nothing else to read */
}
