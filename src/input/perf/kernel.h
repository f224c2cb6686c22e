/* Whether a profile was made under the running kernel. */
#pragma once

#include "input/perf/file.h"
#include "input/search/binary.h"

bool ha_running_kernel_id(char id[HA_RECORDED_ID_DIGITS + 1]);
/* By its build id, else by its release and host name. */
bool ha_kernel_is_running(const struct ha_perf_data *profile);
/* Whether both the host name and the kernel's release are known to be other than here. */
bool ha_profile_is_foreign(const struct ha_perf_data *profile);
