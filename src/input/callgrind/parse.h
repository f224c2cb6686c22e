/* The files of Valgrind's callgrind, as it writes them for single instructions. */
#pragma once

#include "base/error.h"
#include "base/str.h"
#include "model/counts.h"

/* Gets each line's own counts. `address` is a link-time one of the file `object`. */
typedef ha_error *ha_count_listener(void *context, ha_str object, uint64_t address,
                                    const struct ha_counts *counts);

/* The text must have been written without compression of names and positions. */
HA_CHECKED ha_error *ha_parse_callgrind(ha_str text, ha_count_listener *listener, void *context);
