/* Agrees with the kernel on what perf_event_open is asked for, and explains its refusals. */
#pragma once

#include "sampler/cores.h"
#include "sampler/events.h"
#include "sampler/sampler.h"

/* The user's events, or the default one, each in the best form that the kernel accepts. */
HA_CHECKED ha_error *ha_perf_choose_events(const struct ha_sampler_target *target,
                                           const ha_core_list *cores, struct ha_arena *arena,
                                           ha_event_specs *events);
/* Why opening `event` failed with the errno value `number`, and what to do about it. */
HA_FAILURE ha_error *ha_perf_refusal(int number, const struct ha_event_spec *event,
                                     const struct ha_sampler_target *target);
