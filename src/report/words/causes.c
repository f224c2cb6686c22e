#include "report/words/causes.h"

#include "report/words/diff_figures.h"
#include "report/words/units.h"

static void put_figure(struct ha_buffer *out, double value)
{
    if (value >= 1000)
        ha_put_quantity(out, value);
    else
        ha_put_fixed(out, value, fabs(value - round(value)) >= 0.05 && value < 100);
}

static void put_figures(struct ha_buffer *out, const double *figures)
{
    put_figure(out, figures[HA_BASE]);
    ha_put(out, " → ");
    put_figure(out, figures[HA_NEW]);
}

static void put_times(struct ha_buffer *out, const double *figures)
{
    double ratio = figures[HA_NEW] / figures[HA_BASE];
    ha_put_fixed(out, ratio, ratio < 0.095 ? 3 : ratio < 2 ? 2 : ratio < 100);
    ha_put(out, "×");
}

static void put_work(struct ha_buffer *out, const struct ha_cause *cause)
{
    if (cause->figure[HA_BASE] == 0 || cause->figure[HA_NEW] == 0) {
        ha_put(out, cause->figure[HA_NEW] == 0 ? "no longer called: new has no sample in it"
                                               : "newly called: base has no sample in it");
        return;
    }
    ha_put(out, cause->is_same_code ? "same code, run " : "run ");
    put_times(out, cause->figure);
    ha_put(out, " as often");
    if (!cause->is_measured) {
        ha_put(out, ": every hot row changed alike");
        return;
    }
    ha_put(out, " (");
    put_figures(out, cause->figure);
    ha_putf(out, " %ss", cause->unit);
    for (int side = 0; side < HA_SIDES && cause->seconds_each[side] > 0; side++) {
        ha_put(out, side ? " → " : ", ");
        ha_put_seconds(out, cause->seconds_each[side]);
        ha_put(out, side ? " each" : "");
    }
    ha_put_char(out, ')');
}

static void put_instructions(struct ha_buffer *out, const struct ha_cause *cause)
{
    const uint32_t *vector = cause->vector_bytes;
    bool has_figures = !isnan(cause->figure[HA_BASE]);
    if (has_figures && !cause->unit) {
        put_times(out, cause->figure);
        ha_put(out, " the instructions (");
    }
    if (has_figures) {
        put_figures(out, cause->figure);
        if (cause->unit)
            ha_putf(out, " instructions for each %s", cause->unit);
        else
            ha_put_char(out, ')');
    }
    if (vector[HA_BASE] == vector[HA_NEW])
        return;
    ha_put(out, has_figures ? ": the hot loop " : "the hot loop ");
    if (vector[HA_BASE] && vector[HA_NEW])
        ha_putf(out, "went from %u-bit to %u-bit vectors", 8 * vector[HA_BASE], 8 * vector[HA_NEW]);
    else
        ha_put(out, vector[HA_NEW] ? "is now vectorised" : "is no longer vectorised");
}

static void put_cycles(struct ha_buffer *out, const struct ha_cause *cause)
{
    if (isnan(cause->figure[HA_BASE] + cause->figure[HA_NEW]))
        return;
    ha_put(out, " from ");
    put_figure(out, cause->figure[HA_BASE]);
    ha_put(out, " to ");
    put_figure(out, cause->figure[HA_NEW]);
    ha_put(out, cause->unit ? " cycles" : " cycles in all");
}

static void put_rate(struct ha_buffer *out, double rate)
{
    ha_put_fixed(out, 100 * rate, rate < 0.0995);
    ha_put_char(out, '%');
}

static void put_rates(struct ha_buffer *out, const struct ha_cause *cause)
{
    const char *before = ", ";
    for (int side = 0; side < HA_SIDES; side++) {
        if (!isnan(cause->figure[side])) {
            ha_put(out, before);
            put_rate(out, cause->figure[side]);
            before = " → ";
        }
    }
    ha_put(out, cause->is_simulated ? " in simulation" : "");
}

static void put_callee(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_cause *cause)
{
    if (cause->is_inlining) {
        ha_putf(out,
                cause->figure[HA_BASE] > 0
                    ? "%s was %sinlined here; its code is compared below"
                    : "%s is %sno longer inlined here; its code is compared below",
                cause->what, cause->is_measured ? "" : "likely ");
        return;
    }
    ha_put_diff_cost(out, diff, ha_put_sign(out, ha_delta(cause->figure)));
    ha_putf(out, " under the call of %s in %s", cause->what, cause->where);
}

void ha_put_cause(struct ha_buffer *out, const struct ha_diff *diff, const struct ha_cause *cause)
{
    bool is_event = cause->kind == HA_CAUSE_MISPREDICTS || cause->kind == HA_CAUSE_CACHE_MISSES;
    ha_put(out, cause->is_measured || cause->is_inlining ? "" : "likely ");
    ha_put(out, is_event && cause->is_same_code && cause->is_measured ? "same code; " : "");
    switch (cause->kind) {
    case HA_CAUSE_MORE_WORK:
    case HA_CAUSE_LESS_WORK:
        put_work(out, cause);
        break;
    case HA_CAUSE_INSTRUCTIONS:
        put_instructions(out, cause);
        break;
    case HA_CAUSE_DEPENDENCY:
        ha_putf(out, "the loop's dependency chain %s", cause->is_worse ? "grew" : "shrank");
        put_cycles(out, cause);
        ha_putf(out, cause->is_worse ? ": %s" : "; it was %s", cause->what);
        break;
    case HA_CAUSE_THROUGHPUT:
        ha_putf(out, "the loop's demand on the execution units %s",
                cause->is_worse ? "grew" : "shrank");
        put_cycles(out, cause);
        if (cause->what)
            ha_putf(out, cause->is_worse ? ", most of it for `%s`" : "; most of it was for `%s`",
                    cause->what);
        break;
    case HA_CAUSE_MISPREDICTS:
        ha_putf(out, "`%s` %s", cause->what,
                cause->is_worse ? "mispredicts more" : "mispredicted more in base");
        put_rates(out, cause);
        break;
    case HA_CAUSE_CACHE_MISSES:
        ha_putf(out,
                cause->is_worse ? "`%s` misses the %s more" : "`%s` missed the %s more in base",
                cause->what, cause->unit);
        put_rates(out, cause);
        break;
    case HA_CAUSE_CALLEE:
        put_callee(out, diff, cause);
        break;
    case HA_CAUSE_ALIGNMENT:
        ha_put(out, "alignment: same code and counts, but the loop spans ");
        put_figures(out, cause->figure);
        ha_put(out, " cache lines");
        break;
    }
}

/* Puts a cost so that it ends `width` characters on. */
static void put_cell(struct ha_buffer *out, const struct ha_diff *diff, double cost, bool is_signed)
{
    enum { WIDTH = 10 };
    HA_AUTO_FREE struct ha_buffer cell = {0};
    ha_put_diff_cost(&cell, diff, is_signed ? ha_put_sign(&cell, cost) : cost);
    size_t width = 0;
    for (size_t i = 0; i < cell.size; i++)
        width += (cell.data[i] & 0xc0) != 0x80;
    ha_put_repeat(out, ' ', WIDTH - HA_MIN(width, WIDTH - 1));
    ha_put_str(out, ha_buffer_str(&cell));
    out->failed |= cell.failed;
}

static void put_part(struct ha_buffer *out, const struct ha_diff *diff,
                     const struct ha_part_cost *part)
{
    enum { LONGEST_TEXT = 70 };
    for (int side = 0; side < HA_SIDES; side++)
        put_cell(out, diff, part->cost[side], false);
    put_cell(out, diff, ha_delta(part->cost), true);
    if (part->file)
        ha_putf(out, "  %s:%u", ha_basename(part->file), part->number);
    else
        ha_putf(out, "  case %u", part->number);
    ha_str text = ha_str_of(part->text ? part->text : "");
    text = ha_str_cut(&text, '\n');
    size_t size = HA_MIN(text.size, LONGEST_TEXT);
    while (size < text.size && (text.data[size] & 0xc0) == 0x80)
        size++;
    if (size)
        ha_putf(out, "  %.*s%s", (int)size, text.data, size < text.size ? "…" : "");
    ha_put_char(out, '\n');
}

void ha_put_causes(struct ha_buffer *out, const struct ha_diff *diff, const struct ha_pair *pair)
{
    for (uint32_t i = 0; i < pair->cause_count; i++) {
        ha_put(out, "Why: ");
        ha_put_cause(out, diff, &pair->causes[i]);
        ha_put_char(out, '\n');
    }
}

void ha_put_part_table(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair)
{
    if (pair->part_count)
        ha_putf(out, "      Base       New    Change  %s\n",
                pair->parts->file ? "Line" : "Handler");
    for (uint32_t i = 0; i < pair->part_count; i++)
        put_part(out, diff, &pair->parts[i]);
}

void ha_put_why(struct ha_buffer *out, const struct ha_diff *diff, const struct ha_pair *pair)
{
    ha_put_causes(out, diff, pair);
    ha_put_part_table(out, diff, pair);
}
