#include "sampler/own_session.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SANITIZE_THREAD__
enum { CAN_SHARE_MEMORY = false }; /* it takes every new process for a fork */
#else
enum { CAN_SHARE_MEMORY = true };
#endif

enum { STACK_BYTES = 64 << 10 };

struct job {
    void (*run)(void *self);
    void *self;
    pid_t parent;
    bool is_done;
};

static int enter(void *argument)
{
    struct job *job = argument;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != job->parent || setsid() < 0)
        return 1;
    job->run(job->self);
    job->is_done = true;
    return 0;
}

void ha_run_in_own_session(void (*run)(void *self), void *self)
{
    _Alignas(16) char stack[STACK_BYTES];
    struct job job = {run, self, getpid()};
    pid_t child = CAN_SHARE_MEMORY ? clone(enter, stack + sizeof stack,
                                           CLONE_VM | CLONE_FILES | CLONE_VFORK, &job)
                                   : -1;
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, __WCLONE));
    if (!job.is_done)
        run(self);
}
