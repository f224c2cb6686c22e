#include "sampler/probe.h"

#include "sampler/clock.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PERIOD = 50000, ATTEMPTS = 3, TURNS_BETWEEN_LOOKS = 10000 };
#define ATTEMPT_TIME (3 * HA_MILLISECOND)

static bool gets_a_sample(const struct perf_event_mmap_page *page)
{
    for (uint64_t end = ha_thread_time() + ATTEMPT_TIME; ha_thread_time() < end;) {
        for (volatile int turn = 0; turn < TURNS_BETWEEN_LOOKS; turn++) {
        }
        if (__atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE))
            return true;
    }
    return false;
}

static bool fires_on(struct perf_event_attr attr, struct ha_core core)
{
    size_t size = 2 * (size_t)sysconf(_SC_PAGESIZE);
    HA_AUTO_CLOSE int fd = ha_perf_open_on(attr, 0, core);
    void *page = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED)
        return true;
    bool fires = gets_a_sample(page);
    munmap(page, size);
    return fires;
}

bool ha_counter_fires(struct perf_event_attr attr, const ha_core_list *cores)
{
    struct perf_event_attr trial = {.type = attr.type,
                                    .size = sizeof trial,
                                    .config = attr.config,
                                    .sample_period = PERIOD,
                                    .sample_type = PERF_SAMPLE_IP,
                                    .exclude_kernel = attr.exclude_kernel,
                                    .exclude_hv = attr.exclude_hv,
                                    .exclude_guest = attr.exclude_guest,
                                    .precise_ip = attr.precise_ip};
    /* The thread may move to another processor meanwhile. */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct ha_core core = {(uint32_t)sched_getcpu()};
        ha_vec_each (known, cores)
            core = known->cpu == core.cpu ? *known : core;
        if (fires_on(trial, core))
            return true;
    }
    return false;
}
