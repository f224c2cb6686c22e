/* hotasm record */
#include "cli/cli.h"

#include <limits.h>
#include <stdlib.h>

static const char default_capture[] = "profile.hotasm";

static bool attach(const struct invocation *invocation, hotasm_subject **subject)
{
    char *end;
    long pid = strtol(invocation->pid, &end, 10);
    if (*end || pid < 1 || pid > INT_MAX)
        return !usage_error(invocation, "-p needs a process id, not '%s'", invocation->pid);
    return succeeded(hotasm_record_process(invocation->options, (int)pid, subject));
}

bool record(const struct invocation *invocation, hotasm_subject **subject, int *status)
{
    *subject = NULL;
    *status = 0;
    if (!invocation->pid == !invocation->operand_count)
        return !usage_error(invocation, invocation->pid ? "give a command or -p PID, not both"
                                                        : "the command to run is missing");
    if (!catch_stop_signals(invocation->options))
        return false;
    if (invocation->pid)
        return attach(invocation, subject);
    return succeeded(hotasm_record(invocation->options, invocation->operands, subject, status));
}

static int run(const struct invocation *invocation)
{
    const char *path = invocation->output ? invocation->output : default_capture;
    hotasm_subject *subject;
    int status;
    if (!check_writable(invocation, path) || !record(invocation, &subject, &status))
        return STATUS_FAILED;
    bool saved = succeeded(hotasm_save_keeping_old(invocation->options, subject, path));
    hotasm_subject_destroy(subject);
    if (!saved)
        return STATUS_FAILED;
    say("wrote %s", path);
    return status;
}

const struct command record_command = {
    .name = "record",
    .usage = "[OPTION...] [-o FILE] (-- COMMAND... | -p PID)",
    .summary = "record a command or a process into a capture",
    .description =
        "Samples a command with its threads and children, or a running process, and writes a\n"
        "capture (default: profile.hotasm). It holds the sampled code, so it opens anywhere,\n"
        "also after the program is rebuilt. Ctrl-C ends the recording early.\n",
    .examples = "  hotasm record -o base.hotasm -- ./app input.txt\n"
                "  hotasm record -g --delay 2 --duration 5 -- dotnet app.dll\n"
                "  hotasm record -e cycles,cache-misses --duration 3 -p 1234\n",
    .groups = "record attach find capture common",
    .runs_command = true,
    .run = run,
};
