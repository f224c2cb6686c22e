/* Where a report goes, and the form that suits it there. */
#include "cli/cli.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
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
static bool locale_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *locale = variable(names[i]);
        if (locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

static bool wants_color(const struct invocation *invocation, bool terminal)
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

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat status;
    return path && stat(path, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

static bool is_an_input(const struct invocation *invocation, const struct stat *file)
{
    /* Of a command's arguments, only the first is known to be read. */
    size_t count = invocation->command->runs_command ? invocation->operand_count > 0
                                                     : invocation->operand_count;
    for (size_t i = 0; i < count; i++) {
        if (is_same_file(invocation->operands[i], file))
            return true;
    }
    return is_same_file(invocation->file, file);
}

/* 0, or why `path` cannot be written. */
static int obstacle_to(const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return EISDIR;
    if (exists)
        return access(path, W_OK) ? errno : 0;
    if (errno != ENOENT || !*path)
        return errno;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return access(dirname(copy), W_OK) ? errno : 0;
}

bool check_writable(const struct invocation *invocation, const char *path)
{
    struct stat status;
    if (!path)
        return true;
    bool is_report =
        path == invocation->output && share_a_group(invocation->command->groups, "output");
    if (strcmp(path, "-") == 0)
        return is_report || !usage_error(invocation, "a capture needs a file, not '-'");
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_an_input(invocation, &status))
        return !usage_error(invocation, "%s is also an input, and would be overwritten", path);
    if (is_report && invocation->save && strcmp(path, invocation->save) == 0)
        return !usage_error(invocation, "the report and the capture cannot both be %s", path);
    int obstacle = obstacle_to(path);
    if (obstacle)
        say("cannot write %s: %s", path, strerror(obstacle));
    return !obstacle;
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
