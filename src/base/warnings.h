/* Things the user should know that do not stop the work. One thread at a time. */
#pragma once

#include "base/vec.h"

struct ha_warnings {
    HA_VEC(char *) list;
    /* Told of each new warning as it is added; may be NULL. */
    void (*listener)(void *context, const char *message);
    void *context;
};

#define HA_AUTO_WARNINGS HA_SCOPED(ha_warnings_deinit)

void ha_warnings_deinit(struct ha_warnings *warnings);
/* Worded like an error. Repeats are dropped, as is everything if `warnings` is NULL. */
void ha_warn(struct ha_warnings *warnings, const char *format, ...) HA_PRINTF(2, 3);
/* Turns an error into a warning and consumes it. Only a fatal one is handed back. */
HA_CHECKED ha_error *ha_warn_instead(struct ha_warnings *warnings, ha_error *error);
/* Adds a copy of each warning in `from`. */
void ha_warnings_add(struct ha_warnings *warnings, const struct ha_warnings *from);
