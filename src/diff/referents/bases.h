/*
 * Addresses from which code reaches several variables by distances: section anchors, pages, and the
 * GOT's. Such a distance changes with the layout of the data.
 */
#pragma once

#include "diff/align/item.h"

/* Whether the row makes an address of data that may serve so. */
bool ha_may_make_base(const struct ha_instruction *row);

/*
 * Sets, for each item, whether it may add its number to a base whose variables have no names.
 */
HA_CHECKED ha_error *ha_find_nameless_distances(const struct ha_form *form,
                                                const struct ha_image *image, bool *found);
