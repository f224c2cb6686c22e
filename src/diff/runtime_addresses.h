/* Numbers in JIT code that are addresses by a runtime's own rules, and so differ in each run. */
#pragma once

#include "model/subject.h"

/* Makes them addresses without a name. The code must be the caller's own copy. */
HA_CHECKED ha_error *ha_mark_runtime_addresses(const struct ha_function *function,
                                               struct ha_code *code);
