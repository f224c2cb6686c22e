/* The two sides of a unified diff of listings. */
#pragma once

#include "input/listing/text.h"

struct ha_patch {
    size_t
        first_change; /* the number of the first line that shows it to be a diff; 0 if none does */
    size_t column;    /* of the marks */
    bool is_certain;  /* it has a hunk header, or code behind both marks */
};

struct ha_patch ha_find_patch(const ha_line_list *lines);
/* The text as it is on the side of `mark`, '-' or '+'. The other side's lines are left out. */
HA_CHECKED ha_error *ha_patch_side(const ha_line_list *lines, const struct ha_patch *patch,
                                   char mark, ha_line_list *side);
