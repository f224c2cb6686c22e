/* Samples with perf_event_open.  */
#include "sampler/clock.h"
#include "sampler/counters.h"
#include "sampler/drain.h"
#include "sampler/perf_open.h"
#include "sampler/procfs.h"
#include "sampler/survey.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

/* A warning comes if more than one stack in this many is cut. */
enum { NOTABLE_PART = 20 };

struct perf_sampler {
    struct ha_arena arena;
    ha_event_specs events;
    ha_core_list cpus;
    ha_id_list threads;
    struct ha_counters counters;
    struct ha_counted *counted;
    struct ha_warnings *warnings;
    struct ha_ring *rings; /* one for each of `cpus` */
    size_t ring_size;
    bool is_delayed; /* what is counted now does not count */
    struct ha_drain drain;
};

static void flush(void *self)
{
    struct perf_sampler *sampler = self;
    ha_drain_now(&sampler->drain);
    if (sampler->is_delayed && ha_now() >= sampler->drain.reader.stream->begin) {
        sampler->is_delayed = false;
        ha_counters_read(&sampler->counters, 0, sampler->drain.reader.stream, sampler->counted);
    }
}

static ha_error *list_cpus(struct perf_sampler *sampler)
{
    TRY(ha_list_cores(&sampler->cpus));
    NEED(sampler->rings = ha_arena_new(&sampler->arena, struct ha_ring, sampler->cpus.count));
    for (size_t i = 0; i < sampler->cpus.count; i++)
        sampler->rings[i].fd = -1;
    return NULL;
}

/* Takes `fd`, and makes it write to the ring, which the first event of a processor brings. */
static ha_error *connect_event(struct perf_sampler *sampler, int fd, uint32_t event,
                               struct ha_ring *ring)
{
    if (!ha_vec_push(&sampler->counters.sampling, (struct ha_counter){fd, (uint16_t)event})) {
        close(fd);
        return ha_fail_memory();
    }
    uint64_t id;
    if (ioctl(fd, PERF_EVENT_IOC_ID, &id) ||
        (ring->page && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd)))
        return ha_fail_errno(errno, "cannot connect event '%s' to its buffer",
                             sampler->events.items[event].name);
    uint32_t *place = ha_map_place(&sampler->drain.reader.event_of_id, id, 0);
    NEED(place);
    *place = event;
    return ring->page ? NULL : ha_ring_map(ring, fd, sampler->ring_size);
}

/* Leaves out threads that have just ended, and processors that lack the event. */
static ha_error *open_event(struct perf_sampler *sampler, const struct ha_sampler_target *target,
                            uint32_t event)
{
    struct ha_event_spec *spec = &sampler->events.items[event];
    size_t opened_before = sampler->counters.sampling.count;
    int number = ESRCH;
    for (size_t i = 0; i < sampler->cpus.count; i++) {
        ha_vec_each (tid, &sampler->threads) {
            int fd = ha_perf_open_on(spec->attr, *tid, sampler->cpus.items[i]);
            number = errno;
            if (fd >= 0)
                TRY(connect_event(sampler, fd, event, &sampler->rings[i]));
            else if (number == ENOENT || number == ENODEV)
                spec->is_partial = true;
            else if (number != ESRCH)
                return ha_perf_refusal(number, spec, target);
        }
    }
    return sampler->counters.sampling.count > opened_before ? NULL
                                                            : ha_perf_refusal(number, spec, target);
}

static void allow_open_files(size_t count)
{
    enum { FOR_OTHER_USES = 512 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < count + FOR_OTHER_USES) {
        limit.rlim_cur = HA_MIN(limit.rlim_max, limit.rlim_cur + count);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static ha_error *open_events(struct perf_sampler *sampler, const struct ha_sampler_target *target)
{
    TRY(list_cpus(sampler));
    TRY(ha_perf_choose_events(target, &sampler->cpus, &sampler->arena, &sampler->events));
    sampler->ring_size = ha_ring_size(target->options->stacks, sampler->cpus.count);
    for (size_t i = 0; target->options->stacks && i < sampler->events.count; i++)
        ha_ring_ask_for_stack(&sampler->events.items[i].attr,
                              sampler->ring_size / sampler->events.count);
    if (target->is_waiting)
        NEED(ha_vec_push(&sampler->threads, target->pid));
    else
        TRY(ha_list_threads(target->pid, &sampler->threads));
    allow_open_files((sampler->events.count * sampler->cpus.count + 1) * sampler->threads.count);
    for (uint32_t event = 0; event < sampler->events.count; event++)
        TRY(open_event(sampler, target, event));
    ha_vec_each (tid, &sampler->threads)
        TRY(ha_counters_add_clock(&sampler->counters, *tid, target->is_waiting));
    return NULL;
}

/* Starts the events of a process that already runs, and tells what it has done so far. */
static ha_error *catch_up(struct perf_sampler *sampler, const struct ha_sampler_target *target)
{
    uint32_t pid = target->pid;
    uint64_t time = ha_now();
    ha_survey_program(pid, time, target->stream);
    ha_vec_each (tid, &sampler->threads) {
        if (*tid == pid)
            continue;
        ha_stream_add(
            target->stream,
            &(struct ha_notice){
                .kind = HA_NOTICE_FORK, .pid = pid, .tid = *tid, .parent = pid, .time = time});
        ha_survey_name(pid, *tid, &(uint64_t){0}, target->stream);
    }
    ha_counters_switch(&sampler->counters, PERF_EVENT_IOC_ENABLE);
    HA_SCOPED(ha_survey_deinit) struct ha_survey survey;
    ha_survey_init(&survey, pid);
    return ha_survey_mappings(&survey, time + 1, target->stream);
}

static ha_error *start(const struct ha_sampler_target *target, void **self)
{
    struct perf_sampler *sampler = *self = calloc(1, sizeof *sampler);
    NEED(sampler);
    ha_drain_init(&sampler->drain, target->stream);
    sampler->counted = target->counted;
    sampler->warnings = target->warnings;
    TRY(open_events(sampler, target));
    sampler->is_delayed = target->options->delay > 0;
    sampler->drain.reader.losses_are_counted =
        sampler->events.items[0].attr.read_format & HA_READ_LOST;
    sampler->drain.live_threads = (int)sampler->threads.count;
    TRY(ha_drain_start(&sampler->drain, sampler->rings, sampler->cpus.count));
    ha_vec_each (event, &sampler->events)
        ha_stream_add_event(target->stream, (uint16_t)(event - sampler->events.items), event->attr,
                            event->name);
    if (!target->is_waiting)
        ha_stream_fail(target->stream, catch_up(sampler, target));
    return NULL;
}

/* Only hardware has too few counters, and an event that some cores lack is not waiting for one. */
static void find_multiplexing(const struct perf_sampler *sampler, struct ha_counted *counted)
{
    for (size_t i = 0; i < sampler->events.count; i++) {
        const struct ha_event_spec *event = &sampler->events.items[i];
        bool may_wait = event->attr.type != PERF_TYPE_SOFTWARE &&
                        event->attr.type != PERF_TYPE_TRACEPOINT && !event->is_partial &&
                        counted->cpu_time;
        counted->on_counter[i] =
            may_wait ? HA_MIN(counted->on_counter[i] / (double)counted->cpu_time, 1) : 0;
    }
}

static void stop(struct perf_sampler *sampler)
{
    ha_counters_switch(&sampler->counters, PERF_EVENT_IOC_DISABLE);
    ha_drain_stop(&sampler->drain);
    ha_counters_read(&sampler->counters, ha_now(), sampler->drain.reader.stream, sampler->counted);
    find_multiplexing(sampler, sampler->counted);
    const struct ha_unwinder *unwinder = &sampler->drain.reader.unwinder;
    if (unwinder->cut_walks > unwinder->walks / NOTABLE_PART)
        ha_warn(sampler->warnings,
                "many stacks are cut short at %u KiB, so their outer callers are missing; build "
                "with -fno-omit-frame-pointer, or use --sampler ptrace, which reads them whole",
                sampler->events.items[0].attr.sample_stack_user >> 10);
}

static void destroy(void *self)
{
    struct perf_sampler *sampler = self;
    if (!sampler)
        return;
    if (sampler->drain.has_thread)
        stop(sampler);
    for (size_t i = 0; sampler->rings && i < sampler->cpus.count; i++)
        ha_ring_unmap(&sampler->rings[i]);
    ha_counters_deinit(&sampler->counters);
    ha_drain_deinit(&sampler->drain);
    ha_vec_free(&sampler->threads);
    ha_vec_free(&sampler->cpus);
    ha_vec_free(&sampler->events);
    ha_arena_deinit(&sampler->arena);
    free(sampler);
}

const struct ha_sampler_kind ha_perf_sampler = {"perf", start, flush, destroy};
