/* Spends processor time in known functions, in the ways that a recorder has to cope with. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef STEP
#define STEP 12345
#endif

#define KEEP __attribute__((noinline, used))
#define SPINNER(name, seed)                     \
    static KEEP void name(long rounds)          \
    {                                           \
        unsigned long value = seed;             \
        while (rounds--) {                      \
            value = value * value + STEP;       \
            __asm__ volatile("" : "+r"(value)); \
        }                                       \
    }

SPINNER(heavy, 3)
SPINNER(light, 5)
SPINNER(in_thread, 7)
SPINNER(in_child, 9)

/* ROUNDS take about a millisecond. */
enum { ROUNDS = 800000, MANY_THREADS = 1000 };

static volatile sig_atomic_t signals;
static long milliseconds;

static KEEP void spend(void (*spinner)(long), long time)
{
    while (time--)
        spinner(ROUNDS);
}

static KEEP void mixture(long time)
{
    for (long i = 0; i < time; i++) {
        heavy(ROUNDS / 4 * 3);
        light(ROUNDS / 4);
    }
}

static void announce(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
}

static void *run_thread(void *unused)
{
    spend(in_thread, milliseconds);
    return NULL;
}

static void *sleep_forever(void *unused)
{
    for (;;)
        pause();
}

static void count_signal(int number)
{
    signals++;
}

static int shares(void)
{
    mixture(milliseconds);
    return 0;
}

/* Prints the seconds that the work took. */
static int timed(void)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    mixture(milliseconds);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return printf("%f\n", (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) / 1e9) < 0;
}

static int family(void)
{
    if (fork() == 0) {
        spend(in_child, milliseconds);
        _exit(0);
    }
    pthread_t sleeper, worker;
    pthread_create(&sleeper, NULL, sleep_forever, NULL);
    pthread_create(&worker, NULL, run_thread, NULL);
    announce();
    spend(heavy, milliseconds);
    pthread_join(worker, NULL);
    return wait(NULL) < 0;
}

static int pair(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, run_thread, NULL);
    announce();
    spend(heavy, milliseconds);
    return pthread_join(worker, NULL);
}

static int crowd(void)
{
    static pthread_t threads[MANY_THREADS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    for (int i = 0; i < MANY_THREADS; i++)
        if (pthread_create(&threads[i], &small, sleep_forever, NULL))
            return 1;
    return pair();
}

static int crash(void)
{
    spend(heavy, milliseconds);
    return raise(SIGSEGV);
}

static void *exec_from_thread(void *unused)
{
    execl("/proc/self/exe", "again", "shares", "100", NULL);
    abort();
}

static int replace(void)
{
    pthread_t thread;
    spend(in_child, milliseconds);
    pthread_create(&thread, NULL, exec_from_thread, NULL);
    return pthread_join(thread, NULL) + 1;
}

/* Its status is 40 plus the number of signals that came. */
static int count(void)
{
    signal(SIGINT, count_signal);
    signal(SIGTERM, count_signal);
    spend(heavy, milliseconds);
    announce();
    while (!signals)
        heavy(ROUNDS);
    usleep(300000);
    return 40 + signals;
}

/* Works until a line can be read. */
static int serve(void)
{
    pthread_t worker;
    milliseconds = 600000;
    pthread_create(&worker, NULL, run_thread, NULL);
    announce();
    return getchar() == EOF;
}

/* Fails if a wait is cut short. */
static int waits(void)
{
    struct epoll_event event;
    int set = epoll_create1(0);
    for (long i = 0; i < milliseconds * 8; i++) {
        heavy(ROUNDS / 8);
        if (epoll_wait(set, &event, 1, 1) < 0)
            return errno;
    }
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } modes[] = {{"shares", shares}, {"timed", timed}, {"family", family},   {"pair", pair},
                 {"crowd", crowd},   {"crash", crash}, {"replace", replace}, {"count", count},
                 {"serve", serve},   {"waits", waits}};
    milliseconds = argc > 2 ? atol(argv[2]) : 100;
    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            return modes[i].run();
    return 2;
}
