/* Finds the jitdump and the perf map of a running program, and follows them as they grow. */
#pragma once

#include "live/program.h"

/* Takes note of a jitdump that the program has mapped, which is how runtimes announce theirs. */
HA_CHECKED ha_error *ha_notice_dump(struct ha_program *program, const char *path, uint32_t own_pid);
/* Adds what the program has written since the last call to its image. */
HA_CHECKED ha_error *ha_read_jit_files(struct ha_program *program, bool last);
