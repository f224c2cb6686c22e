/* The rules for unwinding through a profile's files, which are opened when a stack reaches them. */
#pragma once

#include "base/map.h"
#include "image/frames.h"
#include "input/perf/file.h"

#include <pthread.h>

struct ha_search;
struct ha_target;

/* Shared by all threads. */
struct ha_copy_unwinder {
    const struct ha_search *search;
    const struct ha_perf_data *profile;
    struct ha_target *targets; /* per object; those that are opened here are not sought again */
    pthread_mutex_t lock;
};

/* One thread's. Zero is empty. */
struct ha_known_rules {
    struct ha_map index;
    HA_VEC(const struct ha_unwind_rule *) rules;
};

void ha_known_rules_deinit(struct ha_known_rules *known);
/* `offset` is a position in the object's file. The rule may be NULL. */
HA_CHECKED ha_error *ha_rule_at(struct ha_copy_unwinder *unwinder, struct ha_known_rules *known,
                                uint32_t object, uint64_t offset,
                                const struct ha_unwind_rule **rule);
