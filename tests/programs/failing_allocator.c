/*
 * Preloaded, it makes the allocation numbered FAIL_ALLOCATION fail. With that variable at 0, it
 * prints how many allocations there were instead.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t size) __asm__("__libc_realloc");

static atomic_long made;
static long failing = -1;

__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("FAIL_ALLOCATION");
    failing = number ? atol(number) : -1;
    unsetenv("LD_PRELOAD");
    made = 0;
}

__attribute__((destructor)) static void finish(void)
{
    if (failing == 0)
        fprintf(stderr, "allocations: %ld\n", (long)made);
}

static bool fails(void)
{
    bool now = ++made == failing;
    if (now)
        errno = ENOMEM;
    return now;
}

void *malloc(size_t size)
{
    return fails() ? NULL : libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return fails() ? NULL : libc_realloc(old, size);
}
