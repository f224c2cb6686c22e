/* The terminal view. Like the command, it uses the library through hotasm.h alone. */
#pragma once

#include "hotasm.h"

#include <stdbool.h>

struct tui_start {
    const hotasm_options *options;
    const hotasm_subject *subjects[2]; /* the second is NULL unless it is a diff */
    bool color, ascii, source, addresses, bytes, side_by_side, strict;
    bool has_cut_off;                     /* the user has said how hot a listed function must be */
    const char *syntax, *percent, *event; /* as the options name them, or NULL */
    /* Gets errors and warnings, once the terminal is as it was. */
    void (*say)(const char *format, ...) __attribute__((format(printf, 1, 2)));
};

struct tui_ending {
    bool has_failed;
    bool has_tripped; /* a gate */
};

/* Standard output must be a terminal. */
struct tui_ending tui_run(const struct tui_start *start);
