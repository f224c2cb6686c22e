#include "tui/terminal.h"

#include <curses.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

static const int deadly[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGSEGV, SIGBUS};

static struct {
    SCREEN *screen;
    FILE *keys;
    struct termios modes;
    char farewell[256]; /* what a signal handler, which cannot use curses, writes instead */
    struct sigaction actions[sizeof deadly / sizeof *deadly];
} terminal;

static void restore_handlers(void)
{
    for (size_t i = 0; i < sizeof deadly / sizeof *deadly; i++)
        sigaction(deadly[i], &terminal.actions[i], NULL);
}

/* A fault happens again once this returns, and then meets the handler from before. */
static void on_deadly(int number, siginfo_t *about, void *context)
{
    (void)!write(STDOUT_FILENO, terminal.farewell, strlen(terminal.farewell));
    tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.modes);
    restore_handlers();
    if (about->si_code <= 0 || (number != SIGSEGV && number != SIGBUS))
        raise(number);
}

static void compose_farewell(void)
{
    static const char *const names[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    char *end = stpcpy(terminal.farewell, has_mouse() ? "\033[?1006;1000l" : "");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *text = tigetstr(names[i]);
        if (text && strlen(text) < sizeof terminal.farewell / 5 && !strstr(text, "$<"))
            end = stpcpy(end, text);
    }
}

static void catch_deadly(void)
{
    const struct sigaction action = {.sa_sigaction = on_deadly, .sa_flags = SA_SIGINFO};
    for (size_t i = 0; i < sizeof deadly / sizeof *deadly; i++) {
        sigaction(deadly[i], NULL, &terminal.actions[i]);
        if (terminal.actions[i].sa_handler != SIG_IGN)
            sigaction(deadly[i], &action, NULL);
    }
}

const char *terminal_begin(void)
{
    /* The user's own may not be installed here, and without UTF-8 only ASCII is drawn. */
    setlocale(LC_CTYPE, "C.UTF-8");
    terminal.keys = fopen(isatty(STDIN_FILENO) ? "/dev/stdin" : "/dev/tty", "re");
    if (!terminal.keys)
        terminal.keys = isatty(STDIN_FILENO) ? fdopen(dup(STDIN_FILENO), "r") : NULL;
    if (!terminal.keys || tcgetattr(STDOUT_FILENO, &terminal.modes) != 0)
        return "there is no terminal to take keys from";
    catch_deadly();
    /* Exported LINES and COLUMNS would fix the size, whatever becomes of the window. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    terminal.screen = newterm(NULL, stdout, terminal.keys);
    if (!terminal.screen || !tigetstr("cup")) {
        terminal_end();
        return "$TERM names no terminal that can be drawn on";
    }
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    set_escdelay(25);
    curs_set(0);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    compose_farewell();
    return NULL;
}

void terminal_end(void)
{
    if (terminal.screen) {
        endwin();
        delscreen(terminal.screen);
    }
    restore_handlers();
    fclose(terminal.keys);
    terminal.screen = NULL;
}

/* OSC 52, with the text in base 64. */
void terminal_copy(const char *text, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fputs("\033]52;c;", stdout);
    for (size_t at = 0; at < size; at += 3) {
        unsigned long bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < size ? (unsigned char)text[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            putchar(at + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
    putchar('\a');
    fflush(stdout);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        endwin();
        fputs("hotasm: out of memory\n", stderr);
        _exit(2);
    }
    return memory;
}
