/* Parsing a command line into an invocation. */
#include "cli/cli.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 128, FIRST_LONG_CODE = 256, OPERAND_CODE = 1 };

/* The library does not know these. */
static const hotasm_option own_options[] = {
    {0, "pid", 'p', "PID", "attach", "sample a running process"},
    {0, "vs", 0, NULL, "sides", "ends the base side's inputs"},
    {0, "file", 0, "FILE", "decode", "raw code instead of hex; - is standard input"},
    {0, "words", 0, NULL, "decode", "each hex number is a little-endian value"},
    {0, "interactive", 'i', NULL, "explore", "end in the terminal view"},
    {0, "save", 0, "FILE", "keep", "also keep the capture"},
    {0, "output", 'o', "FILE", "capture", "the capture to write"},
    {0, "output", 'o', "FILE", "output", "write the report there, in its extension's format"},
    {0, "help", 'h', NULL, "common", "show this help"},
};

static size_t library_option_count(void)
{
    size_t count = 0;
    while (hotasm_get_option(count, &(hotasm_option){sizeof(hotasm_option)}))
        count++;
    return count;
}

bool option_at(size_t index, hotasm_option *option)
{
    option->size = sizeof *option;
    if (hotasm_get_option(index, option))
        return true;
    index -= library_option_count();
    if (index >= sizeof own_options / sizeof *own_options)
        return false;
    *option = own_options[index];
    return true;
}

bool share_a_group(const char *groups, const char *others)
{
    for (size_t size; (size = strcspn(groups, " ")); groups += size + (groups[size] == ' ')) {
        for (const char *other = others; other; other = strchr(other + 1, ' ')) {
            other += *other == ' ';
            if (strcspn(other, " ") == size && memcmp(other, groups, size) == 0)
                return true;
        }
    }
    return false;
}

bool takes_option(const struct command *command, const hotasm_option *option)
{
    return share_a_group(option->groups, command->groups);
}

/* What getopt_long() needs. It knows every command's options, so that a misplaced one is named. */
struct grammar {
    struct option names[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
};

static void make_grammar(struct grammar *grammar)
{
    *grammar =
        (struct grammar){.letters = "-:"}; /* operands come in their place, and no messages */
    char *letter = grammar->letters + strlen(grammar->letters);
    hotasm_option option;
    for (int i = 0; i < MAX_OPTIONS && option_at((size_t)i, &option); i++) {
        grammar->names[i] = (struct option){
            option.name, option.value ? required_argument : no_argument, NULL, FIRST_LONG_CODE + i};
        if (option.letter)
            *letter++ = option.letter;
        if (option.letter && option.value)
            *letter++ = ':';
    }
}

/* The index of the option that getopt_long() means by `code`; of namesakes, one that is taken. */
static size_t find_option(const struct command *command, int code, hotasm_option *found)
{
    size_t index = SIZE_MAX;
    hotasm_option named = {0}, option;
    if (code >= FIRST_LONG_CODE)
        option_at((size_t)(code - FIRST_LONG_CODE), &named);
    for (size_t i = 0; code && option_at(i, &option); i++) {
        bool matches = named.name ? strcmp(named.name, option.name) == 0 : option.letter == code;
        if (matches && (index == SIZE_MAX || takes_option(command, &option))) {
            *found = option;
            index = i;
        }
    }
    return index;
}

static void remember(struct invocation *invocation, const char *name, const char *value)
{
    const struct {
        const char *name, **value;
    } kept[] = {{"output", &invocation->output},
                {"save", &invocation->save},
                {"file", &invocation->file},
                {"pid", &invocation->pid},
                {"format", &invocation->format},
                {"color", &invocation->color},
                {"width", &invocation->width},
                {"words", &invocation->words},
                {"arch", &invocation->arch},
                {"help", &invocation->help},
                {"interactive", &invocation->interactive},
                {"ascii", &invocation->ascii},
                {"source", &invocation->source},
                {"addresses", &invocation->addresses},
                {"bytes", &invocation->bytes},
                {"side-by-side", &invocation->side_by_side},
                {"strict", &invocation->strict},
                {"min-percent", &invocation->min_percent},
                {"syntax", &invocation->syntax},
                {"percent", &invocation->percent},
                {"event", &invocation->event},
                {"base-function", &invocation->names_a_side},
                {"new-function", &invocation->names_a_side},
                {"base-job", &invocation->names_a_side},
                {"new-job", &invocation->names_a_side}};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
        if (strcmp(kept[i].name, name) == 0)
            *kept[i].value = value ? value : "";
    }
}

static bool apply(struct invocation *invocation, size_t index, const char *name, const char *value)
{
    remember(invocation, name, value);
    if (strcmp(name, "vs") == 0) {
        if (invocation->versus != SIZE_MAX)
            return !usage_error(invocation, "--vs can stand only once");
        invocation->versus = invocation->operand_count;
    }
    return index >= library_option_count() ||
           succeeded(hotasm_options_set(invocation->options, name, value));
}

/* `result` is that of getopt_long() for an option in `argument`. */
static bool take_option(struct invocation *invocation, int result, const char *argument)
{
    bool is_long = argument[1] == '-', has_failed = result == '?' || result == ':';
    int code = has_failed ? optopt : result;
    char letter[] = {'-', (char)code, '\0'};
    const char *spelled = is_long ? argument : letter;
    hotasm_option option = {0};
    size_t index = find_option(invocation->command, code, &option);
    /* An abbreviation would stop working once another option starts in the same way. */
    if (index == SIZE_MAX || (is_long && strcspn(argument + 2, "=") != strlen(option.name)))
        return !usage_error(invocation, "there is no option %s", spelled);
    if (!takes_option(invocation->command, &option))
        return !usage_error(invocation, "%s does not take %s", invocation->command->name, spelled);
    if (result == '?')
        return !usage_error(invocation, "--%s takes no value", option.name);
    if (result == ':')
        return !usage_error(invocation, "%s needs a value: %s", spelled, option.value);
    return apply(invocation, index, option.name, option.value ? optarg : NULL);
}

bool parse_arguments(struct invocation *invocation, int count, char **arguments)
{
    invocation->versus = SIZE_MAX;
    invocation->operands = calloc((size_t)count, sizeof *invocation->operands);
    if (!invocation->operands) {
        say("out of memory");
        return false;
    }
    struct grammar grammar;
    make_grammar(&grammar);
    while (!(invocation->command->runs_command && invocation->operand_count)) {
        const char *argument = arguments[optind];
        int result = getopt_long(count, arguments, grammar.letters, grammar.names, NULL);
        if (result == -1)
            break;
        if (result == OPERAND_CODE)
            invocation->operands[invocation->operand_count++] = optarg;
        else if (!take_option(invocation, result, argument))
            return false;
    }
    while (optind < count)
        invocation->operands[invocation->operand_count++] = arguments[optind++];
    return true;
}
