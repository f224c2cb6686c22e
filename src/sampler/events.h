/* Events by the names that perf gives them. */
#pragma once

#include "model/options.h"

#include <linux/perf_event.h>

#define HA_PMU_FOLDER "/sys/bus/event_source/devices"

struct ha_event_spec {
    const char *name;
    struct perf_event_attr attr; /* what it counts, where, and any period or rate of its own */
    bool chose_levels;           /* the user said whether the kernel is sampled */
    bool most_precise;           /* precise_ip may be lowered until the processor accepts it */
    bool is_partial;             /* some processors lack it */
};

typedef HA_VEC(struct ha_event_spec) ha_event_specs;

/* Adds the events of a list such as "cycles:u,cpu/event=0xc0,umask=1/,r1a8". */
HA_CHECKED ha_error *ha_parse_events(const char *list, struct ha_arena *arena,
                                     ha_event_specs *events);
/* Applies one term of PMU/TERMS/: a field of the PMU's format, or one of its named events. */
HA_CHECKED ha_error *ha_apply_pmu_term(ha_str pmu, ha_str name, uint64_t value,
                                       struct perf_event_attr *attr);
/* Takes a term's "=NUMBER" off its name. Without one the value is 1. */
HA_CHECKED ha_error *ha_split_term(ha_str *term, uint64_t *value);
/* The number that perf_event_open knows a PMU by. */
bool ha_pmu_type(ha_str pmu, uint32_t *type);
/* Finds an event that one of the machine's PMUs names. */
bool ha_find_pmu_event(ha_str name, struct perf_event_attr *attr);
/* Finds an event of this processor's manual, such as BR_MISP_RETIRED.ALL_BRANCHES. */
bool ha_find_vendor_event(ha_str name, struct perf_event_attr *attr);
/* Whether libpfm4 is installed, without which there are none. */
bool ha_knows_vendor_events(void);
/* Finds a tracepoint such as sched:sched_switch. */
bool ha_find_tracepoint(ha_str system, ha_str name, struct perf_event_attr *attr);

static inline bool ha_event_is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}
