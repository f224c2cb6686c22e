/* What the samplers share. */
#include "record/sampler.h"

#include <signal.h>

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
