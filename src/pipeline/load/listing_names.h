/* Names for a recording's .NET code, from the JitDisasm listing of the same process. */
#pragma once

#include "pipeline/load/loader.h"

/*
 * Where a function of JIT code has a listing of the same name, tier and size, with the same run of
 * instructions, its rows that have no name yet take the listing's. Call it after all inputs.
 */
HA_CHECKED ha_error *ha_apply_listing_names(struct ha_loader *loader);
