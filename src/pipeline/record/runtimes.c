/* Follows the runtimes of a recording. */
#include "pipeline/record/runtimes.h"

#include "record/process.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>

enum { MAX_FOLDERS = 64 };

static struct ha_runtime_process *find_process(const struct ha_runtime_watch *watch, uint32_t pid)
{
    uint32_t index = ha_map_get(&watch->index_of_pid, pid, 0);
    bool found = index != HA_NONE && !watch->processes.items[index].has_ended;
    return found ? &watch->processes.items[index] : NULL;
}

/* Writes the NUL-separated entries of /proc/PID/`name`; nothing if the process is gone. */
static void put_entries(struct ha_buffer *out, const struct ha_runtime_watch *watch, uint32_t pid,
                        const char *name)
{
    char path[40];
    snprintf(path, sizeof path, "/proc/%u/%s", pid, name);
    HA_AUTO_BLOB struct ha_blob file = {0};
    ha_error_destroy(ha_blob_open_file(path, &file));
    for (ha_str rest = ha_blob_str(&file); rest.size;) {
        ha_put_char(out, ' ');
        ha_put_users_part(out, watch->environment, ha_str_cut(&rest, 0));
    }
}

static ha_error *read_settings(struct ha_runtime_watch *watch, struct ha_runtime_process *process)
{
    HA_AUTO_FREE struct ha_buffer text = {0};
    put_entries(&text, watch, process->pid, "cmdline");
    put_entries(&text, watch, process->pid, "environ");
    NEED(!text.failed && (process->settings = ha_arena_str(&watch->arena, ha_buffer_str(&text))));
    return NULL;
}

static ha_error *add_folder(struct ha_runtime_watch *watch, struct ha_runtime_process *process,
                            ha_str folder)
{
    ha_vec_each (known, &process->folders)
        if (ha_str_is(folder, *known))
            return NULL;
    if (process->folders.count == MAX_FOLDERS)
        return NULL;
    const char *copy = ha_arena_str(&watch->arena, folder);
    NEED(copy && ha_vec_push(&process->folders, copy));
    return NULL;
}

static ha_error *add_working_folder(struct ha_runtime_watch *watch,
                                    struct ha_runtime_process *process, uint32_t pid)
{
    char link[32], folder[PATH_MAX];
    snprintf(link, sizeof link, "/proc/%u/cwd", pid);
    ssize_t size = readlink(link, folder, sizeof folder);
    return size > 0 ? add_folder(watch, process, (ha_str){folder, (size_t)size}) : NULL;
}

static ha_error *add_process(struct ha_runtime_watch *watch, uint32_t pid,
                             const struct ha_runtime *runtime)
{
    HA_SCOPED(ha_process_deinit) struct ha_process live = HA_PROCESS_INIT;
    ha_process_init(&live, pid);
    uint32_t *index = ha_map_place(&watch->index_of_pid, pid, 0);
    NEED(index && ha_vec_push(&watch->processes,
                              (struct ha_runtime_process){runtime, pid, live.inner_pid, -1}));
    *index = (uint32_t)watch->processes.count - 1;
    struct ha_runtime_process *process = &ha_vec_last(&watch->processes);
    if (!watch->environment)
        return NULL;
    struct stat ours, theirs;
    if (stat("/tmp", &ours) == 0 && fstatat(live.root_fd, "tmp", &theirs, 0) == 0 &&
        (ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino))
        process->root_fd = fcntl(live.root_fd, F_DUPFD_CLOEXEC, 0);
    TRY(add_working_folder(watch, process, (uint32_t)getpid()));
    return read_settings(watch, process);
}

static ha_error *on_mapping(void *self, const struct ha_observed_mapping *mapping)
{
    struct ha_runtime_process *process = find_process(self, mapping->pid);
    const char *name = ha_basename(mapping->path);
    if (process && fnmatch("jit-*.dump", name, 0) == 0)
        return add_folder(self, process, (ha_str){mapping->path, (size_t)(name - mapping->path)});
    /* One runtime may load another, as a Python program that hosts Java does. */
    const struct ha_runtime *runtime = ha_runtime_of_file(mapping->path);
    bool is_new = runtime && (!process || process->runtime != runtime);
    return is_new ? add_process(self, mapping->pid, runtime) : NULL;
}

/* Python starts a map of its own in a child; the others only fork in order to exec. */
static ha_error *on_fork(void *self, uint32_t pid, uint32_t parent)
{
    struct ha_runtime_watch *watch = self;
    const struct ha_runtime_process *process = find_process(watch, parent);
    if (!process || !process->runtime->only_in_stacks)
        return NULL;
    const char *settings = process->settings;
    TRY(add_process(watch, pid, process->runtime));
    ha_vec_last(&watch->processes).settings = settings;
    return NULL;
}

static ha_error *on_end(void *self, uint32_t pid, uint64_t time)
{
    struct ha_runtime_process *process = find_process(self, pid);
    if (process)
        process->has_ended = true;
    return NULL;
}

/* Each of Node's workers starts a log wherever the process is at that time. */
static ha_error *on_tick(void *self, uint64_t time)
{
    struct ha_runtime_watch *watch = self;
    ha_vec_each (process, &watch->processes)
        if (watch->environment && !process->has_ended)
            TRY(add_working_folder(watch, process, process->pid));
    return NULL;
}

struct ha_observer ha_runtime_watch_observer(struct ha_runtime_watch *watch)
{
    watch->start = time(NULL);
    return (struct ha_observer){watch,          .mapping = on_mapping, .fork = on_fork,
                                .exec = on_end, .exit = on_end,        .tick = on_tick};
}

/* A command's process that made no code worth sampling needs no advice. */
static bool lacks_names(const struct ha_runtime_watch *watch, const ha_subject *subject,
                        uint32_t pid)
{
    ha_vec_each (image, &subject->images)
        if ((*image)->kind == HA_IMAGE_JIT && (*image)->pid == pid && (*image)->symbols.count)
            return (*image)->symbols.items[0].positional;
    return !watch->environment;
}

void ha_runtime_watch_advise(const struct ha_runtime_watch *watch, bool stacks, ha_subject *subject)
{
    ha_vec_each (process, &watch->processes) {
        const struct ha_runtime *runtime = process->runtime;
        if ((stacks || !runtime->only_in_stacks) && lacks_names(watch, subject, process->pid))
            ha_warn(&subject->warnings, "process %u runs %s, which has not named its code; %s",
                    process->pid, runtime->name, runtime->advice);
    }
}

void ha_runtime_watch_name_images(const struct ha_runtime_watch *watch, ha_subject *subject)
{
    ha_vec_each (image, &subject->images) {
        if ((*image)->kind != HA_IMAGE_JIT)
            continue;
        uint32_t index = ha_map_get(&watch->index_of_pid, (*image)->pid, 0);
        (*image)->name = index == HA_NONE ? "JIT" : watch->processes.items[index].runtime->name;
    }
}

static bool is_asked_for(const struct ha_runtime_watch *watch,
                         const struct ha_runtime_process *process, const char *word)
{
    for (const char *const *entry = watch->environment->original; *entry; entry++)
        if (strstr(*entry, word))
            return true;
    return strstr(watch->command, word) || (process->settings && strstr(process->settings, word));
}

static void remove_matches(const struct ha_runtime_watch *watch,
                           const struct ha_runtime_process *process, const char *folder,
                           const char *pattern)
{
    HA_AUTO_FREE struct ha_buffer path = {0};
    if (process->root_fd >= 0)
        ha_putf(&path, "/proc/self/fd/%d/", process->root_fd);
    for (const char *c = folder; *c; c++)
        ha_putf(&path, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    const char *mark = strchr(pattern, '@');
    ha_putf(&path, "%s%.*s%u%s", *folder ? "/" : "", (int)(mark - pattern), pattern,
            process->inner_pid, mark + 1);
    glob_t found;
    if (glob(ha_buffer_text(&path), GLOB_NOSORT, NULL, &found))
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (lstat(found.gl_pathv[i], &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_mtime >= watch->start)
            unlink(found.gl_pathv[i]);
    }
    globfree(&found);
}

static void remove_leftover(const struct ha_runtime_watch *watch,
                            const struct ha_runtime_process *process,
                            const struct ha_leftover *leftover)
{
    for (const char *const *word = leftover->asked_by; *word; word++)
        if (is_asked_for(watch, process, *word))
            return;
    if (*leftover->pattern == '/')
        remove_matches(watch, process, "", leftover->pattern);
    else
        ha_vec_each (folder, &process->folders)
            remove_matches(watch, process, *folder, leftover->pattern);
}

static void remove_leftovers(const struct ha_runtime_watch *watch,
                             const struct ha_runtime_process *process)
{
    for (const struct ha_switch *each = process->runtime->switches; each->variable; each++)
        if (ha_environment_sets(watch->environment, each))
            for (const struct ha_leftover *leftover = each->leftovers; leftover->pattern;
                 leftover++)
                remove_leftover(watch, process, leftover);
}

void ha_runtime_watch_deinit(struct ha_runtime_watch *watch)
{
    ha_vec_each (process, &watch->processes) {
        if (watch->environment)
            remove_leftovers(watch, process);
        ha_close_at(&process->root_fd);
        ha_vec_free(&process->folders);
    }
    ha_vec_free(&watch->processes);
    ha_map_deinit(&watch->index_of_pid);
    ha_arena_deinit(&watch->arena);
}
