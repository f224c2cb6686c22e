/* Comparing two subjects. */
#pragma once

#include "model/diff.h"

/* The options and the subjects must outlive the diff. */
HA_CHECKED ha_error *ha_diff_create(const ha_options *options, const ha_subject *base,
                                    const ha_subject *changed, struct ha_diff **diff);
void ha_diff_destroy(struct ha_diff *diff);

/* Compares a pair again, so that no more than a few are in memory at once. */
HA_CHECKED ha_error *ha_diff_load(const struct ha_diff *diff, struct ha_load load,
                                  const struct ha_pair *pair, struct ha_pair_code *code);
