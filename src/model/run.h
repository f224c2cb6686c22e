/* One profile among the inputs: its clocks, its threads, and what a benchmark harness said. */
#pragma once

#include "base/util.h"

struct ha_run {
    const char *name;    /* of its file, or NULL */
    const char *command; /* or NULL */
    const char *sampler; /* "perf", "ptrace", or NULL if it was not recorded by hotasm */
    uint64_t duration;   /* wall-clock nanoseconds; 0 if unknown */
    uint64_t cpu_time;   /* nanoseconds of all its threads, as the kernel counted; 0 if unknown */
    bool is_whole;       /* the command ended by itself, so the duration is what it took */
    uint32_t status;     /* of the command, as a shell would report it; 0 if unknown */
    const char *harness; /* the benchmark harness that it is known to have run, or NULL */
    /* Runs of two sides that agree in both were made one after the other. 0 for no series. */
    uint64_t series;
    uint32_t round;
    bool is_open_ended;    /* the series went on until its verdict was clear */
    uint64_t instructions; /* of a further run of the command that was counted; else 0 */
    unsigned count_kinds;  /* bits of enum ha_count_kind: what its functions' counts tell */
    bool counts_differ;    /* that run did another amount of work, so only its rates carry over */
};

/* What a unit of an event's period stands for in one run, given clocks and missing samples. */
struct ha_scale {
    uint16_t run, event;
    double events;  /* 1 if no samples are missing */
    double seconds; /* of processor time; 0 if the event does not measure that */
};

struct ha_thread {
    const char *name;
    uint32_t tid; /* 0 if it stands for several of that name */
};

/* One figure that a harness printed. A benchmark may have several in a run. */
struct ha_score {
    uint16_t run;
    uint32_t benchmark;
    double seconds; /* per operation */
};

/* A stretch of a run that belongs to one benchmark. Those of a run are in order, and apart. */
struct ha_phase {
    uint16_t run;
    uint32_t benchmark;
    bool is_measured;    /* else it is setting up, calibrating or warming up */
    uint64_t begin, end; /* nanoseconds from the start of the run */
};

/* Where in a run samples were taken: indexes into the subject's lists, or HA_NONE. */
struct ha_origin {
    uint32_t thread, phase;
};

#define HA_NO_ORIGIN ((struct ha_origin){HA_NONE, HA_NONE})
