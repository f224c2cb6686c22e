/* Runs the recorded command as a shell would. */
#include "sampler/command.h"

#include "sampler/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define GRACE_TIME (3 * HA_SECOND)
/* Tools such as timeout signal their child first, and their whole group a moment later. */
#define WITNESS_TIME (100 * HA_MILLISECOND)
#define POLL_TIME (2 * HA_MILLISECOND)

enum { STATUS_NOT_RUN = 127, STATUS_SIGNALLED = 128 };

/* A signal's sender cannot be told from its number, so this process waits to be hit as well. */
static _Noreturn void be_witness(pid_t parent)
{
    prctl(PR_SET_NAME, "signal-witness");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    closefrom(0);
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGHUP);
    sigaddset(&awaited, SIGQUIT);
    int signal = 0;
    if (getppid() == parent)
        sigwait(&awaited, &signal);
    _exit(signal);
}

static void drop_signal_handlers(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            signal(number, SIG_DFL);
    }
}

static void set_files(const int *files)
{
    for (int fd = 0; fd < HA_STANDARD_FILES; fd++) {
        if (files[fd] != HA_OUR_FILE)
            dup2(files[fd] == HA_NULL_FILE ? open("/dev/null", O_RDWR | O_CLOEXEC) : files[fd], fd);
    }
}

static _Noreturn void be_command(int channel, const char *const *argv,
                                 const char *const *environment, const sigset_t *mask)
{
    drop_signal_handlers();
    char go;
    if (read(channel, &go, 1) == 1) {
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvpe(argv[0], (char *const *)argv, (char *const *)environment);
        int number = errno;
        send(channel, &number, sizeof number, MSG_NOSIGNAL);
    }
    _exit(STATUS_NOT_RUN);
}

/* Gives 0 or an errno value. All signals are blocked, so that no child runs our handlers. */
static int fork_children(struct ha_command *command, const char *const *argv,
                         const char *const *environment, const int *files, const sigset_t *mask)
{
    pid_t self = getpid(), witness = fork();
    if (witness == 0)
        be_witness(self);
    command->witness = HA_MAX(witness, 0);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        set_files(files);
        be_command(ends[1], argv, environment, mask);
    }
    int number = pid < 0 ? errno : 0;
    close(ends[1]);
    command->channel = ends[0];
    command->pid = HA_MAX(pid, 0);
    return number;
}

ha_error *ha_command_prepare(struct ha_command *command, const char *const *argv,
                             const char *const *environment, const int *files)
{
    command->name = argv[0];
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int number = fork_children(command, argv, environment, files, &before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return number ? ha_fail_errno(number, "cannot start %s", command->name) : NULL;
}

/* A search also fails with EACCES when it only met a folder that may not be entered. */
static bool is_in_path(const char *name)
{
    const char *folders = getenv("PATH");
    for (ha_str rest = ha_str_of(folders ? folders : ""); rest.size;) {
        char path[PATH_MAX];
        ha_str folder = ha_str_cut(&rest, ':');
        snprintf(path, sizeof path, "%.*s/%s", HA_STR_ARGS(folder), name);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

ha_error *ha_command_release(struct ha_command *command)
{
    int number = 0;
    send(command->channel, "", 1, MSG_NOSIGNAL);
    if (TEMP_FAILURE_RETRY(read(command->channel, &number, sizeof number)) <= 0)
        return NULL;
    bool is_path = strchr(command->name, '/');
    bool is_here = access(command->name, X_OK) == 0;
    bool exists = is_path ? is_here : is_in_path(command->name);
    if (number == ENOENT && exists)
        return ha_fail("cannot run %s: its interpreter was not found", command->name);
    if (number != ENOENT && (number != EACCES || is_path || exists))
        return ha_fail_errno(number, "cannot run %s", command->name);
    if (is_here)
        return ha_fail("%s: command not found; for the file in this folder, write ./%s",
                       command->name, command->name);
    return ha_fail("%s: command not found", command->name);
}

bool ha_command_has_ended(const struct ha_command *command)
{
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)command->pid, &info, WEXITED | WNOHANG | WNOWAIT))
        return errno == ECHILD;
    /* The stops of a traced child are reported too. */
    return info.si_pid && info.si_code != CLD_TRAPPED && info.si_code != CLD_STOPPED;
}

static bool group_was_sent(struct ha_command *command, int signal)
{
    for (uint64_t end = ha_now() + WITNESS_TIME; command->witness && ha_now() < end;) {
        int status = 0;
        if (waitpid(command->witness, &status, WNOHANG)) {
            command->witness = 0;
            return WIFEXITED(status) && WEXITSTATUS(status) == signal;
        }
        ha_sleep(POLL_TIME);
    }
    return false;
}

/* Keeps the command's live descendants, but for those that have set themselves apart. */
static void prune_family(const struct ha_command *command, ha_id_list *family)
{
    size_t kept = 0;
    ha_vec_each (pid, family) {
        pid_t group = getpgid((pid_t)*pid);
        if (*pid != (uint32_t)command->pid && (group == getpgrp() || group == command->pid) &&
            ha_process_is_alive(*pid))
            family->items[kept++] = *pid;
    }
    family->count = kept;
}

/* Members of the process group `spared` are left out. */
static void send_all(const struct ha_command *command, const ha_id_list *family, int signal,
                     pid_t spared)
{
    for (size_t i = 0; i <= family->count; i++) {
        pid_t pid = i ? (pid_t)family->items[i - 1] : command->pid;
        if (getpgid(pid) != spared)
            kill(pid, signal);
    }
}

static bool all_end_in_time(const struct ha_command *command, ha_id_list *family)
{
    for (uint64_t end = ha_now() + GRACE_TIME; ha_now() < end; ha_sleep(POLL_TIME)) {
        prune_family(command, family);
        if (!family->count && ha_command_has_ended(command))
            return true;
    }
    return false;
}

void ha_command_end(struct ha_command *command, int signal, ha_id_list *family,
                    struct ha_warnings *warnings)
{
    pid_t spared = signal && group_was_sent(command, signal) ? getpgrp() : 0;
    prune_family(command, family);
    send_all(command, family, signal ? signal : SIGTERM, spared);
    if (all_end_in_time(command, family))
        return;
    if (signal && signal != SIGTERM) {
        send_all(command, family, SIGTERM, 0);
        if (all_end_in_time(command, family))
            return;
    }
    ha_warn(warnings, "%s did not end when it was asked to, and was killed", command->name);
    send_all(command, family, SIGKILL, 0);
}

/* False if the child's status was discarded. */
static bool reap(int *pid, int *status, struct rusage *usage)
{
    pid_t reaped;
    do
        reaped = TEMP_FAILURE_RETRY(wait4(*pid, status, 0, usage));
    while (reaped > 0 && WIFSTOPPED(*status));
    *pid = 0;
    return reaped > 0;
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * HA_SECOND + (uint64_t)time.tv_usec * HA_MICROSECOND;
}

int ha_command_wait(struct ha_command *command, struct ha_warnings *warnings)
{
    int status = 0;
    struct rusage usage = {0};
    if (!reap(&command->pid, &status, &usage))
        ha_warn(warnings, "the exit status of %s is unknown, since SIGCHLD is ignored",
                command->name);
    command->user_time = nanoseconds_of(usage.ru_utime);
    command->cpu_time = command->user_time + nanoseconds_of(usage.ru_stime);
    return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static void kill_child(int *pid)
{
    int status;
    if (*pid) {
        kill(*pid, SIGKILL);
        reap(pid, &status, NULL);
    }
}

void ha_command_deinit(struct ha_command *command)
{
    kill_child(&command->pid);
    kill_child(&command->witness);
    ha_close_at(&command->channel);
}
