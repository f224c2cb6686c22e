/* The running kernel: whether a profile was made under it, its functions' names, and its vDSO. */
#pragma once

#include "profile/perf_data.h"
#include "profile/tally.h"

/* Whether the recorded build id, which perf cuts or pads to 20 bytes, is a file's. */
bool ha_build_id_matches(const char *recorded, const char *actual);

/* By its build id, else by its release and host name. */
bool ha_kernel_is_running(const struct ha_perf_data *profile);
/* Whether both the host name and the kernel's release are known to be other than here. */
bool ha_profile_is_foreign(const struct ha_perf_data *profile);

/*
 * Adds to `image` a symbol for each of the tally's places that /proc/kallsyms names, and indexes
 * it. Unless `this_boot` vouches for them, the profile must show that they still mean the same.
 * Where nothing may be named, `problem` says why.
 */
HA_CHECKED ha_error *ha_kernel_name(const struct ha_perf_data *profile, bool this_boot,
                                    const struct ha_tally *tally, struct ha_image *image,
                                    const char **problem);

/* The ELF file that the kernel mapped into this process; empty if there is none. */
struct ha_cursor ha_own_vdso(void);
