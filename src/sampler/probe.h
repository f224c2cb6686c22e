/* Whether a counter really interrupts. Some virtual machines offer ones that never do. */
#pragma once

#include "sampler/cores.h"

/* Tries it on the calling thread, for up to a few milliseconds. True if that cannot be done. */
bool ha_counter_fires(struct perf_event_attr attr, const ha_core_list *cores);
