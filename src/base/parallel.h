/* Work divided over threads. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Does item `index`. `worker` is below the thread count, and no two running calls share one. */
typedef ha_error *ha_task(void *context, unsigned worker, size_t index);

/* `wanted`, or for 0 the processors that this process may use; at most HA_MAX_THREADS. */
unsigned ha_thread_count(unsigned wanted);

/*
 * Runs `task` for each index below `count`, on the calling thread alone if others cannot be
 * started. Returns the error of the lowest index that failed; later ones may not have run.
 */
HA_CHECKED ha_error *ha_parallel_for(unsigned threads, size_t count, ha_task *task, void *context);
