/* Finds the form of each event that this kernel, processor and user are good for. */
#include "sampler/perf_open.h"

#include "sampler/counters.h"
#include "sampler/encode.h"
#include "sampler/probe.h"
#include "sampler/procfs.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>

/* What an older kernel or a simpler processor may refuse, the least missed first. */
enum { WITHOUT_GUEST_FILTER = 1, WITHOUT_LOSS_COUNT = 2, WITHOUT_BUILD_IDS = 4, WAYS_TO_ASK = 8 };

static void limit_frequency(struct perf_event_attr *attr, struct ha_warnings *warnings)
{
    int64_t limit;
    if (!attr->freq || !ha_kernel_setting("perf_event_max_sample_rate", &limit) ||
        attr->sample_freq <= (uint64_t)limit)
        return;
    attr->sample_freq = (uint64_t)limit;
    ha_warn(warnings, "sampling at %lld Hz, the most that kernel.perf_event_max_sample_rate allows",
            (long long)limit);
}

/* A precise sample has its address from the counter, but its other registers from later. */
static void keep_registers_together(struct ha_event_spec *event, struct ha_warnings *warnings)
{
    if (event->attr.precise_ip && !event->most_precise)
        ha_warn(warnings,
                "event '%s' is sampled without its precision, which would make stacks wrong; leave "
                "out -g to keep it",
                event->name);
    event->attr.precise_ip = 0;
}

/* The first event also brings the notices of mappings, programs and threads. */
static void complete(struct ha_event_spec *event, const struct ha_sampler_target *target,
                     bool is_first)
{
    struct perf_event_attr *attr = &event->attr;
    if (target->options->stacks)
        keep_registers_together(event, target->warnings);
    attr->size = sizeof *attr;
    if (!attr->sample_period) {
        attr->freq = true;
        attr->sample_freq = target->options->frequency;
    }
    limit_frequency(attr, target->warnings);
    attr->sample_type = ha_sample_type(target->options->stacks);
    attr->exclude_callchain_kernel = attr->exclude_kernel;
    attr->read_format =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | HA_READ_LOST;
    attr->inherit = attr->disabled = attr->sample_id_all = attr->use_clockid = true;
    attr->clockid = CLOCK_MONOTONIC;
    attr->enable_on_exec = target->is_waiting;
    attr->mmap = attr->mmap2 = attr->build_id = is_first;
    attr->comm = attr->comm_exec = attr->task = is_first;
}

static bool is_denial(int number)
{
    return number == EACCES || number == EPERM;
}

static struct perf_event_attr ask_for_less(struct perf_event_attr attr, unsigned without)
{
    attr.exclude_guest &= !(without & WITHOUT_GUEST_FILTER);
    attr.read_format &= without & WITHOUT_LOSS_COUNT ? ~(uint64_t)HA_READ_LOST : UINT64_MAX;
    attr.build_id &= !(without & WITHOUT_BUILD_IDS);
    return attr;
}

/* Gives 0 and leaves the event as it was accepted, or gives an errno value. */
static int try_precision(struct ha_event_spec *event, uint32_t tid)
{
    struct perf_event_attr wanted = event->attr;
    for (unsigned without = 0;;) {
        struct perf_event_attr attr = ask_for_less(wanted, without);
        HA_AUTO_CLOSE int fd = ha_perf_open(&attr, tid, -1);
        if (fd >= 0) {
            event->attr = attr;
            return 0;
        }
        int number = errno;
        if (is_denial(number) && !event->chose_levels && !wanted.exclude_kernel) {
            wanted.exclude_kernel = wanted.exclude_callchain_kernel = wanted.exclude_hv = true;
            without = 0;
        } else if ((number != EINVAL && number != EOPNOTSUPP) || ++without == WAYS_TO_ASK) {
            return number;
        }
    }
}

static int negotiate(struct ha_event_spec *event, uint32_t tid)
{
    int number = try_precision(event, tid);
    while (number && event->most_precise && event->attr.precise_ip) {
        event->attr.precise_ip--;
        number = try_precision(event, tid);
    }
    return number;
}

/* The first thread of a process may end before the others. */
static ha_error *find_live_thread(uint32_t pid, uint32_t *tid)
{
    *tid = pid;
    if (ha_thread_state(pid, pid) != 'Z')
        return NULL;
    HA_AUTO_FREE ha_id_list threads = {0};
    TRY(ha_list_threads(pid, &threads));
    *tid = threads.count > 1 ? threads.items[1] : pid;
    return NULL;
}

/* A counter may fire only with less precision, or not at all. */
static bool find_working_form(struct ha_event_spec *event, uint32_t tid, const ha_core_list *cores)
{
    for (struct ha_event_spec tried = *event; negotiate(&tried, tid) == 0;) {
        if (ha_counter_fires(tried.attr, cores)) {
            *event = tried;
            return true;
        }
        if (!tried.attr.precise_ip)
            break;
        tried = *event;
        tried.attr.precise_ip = 0;
    }
    return false;
}

static ha_error *choose_default(const struct ha_sampler_target *target, uint32_t tid,
                                const ha_core_list *cores, struct ha_arena *arena,
                                ha_event_specs *events)
{
    TRY(ha_parse_events("cycles/name=cycles/P,cpu-clock", arena, events));
    ha_vec_each (event, events)
        complete(event, target, true);
    events->count = 1;
    if (find_working_form(events->items, tid, cores))
        return NULL;
    events->items[0] = events->items[1];
    int number = negotiate(events->items, tid);
    return number ? ha_perf_refusal(number, events->items, target) : NULL;
}

ha_error *ha_perf_choose_events(const struct ha_sampler_target *target, const ha_core_list *cores,
                                struct ha_arena *arena, ha_event_specs *events)
{
    uint32_t tid;
    TRY(find_live_thread(target->pid, &tid));
    ha_vec_each (list, &target->options->events)
        TRY(ha_parse_events(*list, arena, events));
    if (!events->count)
        return choose_default(target, tid, cores, arena, events);
    ha_vec_each (event, events) {
        complete(event, target, event == events->items);
        int number = negotiate(event, tid);
        if (number)
            return ha_perf_refusal(number, event, target);
    }
    return NULL;
}

static ha_error *explain_denial(int number, const struct ha_event_spec *event,
                                const struct ha_sampler_target *target)
{
    int64_t level = 0;
    ha_kernel_setting("perf_event_paranoid", &level);
    /* Only a filter refuses a call without a description before it finds the fault. */
    bool filtered = ha_thread_status((uint32_t)getpid(), "Seccomp:") &&
                    syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0) < 0 && errno != EFAULT;
    if (filtered && (number != EACCES || level <= 2))
        return ha_fail("a seccomp filter forbids perf_event_open; in a container, allow it with "
                       "--cap-add PERFMON or another seccomp profile");
    if (number == ENOSYS)
        return ha_fail("this kernel has no perf_event_open; use one with CONFIG_PERF_EVENTS");
    if (level > 2)
        return ha_fail("kernel.perf_event_paranoid is %lld, which forbids perf_event_open; allow "
                       "it with `sudo sysctl kernel.perf_event_paranoid=2`",
                       (long long)level);
    if (event->chose_levels && !event->attr.exclude_kernel && level > 1)
        return ha_fail("event '%s': kernel.perf_event_paranoid is %lld, which forbids sampling the "
                       "kernel; allow it with `sudo sysctl kernel.perf_event_paranoid=1`",
                       event->name, (long long)level);
    if (!target->is_waiting)
        return ha_fail("no permission to sample process %u; run hotasm as its user or as root",
                       target->pid);
    return ha_fail_errno(number, "a security policy such as SELinux forbids perf_event_open");
}

ha_error *ha_perf_refusal(int number, const struct ha_event_spec *event,
                          const struct ha_sampler_target *target)
{
    if (is_denial(number) || number == ENOSYS)
        return explain_denial(number, event, target);
    switch (number) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return ha_fail("event '%s': this machine cannot sample it; virtual machines often have no "
                       "hardware counters, and cpu-clock needs none",
                       event->name);
    case ESRCH:
        return ha_fail("process %u has ended", target->pid);
    case EMFILE:
        return ha_fail("too many open files, since each event needs one for each thread and "
                       "processor; raise the limit with `ulimit -n`");
    case EBUSY:
        return ha_fail("event '%s': another program holds the counters", event->name);
    default:
        return ha_fail_errno(number, "event '%s': perf_event_open refuses it", event->name);
    }
}
