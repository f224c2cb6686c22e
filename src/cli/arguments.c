/* The options, and parsing a command line into an invocation. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

#define SEEN(name) .field = offsetof(struct invocation, name)
#define OWN(name) SEEN(name), .own = true

/* clang-format off */
const struct option_help option_table[] = {
    {"frequency", 'F', "HZ", GROUP_RECORD, "samples a second (default 4999)"},
    {"events", 'e', "EVENT,...", GROUP_RECORD, "perf's event names (default cycles, or cpu-clock)"},
    {"stacks", 'g', NULL, GROUP_RECORD, "also record call stacks"},
    {"delay", 0, "SECONDS", GROUP_RECORD, "skip the warm-up"},
    {"duration", 0, "SECONDS", GROUP_RECORD, "stop after this long"},
    {"sampler", 0, "auto|perf|ptrace", GROUP_RECORD, "auto uses ptrace where perf events are forbidden"},
    {"pid", 'p', "PID", GROUP_ATTACH, "sample a running process", OWN(pid)},
    {"runs", 0, "N", GROUP_REPEAT, "runs of each command (default 5)"},
    {"warmup", 0, "N", GROUP_REPEAT, "unrecorded runs of each command first"},
    {"ignore-failure", 0, NULL, GROUP_REPEAT, "go on when a command fails"},
    {"keep", 0, "DIR", GROUP_REPEAT, "keep each run's capture there"},
    {"symfs", 0, "DIR", GROUP_FIND, "binaries and debug files from another machine"},
    {"source-map", 0, "FROM=TO", GROUP_FIND, "look for source under TO instead of FROM"},
    {"source", 0, NULL, GROUP_FIND, "include source lines"},
    {"arch", 0, "ARCH", GROUP_READ, "the instruction set of a text listing"},
    {"dialect", 0, "NAME", GROUP_READ, "the kind of a text listing"},
    {"job", 0, "NAME|N", GROUP_READ, "only this job of a BenchmarkDotNet report"},
    {"function", 'f', "PATTERN", GROUP_CHOOSE, "functions by substring or glob; repeatable"},
    {"min-percent", 0, "P", GROUP_CHOOSE, "functions with at least this share (default 2)"},
    {"top", 0, "N", GROUP_CHOOSE, "the first N functions"},
    {"all", 0, NULL, GROUP_CHOOSE, "every function, with nothing folded"},
    {"event", 0, "NAME", GROUP_CHOOSE, "rank by this event"},
    {"depth", 0, "N", GROUP_CALLEES, "also callees, N calls deep"},
    {"columns", 0, NULL, GROUP_CALLEES, "HTML: a column for each input or job"},
    {"percent", 0, "function|shown|total", GROUP_LISTING, "what instructions' percentages are of"},
    {"syntax", 0, "intel|att|masm", GROUP_LISTING, "for x86 (default intel)"},
    {"addresses", 0, NULL, GROUP_LISTING, "show addresses"},
    {"bytes", 0, NULL, GROUP_LISTING, "show code bytes"},
    {"vs", 0, NULL, GROUP_SIDES, "ends the base side's inputs", .own = true},
    {"base-job", 0, "NAME|N", GROUP_SIDES, "compare this job of a report..."},
    {"new-job", 0, "NAME|N", GROUP_SIDES, "...with this one"},
    {"base-function", 0, "NAME", GROUP_DIFF, "compare this function..."},
    {"new-function", 0, "NAME", GROUP_DIFF, "...with this one"},
    {"strict", 0, NULL, GROUP_DIFF, "also show address, padding and comment changes"},
    {"side-by-side", 'y', NULL, GROUP_DIFF, "two columns instead of one"},
    {"context", 'U', "N", GROUP_DIFF, "unchanged rows around a change (default 3)"},
    {"per", 0, "run|share", GROUP_DIFF, "share suits benchmarks that run for a fixed time"},
    {"metric", 0, "size|prolog|instructions|perfscore", GROUP_DIFF, "what ranks code without samples"},
    {"fail-on", 0, "changed|larger[=P%]|slower[=P%]", GROUP_DIFF, "exit with status 1 then; repeatable"},
    {"arch", 0, "ARCH", GROUP_DECODE, "the instruction set; required", SEEN(arch)},
    {"pc", 0, "ADDRESS", GROUP_DECODE, "of the first byte, in hex (default 0)"},
    {"file", 0, "FILE", GROUP_DECODE, "raw code instead of hex; - is standard input", OWN(file)},
    {"words", 0, NULL, GROUP_DECODE, "each hex number is a little-endian value", OWN(words)},
    {"syntax", 0, "intel|att|masm", GROUP_DECODE, "for x86 (default intel)"},
    {"save", 0, "FILE", GROUP_KEEP, "also keep the capture", OWN(save)},
    {"output", 'o', "FILE", GROUP_CAPTURE, "the capture to write", OWN(output)},
    {"output", 'o', "FILE", GROUP_REPORT, "write the report there, in its extension's format", OWN(output)},
    {"format", 0, "text|markdown|html|json|folded|pprof|gmon", GROUP_REPORT, "the last three are for profiles, not diffs", SEEN(format)},
    {"color", 0, "auto|always|never", GROUP_REPORT, "auto honours NO_COLOR", SEEN(color)},
    {"width", 0, "N", GROUP_REPORT, "of text; 0 for no limit (default: the terminal's)", SEEN(width)},
    {"ascii", 0, NULL, GROUP_REPORT, "text without other characters"},
    {"max-chars", 0, "N", GROUP_REPORT, "of Markdown; a GitHub comment holds 65536"},
    {"threads", 0, "N", GROUP_COMMON, "to work on (default: one per processor)"},
    {"help", 'h', NULL, GROUP_COMMON, "show this help", .own = true},
    {NULL},
};
/* clang-format on */

struct parser {
    struct invocation *invocation;
    char **next, **end;
};

/* By `name`, or by `letter` if that is not 0. Prefers one that this command takes. */
static const struct option_help *find_option(const struct command *command, const char *name,
                                             size_t length, char letter)
{
    const struct option_help *found = NULL;
    for (const struct option_help *option = option_table; option->name; option++) {
        bool matches = letter
                           ? option->letter == letter
                           : strlen(option->name) == length && !memcmp(option->name, name, length);
        if (matches && (!found || option->group & command->groups))
            found = option;
    }
    return found;
}

static bool apply(struct invocation *invocation, const struct option_help *option,
                  const char *value)
{
    if (option->field)
        *(const char **)((char *)invocation + option->field) = value ? value : "";
    if (strcmp(option->name, "help") == 0)
        invocation->help = true;
    if (strcmp(option->name, "vs") == 0) {
        if (invocation->versus != SIZE_MAX)
            return !usage_error(invocation, "--vs can stand only once");
        invocation->versus = invocation->operand_count;
    }
    return option->own || succeeded(hotasm_options_set(invocation->options, option->name, value));
}

/* `attached` is the value that stood in the same argument, or NULL. */
static bool take_option(struct parser *parser, const struct option_help *option,
                        const char *spelled, const char *attached)
{
    struct invocation *invocation = parser->invocation;
    if (!option)
        return !usage_error(invocation, "there is no option %s", spelled);
    if (!(option->group & (invocation->command->groups | GROUP_COMMON)))
        return !usage_error(invocation, "%s does not take %s", invocation->command->name, spelled);
    if (!option->value && attached)
        return !usage_error(invocation, "--%s takes no value", option->name);
    if (option->value && !attached && parser->next == parser->end)
        return !usage_error(invocation, "%s needs a value: %s", spelled, option->value);
    return apply(invocation, option, option->value && !attached ? *parser->next++ : attached);
}

static bool take_long_option(struct parser *parser, const char *argument)
{
    const char *name = argument + 2, *equals = strchrnul(name, '=');
    return take_option(parser,
                       find_option(parser->invocation->command, name, (size_t)(equals - name), 0),
                       argument, *equals ? equals + 1 : NULL);
}

static bool take_short_options(struct parser *parser, const char *argument)
{
    for (const char *letter = argument + 1; *letter; letter++) {
        const struct option_help *option =
            find_option(parser->invocation->command, NULL, 0, *letter);
        char spelled[] = {'-', *letter, '\0'};
        if (!option || option->value)
            return take_option(parser, option, spelled, letter[1] ? letter + 1 : NULL);
        if (!take_option(parser, option, spelled, NULL))
            return false;
    }
    return true;
}

bool parse_arguments(struct invocation *invocation, int count, char **arguments)
{
    invocation->versus = SIZE_MAX;
    invocation->operands = calloc((size_t)count, sizeof *invocation->operands);
    if (!invocation->operands) {
        say("out of memory");
        return false;
    }
    struct parser parser = {invocation, arguments + 1, arguments + count};
    for (bool options_ended = false; parser.next < parser.end;) {
        const char *argument = *parser.next++;
        if (options_ended || argument[0] != '-' || !argument[1]) {
            invocation->operands[invocation->operand_count++] = argument;
            options_ended |= invocation->command->runs_command;
        } else if (strcmp(argument, "--") == 0) {
            options_ended = true;
        } else if (!(argument[1] == '-' ? take_long_option : take_short_options)(&parser,
                                                                                 argument)) {
            return false;
        }
    }
    return true;
}
