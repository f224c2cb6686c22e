#include "sampler/system_calls.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

static enum ha_call_risk usual_risk(uint64_t number)
{
    switch (number) {
    case SYS_close:
    case SYS_ioctl:
    case SYS_connect:
    case SYS_io_uring_enter:
        return HA_CALL_UNKNOWN;
    case SYS_accept:
    case SYS_accept4:
    case SYS_semop:
    case SYS_rt_sigtimedwait:
    case SYS_epoll_pwait2:
        return HA_CALL_FAILS;
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
    case SYS_semtimedop:
        return HA_CALL_TIMED;
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_pwritev2:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_sendfile:
    case SYS_splice:
    case SYS_vmsplice:
    case SYS_tee:
    case SYS_copy_file_range:
    case SYS_getrandom:
    case SYS_io_getevents:
        return HA_CALL_PARTIAL;
    default:
        return HA_CALL_RESTARTS;
    }
}

bool ha_call_can_be_cut(const struct ha_system_call *call)
{
    return !call->is_native || usual_risk(call->number) != HA_CALL_RESTARTS;
}

/* Of all that can be read, only such devices as /dev/urandom stop half-way. */
static bool reads_a_device(uint32_t tid, uint64_t fd)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%u/fd/%d", tid, (int)fd);
    return stat(path, &status) == 0 && S_ISCHR(status.st_mode);
}

static bool may_be_partial(uint32_t tid, const struct ha_system_call *call)
{
    const uint64_t *arguments = call->arguments;
    switch (call->number) {
    case SYS_read:
    case SYS_pread64:
        return arguments[2] > PIPE_BUF && reads_a_device(tid, arguments[0]);
    case SYS_readv:
    case SYS_preadv:
    case SYS_preadv2:
        return reads_a_device(tid, arguments[0]);
    case SYS_write:
    case SYS_pwrite64:
        return arguments[2] > PIPE_BUF;
    case SYS_recvfrom:
        return arguments[3] & MSG_WAITALL;
    case SYS_recvmsg:
        return arguments[2] & MSG_WAITALL;
    default:
        return true;
    }
}

enum ha_call_risk ha_risk_of_call(uint32_t tid, const struct ha_system_call *call)
{
    enum ha_call_risk risk = call->is_native ? usual_risk(call->number) : HA_CALL_UNKNOWN;
    if (risk == HA_CALL_PARTIAL && !may_be_partial(tid, call))
        return HA_CALL_FAILS;
    bool has_own_mask = call->number == SYS_epoll_pwait && call->arguments[4];
    bool has_limit = call->number == SYS_semtimedop || (int)call->arguments[3] > 0;
    return risk == HA_CALL_TIMED && (has_own_mask || !has_limit) ? HA_CALL_FAILS : risk;
}

/* A traced program gets no privileges from its file, unless root traces it. */
static bool gains_privileges(uint32_t tid, uint64_t path_address)
{
    enum { PAGE = 4096 };
    char name[PATH_MAX] = "", path[PATH_MAX + 32];
    size_t first = HA_MIN(PAGE - path_address % PAGE, sizeof name - 1);
    const struct iovec own = {name, sizeof name - 1},
                       theirs[] = {{(void *)path_address, first},
                                   {(void *)(path_address + first), sizeof name - 1 - first}};
    if (geteuid() == 0 || process_vm_readv((pid_t)tid, &own, 1, theirs, HA_COUNT(theirs), 0) <= 0)
        return false;
    struct stat status;
    snprintf(path, sizeof path, "/proc/%u/%s/%s", tid, *name == '/' ? "root" : "cwd", name);
    return stat(path, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID) ||
                                        getxattr(path, "security.capability", NULL, 0) > 0);
}

uint32_t ha_call_needs_untraced(uint32_t tid, const struct ha_system_call *call)
{
    const uint64_t *arguments = call->arguments;
    if (!call->is_native)
        return 0;
    if (call->number == SYS_ptrace &&
        (arguments[0] == PTRACE_ATTACH || arguments[0] == PTRACE_SEIZE))
        return (uint32_t)arguments[1];
    /* LeakSanitizer attaches from a thread that it hides from tracers. */
    bool is_own = (call->number == SYS_ptrace && arguments[0] == PTRACE_TRACEME) ||
                  (call->number == SYS_clone && arguments[0] & CLONE_UNTRACED) ||
                  (call->number == SYS_execve && gains_privileges(tid, arguments[0]));
    return is_own ? tid : 0;
}

bool ha_call_changes_handlers(const struct ha_system_call *call)
{
    return !call->is_native || (call->number == SYS_rt_sigaction && call->arguments[1]) ||
           call->number == SYS_execve || call->number == SYS_execveat;
}
