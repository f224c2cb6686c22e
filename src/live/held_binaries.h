/* Holds on to mapped binaries, which may be removed, replaced or written over before the end. */
#pragma once

#include "input/loader.h"
#include "input/search/earlier_files.h"
#include "sampler/observer.h"

struct ha_binary_watch {
    HA_VEC(struct ha_held_binary) held; /* one for each state of each file */
    struct ha_map held_of_state;
    HA_VEC(struct ha_held_use) uses;
    struct ha_map last_use_of_pid;
    uint32_t first_pid;
    size_t open_files, copied_bytes;
    struct ha_earlier_files earlier; /* by the indexes of `held` */
    struct ha_arena arena;
};

struct ha_observer ha_binary_watch_observer(struct ha_binary_watch *watch);
/* Completes `earlier`, and gives the subject the images that it points at. */
HA_CHECKED ha_error *ha_binary_watch_finish(struct ha_binary_watch *watch,
                                            struct ha_loader *loader);
void ha_binary_watch_deinit(struct ha_binary_watch *watch);
