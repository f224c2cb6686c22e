#include "sampler/stops.h"

#include "sampler/clock.h"
#include "sampler/procfs.h"

#include <sys/ptrace.h>

#define LAST_STOPS_TIME (200 * HA_MILLISECOND)
#define POLL_TIME (20 * HA_MICROSECOND)

/* A thread that has slept for a while is looked at less often: a few such on each tick. */
enum {
    WATCH_TICKS = 32,
    SHORTEST_IDLE_STRIDE = 8,
    IDLE_LOOKS_PER_TICK = 4,
    BUSY_LOOKS_PER_TICK = 32
};

static void keep_failure(struct ha_tracer *tracer, ha_error *error)
{
    if (error)
        ha_stream_fail(tracer->tracees.stream, error);
}

static void interrupt(struct ha_tracee *thread)
{
    thread->interrupted =
        thread->interrupted || ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL) == 0;
}

/* It is in a system call, or is not followed yet. */
static void look_at_idle(struct ha_tracer *tracer, struct ha_tracee *thread)
{
    bool is_running = ha_thread_state(thread->pid, thread->tid) == 'R';
    thread->watch_ticks = is_running ? WATCH_TICKS : HA_MAX(thread->watch_ticks, 1) - 1;
    if (is_running && thread->is_followed)
        keep_failure(tracer, ha_tracees_sample(&tracer->tracees, thread, thread->at_call));
    else if (is_running && ha_may_stop_unfollowed(thread->pid, thread->tid, &thread->recent))
        interrupt(thread);
}

void ha_tracer_tick(struct ha_tracer *tracer)
{
    size_t count = tracer->has_program ? tracer->tracees.threads.count : 0, busy_looks = 0;
    size_t stride = SHORTEST_IDLE_STRIDE + count / IDLE_LOOKS_PER_TICK, tick = tracer->ticks++;
    for (size_t i = 0; i < count; i++) {
        size_t index = (tick * BUSY_LOOKS_PER_TICK + i) % count;
        struct ha_tracee *thread = &tracer->tracees.threads.items[index];
        if (thread->interrupted || thread->guard.is_repeating)
            continue;
        if (!thread->is_followed || thread->guard.in_call) {
            if ((tick + index) % stride == 0 ||
                (thread->watch_ticks && busy_looks++ < BUSY_LOOKS_PER_TICK))
                look_at_idle(tracer, thread);
        } else if (busy_looks++ < BUSY_LOOKS_PER_TICK && ha_tracee_has_run(thread)) {
            interrupt(thread);
        }
    }
}

/* Serves the threads that `is_awaited` chooses, until there is none or the time is over. */
static void serve_awaited(struct ha_tracer *tracer, bool (*is_awaited)(const struct ha_tracee *),
                          uint32_t except)
{
    bool awaits = true;
    for (uint64_t end = ha_now() + LAST_STOPS_TIME;
         awaits && !tracer->has_ended && ha_now() < end;) {
        awaits = false;
        for (size_t i = 0; i < tracer->tracees.threads.count; i++) {
            const struct ha_tracee *thread = &tracer->tracees.threads.items[i];
            siginfo_t info = {0};
            if (thread->tid == except || !is_awaited(thread))
                continue;
            awaits = true;
            if (waitid(P_PID, thread->tid, &info, HA_PEEK_AT_STOPS | WNOHANG) == 0 && info.si_pid)
                ha_tracer_serve(tracer, &info);
        }
        if (awaits)
            ha_sleep(POLL_TIME);
    }
}

static bool is_leaving(const struct ha_tracee *thread)
{
    return thread->is_leaving;
}

/* Lets go of the process that has the thread `tid`, while `caller` waits. */
static void release(struct ha_tracer *tracer, uint32_t tid, uint32_t caller)
{
    const struct ha_tracee *named = ha_tracees_find(&tracer->tracees, tid);
    if (!named || named->is_leaving)
        return;
    uint32_t pid = named->pid;
    tracer->released++;
    keep_failure(tracer, ha_tracees_survey(&tracer->tracees, pid));
    ha_vec_each (thread, &tracer->tracees.threads) {
        thread->is_leaving |= thread->pid == pid;
        if (thread->pid == pid && thread->tid != caller)
            interrupt(thread);
    }
    serve_awaited(tracer, is_leaving, caller);
}

static bool would_notice(const struct ha_tracee *thread)
{
    return thread->interrupted || ha_guard_is_busy(&thread->guard);
}

void ha_tracer_wind_down(struct ha_tracer *tracer)
{
    ha_vec_each (thread, &tracer->tracees.threads) {
        ha_tracees_settle(&tracer->tracees, thread);
        thread->is_leaving = true;
        if (thread->guard.is_masked && thread->guard.risk != HA_CALL_PARTIAL)
            interrupt(thread);
    }
    serve_awaited(tracer, would_notice, 0);
}

static void note_call(struct ha_tracer *tracer, struct ha_tracee *thread, bool was_interrupted)
{
    struct ha_call_stop stop;
    uint32_t tid = thread->tid;
    if (!ha_ptrace_call_stop(tid, &stop))
        return;
    if (!stop.is_entry) {
        tracer->handler_changes += ha_call_changes_handlers(&thread->guard.call);
        ha_guard_leave(&thread->guard, tid, stop.result, was_interrupted);
        return;
    }
    thread->at_call = (struct ha_thread_position){stop.pc};
    thread->watch_ticks = HA_MAX(thread->watch_ticks, 2);
    if (tracer->tracees.stream->stacks)
        ha_ptrace_position(tid, &thread->at_call);
    if (was_interrupted || !thread->is_leaving)
        ha_guard_enter(&thread->guard, tid, &stop.call, was_interrupted, tracer->handler_changes);
    release(tracer, ha_call_needs_untraced(tid, &stop.call), tid);
}

static ha_error *note_exec(struct ha_tracer *tracer, uint32_t pid)
{
    /* The thread that called exec takes over the id of the first one. */
    unsigned long former_tid = pid;
    ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former_tid);
    if (former_tid != pid)
        ha_tracees_remove(&tracer->tracees, (uint32_t)former_tid);
    struct ha_tracee *thread = ha_tracees_find(&tracer->tracees, pid);
    if (thread)
        thread->guard = (struct ha_call_guard){0};
    tracer->has_program = true;
    return ha_tracees_exec(&tracer->tracees, pid);
}

/* One that is still where its last call returned has not run since, and tells nothing. */
static ha_error *note_interrupt(struct ha_tracer *tracer, struct ha_tracee *thread)
{
    struct ha_thread_position position;
    if (!tracer->has_program || !ha_ptrace_position(thread->tid, &position) ||
        position.pc == thread->at_call.pc)
        return NULL;
    return ha_tracees_sample(&tracer->tracees, thread, position);
}

static ha_error *note_birth(struct ha_tracer *tracer, uint32_t tid)
{
    TRY(ha_tracees_add(&tracer->tracees, tid, true));
    struct ha_tracee *thread = ha_tracees_find(&tracer->tracees, tid);
    const struct ha_tracee *first = ha_tracees_find(&tracer->tracees, thread->pid);
    thread->is_followed = true;
    thread->is_leaving = !first || first->is_leaving;
    return NULL;
}

/* `event` is 0 at a system call, and when the thread is about to get a signal. */
static ha_error *note_stop(struct ha_tracer *tracer, uint32_t tid, int event, int signal)
{
    struct ha_tracee *thread = ha_tracees_find(&tracer->tracees, tid);
    if (!thread)
        return note_birth(tracer, tid);
    bool was_interrupted = thread->interrupted;
    if (!thread->is_followed && (!event || event == PTRACE_EVENT_STOP))
        ha_guard_catch_up(tid);
    thread->interrupted = false;
    thread->is_followed = true;
    if (!event && signal != HA_CALL_STOP)
        thread->guard.is_repeating = false; /* the signal's handler may never return */
    if (event == PTRACE_EVENT_EXEC)
        return note_exec(tracer, tid);
    if (event == PTRACE_EVENT_EXIT && tracer->has_program) {
        ha_tracees_settle(&tracer->tracees, thread);
        return tid == thread->pid ? ha_tracees_survey(&tracer->tracees, tid) : NULL;
    }
    if (!event && signal == HA_CALL_STOP)
        note_call(tracer, thread, was_interrupted);
    else if (was_interrupted && (!event || event == PTRACE_EVENT_STOP))
        return note_interrupt(tracer, thread);
    return NULL;
}

static void resume(struct ha_tracer *tracer, uint32_t tid, int event, int signal)
{
    struct ha_tracee *thread = ha_tracees_find(&tracer->tracees, tid);
    long delivered = event || signal == HA_CALL_STOP ? 0 : signal;
    if (thread && thread->is_leaving && !ha_guard_is_busy(&thread->guard)) {
        ha_tracees_settle(&tracer->tracees, thread);
        ha_tracees_forget(&tracer->tracees, tid);
        ptrace(PTRACE_DETACH, tid, NULL, delivered);
    } else {
        bool job_is_stopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
        ptrace(job_is_stopped ? PTRACE_LISTEN : PTRACE_SYSCALL, tid, NULL, delivered);
    }
}

void ha_tracer_serve(struct ha_tracer *tracer, const siginfo_t *info)
{
    const int collecting = WNOHANG | __WALL | __WNOTHREAD;
    uint32_t tid = (uint32_t)info->si_pid;
    if (info->si_code == CLD_TRAPPED) {
        int event = info->si_status >> 8, signal = info->si_status & 0xff;
        /* A thread whose id exec has changed takes no requests until its stop is collected. */
        if (event == PTRACE_EVENT_EXEC)
            waitid(P_PID, tid, &(siginfo_t){0}, collecting | WSTOPPED);
        keep_failure(tracer, note_stop(tracer, tid, event, signal));
        resume(tracer, tid, event, signal);
        return;
    }
    ha_tracees_remove(&tracer->tracees, tid);
    if (tid == tracer->target)
        tracer->has_ended = true;
    else
        waitid(P_PID, tid, &(siginfo_t){0}, collecting | WEXITED);
}
