/* Signals. None is ever set to be ignored here, since a recorded command would inherit that. */
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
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
