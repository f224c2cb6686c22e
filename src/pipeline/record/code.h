/* Takes generated code from memory, where no jitdump holds it. */
#pragma once

#include "pipeline/live/live.h"
#include "record/observer.h"

struct ha_code_watch {
    HA_VEC(struct ha_watched_program) programs;
    struct ha_map program_of_pid;
    size_t budget;
    const struct ha_live *live; /* knows what the dumps hold so far */
};

struct ha_observer ha_code_watch_observer(struct ha_code_watch *watch, const struct ha_live *live);
/* Gives bytes to the symbols of the loader's JIT images, and adds symbols for code without any. */
HA_CHECKED ha_error *ha_code_watch_finish(struct ha_code_watch *watch, struct ha_loader *loader);
void ha_code_watch_deinit(struct ha_code_watch *watch);
