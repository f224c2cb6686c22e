/* Runs the gates that the options ask for. */
#include "diff/verdict/gate.h"

static void add_reason(struct ha_buffer *all, const char *gate, struct ha_buffer *reason)
{
    if (reason->size) {
        ha_put(all, all->size ? "; " : "");
        if (gate)
            ha_putf(all, "--fail-on %s cannot be decided: ", gate);
        ha_put_str(all, ha_buffer_str(reason));
    }
    all->failed |= reason->failed;
    reason->size = 0;
}

static ha_error *keep(struct ha_diff_state *state, const struct ha_buffer *reasons,
                      const char **text)
{
    NEED(!reasons->failed);
    NEED(!reasons->size || (*text = ha_arena_str(&state->arena, ha_buffer_str(reasons))));
    return NULL;
}

ha_error *ha_check_gates(struct ha_diff_state *state)
{
    const ha_options *options = state->diff.options;
    const struct {
        const char *name;
        struct ha_gate gate;
        ha_gate_check *check;
    } gates[] = {{"slower", options->fail_on_slower, ha_check_slower},
                 {"unknown", options->fail_on_unknown, ha_check_unknown},
                 {"instructions", options->fail_on_instructions, ha_check_instructions},
                 {"larger", options->fail_on_larger, ha_check_larger},
                 {"changed", options->fail_on_changed, ha_check_changed}};
    HA_AUTO_FREE struct ha_buffer tripped = {0}, undecided = {0}, why = {0}, why_not = {0};
    for (size_t i = 0; i < HA_COUNT(gates); i++) {
        if (gates[i].gate.on)
            gates[i].check(state, gates[i].gate.percent, (struct ha_gate_result){&why, &why_not});
        add_reason(&tripped, NULL, &why);
        add_reason(&undecided, gates[i].name, &why_not);
    }
    TRY(keep(state, &tripped, &state->diff.gate));
    return keep(state, &undecided, &state->diff.undecided);
}
