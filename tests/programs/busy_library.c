/* Spends time in itself, in a thread and in a forked child; with LIBRARY, it is their library. */
#include <pthread.h>
#include <stdint.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

uint64_t scramble(uint64_t state);

#ifdef LIBRARY
uint64_t scramble(uint64_t state)
{
    for (int i = 0; i < 2000; i++)
        state = (state ^ state >> 7) % 1000003 + state * 31;
    return state;
}
#else
static volatile uint64_t sink;

__attribute__((noinline)) static void *churn(void *unused)
{
    struct timespec used = {0};
    while (!used.tv_sec && used.tv_nsec < 40000000) {
        for (uint64_t i = 1; i < 4000; i++)
            sink += sink / i + i;
        sink = scramble(sink);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return unused;
}

int main(void)
{
    pid_t child = fork();
    pthread_t thread;
    if (pthread_create(&thread, NULL, churn, NULL) || pthread_join(thread, NULL))
        return 1;
    return child > 0 && waitpid(child, NULL, 0) != child;
}
#endif
