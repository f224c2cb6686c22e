/* The running kernel: whether a profile was made under it, and its functions' names. */
#pragma once

#include "input/perf/file.h"
#include "input/perf/kernel_core.h"
#include "input/search/binary.h"

bool ha_running_kernel_id(char id[HA_RECORDED_ID_DIGITS + 1]);
/* 0 if this user may not know. */
HA_CHECKED ha_error *ha_running_kernel_address(const char *name, uint64_t *address);

/* By its build id, else by its release and host name. */
bool ha_kernel_is_running(const struct ha_perf_data *profile);
/* Whether both the host name and the kernel's release are known to be other than here. */
bool ha_profile_is_foreign(const struct ha_perf_data *profile);

struct ha_kernel_module {
    uint64_t start, end;
    const char *path;
};

/* What shows whether a profile's kernel addresses still mean the same. */
struct ha_recorded_kernel {
    bool is_this_boot; /* for certain, so the rest is not needed */
    const char *anchor;
    uint64_t anchor_address;
    const struct ha_kernel_module *modules;
    size_t module_count;
};

/* Copies what it needs of the profile into `arena`. */
HA_CHECKED ha_error *ha_recorded_kernel_of(const struct ha_perf_data *profile, bool is_this_boot,
                                           struct ha_arena *arena,
                                           struct ha_recorded_kernel *kernel);

#define HA_NO_KERNEL_NAME_PROBLEM "the kernel has no names for these addresses"
#define HA_OTHER_KERNEL_PROBLEM                                                              \
    "recorded under another kernel, or before the last boot; run `hotasm save` where it is " \
    "recorded to keep the kernel's names"

/*
 * Adds to `image` a symbol for each of the addresses that /proc/kallsyms names, with its code if
 * that may be read, and indexes it. Where nothing may be named, `problem` says why.
 */
HA_CHECKED ha_error *ha_kernel_name(const struct ha_recorded_kernel *kernel,
                                    const uint64_t *addresses, size_t count, struct ha_image *image,
                                    const char **problem);
