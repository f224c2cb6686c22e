/* The kernel's own counts beside the samples: processor time, time on a counter, and losses. */
#pragma once

#include "sampler/cores.h"
#include "sampler/sampler.h"

/* PERF_FORMAT_LOST, which the headers of kernels before 6.0 lack. */
enum { HA_READ_LOST = 1 << 4 };

/* One event of one thread on one processor, with the threads that inherit it. */
struct ha_counter {
    int fd;
    uint16_t event;
    uint64_t running, lost; /* as they were last read */
};

/* Zero is empty. */
struct ha_counters {
    HA_VEC(struct ha_counter) sampling;
    HA_VEC(int) clocks; /* one for each thread, which counts on all processors */
    uint64_t cpu_time;  /* as it was last read */
};

void ha_counters_deinit(struct ha_counters *counters);
/* Without one, as where the kernel refuses it, the processor time is unknown. */
HA_CHECKED ha_error *ha_counters_add_clock(struct ha_counters *counters, uint32_t tid,
                                           bool from_exec);
/* Sends each the ioctl that enables or disables it. */
void ha_counters_switch(const struct ha_counters *counters, unsigned long request);
/*
 * Reads what was counted since the last call. Losses go to the stream, as made at `time`.
 * `on_counter` gets the nanoseconds, and not yet their part of the whole.
 */
void ha_counters_read(struct ha_counters *counters, uint64_t time, struct ha_stream *stream,
                      struct ha_counted *counted);
