/* hotasm show and hotasm top, which differ only in the report that they ask for. */
#include "cli/cli.h"

#define GROUPS "find read choose report listing output common"

static int report_on(const struct invocation *invocation, const hotasm_subject *subject)
{
    hotasm_report *report;
    hotasm_error *error = (invocation->command == &show_command ? hotasm_show : hotasm_top)(
        invocation->options, subject, &report);
    return deliver(invocation, error, &report);
}

static int run(const struct invocation *invocation)
{
    if (!invocation->operand_count)
        return usage_error(invocation, "the input is missing");
    hotasm_subject *subject;
    if (!succeeded(hotasm_open(invocation->options, invocation->operands, invocation->operand_count,
                               &subject)))
        return STATUS_FAILED;
    int status =
        ends_in_view(invocation) ? view(invocation, subject, NULL) : report_on(invocation, subject);
    hotasm_subject_destroy(subject);
    return status;
}

const struct command show_command = {
    .name = "show",
    .usage = "[OPTION...] INPUT...",
    .summary = "show the function table and the annotated code",
    .description =
        "Shows the function table, then each function's code. An INPUT is a capture, perf.data,\n"
        "gmon.out, a jitdump, a perf map, an ELF file, a static archive, a text listing, a folder\n"
        "of these, or - for standard input. A profile takes its code from the inputs beside it,\n"
        "and several profiles add up.\n",
    .examples = "  hotasm show profile.hotasm\n"
                "  hotasm show perf.data --symfs sysroot --source -f checksum\n"
                "  hotasm show gmon.out ./app -o report.html\n"
                "  hotasm show libfoo.so -f 'parse_*' --depth 1\n",
    .groups = GROUPS,
    .run = run,
};

const struct command top_command = {
    .name = "top",
    .usage = "[OPTION...] INPUT...",
    .summary = "show the function table alone",
    .description =
        "Shows the function table of anything that `hotasm show` takes. With call stacks,\n"
        "each function has its own cost and its total, callees included.\n",
    .examples = "  hotasm top profile.hotasm\n"
                "  hotasm top profile.hotasm --by line\n"
                "  hotasm top perf.data --top 30 --event cache-misses\n"
                "  perf record -o - ./app | hotasm top - --all --format json\n",
    .groups = "table " GROUPS,
    .run = run,
};
