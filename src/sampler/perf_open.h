/* Agrees with the kernel on what perf_event_open is asked for, and explains its refusals. */
#pragma once

#include "sampler/events.h"
#include "sampler/sampler.h"

/* The user's events, or the default one, each in the best form that the kernel accepts. */
HA_CHECKED ha_error *ha_perf_choose_events(const struct ha_sampler_target *target,
                                           struct ha_arena *arena, ha_event_specs *events);
/* A file descriptor, or -1 with errno set. */
int ha_perf_open(const struct perf_event_attr *attr, uint32_t tid, int cpu);
/* Why opening `event` failed with the errno value `number`, and what to do about it. */
HA_FAILURE ha_error *ha_perf_refusal(int number, const struct ha_event_spec *event,
                                     const struct ha_sampler_target *target);
