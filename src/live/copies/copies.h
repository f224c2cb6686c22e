/* Takes generated code from memory, where no jitdump holds it. */
#pragma once

#include "live/program.h"
#include "sampler/observer.h"

enum { HA_COPY_MEGABYTES = 128 }; /* for all programs together */

HA_CHECKED ha_error *ha_copies_sample(struct ha_program *program,
                                      const struct ha_observed_sample *sample);
/* Copies what was sampled since the last call, and asks the runtimes whose code that is. */
HA_CHECKED ha_error *ha_copies_update(struct ha_program *program);
/* Gives bytes to the symbols of the program's image, and adds symbols for code without any. */
HA_CHECKED ha_error *ha_copies_finish(struct ha_program *program);
