/* Which operands hold the same values on both sides, in other registers or stack slots. */
#pragma once

#include "diff/classify/judge.h"

/* Sets each item's `same_values`, and the judgement's `values_differ`. */
HA_CHECKED ha_error *ha_follow_values(struct ha_judgement *judgement);
/* Lists the distinct renamings in the rows that differ in nothing else. */
HA_CHECKED ha_error *ha_list_renamings(struct ha_judgement *judgement);
