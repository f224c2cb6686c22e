/* hotasm run */
#include "cli/cli.h"

static int run(const struct invocation *invocation)
{
    hotasm_subject *subject;
    int command_status;
    if (!record(invocation, &subject, &command_status))
        return STATUS_FAILED;
    bool saved = !invocation->save ||
                 succeeded(hotasm_save_keeping_old(invocation->options, subject, invocation->save));
    end_catching();
    hotasm_report *report;
    int status =
        ends_in_view(invocation)
            ? view(invocation, subject, NULL)
            : deliver(invocation, hotasm_show(invocation->options, subject, &report), &report);
    hotasm_subject_destroy(subject);
    if (!saved)
        return STATUS_FAILED;
    return status ? status : command_status;
}

const struct command run_command = {
    .name = "run",
    .usage = "[OPTION...] (-- COMMAND... | -p PID)",
    .summary = "record a command, then show its hot code",
    .description =
        "Samples a command with its threads and children, then shows its hot functions with the\n"
        "cost of each instruction. The JIT code of .NET, Node, Java and Mono needs no setting.\n"
        "Ctrl-C still gives a report. The exit status is the command's.\n",
    .examples = "  hotasm run -- ./app input.txt\n"
                "  hotasm run --delay 2 -f 'Parser::*' -- dotnet app.dll\n"
                "  hotasm run -g --save app.hotasm -o report.html -- node app.js\n",
    .groups = "record attach find choose report listing output explore keep common",
    .runs_command = true,
    .run = run,
};
