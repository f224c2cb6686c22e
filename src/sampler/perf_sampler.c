/* Samples with perf_event_open. A thread of its own empties the rings before they overflow. */
#include "sampler/clock.h"
#include "sampler/perf_open.h"
#include "sampler/perf_ring.h"
#include "sampler/procfs.h"
#include "sampler/survey.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

/* A ring whose own thread has ended cannot be polled, but other threads still write to it. */
enum { DRAIN_MILLISECONDS = 25 };

struct opened_event {
    int fd;
    uint16_t event;
    uint64_t lost; /* samples that were told as lost */
};

struct perf_sampler {
    struct ha_arena arena;
    ha_event_specs events;
    ha_id_list cpus, threads;
    ha_id_list efficiency_cpus; /* of a processor with two kinds of core */
    HA_VEC(struct opened_event) opened;
    struct ha_ring *rings; /* one for each of `cpus` */
    struct pollfd *polled; /* the rings, and then `quit_fd` */
    size_t ring_size;
    int quit_fd;
    bool is_delayed; /* what is lost now does not count */
    bool has_thread;
    pthread_t thread;
    pthread_mutex_t lock; /* of the rings and the reader */
    struct ha_ring_reader reader;
};

static void drain(struct perf_sampler *sampler)
{
    pthread_mutex_lock(&sampler->lock);
    for (size_t i = 0; i < sampler->cpus.count; i++)
        ha_ring_drain(&sampler->rings[i], &sampler->reader);
    pthread_mutex_unlock(&sampler->lock);
}

/* The kernel's own count, unlike its records, is complete and tells the events apart. */
static void tell_losses(struct perf_sampler *sampler, uint64_t time)
{
    ha_vec_each (opened, &sampler->opened) {
        uint64_t values[2];
        if (read(opened->fd, values, sizeof values) != sizeof values || values[1] == opened->lost)
            continue;
        struct ha_notice loss = {HA_NOTICE_LOST, .time = time, .amount = values[1] - opened->lost,
                                 .event = opened->event};
        ha_stream_add(sampler->reader.stream, &loss);
        opened->lost = values[1];
    }
}

static void flush(void *self)
{
    struct perf_sampler *sampler = self;
    drain(sampler);
    if (sampler->is_delayed && ha_now() >= sampler->reader.stream->begin) {
        sampler->is_delayed = false;
        tell_losses(sampler, 0);
    }
}

static void *keep_rings_empty(void *self)
{
    struct perf_sampler *sampler = self;
    size_t count = sampler->cpus.count;
    ha_be_punctual();
    for (size_t i = 0; i <= count; i++)
        sampler->polled[i] =
            (struct pollfd){i < count ? sampler->rings[i].fd : sampler->quit_fd, POLLIN, 0};
    for (int timeout = -1; !sampler->polled[count].revents;) {
        poll(sampler->polled, count + 1, timeout);
        for (size_t i = 0; i < count; i++) {
            if (sampler->polled[i].revents & ~POLLIN) {
                sampler->polled[i].fd = -1;
                timeout = DRAIN_MILLISECONDS;
            }
        }
        drain(sampler);
    }
    return NULL;
}

static ha_error *list_cpus(struct perf_sampler *sampler)
{
    struct ha_small_file file;
    TRY(ha_parse_id_list(ha_read_small_file(&file, HA_PMU_FOLDER "/cpu_atom/cpus"),
                         &sampler->efficiency_cpus));
    TRY(ha_parse_id_list(ha_read_small_file(&file, "/sys/devices/system/cpu/online"),
                         &sampler->cpus));
    if (!sampler->cpus.count)
        for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++)
            NEED(ha_vec_push(&sampler->cpus, (uint32_t)cpu));
    NEED(sampler->rings = ha_arena_new(&sampler->arena, struct ha_ring, sampler->cpus.count));
    NEED(sampler->polled = ha_arena_new(&sampler->arena, struct pollfd, sampler->cpus.count + 1));
    for (size_t i = 0; i < sampler->cpus.count; i++)
        sampler->rings[i].fd = -1;
    return NULL;
}

/* A generic event counts only on performance cores, unless it names the other kind's PMU. */
static struct perf_event_attr attr_for_cpu(const struct perf_sampler *sampler,
                                           struct perf_event_attr attr, uint32_t cpu)
{
    bool generic = attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE;
    uint32_t type;
    ha_vec_each (other, &sampler->efficiency_cpus)
        if (*other == cpu && generic && !(attr.config >> 32) &&
            ha_pmu_type(ha_str_of("cpu_atom"), &type))
            attr.config |= (uint64_t)type << 32;
    return attr;
}

/* Takes `fd`, and makes it write to the ring, which the first event of a processor brings. */
static ha_error *connect_event(struct perf_sampler *sampler, int fd, uint32_t event,
                               struct ha_ring *ring)
{
    if (!ha_vec_push(&sampler->opened, (struct opened_event){fd, (uint16_t)event})) {
        close(fd);
        return ha_fail_memory();
    }
    uint64_t id;
    if (ioctl(fd, PERF_EVENT_IOC_ID, &id) ||
        (ring->page && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd)))
        return ha_fail_errno(errno, "cannot connect event '%s' to its buffer",
                             sampler->events.items[event].name);
    uint32_t *place = ha_map_place(&sampler->reader.event_of_id, id, 0);
    NEED(place);
    *place = event;
    return ring->page ? NULL : ha_ring_map(ring, fd, sampler->ring_size);
}

/* Leaves out threads that have just ended, and processors that lack the event. */
static ha_error *open_event(struct perf_sampler *sampler, const struct ha_sampler_target *target,
                            uint32_t event)
{
    const struct ha_event_spec *spec = &sampler->events.items[event];
    size_t opened_before = sampler->opened.count;
    int number = ESRCH;
    for (size_t i = 0; i < sampler->cpus.count; i++) {
        uint32_t cpu = sampler->cpus.items[i];
        struct perf_event_attr attr = attr_for_cpu(sampler, spec->attr, cpu);
        ha_vec_each (tid, &sampler->threads) {
            int fd = ha_perf_open(&attr, *tid, (int)cpu);
            number = errno;
            if (fd >= 0)
                TRY(connect_event(sampler, fd, event, &sampler->rings[i]));
            else if (number != ESRCH && number != ENOENT && number != ENODEV)
                return ha_perf_refusal(number, spec, target);
        }
    }
    return sampler->opened.count > opened_before ? NULL : ha_perf_refusal(number, spec, target);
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
    TRY(ha_perf_choose_events(target, &sampler->arena, &sampler->events));
    TRY(list_cpus(sampler));
    sampler->ring_size = ha_ring_size(target->options->stacks, sampler->cpus.count);
    ha_vec_each (event, &sampler->events)
        sampler->reader.has_stack_copies =
            target->options->stacks &&
            ha_ring_ask_for_stack(&event->attr, sampler->ring_size / sampler->events.count);
    if (target->is_waiting)
        NEED(ha_vec_push(&sampler->threads, target->pid));
    else
        TRY(ha_list_threads(target->pid, &sampler->threads));
    allow_open_files(sampler->events.count * sampler->cpus.count * sampler->threads.count);
    for (uint32_t event = 0; event < sampler->events.count; event++)
        TRY(open_event(sampler, target, event));
    return NULL;
}

/* Starts the events of a process that already runs, and tells what it has done so far. */
static ha_error *catch_up(struct perf_sampler *sampler, const struct ha_sampler_target *target)
{
    uint32_t pid = target->pid;
    uint64_t time = ha_now();
    ha_survey_program(pid, time, target->stream);
    ha_vec_each (tid, &sampler->threads)
        if (*tid != pid)
            ha_stream_add(
                target->stream,
                &(struct ha_notice){
                    .kind = HA_NOTICE_FORK, .pid = pid, .tid = *tid, .parent = pid, .time = time});
    ha_vec_each (opened, &sampler->opened)
        ioctl(opened->fd, PERF_EVENT_IOC_ENABLE, 0);
    HA_SCOPED(ha_survey_deinit) struct ha_survey survey;
    ha_survey_init(&survey, pid);
    return ha_survey_mappings(&survey, time + 1, target->stream);
}

static ha_error *start(const struct ha_sampler_target *target, void **self)
{
    struct perf_sampler *sampler = *self = calloc(1, sizeof *sampler);
    NEED(sampler);
    pthread_mutex_init(&sampler->lock, NULL);
    sampler->reader.stream = target->stream;
    sampler->quit_fd = eventfd(0, EFD_CLOEXEC);
    if (sampler->quit_fd < 0)
        return ha_fail_errno(errno, "cannot start the sampler");
    TRY(open_events(sampler, target));
    sampler->is_delayed = target->options->delay > 0;
    sampler->reader.losses_are_counted = sampler->events.items[0].attr.read_format;
    TRY(ha_start_sampler_thread(&sampler->thread, keep_rings_empty, sampler));
    sampler->has_thread = true;
    ha_vec_each (event, &sampler->events)
        ha_stream_add_event(target->stream, (uint16_t)(event - sampler->events.items), event->attr,
                            event->name);
    if (!target->is_waiting)
        ha_stream_fail(target->stream, catch_up(sampler, target));
    return NULL;
}

static void stop(struct perf_sampler *sampler)
{
    ha_vec_each (opened, &sampler->opened)
        ioctl(opened->fd, PERF_EVENT_IOC_DISABLE, 0);
    eventfd_write(sampler->quit_fd, 1);
    pthread_join(sampler->thread, NULL);
    tell_losses(sampler, ha_now());
}

static void destroy(void *self)
{
    struct perf_sampler *sampler = self;
    if (!sampler)
        return;
    if (sampler->has_thread)
        stop(sampler);
    for (size_t i = 0; sampler->rings && i < sampler->cpus.count; i++)
        ha_ring_unmap(&sampler->rings[i]);
    ha_vec_each (opened, &sampler->opened)
        close(opened->fd);
    ha_close_at(&sampler->quit_fd);
    pthread_mutex_destroy(&sampler->lock);
    ha_map_deinit(&sampler->reader.event_of_id);
    ha_unwinder_deinit(&sampler->reader.unwinder);
    ha_vec_free(&sampler->opened);
    ha_vec_free(&sampler->efficiency_cpus);
    ha_vec_free(&sampler->threads);
    ha_vec_free(&sampler->cpus);
    ha_vec_free(&sampler->events);
    ha_arena_deinit(&sampler->arena);
    free(sampler);
}

const struct ha_sampler_kind ha_perf_sampler = {"perf", start, flush, destroy};
