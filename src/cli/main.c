/* The hotasm command: finds the subcommand and runs it. */
#include "cli/cli.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {
    &run_command,     &record_command, &show_command, &top_command,    &diff_command,
    &compare_command, &view_command,   &save_command, &decode_command, NULL,
};

static const struct command *find_command(const char *name)
{
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
    }
    say("there is no command '%s'; `hotasm --help` lists them", name);
    return NULL;
}

static int invoke(struct invocation *invocation, int count, char **arguments)
{
    if (!succeeded(hotasm_options_create(&invocation->options)) ||
        !parse_arguments(invocation, count, arguments))
        return STATUS_FAILED;
    if (invocation->help) {
        print_command_help(invocation->command);
        return STATUS_DONE;
    }
    listen_to(invocation->options, invocation->command == &compare_command);
    if (share_a_group(invocation->command->groups, "output") && !prepare_report(invocation))
        return STATUS_FAILED;
    if (!check_writable(invocation, invocation->output) ||
        !check_writable(invocation, invocation->save))
        return STATUS_FAILED;
    return invocation->command->run(invocation);
}

static int dispatch(int count, char **arguments)
{
    const char *first = arguments[1];
    bool help = !strcmp(first, "help") || !strcmp(first, "--help") || !strcmp(first, "-h");
    if (!strcmp(first, "--version") || !strcmp(first, "-V")) {
        printf("hotasm %s\n", hotasm_version());
        return STATUS_DONE;
    }
    if (help && count == 2) {
        print_overview(stdout, commands);
        return STATUS_DONE;
    }
    struct invocation invocation = {.command = find_command(arguments[help ? 2 : 1]),
                                    .help = help ? "" : NULL};
    if (!invocation.command)
        return STATUS_FAILED;
    int status = invoke(&invocation, help ? 1 : count - 1, arguments + 1);
    hotasm_options_destroy(invocation.options);
    free(invocation.operands);
    return status;
}

/* Memory that goes back to the kernel costs a page fault each time that it is used again. */
static void keep_freed_memory(void)
{
    enum { LARGEST_IN_HEAP = 32 << 20, MOST_KEPT = 64 << 20 };
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
    mallopt(M_TRIM_THRESHOLD, MOST_KEPT);
}

int main(int count, char **arguments)
{
    if (count < 2) {
        print_overview(stderr, commands);
        return STATUS_FAILED;
    }
    keep_freed_memory();
    survive_write_signals();
    report_shrinking_inputs();
    int status = dispatch(count, arguments);
    clear_progress();
    if (fflush(stdout) != 0 && errno != EPIPE) {
        say("cannot write to standard output: %s", strerror(errno));
        return STATUS_FAILED;
    }
    return status;
}
