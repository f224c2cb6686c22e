/* Where a report goes, and the form that suits it there. */
#include "cli/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool to_standard_output(const struct invocation *invocation)
{
    return !invocation->output || strcmp(invocation->output, "-") == 0;
}

static const char *format_of_name(const char *path)
{
    static const struct {
        const char *ending, *format;
    } formats[] = {{".md", "markdown"}, {".markdown", "markdown"}, {".html", "html"},
                   {".htm", "html"},    {".json", "json"},         {".folded", "folded"},
                   {".pprof", "pprof"}, {".pb.gz", "pprof"},       {".gmon", "gmon"},
                   {"gmon.out", "gmon"}};
    size_t length = strlen(path);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        size_t ending = strlen(formats[i].ending);
        if (length >= ending && strcasecmp(path + length - ending, formats[i].ending) == 0)
            return formats[i].format;
    }
    return "text";
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* By its name, since the locale that the user names may not be installed here. */
bool locale_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *locale = variable(names[i]);
        if (locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

bool wants_color(const struct invocation *invocation, bool terminal)
{
    const char *kind = variable("TERM");
    if (invocation->color && strcmp(invocation->color, "auto") != 0)
        return strcmp(invocation->color, "always") == 0;
    return terminal && !variable("NO_COLOR") && !(kind && strcmp(kind, "dumb") == 0);
}

static bool set(const struct invocation *invocation, const char *name, const char *value)
{
    return succeeded(hotasm_options_set(invocation->options, name, value));
}

static bool fit_terminal(const struct invocation *invocation)
{
    struct winsize size;
    if (invocation->width || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
        return true;
    char width[16];
    snprintf(width, sizeof width, "%u", size.ws_col);
    return set(invocation, "width", width);
}

bool prepare_report(const struct invocation *invocation)
{
    if (ends_in_view(invocation))
        return check_viewable(invocation);
    bool terminal = to_standard_output(invocation) && isatty(STDOUT_FILENO);
    const char *format = invocation->format;
    if (!format)
        format = format_of_name(invocation->output ? invocation->output : "");
    bool is_binary = strcmp(format, "pprof") == 0 || strcmp(format, "gmon") == 0;
    if (share_a_group(invocation->command->groups, "diff") &&
        (is_binary || strcmp(format, "folded") == 0))
        return !usage_error(invocation, "a diff can be text, markdown, html or json, not %s",
                            format);
    if (terminal && is_binary)
        return !usage_error(invocation, "%s is a binary format; give -o FILE", format);
    if (strcmp(format, "text") != 0)
        return set(invocation, "format", format);
    return set(invocation, "color", wants_color(invocation, terminal) ? "always" : "never") &&
           (locale_is_utf8() || set(invocation, "ascii", NULL)) &&
           (!terminal || fit_terminal(invocation));
}

static hotasm_error *write_report(const struct invocation *invocation, hotasm_report *report)
{
    if (!to_standard_output(invocation))
        return hotasm_report_save(report, invocation->output);
    if (isatty(STDOUT_FILENO))
        hotasm_options_on_progress(invocation->options, NULL, NULL);
    hotasm_error *error = write_paged(report);
    if (!error || hotasm_error_number(error) != EPIPE)
        return error;
    hotasm_error_destroy(error); /* the reader has seen enough */
    return NULL;
}

int deliver(const struct invocation *invocation, hotasm_error *error, hotasm_report **report)
{
    if (!succeeded(error))
        return STATUS_FAILED;
    clear_progress();
    int status = succeeded(write_report(invocation, *report)) ? STATUS_DONE : STATUS_FAILED;
    const char *gate = hotasm_report_gate(*report), *undecided = hotasm_report_undecided(*report);
    if (undecided)
        say("%s", undecided);
    if (gate)
        say("%s", gate);
    if (status == STATUS_DONE)
        status = gate ? STATUS_GATE : undecided ? STATUS_FAILED : STATUS_DONE;
    hotasm_report_destroy(*report);
    return status;
}
