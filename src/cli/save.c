/* hotasm save */
#include "cli/cli.h"

static int run(const struct invocation *invocation)
{
    if (!invocation->output)
        return usage_error(invocation, "-o FILE is missing");
    if (!invocation->operand_count)
        return usage_error(invocation, "the input is missing");
    hotasm_subject *subject = NULL;
    bool saved = succeeded(hotasm_open(invocation->options, invocation->operands,
                                       invocation->operand_count, &subject)) &&
                 succeeded(hotasm_save(invocation->options, subject, invocation->output));
    hotasm_subject_destroy(subject);
    return saved ? STATUS_DONE : STATUS_FAILED;
}

const struct command save_command = {
    .name = "save",
    .usage = "[OPTION...] -o FILE INPUT...",
    .summary = "turn inputs into one self-contained capture",
    .description =
        "Turns anything that `hotasm show` takes into one capture, which holds the code and\n"
        "its names, and so opens on any machine and after the binaries are gone.\n",
    .examples = "  hotasm save -o base.hotasm perf.data\n"
                "  hotasm save -o board.hotasm --symfs sysroot perf.data jit-1234.dump\n",
    .groups = "find read capture common",
    .run = run,
};
