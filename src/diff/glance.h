/* Proof that two functions differ, from a small part of the work of comparing them. */
#pragma once

#include "diff/state.h"

/*
 * Pairs whose metric changed by less than `least` are never listed, so their status is all that is
 * wanted of them. It is 0 unless --top cuts off a diff without costs.
 */
HA_CHECKED ha_error *ha_least_listed_change(const struct ha_diff_state *state, double *least);
/* Sets `differs` only if a full comparison would find them changed. */
HA_CHECKED ha_error *ha_glance_at(const struct ha_diff_state *state, struct ha_load load,
                                  const struct ha_pair *pair, bool *differs);
