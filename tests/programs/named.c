/* Refers to one thing of each kind that hotasm names. With -DMOVED, all of it lies elsewhere. */
#include <stddef.h>

#define KEEP __attribute__((noinline))

#ifdef FREESTANDING
#define __thread
extern void *stderr;
int puts(const char *text);
int fflush(void *file);
int rand(void);
void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
#else
#include <stdio.h>
#include <stdlib.h>
#endif

#ifdef MOVED
long spare_zeroes[3000];
long spare_values[3000] = {1};
const char spare_constants[5000] = {1};

KEEP int spare(int n)
{
    __asm__ volatile(".rept 1500\nnop\n.endr");
    return puts("a string that comes first") + (int)(n * 7.25) + spare_constants[n];
}
#endif

long counter = 5;
struct {
    int first, second;
} pair = {1, 2};
__thread int per_thread;

KEEP long count(void)
{
    return ++counter;
}

KEEP int second(void)
{
    return pair.second;
}

KEEP int greet(void)
{
    return puts("hello, world") + 1;
}

KEEP int complain(void)
{
    return fflush(stderr) + 1;
}

KEEP double scale(double x)
{
    return x * 3.14159;
}

KEEP int threaded(void)
{
    return ++per_thread;
}

static KEEP int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

KEEP int sort(int *items, size_t n)
{
    qsort(items, n, sizeof *items, by_value);
    return items[0];
}

KEEP long choose(int n)
{
    switch (n) {
    case 0:
        return count() + 3;
    case 1:
        return second() * 5;
    case 2:
        return greet() - 7;
    case 3:
        return complain() ^ 9;
    case 4:
        return threaded() | 11;
    case 5:
        return rand() & 13;
    default:
        return 0;
    }
}

int main(int argc, char **argv)
{
    long sum = 0;
    for (int i = 0; i < argc; i++)
        sum += choose(i) + count();
    return sort(&argc, 1) + (scale((int)sum) > 1);
}

#ifdef OWN_LIBRARY
/* In assembly, so that the compiler cannot see through the calls. */
#ifdef __riscv
#define RETURN "ret"
#else
#define RETURN "bx lr"
#endif
#define EMPTY(name) ".globl " #name "\n.type " #name ", %function\n" #name ": " RETURN "\n"
__asm__(".text\n" EMPTY(puts) EMPTY(fflush) EMPTY(rand) EMPTY(qsort));
void *stderr;
#endif
