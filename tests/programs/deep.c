/* Time under several depths of calls, in the C library, and in a signal handler. */
#include <signal.h>
#include <stdlib.h>

static volatile long sink;

__attribute__((noinline)) void spin(long count)
{
    while (count--)
        sink += count % 7;
}

__attribute__((noinline)) void descend(int depth)
{
    volatile char room[depth + 1];
    room[0] = 1;
    if (depth)
        descend(depth - 1);
    else
        spin(4000000);
    sink += room[0];
}

static int order(const void *left, const void *right)
{
    spin(40);
    return *(const int *)left - *(const int *)right;
}

static void on_signal(int number)
{
    spin(4000000);
    sink += number;
}

int main(int argc, char **argv)
{
    static int numbers[20000];
    signal(SIGUSR1, on_signal);
    for (int round = 0; round < (argc > 1 ? atoi(argv[1]) : 8); round++) {
        descend(3);
        raise(SIGUSR1);
        qsort(numbers, 20000, sizeof *numbers, order);
    }
    return 0;
}
