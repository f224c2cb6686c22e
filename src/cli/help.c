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

static const char *heading_of(enum group group)
{
    if (group & (GROUP_RECORD | GROUP_ATTACH | GROUP_REPEAT))
        return "Recording";
    if (group & (GROUP_FIND | GROUP_READ))
        return "Reading";
    if (group & (GROUP_CHOOSE | GROUP_CALLEES | GROUP_LISTING))
        return "What to show";
    if (group & (GROUP_DIFF | GROUP_SIDES))
        return "Comparing";
    if (group & GROUP_DECODE)
        return "Decoding";
    return group & GROUP_COMMON ? "Other" : "Output";
}

static void print_option(const struct option_help *option)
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

void print_command_help(const struct command *command)
{
    printf("Usage: hotasm %s %s\n\n%s", command->name, command->usage, command->description);
    const char *heading = "";
    for (const struct option_help *option = option_table; option->name; option++) {
        if (!(option->group & (command->groups | GROUP_COMMON)))
            continue;
        if (strcmp(heading, heading_of(option->group)) != 0) {
            heading = heading_of(option->group);
            printf("\n%s:\n", heading);
        }
        print_option(option);
    }
    printf("\nExamples:\n%s", command->examples);
}
