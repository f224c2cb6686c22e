/* The clock of samples and of runtimes' dumps. */
#pragma once

#include <stdint.h>
#include <time.h>

#define HA_MICROSECOND UINT64_C(1000)
#define HA_MILLISECOND UINT64_C(1000000)
#define HA_SECOND UINT64_C(1000000000)

static inline uint64_t ha_read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * HA_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t ha_now(void)
{
    return ha_read_clock(CLOCK_MONOTONIC);
}

/* The nanoseconds that the calling thread has run for. */
static inline uint64_t ha_thread_time(void)
{
    return ha_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* A signal may cut it short. */
static inline void ha_sleep(uint64_t nanoseconds)
{
    struct timespec span = {(time_t)(nanoseconds / HA_SECOND), (long)(nanoseconds % HA_SECOND)};
    nanosleep(&span, NULL);
}
