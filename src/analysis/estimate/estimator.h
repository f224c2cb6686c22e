/* Modelled cycles for hot loops, from llvm-mca. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

struct ha_estimator;

/* NULL without memory. The options must outlive it. */
HA_CHECKED struct ha_estimator *ha_estimator_create(const ha_options *options);
void ha_estimator_destroy(struct ha_estimator *estimator);

/*
 * Gives an estimate to each innermost loop that is hot, or without costs to all, and marks its
 * chain. Where that fails there is a warning, if the options asked for estimates. For several
 * threads.
 */
HA_CHECKED ha_error *ha_add_estimates(struct ha_estimator *estimator, struct ha_load load,
                                      const struct ha_function *function, struct ha_code *code);
