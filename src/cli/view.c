/* hotasm view, and the -i of the commands that record. */
#include "cli/cli.h"
#include "tui/tui.h"

#include <unistd.h>

bool check_viewable(const struct invocation *invocation)
{
    if (invocation->output || invocation->format)
        return !usage_error(invocation, "the terminal view takes neither -o nor --format");
    if (isatty(STDOUT_FILENO))
        return true;
    if (invocation->interactive)
        say("-i needs a terminal; leave it out for a report");
    else
        say("view needs a terminal; use `hotasm show` or `hotasm diff` for a report");
    return false;
}

int view(const struct invocation *invocation, const hotasm_subject *base,
         const hotasm_subject *changed)
{
    clear_progress();
    struct tui_ending ending = tui_run(&(struct tui_start){invocation->options,
                                                           {base, changed},
                                                           wants_color(invocation, true),
                                                           invocation->ascii || !locale_is_utf8(),
                                                           invocation->source,
                                                           invocation->addresses,
                                                           invocation->bytes,
                                                           invocation->side_by_side,
                                                           invocation->strict,
                                                           invocation->min_percent,
                                                           invocation->syntax,
                                                           invocation->percent,
                                                           invocation->event,
                                                           say});
    return ending.has_failed ? STATUS_FAILED : ending.has_tripped ? STATUS_GATE : STATUS_DONE;
}

static int run(const struct invocation *invocation)
{
    bool is_diff = invocation->versus != SIZE_MAX || invocation->names_a_side;
    return (is_diff ? &diff_command : &show_command)->run(invocation);
}

const struct command view_command = {
    .name = "view",
    .usage = "[OPTION...] INPUT... [--vs INPUT...]",
    .summary = "explore a report or a diff in the terminal",
    .description = "Opens anything that `hotasm show` takes, or with --vs a diff. Enter opens, "
                   "Backspace goes\n"
                   "back, / searches, ? lists all keys and q leaves. For one file that holds both "
                   "sides, such\n"
                   "as a patch, use `hotasm diff -i`.\n",
    .examples = "  hotasm view profile.hotasm\n"
                "  hotasm view base.hotasm --vs new.hotasm\n",
    .groups = "find read choose listing sides diff output common",
    .run = run,
};
