#include "sampler/call_guard.h"

#include "sampler/procfs.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>

#define SIGNAL(number) (UINT64_C(1) << ((number)-1))

struct signals {
    uint64_t pending, blocked, ignored;
};

static uint64_t signal_set(ha_str status, const char *label)
{
    ha_str digits = ha_str_trim(ha_str_from(status, ha_str_find(status, label) + strlen(label)));
    uint64_t set;
    return ha_str_number(&digits, 16, &set) ? set : 0;
}

static struct signals signals_of(uint32_t tid)
{
    const uint64_t ignored_by_default =
        SIGNAL(SIGCHLD) | SIGNAL(SIGCONT) | SIGNAL(SIGURG) | SIGNAL(SIGWINCH);
    struct ha_small_file file;
    ha_str status = ha_read_small_file(&file, "/proc/%u/status", tid);
    return (struct signals){signal_set(status, "\nSigPnd:") | signal_set(status, "\nShdPnd:"),
                            signal_set(status, "\nSigBlk:"),
                            signal_set(status, "\nSigIgn:") |
                                (ignored_by_default & ~signal_set(status, "\nSigCgt:"))};
}

static void block_ignored_signals(struct ha_call_guard *guard, uint32_t tid,
                                  uint64_t handler_changes)
{
    if (guard->ignored_as_of != handler_changes)
        guard->ignored = signals_of(tid).ignored;
    guard->ignored_as_of = handler_changes;
    if (ptrace(PTRACE_GETSIGMASK, tid, sizeof guard->own_mask, &guard->own_mask))
        return;
    uint64_t mask = guard->own_mask | guard->ignored;
    guard->is_masked =
        mask != guard->own_mask && ptrace(PTRACE_SETSIGMASK, tid, sizeof mask, &mask) == 0;
}

void ha_guard_enter(struct ha_call_guard *guard, uint32_t tid, const struct ha_system_call *call,
                    bool stop_is_pending, uint64_t handler_changes)
{
    guard->call = *call;
    guard->in_call = true;
    guard->is_repeating = false;
    /*
     * The thread counts as signalled until it is back in its own code, so it is sent there first.
     */
    guard->is_spoiled = stop_is_pending && ha_call_can_be_cut(call);
    guard->risk = guard->is_spoiled ? HA_CALL_RESTARTS : ha_risk_of_call(tid, call);
    if (guard->is_spoiled)
        ha_ptrace_spoil_call(tid, call);
    else if (guard->risk >= HA_CALL_TIMED)
        block_ignored_signals(guard, tid, handler_changes);
}

/* Whether it was tracing alone that made the call fail with EINTR. */
static bool was_woken_by_tracing(uint32_t tid, bool stop_is_pending)
{
    struct signals signals = signals_of(tid);
    uint64_t due = signals.pending & ~signals.blocked;
    return !(due & ~signals.ignored) && (due || stop_is_pending);
}

void ha_guard_leave(struct ha_call_guard *guard, uint32_t tid, int64_t result, bool stop_is_pending)
{
    if (guard->is_masked)
        ptrace(PTRACE_SETSIGMASK, tid, sizeof guard->own_mask, &guard->own_mask);
    bool has_failed = guard->in_call && result == -EINTR && guard->risk >= HA_CALL_FAILS;
    guard->is_repeating =
        guard->is_spoiled || (has_failed && was_woken_by_tracing(tid, stop_is_pending));
    if (guard->is_repeating)
        ha_ptrace_repeat_call(tid, &guard->call);
    guard->in_call = guard->is_spoiled = guard->is_masked = false;
}

void ha_guard_catch_up(uint32_t tid)
{
    struct ha_system_call call;
    if (ha_ptrace_interrupted_call(tid, &call) && ha_risk_of_call(tid, &call) >= HA_CALL_FAILS &&
        was_woken_by_tracing(tid, true))
        ha_ptrace_repeat_call(tid, &call);
}
