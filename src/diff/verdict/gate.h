/* What each --fail-on gate finds. */
#pragma once

#include "diff/state.h"

/* A gate writes to one of them, or to neither if it passes. */
struct ha_gate_result {
    struct ha_buffer *tripped;   /* why */
    struct ha_buffer *undecided; /* why the inputs cannot tell, and the remedy */
};

typedef void ha_gate_check(const struct ha_diff_state *state, double threshold,
                           struct ha_gate_result result);

/* code_gates.c */
ha_gate_check ha_check_changed, ha_check_larger, ha_check_instructions;
/* time_gates.c */
ha_gate_check ha_check_slower, ha_check_unknown;

/* " by 8.1%"; nothing unless it is finite. */
static inline void ha_put_by_percent(struct ha_buffer *out, double percent)
{
    if (isfinite(percent)) {
        ha_put(out, " by ");
        ha_put_fixed(out, percent, 1);
        ha_put_char(out, '%');
    }
}
