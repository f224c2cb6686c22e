/*
 * Samples by stopping running threads for a moment. One thread of ours is the tracer; when it ends,
 * however that comes about, the kernel lets every traced thread go on.
 */
#include "sampler/clock.h"
#include "sampler/events.h"
#include "sampler/procfs.h"
#include "sampler/sampler.h"
#include "sampler/tracees.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

/* Stops are polled for, since only a signal handler could cut a blocking wait short. */
#define SHORTEST_PAUSE (15 * HA_MICROSECOND)
#define LONGEST_PAUSE HA_MILLISECOND
#define LAST_STOPS_TIME (100 * HA_MILLISECOND)

enum { MAX_FREQUENCY = 1999 };
/* A thread that has slept for a while is looked at less often: a few such on each tick. */
enum { WATCH_TICKS = 32, SHORTEST_IDLE_STRIDE = 8, IDLE_LOOKS_PER_TICK = 4 };
enum {
    TRACE_OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                    PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT
};

struct ptrace_sampler {
    struct ha_sampler_target target;
    struct ha_tracees tracees;
    unsigned frequency;
    size_t ticks;
    bool has_program; /* a waiting child is still a copy of us, and not worth sampling */
    bool has_ended;
    bool has_thread;
    pthread_t thread;
    sem_t attached;
    ha_error *attach_error;
    atomic_bool quit;
};

static ha_error *refusal(int number, uint32_t pid)
{
    int64_t scope = 0;
    uint32_t tracer = ha_thread_status(pid, "TracerPid:");
    if (tracer)
        return ha_fail("cannot sample with ptrace: process %u is traced by process %u", pid,
                       tracer);
    if (number == EPERM && ha_kernel_setting("yama/ptrace_scope", &scope) && scope > 0)
        return ha_fail("cannot sample process %u with ptrace: kernel.yama.ptrace_scope is %d", pid,
                       (int)scope);
    return ha_fail_errno(number, "cannot sample process %u with ptrace", pid);
}

/* A thread that was not traced yet may have made another, so this looks until it finds none. */
static ha_error *seize_other_threads(struct ptrace_sampler *sampler)
{
    for (size_t known = 0; known < sampler->tracees.threads.count;) {
        known = sampler->tracees.threads.count;
        HA_AUTO_FREE ha_id_list threads = {0};
        TRY(ha_list_threads(sampler->target.pid, &threads));
        ha_vec_each (tid, &threads)
            if (!ha_tracees_find(&sampler->tracees, *tid) &&
                ptrace(PTRACE_SEIZE, *tid, NULL, (long)TRACE_OPTIONS) == 0)
                TRY(ha_tracees_add(&sampler->tracees, *tid, true));
    }
    return NULL;
}

static ha_error *attach(struct ptrace_sampler *sampler)
{
    const struct ha_sampler_target *target = &sampler->target;
    if (ptrace(PTRACE_SEIZE, target->pid, NULL, (long)TRACE_OPTIONS))
        return refusal(errno, target->pid);
    TRY(ha_tracees_add(&sampler->tracees, target->pid, false));
    struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .freq = true,
                                    .sample_freq = sampler->frequency,
                                    .exclude_kernel = true};
    ha_stream_add_event(target->stream, 0, clock, "cpu-clock");
    if (target->is_waiting)
        return NULL;
    sampler->has_program = true;
    TRY(ha_tracees_exec(&sampler->tracees, target->pid));
    return seize_other_threads(sampler);
}

static void interrupt_running_threads(struct ptrace_sampler *sampler)
{
    size_t stride = SHORTEST_IDLE_STRIDE + sampler->tracees.threads.count / IDLE_LOOKS_PER_TICK;
    size_t turn = sampler->ticks++;
    ha_vec_each (thread, &sampler->tracees.threads) {
        bool is_due = turn++ % stride == 0 || thread->watch_ticks;
        if (thread->interrupted || !is_due)
            continue;
        bool is_running = ha_thread_state(thread->pid, thread->tid) == 'R';
        thread->watch_ticks = is_running ? WATCH_TICKS : HA_MAX(thread->watch_ticks, 1) - 1;
        if (is_running)
            thread->interrupted = ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL) == 0;
    }
}

static ha_error *note_exec(struct ptrace_sampler *sampler, uint32_t pid)
{
    /* The thread that called exec takes over the id of the first one. */
    unsigned long former_tid = pid;
    ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former_tid);
    if (former_tid != pid)
        ha_tracees_remove(&sampler->tracees, (uint32_t)former_tid);
    sampler->has_program = true;
    return ha_tracees_exec(&sampler->tracees, pid);
}

/* `event` is 0 when the thread is about to get a signal. */
static ha_error *note_stop(struct ptrace_sampler *sampler, uint32_t tid, int event)
{
    struct ha_tracee *thread = ha_tracees_find(&sampler->tracees, tid);
    if (!thread)
        return ha_tracees_add(&sampler->tracees, tid, true);
    bool wanted = thread->interrupted;
    thread->interrupted = false;
    if (event == PTRACE_EVENT_EXEC)
        return note_exec(sampler, tid);
    if (event == PTRACE_EVENT_EXIT && tid == thread->pid && sampler->has_program)
        return ha_tracees_survey(&sampler->tracees, tid);
    struct ha_thread_position position;
    if (event != 0 && event != PTRACE_EVENT_STOP)
        return NULL;
    if (ha_ptrace_position(tid, &position) && wanted)
        return ha_tracees_sample(&sampler->tracees, thread, position);
    return NULL;
}

static void resume(uint32_t tid, int event, int signal)
{
    bool job_is_stopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    ptrace(job_is_stopped ? PTRACE_LISTEN : PTRACE_CONT, tid, NULL, event ? 0L : (long)signal);
}

/*
 * Deals with one thread that has stopped or ended, if there is one. A stop is only peeked at, so
 * that its signal is still delivered if we are killed meanwhile. The end of the target is left for
 * its parent to collect.
 */
static bool serve_one(struct ptrace_sampler *sampler)
{
    const int flags = WEXITED | WNOHANG | __WALL | __WNOTHREAD;
    siginfo_t info = {0};
    if (waitid(P_ALL, 0, &info, flags | WSTOPPED | WNOWAIT))
        sampler->has_ended = errno == ECHILD;
    uint32_t tid = (uint32_t)info.si_pid;
    if (!tid)
        return false;
    if (info.si_code == CLD_TRAPPED) {
        int event = info.si_status >> 8, signal = info.si_status & 0xff;
        /* A thread whose id exec has changed takes no requests until its stop is collected. */
        if (event == PTRACE_EVENT_EXEC)
            waitid(P_PID, tid, &info, (flags & ~WEXITED) | WSTOPPED);
        ha_stream_fail(sampler->target.stream, note_stop(sampler, tid, event));
        resume(tid, event, signal);
        return true;
    }
    ha_tracees_remove(&sampler->tracees, tid);
    if (tid == sampler->target.pid)
        sampler->has_ended = true;
    else
        waitid(P_PID, tid, &info, flags);
    return true;
}

static bool awaits_stop(const struct ptrace_sampler *sampler)
{
    ha_vec_each (thread, &sampler->tracees.threads)
        if (thread->interrupted)
            return true;
    return false;
}

/* Looks again soon after each stop and while one is expected, and then less and less often. */
static void serve_until(struct ptrace_sampler *sampler, uint64_t end)
{
    uint64_t pause = awaits_stop(sampler) ? SHORTEST_PAUSE : LONGEST_PAUSE;
    for (uint64_t now; !sampler->has_ended && (now = ha_now()) < end;) {
        bool was_awaited = awaits_stop(sampler);
        if (serve_one(sampler)) {
            pause = was_awaited && !awaits_stop(sampler) ? LONGEST_PAUSE : SHORTEST_PAUSE;
        } else if (sampler->quit && !was_awaited) {
            return;
        } else {
            ha_sleep(HA_MIN(pause, end - now));
            pause = HA_MIN(2 * pause, LONGEST_PAUSE);
        }
    }
}

static void *trace(void *self)
{
    struct ptrace_sampler *sampler = self;
    ha_be_punctual();
    bool failed = (sampler->attach_error = attach(sampler)) != NULL;
    sem_post(&sampler->attached);
    uint64_t period = sampler->tracees.period;
    for (uint64_t tick = ha_now(); !failed && !sampler->quit && !sampler->has_ended;) {
        if (sampler->has_program)
            interrupt_running_threads(sampler);
        /* However long that took, the threads get time to stop and go on. */
        tick = HA_MAX(tick + period, ha_now() + period / 2);
        serve_until(sampler, tick);
    }
    if (!failed)
        serve_until(sampler, ha_now() + LAST_STOPS_TIME);
    return NULL;
}

static ha_error *check_events(const ha_options *options)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    HA_AUTO_FREE ha_event_specs events = {0};
    ha_vec_each (list, &options->events)
        TRY(ha_parse_events(*list, &arena, &events));
    ha_vec_each (event, &events)
        if (!ha_event_is_clock(&event->attr) || event->attr.exclude_user)
            return ha_fail("event '%s': the ptrace sampler has only cpu-clock", event->name);
    return NULL;
}

static ha_error *start(const struct ha_sampler_target *target, void **self)
{
    TRY(check_events(target->options));
    struct ptrace_sampler *sampler = *self = calloc(1, sizeof *sampler);
    NEED(sampler);
    sampler->target = *target;
    sampler->frequency = HA_MAX(1, HA_MIN(target->options->frequency, MAX_FREQUENCY));
    sampler->tracees = (struct ha_tracees){target->stream, HA_SECOND / sampler->frequency};
    sem_init(&sampler->attached, 0, 0);
    TRY(ha_start_sampler_thread(&sampler->thread, trace, sampler));
    sampler->has_thread = true;
    TEMP_FAILURE_RETRY(sem_wait(&sampler->attached));
    return sampler->attach_error;
}

static void destroy(void *self)
{
    struct ptrace_sampler *sampler = self;
    if (!sampler)
        return;
    sampler->quit = true;
    if (sampler->has_thread)
        pthread_join(sampler->thread, NULL);
    sem_destroy(&sampler->attached);
    ha_tracees_deinit(&sampler->tracees);
    free(sampler);
}

const struct ha_sampler_kind ha_ptrace_sampler = {"ptrace", start, NULL, destroy};
