#include "sampler/metronome.h"

#include "sampler/clock.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void beat(uint64_t period)
{
    struct timeval step = {(time_t)(period / HA_SECOND),
                           (suseconds_t)(period % HA_SECOND / HA_MICROSECOND)};
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, SIGALRM);
    prctl(PR_SET_NAME, "sample-clock");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    closefrom(0);
    setpgid(0, 0);
    signal(SIGALRM, SIG_DFL);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) ||
        setitimer(ITIMER_REAL, &(struct itimerval){step, step}, NULL))
        _exit(1);
    for (;;)
        sigsuspend(&others);
}

ha_error *ha_metronome_start(uint64_t period, int *pid)
{
    if ((*pid = fork()) == 0)
        beat(period);
    return *pid < 0 ? ha_fail_errno(errno, "cannot start the sampler's clock") : NULL;
}

void ha_metronome_strike(int pid)
{
    if (pid > 0)
        kill(pid, SIGALRM);
}

void ha_metronome_end(int pid)
{
    if (pid <= 0)
        return;
    kill(pid, SIGKILL);
    for (int status; waitpid(pid, &status, __WALL) > 0 && WIFSTOPPED(status);) {
    }
}
