/* Follows the processes of a recording, for their JIT code and the names of what it refers to. */
#pragma once

#include "input/loader.h"
#include "live/program.h"
#include "sampler/observer.h"

/* What the arguments point at must outlive `live`, which needs a deinit also when this fails. */
HA_CHECKED ha_error *ha_live_init(struct ha_live *live, const ha_options *options,
                                  struct ha_live_setup setup, struct ha_warnings *warnings);
/* Also removes the files that the runtimes left only because of our switches. */
void ha_live_deinit(struct ha_live *live);

struct ha_observer ha_live_observer(struct ha_live *live);

/* Reads what the runtimes wrote last, and gives the loader an image for each process with code. */
HA_CHECKED ha_error *ha_live_finish(struct ha_live *live, struct ha_loader *loader);
/* Gives the runtimes' helpers in the subject's binaries the names that JIT code calls them by. */
HA_CHECKED ha_error *ha_live_name_helpers(const struct ha_live *live, ha_subject *subject);
