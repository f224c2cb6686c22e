#include "base/program.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

char *ha_find_program(const char *name)
{
    const char *folders = getenv("PATH");
    for (ha_str rest = ha_str_of(folders ? folders : "/usr/bin:/bin"); rest.size;) {
        ha_str folder = ha_str_cut(&rest, ':');
        char path[PATH_MAX];
        struct stat status;
        if (ha_str_starts(folder, "/") &&
            snprintf(path, sizeof path, "%.*s/%s", HA_STR_ARGS(folder), name) < PATH_MAX &&
            stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return strdup(path);
    }
    return NULL;
}

/* Gives an errno. */
static int spawn(const char *const *argv, int in, int out, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    int number = posix_spawn_file_actions_init(&actions);
    for (int file = STDIN_FILENO; !number && file <= STDERR_FILENO; file++)
        number = posix_spawn_file_actions_adddup2(&actions, file == STDIN_FILENO ? in : out, file);
    if (!number)
        number = posix_spawn(pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return number;
}

ha_error *ha_run_program(const char *const *argv, ha_str input, struct ha_blob *output,
                         bool *succeeded)
{
    HA_AUTO_CLOSE int in = memfd_create("input", MFD_CLOEXEC);
    HA_AUTO_CLOSE int out = memfd_create("output", MFD_CLOEXEC);
    if (in < 0 || out < 0 || pwrite(in, input.data, input.size, 0) != (ssize_t)input.size)
        return ha_fail_errno(errno, "cannot run %s", argv[0]);
    pid_t pid = 0;
    int status = 0, number = spawn(argv, in, out, &pid);
    if (number)
        return ha_fail_errno(number, "cannot run %s", argv[0]);
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    *succeeded = status == 0;
    lseek(out, 0, SEEK_SET);
    return ha_blob_open_fd(out, argv[0], output);
}
