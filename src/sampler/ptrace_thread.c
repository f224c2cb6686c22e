/* Registers of a stopped thread, on x86-64 and AArch64. */
#include "sampler/ptrace_thread.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#if defined(__x86_64__)

/* The kernel's own errno value for "restart the call, unless a signal handler runs". */
enum { RESTART_UNLESS_HANDLED = 514 };
/* Places among the registers of a 32-bit program. */
enum { EBP = 5, EIP = 12, ESP = 15 };

/* Calls that fail with EINTR after any stop, having done nothing. */
static const unsigned long INTERRUPTIBLE_CALLS[] = {
    SYS_epoll_wait, SYS_epoll_pwait,  SYS_epoll_pwait2,   SYS_rt_sigtimedwait, SYS_semop,
    SYS_semtimedop, SYS_io_getevents, SYS_io_uring_enter, SYS_accept,          SYS_accept4,
    SYS_read,       SYS_readv,        SYS_recvfrom,       SYS_recvmsg,         SYS_recvmmsg,
    SYS_write,      SYS_writev,       SYS_sendto,         SYS_sendmsg,         SYS_sendmmsg,
};

static struct ha_thread_position take_position(uint32_t tid, struct user_regs_struct *registers,
                                               size_t size)
{
    if (size < sizeof *registers) {
        uint32_t words[ESP + 1];
        memcpy(words, registers, sizeof words);
        return (struct ha_thread_position){words[EIP], words[ESP], words[EBP], 4};
    }
    for (size_t i = 0; (long)registers->rax == -EINTR && i < HA_COUNT(INTERRUPTIBLE_CALLS); i++) {
        if (registers->orig_rax == INTERRUPTIBLE_CALLS[i]) {
            registers->rax = (uint64_t)-RESTART_UNLESS_HANDLED;
            ptrace(PTRACE_SETREGS, tid, NULL, registers);
        }
    }
    return (struct ha_thread_position){registers->rip, registers->rsp, registers->rbp, 8};
}

#elif defined(__aarch64__)

enum { FRAME_REGISTER = 29 };
/* Places among the registers of a 32-bit program, whose frames have no fixed layout. */
enum { ARM_SP = 13, ARM_PC = 15 };

static struct ha_thread_position take_position(uint32_t tid, struct user_regs_struct *registers,
                                               size_t size)
{
    if (size < sizeof *registers) {
        uint32_t words[ARM_PC + 1];
        memcpy(words, registers, sizeof words);
        return (struct ha_thread_position){words[ARM_PC], words[ARM_SP], 0, 4};
    }
    return (struct ha_thread_position){registers->pc, registers->sp,
                                       registers->regs[FRAME_REGISTER], 8};
}

#else
#error "recording needs x86-64 or AArch64"
#endif

bool ha_ptrace_position(uint32_t tid, struct ha_thread_position *position)
{
    struct user_regs_struct registers;
    struct iovec place = {&registers, sizeof registers};
    if (ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &place))
        return false;
    *position = take_position(tid, &registers, place.iov_len);
    return true;
}
