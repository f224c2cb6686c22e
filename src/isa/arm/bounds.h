/* Finds where Arm and Thumb functions end, in code that has neither symbols nor unwind entries. */
#pragma once

#include "base/cursor.h"
#include "model/data.h"

/* A place within a function where another could start after all. */
struct ha_arm_opening {
    uint64_t address;
    size_t padding; /* before it */
};

struct ha_arm_calls {
    ha_address_list targets;
    HA_VEC(struct ha_arm_opening) openings;
};

struct ha_arm_extent {
    size_t size;    /* with its pools */
    size_t padding; /* after it */
};

/* Reads the function that `code` starts with, and adds to `calls`. In doubt, it goes on into the
 * next. */
HA_CHECKED ha_error *ha_arm_measure_function(struct ha_cursor code, uint64_t address, bool is_thumb,
                                             struct ha_arm_extent *extent,
                                             struct ha_arm_calls *calls);
