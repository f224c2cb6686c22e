/* Registers of a stopped thread, on x86-64 and AArch64. */
#include "sampler/ptrace_thread.h"

#include <elf.h>
#include <errno.h>
#include <linux/audit.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#if defined(__x86_64__)

enum { NATIVE_CALLS = AUDIT_ARCH_X86_64, CALL_BYTES = 2, CODE_SEGMENT_OF_32_BITS = 0x23 };

/* These requests give a 32-bit program's registers in the same layout. */
static bool get_registers(uint32_t tid, struct user_regs_struct *registers)
{
    return ptrace(PTRACE_GETREGS, tid, NULL, registers) == 0;
}

bool ha_ptrace_position(uint32_t tid, struct ha_thread_position *position)
{
    struct user_regs_struct registers;
    if (!get_registers(tid, &registers))
        return false;
    *position =
        (struct ha_thread_position){registers.rip, registers.rsp, registers.rbp,
                                    .word_size = registers.cs == CODE_SEGMENT_OF_32_BITS ? 4 : 8};
    return true;
}

/* A 32-bit call is skipped instead, since nothing is known of its arguments. */
void ha_ptrace_spoil_call(uint32_t tid, const struct ha_system_call *call)
{
    size_t place = call->is_native ? offsetof(struct user_regs_struct, rdi)
                                   : offsetof(struct user_regs_struct, orig_rax);
    ptrace(PTRACE_POKEUSER, tid, place, -1L);
}

void ha_ptrace_repeat_call(uint32_t tid, const struct ha_system_call *call)
{
    struct user_regs_struct registers;
    if (!get_registers(tid, &registers))
        return;
    registers.rip -= CALL_BYTES;
    registers.rax = call->number;
    registers.rdi = call->is_native ? call->arguments[0] : registers.rdi;
    ptrace(PTRACE_SETREGS, tid, NULL, &registers);
}

bool ha_ptrace_interrupted_call(uint32_t tid, struct ha_system_call *call)
{
    struct user_regs_struct registers;
    if (!get_registers(tid, &registers))
        return false;
    *call = (struct ha_system_call){
        registers.cs != CODE_SEGMENT_OF_32_BITS, registers.orig_rax, {registers.rdi}};
    return (int64_t)registers.orig_rax >= 0 && (int64_t)registers.rax == -EINTR;
}

#elif defined(__aarch64__)

enum { NATIVE_CALLS = AUDIT_ARCH_AARCH64, CALL_BYTES = 4, FRAME_REGISTER = 29, LINK_REGISTER = 30 };
/* Places among the registers of a 32-bit program, whose frames have no fixed layout. */
enum { ARM_SP = 13, ARM_PC = 15 };

/* Gives how many bytes they take, which is less for a 32-bit program; or 0. */
static size_t transfer(int request, uint32_t tid, struct user_regs_struct *registers)
{
    struct iovec place = {registers, sizeof *registers};
    return ptrace(request, tid, (long)NT_PRSTATUS, &place) == 0 ? place.iov_len : 0;
}

bool ha_ptrace_position(uint32_t tid, struct ha_thread_position *position)
{
    struct user_regs_struct registers;
    size_t size = transfer(PTRACE_GETREGSET, tid, &registers);
    if (size == sizeof registers) {
        *position =
            (struct ha_thread_position){registers.pc, registers.sp, registers.regs[FRAME_REGISTER],
                                        registers.regs[LINK_REGISTER], 8};
    } else if (size) {
        uint32_t words[ARM_PC + 1];
        memcpy(words, &registers, sizeof words);
        *position = (struct ha_thread_position){words[ARM_PC], words[ARM_SP], .word_size = 4};
    }
    return size;
}

static void set_call(uint32_t tid, uint64_t first_argument, unsigned rewind)
{
    struct user_regs_struct registers;
    if (transfer(PTRACE_GETREGSET, tid, &registers) != sizeof registers)
        return;
    registers.regs[0] = first_argument;
    registers.pc -= rewind;
    transfer(PTRACE_SETREGSET, tid, &registers);
}

void ha_ptrace_spoil_call(uint32_t tid, const struct ha_system_call *call)
{
    set_call(tid, UINT64_MAX, 0);
}

void ha_ptrace_repeat_call(uint32_t tid, const struct ha_system_call *call)
{
    set_call(tid, call->arguments[0], CALL_BYTES);
}

/* The result has overwritten the first argument. */
bool ha_ptrace_interrupted_call(uint32_t tid, struct ha_system_call *call)
{
    return false;
}

#else
#error "recording needs x86-64 or AArch64"
#endif

bool ha_ptrace_call_stop(uint32_t tid, struct ha_call_stop *stop)
{
    struct __ptrace_syscall_info info = {0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof info, &info) <= 0)
        return false;
    *stop = (struct ha_call_stop){info.op == PTRACE_SYSCALL_INFO_ENTRY,
                                  info.instruction_pointer,
                                  {info.arch == (uint32_t)NATIVE_CALLS, info.entry.nr},
                                  info.exit.rval};
    memcpy(stop->call.arguments, info.entry.args, sizeof stop->call.arguments);
    return true;
}
