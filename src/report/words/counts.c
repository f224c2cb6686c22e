/* The wording of counts and estimates beside loops and rows. */
#include "report/words/causes.h"
#include "report/words/diff_figures.h"
#include "report/words/units.h"

/* A lower rate is not worth a remark. A walk through memory misses once for each cache line. */
static const double least_mispredicts = 0.02, least_misses = 0.02, least_taken = 0.02;
/* Nor is a row that runs less than this part as often as its function's busiest. */
enum { RARE_ONE_IN = 100 };

enum measure { ITERATIONS, SECONDS, CYCLES };

static double measure_of(const struct ha_loop *loop, enum measure measure)
{
    if (!loop || measure == CYCLES)
        return loop && loop->estimate ? loop->estimate->cycles : 0;
    return measure == ITERATIONS ? (double)loop->iterations : loop->seconds_each;
}

/* False if neither side has it. */
static bool put_measure(struct ha_buffer *out, const struct ha_loop *const *loops,
                        enum measure measure, const char *before)
{
    double last = 0;
    for (int side = 0; side < HA_SIDES; side++) {
        double value = measure_of(loops[side], measure);
        if (value <= 0 || value == last)
            continue;
        ha_put(out, last > 0 ? " → " : before);
        if (measure == CYCLES)
            ha_put_fixed(out, value, 1);
        else
            (measure == SECONDS ? ha_put_seconds : ha_put_quantity)(out, value);
        last = value;
    }
    return last > 0;
}

void ha_put_loops_counts(struct ha_buffer *out, const struct ha_loop *const loops[HA_SIDES])
{
    if (put_measure(out, loops, ITERATIONS, ", "))
        ha_put(out, " iterations");
    put_measure(out, loops, SECONDS, " of ");
    if (!put_measure(out, loops, CYCLES, ", modelled "))
        return;
    const struct ha_estimate *a = loops[HA_BASE] ? loops[HA_BASE]->estimate : NULL;
    const struct ha_estimate *b = loops[HA_NEW] ? loops[HA_NEW]->estimate : NULL;
    ha_putf(out, " cycles by %s", ha_bound_name(a ? a : b));
    if (a && b && a->is_by_chain != b->is_by_chain)
        ha_putf(out, " → %s", ha_bound_name(b));
    ha_putf(out, " on %s", (a ? a : b)->cpu);
}

void ha_put_loop_counts(struct ha_buffer *out, const struct ha_loop *loop)
{
    ha_put_loops_counts(out, (const struct ha_loop *[]){loop, NULL});
}

static void begin_remark(struct ha_buffer *out, size_t start)
{
    ha_put(out, out->size > start ? "; " : "");
}

/* One side of a row; without code, the row is not on that side. */
struct place {
    const struct ha_code *code;
    uint32_t row;
};

static uint64_t count_of(struct place place, enum ha_count_kind kind)
{
    const struct ha_counts *counts = &place.code->counts[place.row];
    return kind == HA_HAS_TAKEN         ? counts->taken
           : kind == HA_HAS_MISPREDICTS ? counts->mispredicts
           : kind == HA_HAS_MISSES      ? counts->misses
                                        : counts->far_misses;
}

/* NAN if it is not known, or if the row hardly ran. */
static double rate_at(struct place place, enum ha_count_kind kind)
{
    const struct ha_code *code = place.code;
    if (!code || !code->counts ||
        (code->count_kinds & (kind | HA_HAS_EXECUTIONS)) != (kind | HA_HAS_EXECUTIONS))
        return NAN;
    uint64_t executions = code->counts[place.row].executions;
    if (!executions || executions < code->most_executions / RARE_ONE_IN)
        return NAN;
    return fmin((double)count_of(place, kind) / (double)executions, 1);
}

static void put_rates(struct ha_buffer *out, size_t start, const struct place *places,
                      enum ha_count_kind kind, const char *word, double least)
{
    double rates[] = {rate_at(places[HA_BASE], kind), rate_at(places[HA_NEW], kind)};
    bool differ = fabs(rates[HA_NEW] - rates[HA_BASE]) >= least;
    if (!(fmax(rates[HA_BASE], rates[HA_NEW]) >= least) ||
        (kind == HA_HAS_TAKEN && !differ && fmin(rates[HA_BASE], rates[HA_NEW]) > 1 - least))
        return;
    begin_remark(out, start);
    ha_putf(out, "%s ", word);
    if (differ)
        ha_putf(out, "%.0f%% → ", 100 * rates[HA_BASE]);
    ha_putf(out, "%.0f%%", 100 * rates[!isnan(rates[HA_NEW])]);
}

/* From the taken branch before this one; NAN as for a rate. */
static double cycles_at(struct place place)
{
    if (!place.code || !place.code->counts || !(place.code->count_kinds & HA_HAS_CYCLES) ||
        !(rate_at(place, HA_HAS_TAKEN) > 0))
        return NAN;
    return (double)place.code->counts[place.row].cycles / (double)count_of(place, HA_HAS_TAKEN);
}

static void put_cycles(struct ha_buffer *out, size_t start, const struct place *places)
{
    double base = cycles_at(places[HA_BASE]), changed = cycles_at(places[HA_NEW]);
    if (isnan(base) && isnan(changed))
        return;
    begin_remark(out, start);
    if (fabs(changed - base) >= 0.5) {
        ha_put_fixed(out, base, 1);
        ha_put(out, " → ");
    }
    ha_put_fixed(out, isnan(changed) ? base : changed, 1);
    ha_put(out, " cycles since the last jump");
}

static void put_evidence(struct ha_buffer *out, size_t start, const struct place *places)
{
    bool is_in_chain = false, is_waited_for = false;
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_instruction *row =
            places[side].code ? &places[side].code->rows[places[side].row] : NULL;
        is_in_chain = row ? row->is_in_chain : is_in_chain;
        is_waited_for |= row && row->is_waited_for;
    }
    if (is_in_chain) {
        begin_remark(out, start);
        ha_put(out, "chain");
    }
    put_rates(out, start, places, HA_HAS_TAKEN, "taken", least_taken);
    put_rates(out, start, places, HA_HAS_MISPREDICTS, "mispredicted", least_mispredicts);
    put_rates(out, start, places, HA_HAS_MISSES, "misses", least_misses);
    put_rates(out, start, places, HA_HAS_FAR_MISSES, "last-level misses", least_misses);
    put_cycles(out, start, places);
    if (is_waited_for) {
        begin_remark(out, start);
        ha_put(out, "what follows waits for this");
    }
}

void ha_put_row_evidence(struct ha_buffer *out, size_t start, const struct ha_code *code,
                         uint32_t row)
{
    if (code->counts || code->rows[row].is_in_chain || code->rows[row].is_waited_for)
        put_evidence(out, start, (struct place[]){{0}, {code, row}});
}

void ha_put_diff_row_evidence(struct ha_buffer *out, size_t start, const struct ha_diff *diff,
                              const struct ha_pair_code *code, const struct ha_diff_row *row,
                              int side)
{
    enum ha_sign sign = ha_sign_of(diff->options, row, side);
    bool is_alone = sign == HA_SIGN_PLUS || sign == HA_SIGN_MINUS;
    struct place places[HA_SIDES] = {0};
    for (int own = 0; own < HA_SIDES; own++) {
        if (row->row[own] != HA_NONE && (own == side || !is_alone))
            places[own] = (struct place){&code->code[own], row->row[own]};
    }
    put_evidence(out, start, places);
    if (is_alone ? row->under[side] <= 0 : fmax(row->under[HA_BASE], row->under[HA_NEW]) <= 0)
        return;
    begin_remark(out, start);
    if (is_alone)
        ha_put_diff_cost(out, diff, row->under[side]);
    else
        ha_put_diff_costs(out, diff, row->under);
    ha_put(out, " in callees");
}
