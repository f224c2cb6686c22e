/*
 * Does what ordinary programs do, with work in between so that it is sampled, and prints each
 * result that a sampler could bend: short counts, early returns and interrupted calls.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { BYTES = 4 << 20, ROUNDS = 12 };

static char block[BYTES];
static volatile sig_atomic_t signals;

__attribute__((noinline)) static void *work(void *steps)
{
    for (volatile long left = (long)steps; left; left--)
        continue;
    return NULL;
}

static void tell(const char *what, long result)
{
    printf("%s %ld %s\n", what, result, result < 0 ? strerror(errno) : "");
    work((void *)500000);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* Each child that ends sends a signal, which is ignored and must therefore wake nobody. */
static void send_through(int ends[2], int is_socket)
{
    fflush(stdout);
    if (!fork()) {
        close(ends[1]);
        for (long got = 1; got > 0;) {
            got = is_socket ? recv(ends[0], block, BYTES, MSG_WAITALL) : read(ends[0], block, 9999);
            if (is_socket && got && got != BYTES)
                _exit(1);
        }
        _exit(0);
    }
    close(ends[0]);
    for (int i = 0; i < ROUNDS; i++) {
        if (!fork())
            _exit(0);
        tell("write", write(ends[1], block, BYTES));
    }
    close(ends[1]);
    for (int status; wait(&status) > 0;)
        tell("status", status);
}

static void pipes(void)
{
    int ends[2], random = open("/dev/urandom", O_RDONLY), zero = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < ROUNDS; i++) {
        tell("urandom", read(random, block, BYTES));
        tell("zero", read(zero, block, BYTES));
        tell("getrandom", getrandom(block, BYTES, 0));
    }
    if (pipe(ends) == 0)
        send_through(ends, 0);
}

static void sockets(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
        exit(1);
    struct timeval limit = {.tv_usec = 3000}, none = {0};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    for (int i = 0; i < ROUNDS; i++)
        tell("recv", recv(ends[0], block, 1, 0));
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &none, sizeof none);
    send_through(ends, 1);
}

static void sleeps(void)
{
    int poller = epoll_create1(0);
    struct timespec span = {.tv_nsec = 3000000};
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR2);
    for (int i = 0; i < ROUNDS; i++) {
        if (!fork())
            _exit(usleep(1000));
        double start = now();
        tell("epoll", epoll_wait(poller, &(struct epoll_event){0}, 1, 3));
        tell("nanosleep", nanosleep(&span, NULL));
        tell("poll", poll(NULL, 0, 3));
        tell("sigtimedwait", sigtimedwait(&awaited, NULL, &span));
        tell("long enough", now() - start >= 12);
    }
}

static void count_signal(int number)
{
    signals++;
}

static void handlers(void)
{
    int ends[2];
    sigset_t mask;
    if (pipe(ends) || sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL))
        exit(1);
    for (int i = 0; i < ROUNDS; i++) {
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
        long result = read(ends[0], block, 1);
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
        tell("read", result);
        signals = 0;
        raise(SIGALRM);
        tell("signals", signals);
        sigprocmask(SIG_BLOCK, NULL, &mask);
        tell("blocked", sigismember(&mask, SIGCHLD));
    }
    fflush(stdout);
    raise(SIGTERM);
}

/* Each lives for less than a sampling period. */
static void brief_threads(void)
{
    pthread_t thread;
    for (int i = 0; i < 2000; i++)
        if (pthread_create(&thread, NULL, work, (void *)100000) || pthread_join(thread, NULL))
            exit(1);
}

static void *work_with_others(void *barrier)
{
    pthread_barrier_wait(barrier);
    return work((void *)1000000);
}

static void busy_threads(void)
{
    static pthread_t threads[2000];
    const unsigned count = sizeof threads / sizeof *threads;
    pthread_barrier_t barrier;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    pthread_barrier_init(&barrier, NULL, count);
    for (unsigned i = 0; i < count; i++)
        if (pthread_create(&threads[i], &small, work_with_others, &barrier))
            exit(1);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"pipes", pipes},      {"sockets", sockets},     {"sleeps", sleeps},
                 {"signals", handlers}, {"brief", brief_threads}, {"busy", busy_threads}};
    for (size_t i = 0; count > 1 && i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(arguments[1], kinds[i].name) == 0)
            kinds[i].run();
    return 0;
}
