/* Finds the dialects of a document, and which lines are of each. */
#pragma once

#include "input/listing/dialect/readers.h"

struct ha_listing_passage {
    const struct ha_dialect *dialect;
    size_t first, end; /* indexes of lines */
};

typedef HA_VEC(struct ha_listing_passage) ha_passage_list;

/* They cover all lines, and neighbours differ in dialect. `name` is the user's choice, or NULL. */
HA_CHECKED ha_error *ha_find_dialects(const ha_line_list *lines, const char *name,
                                      ha_passage_list *parts);
