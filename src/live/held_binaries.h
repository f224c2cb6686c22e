/* Holds on to mapped binaries that their paths will not lead to once the recording is over. */
#pragma once

#include "input/loader.h"
#include "sampler/observer.h"

struct ha_binary_watch {
    HA_VEC(struct ha_held_binary) held;
    struct ha_map is_held; /* by device and inode */
    struct ha_arena arena;
};

struct ha_observer ha_binary_watch_observer(struct ha_binary_watch *watch);
/* Gives the loader those that were deleted or replaced, or are in another mount namespace. */
HA_CHECKED ha_error *ha_binary_watch_finish(struct ha_binary_watch *watch,
                                            struct ha_loader *loader);
void ha_binary_watch_deinit(struct ha_binary_watch *watch);
