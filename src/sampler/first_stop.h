/*
 * When to stop a thread of a running process for the first time. Its system calls can be followed
 * only from then on, so this goes by what /proc tells of the last few milliseconds.
 */
#pragma once

#include "base/util.h"

/* Zero until the first look. */
struct ha_recent_work {
    uint64_t time;
    uint64_t user_ticks, system_ticks, calls, bytes;
};

/* Whether it has been running its own code, with no call that moves much at once. */
bool ha_may_stop_unfollowed(uint32_t pid, uint32_t tid, struct ha_recent_work *work);
