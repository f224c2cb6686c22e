#include "base/parallel.h"

#include "base/limits.h"
#include "base/util.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Enough for the demangler's recursion, and small enough for many threads under `ulimit -v`. */
enum { STACK_BYTES = 4 << 20 };

struct job {
    ha_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
};

struct worker {
    struct job *job;
    unsigned number;
    pthread_t thread;
    ha_error *error;
    size_t failed_at;
};

unsigned ha_thread_count(unsigned wanted)
{
    cpu_set_t allowed;
    if (!wanted)
        wanted = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (unsigned)CPU_COUNT(&allowed);
    return HA_MIN(wanted, HA_MAX_THREADS);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct job *job = worker->job;
    for (size_t index; (index = atomic_fetch_add(&job->next, 1)) < job->count;) {
        worker->error = job->task(job->context, worker->number, index);
        if (worker->error) {
            worker->failed_at = index;
            atomic_store(&job->next, job->count);
            break;
        }
    }
    return NULL;
}

/* Starts workers 1 and up; returns how many workers there are, the caller included. */
static unsigned start_workers(struct worker *workers, unsigned wanted, struct job *job)
{
    pthread_attr_t attributes;
    if (wanted < 2 || pthread_attr_init(&attributes))
        return 1;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    unsigned started = 1;
    for (; started < wanted; started++) {
        workers[started] = (struct worker){.job = job, .number = started};
        if (pthread_create(&workers[started].thread, &attributes, work, &workers[started]))
            break;
    }
    pthread_attr_destroy(&attributes);
    return started;
}

ha_error *ha_parallel_for(unsigned threads, size_t count, ha_task *task, void *context)
{
    struct job job = {task, context, count, 0};
    struct worker workers[HA_MAX_THREADS];
    workers[0] = (struct worker){.job = &job};
    threads = HA_MIN(threads, HA_MAX_THREADS);
    unsigned started = start_workers(workers, (unsigned)HA_MIN(threads, count), &job);
    work(&workers[0]);

    struct worker *first = &workers[0];
    for (struct worker *other = workers + 1; other < workers + started; other++) {
        pthread_join(other->thread, NULL);
        if (other->error && (!first->error || other->failed_at < first->failed_at)) {
            ha_error_destroy(first->error);
            first = other;
        } else {
            ha_error_destroy(other->error);
        }
    }
    return first->error;
}
