/* Errors, warnings and progress, on standard error. */
#include "cli/cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, QUIET_MILLISECONDS = 1000, REDRAW_MILLISECONDS = 100 };

static struct {
    long next_draw;
    long quiet; /* how long work goes on before it is shown */
    bool started, visible;
} progress;

static long milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void clear_progress(void)
{
    if (progress.visible)
        fputs("\r\033[K", stderr);
    progress.visible = false;
}

static void show_progress(void *context, const char *task, uint64_t done, uint64_t total)
{
    long now = milliseconds();
    if (!progress.started)
        progress.next_draw = now + progress.quiet;
    progress.started = true;
    if (done >= total) {
        clear_progress();
        return;
    }
    if (now < progress.next_draw)
        return;
    double fraction = (double)done / (double)total;
    fprintf(stderr, "\r%.50s [%-*.*s] %.0f%%\033[K", task, BAR_WIDTH, (int)(fraction * BAR_WIDTH),
            "####################", fraction * 100);
    progress.next_draw = now + REDRAW_MILLISECONDS;
    progress.visible = true;
}

static void show_warning(void *context, const char *message)
{
    say("warning: %s", message);
}

void listen_to(hotasm_options *options, bool progress_at_once)
{
    const char *terminal = getenv("TERM");
    hotasm_options_on_warning(options, show_warning, NULL);
    progress.quiet = progress_at_once ? 0 : QUIET_MILLISECONDS;
    if (isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0))
        hotasm_options_on_progress(options, show_progress, NULL);
}

static void say_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
static void say_list(const char *format, va_list arguments)
{
    char message[4096], shown[sizeof message * 4];
    vsnprintf(message, sizeof message, format, arguments);
    hotasm_printable(message, shown, sizeof shown);
    clear_progress();
    fprintf(stderr, "hotasm: %s\n", shown);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

bool succeeded(hotasm_error *error)
{
    if (!error)
        return true;
    say("%s", hotasm_error_message(error));
    hotasm_error_destroy(error);
    return false;
}

int usage_error(const struct invocation *invocation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    const struct command *command = invocation->command;
    fprintf(stderr, "Usage: hotasm %s %s\n`hotasm %s --help` explains the options.\n",
            command->name, command->usage, command->name);
    return STATUS_FAILED;
}
