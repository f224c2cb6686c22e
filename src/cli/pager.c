/* Standard output, through $PAGER once it outgrows a terminal. */
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct pager {
    FILE *out; /* NULL until it is known whether the report fits */
    size_t lines_left;
    size_t held_size;
    char held[1 << 16];
};

static int put(FILE *out, const void *data, size_t size)
{
    return fwrite(data, 1, size, out) == size && fflush(out) == 0 ? 0 : errno;
}

/* A pager that is not installed must not swallow the report. */
static FILE *start_pager(void)
{
    setenv("LESS", "FRX", 0);
    FILE *pager = popen("pager=${PAGER-less}; set -- $pager; "
                        "command -v \"$1\" >/dev/null 2>&1 || pager=cat; eval \"$pager\"",
                        "w");
    if (pager)
        signal(SIGINT, SIG_IGN); /* Ctrl-C is the pager's now */
    return pager ? pager : stdout;
}

static bool still_fits(struct pager *pager, const char *text, size_t size)
{
    if (size > sizeof pager->held - pager->held_size)
        return false;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n' && --pager->lines_left == 0)
            return false;
    }
    return true;
}

static int write_piece(void *context, const void *data, size_t size)
{
    struct pager *pager = context;
    if (pager->out)
        return put(pager->out, data, size);
    if (still_fits(pager, data, size)) {
        memcpy(pager->held + pager->held_size, data, size);
        pager->held_size += size;
        return 0;
    }
    pager->out = start_pager();
    int failure = put(pager->out, pager->held, pager->held_size);
    return failure ? failure : put(pager->out, data, size);
}

hotasm_error *write_paged(hotasm_report *report)
{
    struct winsize size = {0};
    bool terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
    struct pager pager = {.out = terminal ? NULL : stdout,
                          .lines_left = size.ws_row ? size.ws_row : 24};
    hotasm_error *error = hotasm_report_write(report, write_piece, &pager);
    if (!pager.out)
        put(stdout, pager.held, pager.held_size);
    else if (pager.out != stdout)
        pclose(pager.out);
    return error;
}
