/* hotasm diff and hotasm compare, which differ only in where their two sides come from. */
#include "cli/cli.h"

#include <string.h>

#define GROUPS "find choose listing diff output explore common"

struct sides {
    hotasm_subject *base, *changed;
};

static int report_on(const struct invocation *invocation, hotasm_error *error, struct sides *sides)
{
    hotasm_report *report = NULL;
    bool is_viewed = !error && ends_in_view(invocation);
    if (!error && !is_viewed)
        error = hotasm_diff(invocation->options, sides->base, sides->changed, &report);
    int status = is_viewed ? view(invocation, sides->base, sides->changed)
                           : deliver(invocation, error, &report);
    hotasm_subject_destroy(sides->base);
    hotasm_subject_destroy(sides->changed);
    return status;
}

static hotasm_error *open_sides(const struct invocation *invocation, size_t base_count,
                                struct sides *sides)
{
    const char *const *inputs = invocation->operands;
    if (invocation->operand_count == 1)
        return hotasm_open_sides(invocation->options, inputs[0], &sides->base, &sides->changed);
    hotasm_error *error = hotasm_open(invocation->options, inputs, base_count, &sides->base);
    return error ? error
                 : hotasm_open(invocation->options, inputs + base_count,
                               invocation->operand_count - base_count, &sides->changed);
}

static int run_diff(const struct invocation *invocation)
{
    size_t count = invocation->operand_count, versus = invocation->versus, from_pipe = 0;
    if (count == 0)
        return usage_error(invocation, "the inputs are missing");
    if (versus == SIZE_MAX && count > 2)
        return usage_error(invocation, "with more than two inputs, put --vs between the sides");
    if (versus == 0 || versus == count)
        return usage_error(invocation, "--vs needs inputs on both of its sides");
    for (size_t i = 0; i < count; i++)
        from_pipe += strcmp(invocation->operands[i], "-") == 0;
    if (from_pipe > 1)
        return usage_error(invocation, "standard input can be read only once");
    struct sides sides = {0};
    return report_on(invocation, open_sides(invocation, versus == SIZE_MAX ? 1 : versus, &sides),
                     &sides);
}

static int run_compare(const struct invocation *invocation)
{
    if (invocation->operand_count != 2)
        return usage_error(invocation, "give two commands, each in quotes if it has arguments");
    if (!catch_stop_signals(invocation->options))
        return STATUS_FAILED;
    struct sides sides = {0};
    hotasm_error *error = hotasm_record_sides(invocation->options, invocation->operands[0],
                                              invocation->operands[1], &sides.base, &sides.changed);
    end_catching();
    return report_on(invocation, error, &sides);
}

const struct command diff_command = {
    .name = "diff",
    .usage = "[OPTION...] (BASE NEW | BASE... --vs NEW... | PATCH)",
    .summary = "show what changed between two builds, and what it cost",
    .description =
        "Compares any two inputs that `hotasm show` takes, instruction by instruction, leaving "
        "out\n"
        "what varies by itself. Several profiles on a side are repeated runs. One input alone is\n"
        "a unified diff of listings, or holds the two jobs or functions to compare.\n",
    .examples = "  hotasm diff base.hotasm new.hotasm\n"
                "  hotasm diff base-*.hotasm --vs new-*.hotasm --fail-on slower=5%\n"
                "  hotasm diff old/libfoo.so new/libfoo.so --top 20 -o diff.md\n"
                "  hotasm diff app --base-function sum_scalar --new-function sum_simd\n",
    .groups = "read sides " GROUPS,
    .run = run_diff,
};

const struct command compare_command = {
    .name = "compare",
    .usage = "[OPTION...] 'COMMAND A' 'COMMAND B'",
    .summary = "record two commands in turns, then diff them",
    .description =
        "Records two shell commands in turns until it is clear whether the time changed, and "
        "shows\n"
        "the instructions that changed with what each cost before and after. Where a command\n"
        "prints benchmarks' scores, each gets a verdict, and costs are per operation.\n",
    .examples = "  hotasm compare ./old ./new\n"
                "  hotasm compare 'old/x.test -test.bench=.' 'new/x.test -test.bench=.'\n"
                "  hotasm compare --runs 10 --warmup 1 'dotnet old/app.dll' 'dotnet new/app.dll'\n"
                "  hotasm compare ./old ./new --fail-on slower=3% -o comment.md\n",
    .groups = "record repeat " GROUPS,
    .run = run_compare,
};
