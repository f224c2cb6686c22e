/* The processors of this machine, and the kind of core that each is. */
#pragma once

#include "sampler/procfs.h"

#include <linux/perf_event.h>

struct ha_core {
    uint32_t cpu;
    uint32_t pmu; /* the type of its kind's PMU; 0 unless there are several kinds */
};

typedef HA_VEC(struct ha_core) ha_core_list;

/* Those that are online. */
HA_CHECKED ha_error *ha_list_cores(ha_core_list *cores);
/*
 * Opens the event on one core. A generic event counts on one kind of core alone unless it names the
 * kind, and not every kind can be as precise. Gives a file descriptor, or -1 with errno set.
 */
int ha_perf_open_on(struct perf_event_attr attr, uint32_t tid, struct ha_core core);
/* The same for any core, where `cpu` is -1. */
int ha_perf_open(const struct perf_event_attr *attr, uint32_t tid, int cpu);
