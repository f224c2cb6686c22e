/* What the samplers share. */
#include "sampler/sampler.h"

#include "sampler/clock.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

ha_error *ha_start_sampler_thread(pthread_t *thread, void *(*run)(void *), void *self)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    /* A tracer gets one for every stop; blocking it here would wake another thread instead. */
    sigdelset(&blocked, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(thread, NULL, run, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure ? ha_fail_errno(failure, "cannot start the sampler's thread") : NULL;
}

/* Since Linux 6.12, a thread that asks for short turns may cut those of others short. */
void ha_be_punctual(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t turn, deadline, period;
    } schedule = {0};
    prctl(PR_SET_TIMERSLACK, HA_MICROSECOND);
    setpriority(PRIO_PROCESS, (id_t)gettid(), PRIO_MIN); /* few may */
    if (syscall(SYS_sched_getattr, 0, &schedule, sizeof schedule, 0) ||
        schedule.policy != SCHED_OTHER)
        return;
    schedule.turn = 100 * HA_MICROSECOND;
    syscall(SYS_sched_setattr, 0, &schedule, 0);
}
