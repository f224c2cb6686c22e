
#include "live/leftovers.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>

enum { MAX_FOLDERS = 64 };

/* Writes the NUL-separated entries of /proc/PID/`name`; nothing if the process is gone. */
static void put_entries(struct ha_buffer *out, const struct ha_program *program, const char *name)
{
    char path[40];
    snprintf(path, sizeof path, "/proc/%u/%s", program->pid, name);
    HA_AUTO_BLOB struct ha_blob file = {0};
    ha_error_destroy(ha_blob_open_file(path, &file));
    for (ha_str rest = ha_blob_str(&file); rest.size;) {
        ha_put_char(out, ' ');
        ha_put_users_part(out, program->live->setup.environment, ha_str_cut(&rest, 0));
    }
}

static ha_error *read_settings(struct ha_program *program)
{
    HA_AUTO_FREE struct ha_buffer text = {0};
    put_entries(&text, program, "cmdline");
    put_entries(&text, program, "environ");
    NEED(!text.failed &&
         (program->settings = ha_arena_str(&program->live->arena, ha_buffer_str(&text))));
    return NULL;
}

ha_error *ha_leftovers_add_folder(struct ha_program *program, ha_str folder)
{
    ha_vec_each (known, &program->folders)
        if (ha_str_is(folder, *known))
            return NULL;
    if (program->folders.count == MAX_FOLDERS)
        return NULL;
    const char *copy = ha_arena_str(&program->live->arena, folder);
    NEED(copy && ha_vec_push(&program->folders, copy));
    return NULL;
}

ha_error *ha_leftovers_begin(struct ha_program *program)
{
    if (!program->live->setup.environment)
        return NULL;
    struct stat ours, theirs;
    program->has_own_tmp = stat("/tmp", &ours) == 0 &&
                           fstatat(program->process.root_fd, "tmp", &theirs, 0) == 0 &&
                           (ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
    return program->settings ? NULL : read_settings(program);
}

static bool is_asked_for(const struct ha_program *program, const char *word)
{
    for (const char *const *entry = program->live->setup.environment->original; *entry; entry++)
        if (strstr(*entry, word))
            return true;
    return strstr(program->live->setup.command, word) ||
           (program->settings && strstr(program->settings, word));
}

static void remove_matches(const struct ha_program *program, const char *folder,
                           const char *pattern)
{
    HA_AUTO_FREE struct ha_buffer path = {0};
    if (program->has_own_tmp)
        ha_putf(&path, "/proc/self/fd/%d/", program->process.root_fd);
    for (const char *c = folder; *c; c++)
        ha_putf(&path, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    const char *mark = strchr(pattern, '@');
    ha_putf(&path, "%s%.*s%u%s", *folder ? "/" : "", (int)(mark - pattern), pattern,
            program->process.inner_pid, mark + 1);
    glob_t found;
    if (glob(ha_buffer_text(&path), GLOB_NOSORT, NULL, &found))
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (lstat(found.gl_pathv[i], &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_mtime >= program->live->began)
            unlink(found.gl_pathv[i]);
    }
    globfree(&found);
}

static void remove_leftover(const struct ha_program *program, const struct ha_leftover *leftover)
{
    for (const char *const *word = leftover->asked_by; *word; word++)
        if (is_asked_for(program, *word))
            return;
    if (*leftover->pattern == '/')
        remove_matches(program, "", leftover->pattern);
    else
        ha_vec_each (folder, &program->folders)
            remove_matches(program, *folder, leftover->pattern);
}

static void remove_leftovers(const struct ha_program *program, const struct ha_runtime *runtime)
{
    for (const struct ha_switch *each = runtime->switches; each && each->variable; each++)
        if (ha_environment_sets(program->live->setup.environment, each))
            for (const struct ha_leftover *leftover = each->leftovers; leftover->pattern;
                 leftover++)
                remove_leftover(program, leftover);
}

void ha_leftovers_remove(const struct ha_program *program)
{
    for (size_t i = 0; program->live->setup.environment && i < program->runtimes.count; i++)
        remove_leftovers(program, program->runtimes.items[i].runtime);
}
