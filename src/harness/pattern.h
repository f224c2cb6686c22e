/* Regular expressions that pick the fields of a score out of a line. */
#pragma once

#include "base/regex.h"
#include "harness/harness.h"

/* Whether `text` can serve as --score. */
HA_CHECKED ha_error *ha_check_score_pattern(const char *text);

/* Sets the fields that the line has, to parts of it, and the others to nothing. */
bool ha_pattern_match(struct ha_regex *pattern, ha_str line, ha_str fields[HA_SCORE_FIELDS]);
/*
 * The same for the user's pattern. The figure is its group `time` or `rate`, else its last group
 * that is a number, else the first number that it matches. The unit is its group `unit`, or follows
 * the figure. The name is its group `name`, or its first other group.
 */
bool ha_pattern_match_freely(struct ha_regex *pattern, ha_str line, ha_str fields[HA_SCORE_FIELDS]);
