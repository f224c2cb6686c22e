/* Signals. None is ever set to be ignored here, since a recorded command would inherit that. */
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static int stop_pipe[2];

/* Leaves alone a signal that is ignored, as under nohup. */
static void handle(int number, void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_IGN)
        return;
    action = (struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

static void do_nothing(int number)
{
}

void survive_write_signals(void)
{
    handle(SIGPIPE, do_nothing);
    handle(SIGXFSZ, do_nothing);
}

/* Reads a line byte by byte, since a handler may not use stdio. Control characters become '?'. */
static bool read_line(int fd, char *line, size_t room)
{
    size_t size = 0;
    for (char c; read(fd, &c, 1) == 1 && c != '\n';)
        if (size + 1 < room)
            line[size++] = (char)((unsigned char)c < ' ' ? '?' : c);
    line[size] = 0;
    return size;
}

static const char *file_mapped_at(uintptr_t address, char *line, size_t room)
{
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    for (char *rest; read_line(maps, line, room);) {
        if (strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, NULL, 16))
            return strchr(line, '/');
    }
    return NULL;
}

static void write_error(const char *text)
{
    (void)!write(STDERR_FILENO, text, strlen(text));
}

static void on_missing_page(int number, siginfo_t *fault, void *context)
{
    static atomic_flag is_told = ATOMIC_FLAG_INIT;
    char line[PATH_MAX + 128];
    const char *path = fault->si_code == BUS_ADRERR
                           ? file_mapped_at((uintptr_t)fault->si_addr, line, sizeof line)
                           : NULL;
    if (!path) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    while (atomic_flag_test_and_set(&is_told))
        pause();
    write_error("hotasm: ");
    write_error(path);
    write_error(": changed while it was being read; try again\n");
    _exit(STATUS_FAILED);
}

void report_shrinking_inputs(void)
{
    struct sigaction action;
    if (sigaction(SIGBUS, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaction(SIGBUS,
                  &(struct sigaction){.sa_sigaction = on_missing_page, .sa_flags = SA_SIGINFO},
                  NULL);
}

static void ask_to_stop(int number)
{
    int saved = errno;
    unsigned char byte = (unsigned char)number;
    (void)!write(stop_pipe[1], &byte, 1);
    errno = saved;
}

bool catch_stop_signals(hotasm_options *options)
{
    if (pipe2(stop_pipe, O_CLOEXEC | O_NONBLOCK) != 0) {
        say("cannot make a pipe: %s", strerror(errno));
        return false;
    }
    hotasm_options_stop_on(options, stop_pipe[0]);
    for (size_t i = 0; i < sizeof stop_signals / sizeof *stop_signals; i++)
        handle(stop_signals[i], ask_to_stop);
    return true;
}

void end_catching(void)
{
    for (size_t i = 0; i < sizeof stop_signals / sizeof *stop_signals; i++)
        handle(stop_signals[i], SIG_DFL);
}
