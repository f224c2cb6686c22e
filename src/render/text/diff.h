/* One pair's rows as text. */
#pragma once

#include "model/diff.h"

/*
 * Unified, or side by side if the options say so. `plain` is for a Markdown fence: always unified,
 * with no colour or width, and with the sign in the first column.
 */
void ha_put_pair_rows(struct ha_buffer *out, const struct ha_diff *diff,
                      const struct ha_pair_code *code, bool plain);
