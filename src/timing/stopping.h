/* When a comparison has had enough runs. */
#pragma once

#include "model/options.h"
#include "timing/figures.h"

/* Whether more runs would change neither the verdict nor what the gate `slower` does. */
bool ha_timing_is_settled(const struct ha_timing *timing, struct ha_gate slower);
