/* Names for a recording's JIT code, from the listing that its compiler printed in that process. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

/*
 * Where a function of JIT code has a listing of the same name, tier and size, with the same run of
 * instructions, its rows that have no name yet take the listing's. Call it after all inputs.
 */
HA_CHECKED ha_error *ha_apply_listing_names(ha_subject *subject, const ha_options *options);
