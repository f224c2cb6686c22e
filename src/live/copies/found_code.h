/* Functions that a runtime tells of when it is asked about an address. */
#pragma once

#include "base/map.h"
#include "model/image.h"

struct ha_found_function {
    uint32_t symbol;        /* in the image */
    uint64_t searched_at;   /* when its calls were last looked at... */
    uint64_t searched_hash; /* ...and of which bytes */
};

struct ha_found_code {
    HA_VEC(struct ha_found_function) functions;
    struct ha_map function_of_start; /* the latest */
};

struct ha_program;

void ha_found_code_deinit(struct ha_found_code *found);
/*
 * Finds the function at `address`, and those that it calls, which may never be sampled.
 * Its calls are looked at once for each value of `now`.
 */
HA_CHECKED ha_error *ha_find_sampled_code(struct ha_program *program, uint64_t address,
                                          uint64_t now);
