/* The figures that clocks and harnesses give for whole runs, and the verdicts on them. */
#pragma once

#include "model/subject.h"
#include "timing/statistics.h"

/* The runs of each side that something is compared over. */
struct ha_run_choice {
    uint32_t count[HA_SIDES];
    uint32_t *runs[HA_SIDES]; /* the subject's index of each */
    uint32_t *partners;       /* as a test has them */
    bool is_open_ended;
};

/* Sets the last two from the others. */
HA_CHECKED ha_error *ha_pair_runs(const ha_subject *const *subjects, struct ha_arena *arena,
                                  struct ha_run_choice *choice);
/* The test of a figure that is one of `figures` that share the risk of a false verdict. */
struct ha_test ha_test_of_whole(const struct ha_run_choice *choice, size_t figures);

/* A figure of both sides, and how it was judged. */
struct ha_figure {
    struct ha_comparison comparison;
    struct ha_test test;
};

struct ha_benchmark_figure {
    const char *name;
    uint32_t number[HA_SIDES]; /* among each subject's benchmarks, or HA_NONE */
    struct ha_figure figure;   /* in seconds per operation; untested if a side lacks it */
};

struct ha_timing {
    struct ha_figure wall, cpu; /* untested unless every run has that clock */
    struct ha_benchmark_figure *benchmarks;
    size_t benchmark_count, shared_count; /* all, and those with a score on both sides */
};

/* It needs only the subjects' runs, benchmarks and scores. The result lies in the arena. */
HA_CHECKED ha_error *ha_time_sides(const ha_subject *const *subjects, struct ha_arena *arena,
                                   struct ha_timing *timing);
