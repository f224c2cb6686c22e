/* Chooses the data that a capture keeps, so that a diff can compare it. */
#pragma once

#include "analysis/constants/finder.h"
#include "input/capture/capture.h"

struct ha_wanted_data {
    struct ha_data_user user;
    struct ha_data_use use;
    bool has_plain_name; /* so if it is a variable, a diff needs nothing of it */
    bool is_cheap;       /* it is not worth reading all of its image for where nameless data ends */
};

typedef HA_VEC(struct ha_wanted_data) ha_wanted_data_list;

/* Appends what the rows refer to. The code must have been listed `with_data`. */
HA_CHECKED ha_error *ha_want_data_of(struct ha_data_user user, const struct ha_code *code,
                                     bool is_cheap, ha_wanted_data_list *wanted);
/* Adds it all, and what it points to, to the capture; past a limit, without its contents. */
HA_CHECKED ha_error *ha_keep_data(struct ha_data_finder *finder, ha_wanted_data_list *wanted,
                                  size_t most_bytes, struct ha_capture_writer *writer);
