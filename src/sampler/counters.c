#include "sampler/counters.h"

#include <sys/ioctl.h>
#include <unistd.h>

void ha_counters_deinit(struct ha_counters *counters)
{
    ha_vec_each (counter, &counters->sampling)
        close(counter->fd);
    ha_vec_each (fd, &counters->clocks)
        close(*fd);
    ha_vec_free(&counters->sampling);
    ha_vec_free(&counters->clocks);
}

ha_error *ha_counters_add_clock(struct ha_counters *counters, uint32_t tid, bool from_exec)
{
    /* A clock that only counts includes the kernel's time whatever it is told. */
    struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof clock,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .disabled = true,
                                    .inherit = true,
                                    .enable_on_exec = from_exec,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
    NEED(ha_vec_reserve(&counters->clocks, counters->clocks.count + 1));
    int fd = ha_perf_open(&clock, tid, -1);
    if (fd >= 0)
        counters->clocks.items[counters->clocks.count++] = fd;
    return NULL;
}

void ha_counters_switch(const struct ha_counters *counters, unsigned long request)
{
    ha_vec_each (counter, &counters->sampling)
        ioctl(counter->fd, request, 0);
    ha_vec_each (fd, &counters->clocks)
        ioctl(*fd, request, 0);
}

void ha_counters_read(struct ha_counters *counters, uint64_t time, struct ha_stream *stream,
                      struct ha_counted *counted)
{
    *counted = (struct ha_counted){0};
    ha_vec_each (fd, &counters->clocks) {
        uint64_t nanoseconds;
        counted->cpu_time += read(*fd, &nanoseconds, sizeof nanoseconds) > 0 ? nanoseconds : 0;
    }
    counted->cpu_time -= HA_MIN(counters->cpu_time, counted->cpu_time);
    counters->cpu_time += counted->cpu_time;
    /* The count of losses, unlike the records of them, is complete and tells the events apart. */
    ha_vec_each (counter, &counters->sampling) {
        struct {
            uint64_t value, enabled, running, lost;
        } now = {0};
        if (read(counter->fd, &now, sizeof now) <= 0)
            continue;
        counted->on_counter[counter->event] += (double)(now.running - counter->running);
        if (now.lost > counter->lost)
            ha_stream_add(stream, &(struct ha_notice){HA_NOTICE_LOST, .time = time,
                                                      .amount = now.lost - counter->lost,
                                                      .event = counter->event});
        counter->running = now.running;
        counter->lost = now.lost;
    }
}
