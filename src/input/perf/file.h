/*
 * perf.data files and streams. Opening one reads everything but the samples, which stay where they
 * are until input/perf/count.h counts them.
 */
#pragma once

#include "base/blob.h"
#include "base/map.h"
#include "base/warnings.h"
#include "input/perf/processes.h"
#include "input/perf/threads.h"
#include "model/cost.h"
#include "model/options.h"

enum { HA_PERF_ABSENT = UINT8_MAX };

/* Where the fields are in the part of a sample that has a fixed size, or HA_PERF_ABSENT. */
struct ha_perf_layout {
    uint8_t id, address, pid, tid, time, period, size;
};

/* One perf_event_attr, and what the records tell about it. */
struct ha_perf_event {
    const char *name;
    uint32_t type;
    uint64_t config;
    uint64_t interval; /* a frequency or a period */
    uint64_t sample_type, read_format, branch_kinds;
    uint64_t registers; /* a bit for each that samples have of user code */
    struct ha_perf_layout layout;
    uint64_t usual_period; /* of a sample that states none */
    bool by_frequency;
    bool inherited;        /* each new thread gets a counter of its own */
    bool stamps_all;       /* other records end with a time and an id too */
    bool monotonic;        /* times are CLOCK_MONOTONIC, as those of a jitdump are */
    bool has_stacks;       /* samples tell the callers in user code, in one of three ways: */
    bool copies_stacks;    /* registers and the top of the stack; */
    bool records_calls;    /* the processor's own list of open calls; or else return addresses */
    bool records_branches; /* the last taken branches, of every kind */
    bool in_user, in_kernel;
    uint64_t samples;
    uint64_t overflowed;        /* records that found the buffer full */
    uint64_t overflowed_by_end; /* the same, as perf asked the kernel when it finished */
    uint64_t dropped;           /* samples that the processor could not deliver */
    uint64_t throttled;         /* nanoseconds for which the kernel had stopped it */
};

/* The kernel stopped a counter that interrupted too often, or let it go on. */
struct ha_perf_throttle {
    uint64_t counter, time;
    uint32_t event;
    bool stops;
};

/* Whole records. */
struct ha_perf_chunk {
    struct ha_cursor records;
    uint64_t position; /* of the first one, among all records */
    bool mapped;       /* its pages can be dropped, and come back from a file */
};

/* Texts are NULL where the profile does not tell. */
struct ha_perf_data {
    const char *name; /* for messages */
    enum ha_arch arch;
    const char *host, *release, *command, *program;
    HA_VEC(struct ha_perf_event) events;
    struct ha_map event_of_id;
    struct ha_processes processes;
    struct ha_threads threads;
    HA_VEC(struct ha_perf_throttle) throttles;
    /* User call chains that came after their samples, in records of their own. */
    HA_VEC(struct ha_cursor) deferred_chains;
    struct ha_map chain_of_cookie;
    /* Of a recording with a harness, in order and by the samples' clock; not owned. */
    const struct ha_phase *phases;
    size_t phase_count;
    HA_VEC(struct ha_perf_chunk) chunks;
    bool timed;                     /* records have times; else their positions stand for times */
    uint64_t first_time, last_time; /* of the samples */
    bool in_parts;                  /* more records are in data.0, data.1 and so on beside it */
    HA_VEC(struct ha_blob) parts;   /* those files, and what compressed records held */
    struct ha_arena arena;
};

bool ha_perf_data_recognise(struct ha_cursor bytes);
/* `profile` starts as zero and borrows the blob. Warnings name the file; errors do not. */
HA_CHECKED ha_error *ha_perf_data_open(struct ha_perf_data *profile, const struct ha_blob *blob,
                                       const ha_options *options, struct ha_warnings *warnings);
void ha_perf_data_deinit(struct ha_perf_data *profile);

/* False for an event that only carries other records. The total is left zero. */
bool ha_perf_event_describe(const struct ha_perf_event *event, struct ha_event *described);

static inline uint64_t ha_perf_event_lost(const struct ha_perf_event *event)
{
    return HA_MAX(event->overflowed, event->overflowed_by_end) + event->dropped;
}
