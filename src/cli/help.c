/* --help, made from the tables of commands and options. */
#include "cli/cli.h"

#include <string.h>

enum { HELP_COLUMN = 28 };

void print_overview(FILE *out, const struct command *const *commands)
{
    fputs("hotasm shows a program's hot machine code, native or JIT-compiled, with the cost of\n"
          "each instruction, and explains the difference between two builds.\n\n"
          "Usage: hotasm COMMAND [OPTION...] ...\n\nCommands:\n",
          out);
    for (; *commands; commands++)
        fprintf(out, "  %-9s %s\n", (*commands)->name, (*commands)->summary);
    fputs("\nExamples:\n"
          "  hotasm run -- ./app input.txt\n"
          "  hotasm compare ./old ./new\n"
          "  hotasm show perf.data -o report.html\n\n"
          "`hotasm COMMAND --help` gives a command's options; `hotasm --version` the version.\n"
          "Exit status: 0 done, 1 a --fail-on gate tripped, 2 bad usage, bad input or failure.\n",
          out);
}

static const struct {
    const char *title, *groups;
} headings[] = {
    {"Recording", "record attach repeat"},
    {"Reading", "find read"},
    {"What to show", "choose table report listing"},
    {"Comparing", "sides diff"},
    {"Decoding", "decode"},
    {"Output", "keep capture output"},
    {"Other", "common"},
};

static void print_option(const hotasm_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s%s%s", option->name, option->value ? " " : "",
                     option->value ? option->value : "");
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - column, "", option->help);
}

static void print_group(const struct command *command, const char *title, const char *groups)
{
    hotasm_option option;
    for (size_t i = 0; option_at(i, &option); i++) {
        if (!share_a_group(option.groups, groups) || !takes_option(command, &option))
            continue;
        if (title)
            printf("\n%s:\n", title);
        title = NULL;
        print_option(&option);
    }
}

void print_command_help(const struct command *command)
{
    printf("Usage: hotasm %s %s\n\n%s", command->name, command->usage, command->description);
    for (size_t i = 0; i < sizeof headings / sizeof *headings; i++) {
        if (share_a_group(headings[i].groups, command->groups))
            print_group(command, headings[i].title, headings[i].groups);
    }
    printf("\nExamples:\n%s", command->examples);
}
