/* What can be told of an output's file before any work. The library refuses the other inputs. */
#include "cli/cli.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat status;
    return path && (strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) == 0 &&
           status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

static bool is_an_input(const struct invocation *invocation, const struct stat *file)
{
    for (size_t i = 0; i < invocation->operand_count; i++) {
        if (is_same_file(invocation->operands[i], file))
            return true;
    }
    return is_same_file(invocation->file, file) || is_same_file("-", file);
}

static const char *folder_of(const char *path, char room[PATH_MAX])
{
    snprintf(room, PATH_MAX, "%s", path);
    return dirname(room);
}

/* Also of files that do not exist yet. */
static bool is_same_place(const char *a, const char *b)
{
    char room[PATH_MAX];
    struct stat status;
    if (stat(a, &status) == 0)
        return is_same_file(b, &status);
    const char *a_name = strrchr(a, '/'), *b_name = strrchr(b, '/');
    return strcmp(a_name ? a_name + 1 : a, b_name ? b_name + 1 : b) == 0 &&
           stat(folder_of(a, room), &status) == 0 && is_same_file(folder_of(b, room), &status);
}

/* What a regular file holds, if that is nothing for such an output to replace; else NULL. */
static const char *precious_contents(const char *path, bool is_report)
{
    static const struct {
        const char *start, *what;
        bool is_recording;
    } kinds[] = {{"\177ELF", "a binary"},
                 {"!<arch>\n", "an archive"},
                 {"SQLite format 3", "a capture or another database", true},
                 {"PERFILE2", "a recording of perf", true}};
    char start[16] = {0};
    FILE *file = fopen(path, "re");
    if (file) {
        (void)!fread(start, 1, sizeof start - 1, file);
        fclose(file);
    }
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strncmp(start, kinds[i].start, strlen(kinds[i].start)) == 0)
            return is_report || !kinds[i].is_recording ? kinds[i].what : NULL;
    }
    return NULL;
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
    char room[PATH_MAX];
    return access(folder_of(path, room), W_OK) ? errno : 0;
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
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    if (is_file && is_an_input(invocation, &status))
        return !usage_error(invocation, "%s is also an input, and would be overwritten", path);
    if (is_report && invocation->save && is_same_place(path, invocation->save))
        return !usage_error(invocation, "the report and the capture cannot both be %s", path);
    const char *precious = is_file ? precious_contents(path, is_report) : NULL;
    if (precious)
        return !usage_error(invocation, "%s is %s, and would be overwritten", path, precious);
    int obstacle = obstacle_to(path);
    if (obstacle)
        say("cannot write %s: %s", path, strerror(obstacle));
    return !obstacle;
}
