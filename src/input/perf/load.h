/* A perf.data file as a run of a subject. */
#pragma once

#include "input/loader.h"

ha_input_reader ha_load_perf_data;
/*
 * The same for a stream that this process has just recorded: the kernel is the running one, and
 * all JIT code is among the given images.
 */
HA_CHECKED ha_error *ha_load_own_samples(struct ha_loader *loader, struct ha_blob *blob,
                                         struct ha_run run);
