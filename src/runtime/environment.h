/* The environment of a recorded command: the user's own, and the runtimes' switches. */
#pragma once

#include "base/buffer.h"
#include "runtime/runtime.h"

struct ha_environment {
    HA_VEC(const char *) entries;              /* "NAME=VALUE"; the last is NULL */
    HA_VEC(const struct ha_switch *) switches; /* those that were set */
    const char *const *original;
    struct ha_arena arena;
};

/* What decides which switches are set. A folder that there is not is NULL. */
struct ha_launch {
    bool stacks;
    const char *folder, *helpers;
    ha_str text; /* of the command and its scripts */
};

/* `original` must outlive the environment. */
HA_CHECKED ha_error *ha_environment_init(struct ha_environment *environment,
                                         const char *const *original,
                                         const struct ha_launch *launch);
void ha_environment_deinit(struct ha_environment *environment);

bool ha_environment_sets(const struct ha_environment *environment, const struct ha_switch *wanted);
/* Writes an entry of some process's environment without the part that we put there. */
void ha_put_users_part(struct ha_buffer *out, const struct ha_environment *environment,
                       ha_str entry);
