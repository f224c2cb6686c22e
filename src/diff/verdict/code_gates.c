/* The gates on code. They look at every pair that was asked for, listed or not. */
#include "diff/verdict/gate.h"

static void put_first_of(struct ha_buffer *why, const struct ha_pair *first, size_t count,
                         const char *verb)
{
    ha_putf(why, "the code of %s", first->name);
    if (count > 1)
        ha_putf(why, " and %zu more", count - 1);
    ha_put(why, verb);
}

void ha_check_changed(const struct ha_diff_state *state, double threshold,
                      struct ha_gate_result result)
{
    size_t counts[2] = {0}, compared = 0;
    const struct ha_pair *firsts[2] = {NULL};
    ha_vec_each (pair, &state->all) {
        bool is_unverified = pair->status == HA_STATUS_UNVERIFIED;
        compared += pair->status != HA_STATUS_NOT_SAMPLED;
        if (ha_status_differs(pair->status) && counts[is_unverified]++ == 0)
            firsts[is_unverified] = pair;
    }
    if (firsts[0])
        put_first_of(result.tripped, firsts[0], counts[0], " changed");
    else if (firsts[1])
        put_first_of(result.tripped, firsts[1], counts[1],
                     " may have changed; the inputs do not tell");
    else if (!compared)
        ha_put(result.undecided,
               "no function has code on both sides; compare the binaries, or record for longer");
}

static bool grew_by(double base, double growth, double threshold)
{
    return growth > 1e-6 && 100 * growth > threshold * base;
}

/* Padding and the length of an address vary by themselves, so they are no growth. */
void ha_check_larger(const struct ha_diff_state *state, double threshold,
                     struct ha_gate_result result)
{
    struct ha_buffer *why = result.tripped;
    const struct ha_pair *worst = NULL;
    double base = 0, growth = 0;
    ha_vec_each (pair, &state->all) {
        if (pair->status == HA_STATUS_NOT_SAMPLED || isnan(pair->metric[0] + pair->metric[1]))
            continue;
        base += pair->metric[HA_BASE];
        double change = pair->status == HA_STATUS_EQUIVALENT ? 0 : ha_delta(pair->metric);
        growth += change;
        if (pair->function[HA_BASE] && grew_by(pair->metric[HA_BASE], change, threshold) &&
            (!worst || change > ha_delta(worst->metric)))
            worst = pair;
    }
    if (!state->diff.totals.has_metric) {
        ha_put(result.undecided, "no function has a size on both sides; compare the binaries");
    } else if (grew_by(base, growth, threshold)) {
        ha_put(why, "the code grew");
        ha_put_by_percent(why, 100 * growth / base);
    } else if (worst) {
        ha_putf(why, "%s grew", worst->name);
        ha_put_by_percent(why, 100 * ha_delta(worst->metric) / worst->metric[HA_BASE]);
    }
}

/* Of the whole run, or of the functions that were asked for. */
static double instructions_of(const struct ha_diff_state *state, int side)
{
    const ha_subject *subject = state->diff.sides[side].subject;
    double sum = 0;
    if (!ha_is_narrowed(state->diff.options)) {
        ha_vec_each (run, &subject->runs)
            sum += (double)run->instructions;
        return sum / ha_counted_runs(subject);
    }
    ha_vec_each (pair, &state->all) {
        const struct ha_unit *unit = ha_unit_of(state, pair, side);
        for (uint32_t i = 0; unit && i < unit->copy_count; i++)
            sum += (double)ha_function_instructions(subject, unit->copies[i]);
        for (const struct ha_guest *guest = unit ? unit->guests : NULL; guest; guest = guest->next)
            sum += guest->share * (double)ha_function_instructions(subject, guest->unit->function);
    }
    return sum;
}

void ha_check_instructions(const struct ha_diff_state *state, double threshold,
                           struct ha_gate_result result)
{
    /* Starting a program takes a few more for a longer name or environment. */
    const double slack = ha_is_narrowed(state->diff.options) ? 0 : 20000;
    double counts[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        const ha_subject *subject = state->diff.sides[side].subject;
        counts[side] = ha_counted_runs(subject) ? instructions_of(state, side) : 0;
        if (!(counts[side] > 0)) {
            ha_putf(result.undecided, "%s has no counts; record or compare with --count",
                    side ? "new" : "base");
            return;
        }
        if (!ha_counts_match_times(subject)) {
            ha_put(result.undecided, "the counted runs are not of a fixed amount of work; give the "
                                     "command a fixed number of iterations");
            return;
        }
    }
    if (ha_delta(counts) > slack && grew_by(counts[HA_BASE], ha_delta(counts), threshold)) {
        ha_putf(result.tripped, "the instructions that ran grew from %.0f to %.0f,",
                counts[HA_BASE], counts[HA_NEW]);
        ha_put_by_percent(result.tripped, 100 * ha_delta(counts) / counts[HA_BASE]);
    }
}
