/*
 * Kernel samples whose names are looked up only if a report asks for them. The kernel takes tens of
 * milliseconds to list its names, which is more than all the rest of a small profile.
 */
#pragma once

#include "input/perf/kernel.h"
#include "model/subject.h"

/* The subject owns it. */
struct ha_unnamed_kernel;

HA_CHECKED ha_error *ha_unnamed_kernel_create(ha_subject *subject,
                                              const struct ha_perf_data *profile, bool is_this_boot,
                                              struct ha_unnamed_kernel **kernel);

/* Where one address of the kernel stands among the costs of its placeholder. */
struct ha_unnamed_place {
    struct ha_function *placeholder;
    uint32_t hit, frame; /* either may be HA_NONE */
};

HA_CHECKED ha_error *ha_unnamed_kernel_add(struct ha_unnamed_kernel *kernel, uint64_t address,
                                           struct ha_unnamed_place place);
