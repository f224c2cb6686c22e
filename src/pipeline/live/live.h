/* Gathers JIT code, and the names of what it refers to, from processes while they are recorded. */
#pragma once

#include "pipeline/load/loader.h"

struct ha_live;
struct ha_observer;

/*
 * `folder` is the private one in which runtimes were told to leave their files, or NULL when
 * attaching. It, the options and the warnings must outlive the result.
 */
HA_CHECKED ha_error *ha_live_create(const ha_options *options, const char *folder,
                                    struct ha_warnings *warnings, struct ha_live **live);
void ha_live_destroy(struct ha_live *live);

/* What the sampler should tell of its processes. */
void ha_live_observer(struct ha_live *live, struct ha_observer *observer);

/* Whether the process keeps running at an address of .NET's that its dump has not described. */
bool ha_live_runs_unlisted_code(const struct ha_live *live, uint32_t pid, uint64_t address);

/*
 * Reads what the runtimes wrote last, and adds one JIT image for each process that has JIT code to
 * the loader's subject, as given images. Call it once, before the runtimes' files are removed.
 */
HA_CHECKED ha_error *ha_live_finish(struct ha_live *live, struct ha_loader *loader);
/* Names what it still can in sampled functions that got their bytes after ha_live_finish(). */
HA_CHECKED ha_error *ha_live_name_rest(struct ha_live *live, struct ha_loader *loader);
