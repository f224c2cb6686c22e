/* When to name a program's code, so that naming takes little from the program. */
#pragma once

#include "live/program.h"
#include "sampler/observer.h"

/* Naming may take this much CPU time at once, and earns it back at a share of the passing time. */
#define HA_NAMING_BURST ((int64_t)60000000)

HA_CHECKED ha_error *ha_naming_sample(struct ha_program *program,
                                      const struct ha_observed_sample *sample);
HA_CHECKED ha_error *ha_naming_tick(struct ha_live *live, uint64_t time);
/* Takes the last that can be had from a program that has ended, or is left running. */
HA_CHECKED ha_error *ha_naming_stop(struct ha_program *program);
/* Names what it still can in sampled functions that got their bytes after that. */
HA_CHECKED ha_error *ha_naming_finish(struct ha_program *program);
