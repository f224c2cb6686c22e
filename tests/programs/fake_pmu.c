/*
 * Preloaded, it stands in for hardware counters by answering with the timer. $FAKE_PMU chooses:
 *   dead    counters open, but never fire
 *   hybrid  processor 0 is of one kind, and the others of a second that is less precise
 *   amd     a precise event must not exclude guests
 *   shared  an event gets a counter for half of the time
 * Each hardware event that is opened for a processor gets a line in the file $FAKE_PMU_LOG.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CORE = 4, LOW_POWER = 11, MOST_FILES = 4096 };

static bool is_hardware[MOST_FILES];

static bool is(const char *kind)
{
    const char *chosen = getenv("FAKE_PMU");
    return chosen && strcmp(chosen, kind) == 0;
}

/* 0, or the errno value with which such a kernel would refuse. */
static int refusal(const struct perf_event_attr *attr, int cpu)
{
    uint64_t kind = attr->config >> 32 ? attr->config >> 32 : CORE;
    if (is("amd") && attr->precise_ip && (attr->exclude_guest || attr->precise_ip > 2))
        return EINVAL;
    if (is("hybrid") && cpu >= 0 && kind != (cpu ? LOW_POWER : CORE))
        return ENOENT;
    return is("hybrid") && cpu > 0 && attr->precise_ip > 1 ? EOPNOTSUPP : 0;
}

static void log_event(const struct perf_event_attr *attr, int cpu)
{
    const char *path = getenv("FAKE_PMU_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "cpu=%d precise=%d build_id=%d lost=%d stack=%u config=%llu\n", cpu,
                (int)attr->precise_ip, (int)attr->build_id, (int)(attr->read_format >> 4 & 1),
                attr->sample_stack_user, attr->config & UINT32_MAX);
        fclose(log);
    }
}

long syscall(long number, ...)
{
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    long words[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    struct perf_event_attr *asked = (struct perf_event_attr *)words[0];
    if (number != SYS_perf_event_open || !asked ||
        (asked->type != PERF_TYPE_HARDWARE && asked->type != PERF_TYPE_RAW))
        return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    if ((errno = refusal(asked, (int)words[2])))
        return -1;
    if ((int)words[1] && (int)words[2] >= 0)
        log_event(asked, (int)words[2]);
    struct perf_event_attr timer = *asked;
    timer.type = PERF_TYPE_SOFTWARE;
    timer.config = is("dead") ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CPU_CLOCK;
    timer.precise_ip = 0;
    long fd = real(number, &timer, words[1], words[2], words[3], words[4]);
    if (fd >= 0 && fd < MOST_FILES)
        is_hardware[fd] = (int)words[1] && (int)words[2] >= 0;
    return fd;
}

/* The value is followed by the times enabled and running. */
ssize_t read(int fd, void *bytes, size_t size)
{
    ssize_t (*real)(int, void *, size_t) = dlsym(RTLD_NEXT, "read");
    ssize_t got = real(fd, bytes, size);
    if (is("shared") && size == 32 && got >= 24 && fd < MOST_FILES && is_hardware[fd])
        ((uint64_t *)bytes)[2] /= 2;
    return got;
}

int open(const char *path, int flags, ...)
{
    static const char *const files[][2] = {{"/cpu_core/cpus", "0"},
                                           {"/cpu_core/type", "4"},
                                           {"/cpu_lowpower/cpus", "1-4095"},
                                           {"/cpu_lowpower/type", "11"}};
    va_list list;
    va_start(list, flags);
    mode_t mode = va_arg(list, mode_t);
    va_end(list);
    for (size_t i = 0; is("hybrid") && i < sizeof files / sizeof *files; i++) {
        int fd = strstr(path, files[i][0]) ? memfd_create("sysfs", MFD_CLOEXEC) : -1;
        if (fd >= 0 && pwrite(fd, files[i][1], strlen(files[i][1]), 0) > 0)
            return fd;
    }
    return openat(AT_FDCWD, path, flags, mode);
}
