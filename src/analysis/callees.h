/* The functions that code calls, whether or not they were sampled. */
#pragma once

#include "analysis/selection.h"

/* The symbol that a row of `caller` branches to by its address, which settles namesakes; or NULL.
 */
const struct ha_symbol *ha_direct_callee(const struct ha_function *caller,
                                         const struct ha_instruction *row);
/* The function that a row of `caller` calls or jumps to by name, or NULL. */
HA_CHECKED ha_error *ha_find_callee(struct ha_selection *selection,
                                    const struct ha_function *caller,
                                    const struct ha_instruction *row,
                                    const struct ha_function **callee);

/* Adds what the entries call, breadth first, up to `depth` calls away. */
HA_CHECKED ha_error *ha_select_callees(struct ha_selection *selection, unsigned depth);
