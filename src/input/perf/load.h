/* A perf.data file as a run of a subject. */
#pragma once

#include "input/loader.h"
#include "input/perf/scale.h"
#include "input/search/earlier_files.h"

ha_input_reader ha_load_perf_data;

/* What a recording knows beside its samples. */
struct ha_own_run {
    struct ha_run run;
    struct ha_clocks clocks;
    uint64_t begin; /* by the samples' clock */
    const struct ha_earlier_files *earlier;
};
/*
 * The same for a stream that this process has just recorded: the kernel is the running one, and
 * all JIT code is among the given images. The subject has no other run, and holds this one's
 * phases.
 */
HA_CHECKED ha_error *ha_load_own_samples(struct ha_loader *loader, struct ha_blob *blob,
                                         const struct ha_own_run *own);
