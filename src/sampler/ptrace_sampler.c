/*
 * Samples by stopping running threads for a moment. A stop would cut a system call short, so every
 * call is followed, and a thread is stopped only between two. One thread of ours is the tracer;
 * when it ends, however that comes about, the kernel lets every traced thread go on.
 */
#include "base/parallel.h"
#include "sampler/clock.h"
#include "sampler/events.h"
#include "sampler/metronome.h"
#include "sampler/procfs.h"
#include "sampler/sampler.h"
#include "sampler/stops.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

/* Another call often follows at once, and waking a processor that has gone idle takes longer. */
#define SPIN_TIME (50 * HA_MICROSECOND)

enum { MAX_FREQUENCY = 1999 };
enum {
    TRACE_OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                    PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD
};

struct ptrace_sampler {
    struct ha_sampler_target target;
    struct ha_tracer tracer;
    unsigned frequency;
    int metronome;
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
    for (size_t known = 0; known < sampler->tracer.tracees.threads.count;) {
        known = sampler->tracer.tracees.threads.count;
        HA_AUTO_FREE ha_id_list threads = {0};
        TRY(ha_list_threads(sampler->target.pid, &threads));
        ha_vec_each (tid, &threads)
            if (!ha_tracees_find(&sampler->tracer.tracees, *tid) &&
                ptrace(PTRACE_SEIZE, *tid, NULL, (long)TRACE_OPTIONS) == 0)
                TRY(ha_tracees_add(&sampler->tracer.tracees, *tid, true));
    }
    return NULL;
}

static ha_error *attach(struct ptrace_sampler *sampler)
{
    const struct ha_sampler_target *target = &sampler->target;
    if (ptrace(PTRACE_SEIZE, target->pid, NULL, (long)TRACE_OPTIONS))
        return refusal(errno, target->pid);
    TRY(ha_tracees_add(&sampler->tracer.tracees, target->pid, false));
    TRY(ha_metronome_start(sampler->tracer.tracees.period, &sampler->metronome));
    struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .freq = true,
                                    .sample_freq = sampler->frequency,
                                    .exclude_kernel = true};
    ha_stream_add_event(target->stream, 0, clock, "cpu-clock");
    /* The call in which it waits starts again by itself. */
    if (target->is_waiting)
        return ptrace(PTRACE_INTERRUPT, target->pid, NULL, NULL) ? refusal(errno, target->pid)
                                                                 : NULL;
    sampler->tracer.has_program = true;
    TRY(ha_tracees_exec(&sampler->tracer.tracees, target->pid));
    return seize_other_threads(sampler);
}

/* False if there is nothing left to wait for. */
static bool wait_for_stop(uint64_t spin_until, siginfo_t *info)
{
    for (*info = (siginfo_t){0}; !info->si_pid;) {
        int flags = HA_PEEK_AT_STOPS | (ha_now() < spin_until ? WNOHANG : 0);
        if (waitid(P_ALL, 0, info, flags) && errno != EINTR)
            return false;
    }
    return true;
}

static void serve_stops(struct ptrace_sampler *sampler)
{
    struct ha_tracer *tracer = &sampler->tracer;
    bool may_spin = ha_thread_count(0) > 1;
    uint64_t spin_until = 0, next_tick = 0;
    for (siginfo_t info;
         !sampler->quit && !tracer->has_ended && wait_for_stop(spin_until, &info);) {
        if (info.si_pid != sampler->metronome) {
            ha_tracer_serve(tracer, &info);
            spin_until = may_spin && info.si_status == HA_CALL_STOP ? ha_now() + SPIN_TIME : 0;
        } else if (info.si_code != CLD_TRAPPED) {
            ha_stream_fail(tracer->tracees.stream, ha_fail("the sampler's clock has stopped"));
            return;
        } else {
            /* However long a tick takes, the threads get time to stop and go on. */
            if (ha_now() >= next_tick) {
                ha_tracer_tick(tracer);
                next_tick = ha_now() + tracer->tracees.period / 4;
            }
            ptrace(PTRACE_CONT, sampler->metronome, NULL, NULL);
        }
    }
}

static void *trace(void *self)
{
    struct ptrace_sampler *sampler = self;
    ha_be_punctual();
    bool failed = (sampler->attach_error = attach(sampler)) != NULL;
    sem_post(&sampler->attached);
    if (!failed) {
        serve_stops(sampler);
        sampler->tracer.has_ended = false;
        ha_tracer_wind_down(&sampler->tracer);
    }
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
    sampler->tracer = (struct ha_tracer){
        {target->stream, HA_SECOND / sampler->frequency}, target->pid, .handler_changes = 1};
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
    ha_metronome_strike(sampler->metronome);
    if (sampler->has_thread)
        pthread_join(sampler->thread, NULL);
    ha_metronome_end(sampler->metronome);
    if (sampler->tracer.released)
        ha_warn(
            sampler->target.warnings,
            "a process that uses ptrace itself, or gains privileges, was not sampled from then on");
    sem_destroy(&sampler->attached);
    ha_tracees_deinit(&sampler->tracer.tracees);
    free(sampler);
}

const struct ha_sampler_kind ha_ptrace_sampler = {"ptrace", start, NULL, destroy};
