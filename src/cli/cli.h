/* What the parts of the command share. It uses the library through hotasm.h alone. */
#pragma once

#include "hotasm.h"

#include <stdbool.h>
#include <stdio.h>

enum { STATUS_DONE = 0, STATUS_GATE = 1, STATUS_FAILED = 2 };

/* A parsed command line. */
struct invocation {
    const struct command *command;
    hotasm_options *options;
    const char **operands; /* ends with NULL */
    size_t operand_count;
    size_t versus; /* how many operands precede --vs; SIZE_MAX without it */
    /* What the command itself needs of the options: the last value, "" for a switch, or NULL. */
    const char *output, *save, *file, *pid, *format, *color, *width, *words, *arch, *help;
    const char *interactive, *ascii, *source, *addresses, *bytes, *side_by_side, *strict;
    const char *min_percent, *syntax, *percent, *event, *names_a_side;
};

struct command {
    const char *name;
    const char *usage;
    const char *summary;
    const char *description;
    const char *examples;
    const char *groups; /* of the options that it takes, with spaces between them */
    bool runs_command;  /* its first operand ends the options */
    int (*run)(const struct invocation *invocation);
};

extern const struct command run_command, record_command, show_command, top_command, diff_command,
    compare_command, save_command, decode_command, view_command;

static inline bool ends_in_view(const struct invocation *invocation)
{
    return invocation->interactive || invocation->command == &view_command;
}

/* arguments.c */

/* The library's options, then those of the command alone. False past the last. */
bool option_at(size_t index, hotasm_option *option);
/* Whether two lists of groups have one in common. */
bool share_a_group(const char *groups, const char *others);
bool takes_option(const struct command *command, const hotasm_option *option);
bool parse_arguments(struct invocation *invocation, int count, char **arguments);

/* help.c. `commands` ends with NULL. */
void print_overview(FILE *out, const struct command *const *commands);
void print_command_help(const struct command *command);

/* messages.c: everything that goes to standard error. */
void listen_to(hotasm_options *options, bool progress_at_once);
void clear_progress(void);
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says the error, if there is one, and destroys it. */
bool succeeded(hotasm_error *error);
/* Says what is wrong and where help is. Returns STATUS_FAILED. */
int usage_error(const struct invocation *invocation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* view.c */
bool check_viewable(const struct invocation *invocation);
/* `changed` is NULL unless it is a diff. Returns the exit status. */
int view(const struct invocation *invocation, const hotasm_subject *base,
         const hotasm_subject *changed);

/* output.c */
bool locale_is_utf8(void);
bool wants_color(const struct invocation *invocation, bool terminal);
/* Sets the format, colour, width and character set to suit where the report goes. */
bool prepare_report(const struct invocation *invocation);
/* Writes and destroys the report that `error` did not prevent. Returns the exit status. */
int deliver(const struct invocation *invocation, hotasm_error *error, hotasm_report **report);

/* targets.c: fails now, not after a long run, if `path` cannot or must not be written. */
bool check_writable(const struct invocation *invocation, const char *path);

/* pager.c: standard output, through $PAGER once it outgrows a terminal. */
hotasm_error *write_paged(hotasm_report *report);

/* signals.c */
/* Makes a closed pipe and a file size limit errors of the write, not the end of the process. */
void survive_write_signals(void);
/* Makes a mapped input that shrinks a message and a failure, not a crash. */
void report_shrinking_inputs(void);
/* Makes Ctrl-C and its kin end a recording instead of the process, until end_catching(). */
bool catch_stop_signals(hotasm_options *options);
void end_catching(void);

/* record.c: records the invocation's command or process; `status` is the command's. */
bool record(const struct invocation *invocation, hotasm_subject **subject, int *status);
