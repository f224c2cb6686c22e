/* Samples of the running kernel. They stay with its placeholder until their names are needed. */
#pragma once

#include "input/perf/file.h"
#include "input/perf/kallsyms.h"
#include "model/subject.h"

#define HA_NO_KERNEL_NAME_PROBLEM "the kernel has no names for these addresses"
#define HA_OTHER_KERNEL_PROBLEM                                                              \
    "recorded under another kernel, or before the last boot; run `hotasm save` where it is " \
    "recorded to keep the kernel's names"

/* The subject owns it, and names its samples in ha_subject_load_deferred(). */
struct ha_unnamed_kernel;

HA_CHECKED ha_error *ha_unnamed_kernel_create(ha_subject *subject,
                                              const struct ha_perf_data *profile, bool is_this_boot,
                                              struct ha_kallsyms *symbols,
                                              struct ha_unnamed_kernel **kernel);

/* Where one address of the kernel stands among the costs of its placeholder. */
struct ha_unnamed_place {
    uint64_t address;
    uint32_t hit, frame; /* either may be HA_NONE */
};

HA_CHECKED ha_error *ha_unnamed_kernel_add(struct ha_unnamed_kernel *kernel,
                                           struct ha_function *placeholder,
                                           struct ha_unnamed_place place);
