#include "report/words/verdict.h"

#include "report/words/units.h"

static void put_runs(struct ha_buffer *out, const struct ha_comparison *figure)
{
    uint32_t base = figure->run_count[HA_BASE], changed = figure->run_count[HA_NEW];
    if (base != changed)
        ha_putf(out, "%u and ", base);
    ha_put_counted(out, changed, "run");
    ha_put(out, base == changed ? " each" : "");
}

void ha_put_runs_of(struct ha_buffer *out, const struct ha_comparison *figure)
{
    ha_put(out, " (");
    put_runs(out, figure);
    ha_put_char(out, ')');
}

static void put_ratio(struct ha_buffer *out, double ratio)
{
    ha_put_fixed(out, ratio, ratio < 9.995 ? 2 : ratio < 99.95);
}

/* " (1.51 to 1.66; 5 runs each)", of base over new where new is faster. */
static void put_interval(struct ha_buffer *out, const struct ha_comparison *figure)
{
    bool inverse = figure->verdict == HA_VERDICT_FASTER;
    double low = inverse ? 1 / figure->ratio_high : figure->ratio_low;
    double high = inverse ? 1 / figure->ratio_low : figure->ratio_high;
    ha_put(out, " (");
    if (low > 0 && isfinite(low)) {
        ha_put(out, isfinite(high) ? "" : "at least ");
        put_ratio(out, low);
        if (isfinite(high)) {
            ha_put(out, " to ");
            put_ratio(out, high);
        }
        ha_put(out, "; ");
    }
    put_runs(out, figure);
    ha_put_char(out, ')');
}

/* "2.34× slower", or without such a verdict "1.01× as long". */
static void put_factor(struct ha_buffer *out, const struct ha_comparison *figure)
{
    bool faster = figure->verdict == HA_VERDICT_FASTER;
    double ratio = figure->cost[!faster] / figure->cost[faster];
    if (isfinite(ratio)) {
        put_ratio(out, ratio);
        ha_put(out, "× ");
    }
    if (ha_verdict_differs(figure->verdict))
        ha_put(out, faster ? "faster" : "slower");
    else
        ha_put(out, isfinite(ratio) || figure->cost[HA_NEW] == 0 ? "as long" : "longer");
}

static void put_figure(struct ha_buffer *out, const char *name, const struct ha_comparison *figure)
{
    if (ha_verdict_differs(figure->verdict))
        ha_putf(out, "%s is ", name);
    else
        ha_putf(out, "%s: %s takes ",
                figure->verdict == HA_VERDICT_NO_CHANGE ? "no change" : "inconclusive", name);
    put_factor(out, figure);
    put_interval(out, figure);
}

static bool tells_another_story(const struct ha_comparison *cpu, const struct ha_comparison *wall)
{
    bool are_apart = cpu->ratio_high < wall->ratio_low || cpu->ratio_low > wall->ratio_high;
    if (ha_verdict_differs(cpu->verdict))
        return are_apart || cpu->verdict != wall->verdict;
    return ha_verdict_differs(wall->verdict) && (are_apart || cpu->verdict == HA_VERDICT_NO_CHANGE);
}

static void put_wall_verdict(struct ha_buffer *out, const struct ha_diff *diff)
{
    put_figure(out, "new", &diff->wall);
    if (!tells_another_story(&diff->cpu, &diff->wall))
        return;
    ha_put(out, "; in processor time, ");
    if (diff->cpu.verdict == HA_VERDICT_NO_CHANGE)
        ha_put_no_change(out, &diff->cpu);
    else
        put_factor(out, &diff->cpu);
}

static void put_benchmarks_verdict(struct ha_buffer *out, const struct ha_diff *diff)
{
    static const char *const words[] = {"inconclusive", "without a change", "slower", "faster"};
    const struct ha_benchmark *first = NULL;
    size_t counts[HA_COUNT(words)] = {0}, all = 0;
    double reach = 0;
    ha_vec_each (benchmark, &diff->benchmarks) {
        if (!ha_was_tested(&benchmark->cost))
            continue;
        first = !first && benchmark->cost.verdict == diff->verdict ? benchmark : first;
        reach = fmax(reach, ha_reach_of(&benchmark->cost));
        counts[benchmark->cost.verdict]++;
        all++;
    }
    if (!first)
        return;
    if (all > 1 && diff->verdict == HA_VERDICT_NO_CHANGE) {
        ha_putf(out, "no change in %zu benchmarks (within %.0f%%; ", all,
                fmax(ceil(100 * reach), 1));
        put_runs(out, &first->cost);
        ha_put_char(out, ')');
        return;
    }
    put_figure(out, first->name, &first->cost);
    counts[diff->verdict]--;
    for (enum ha_verdict verdict = 0; verdict < HA_COUNT(words); verdict++) {
        if (counts[verdict] && verdict != HA_VERDICT_NO_CHANGE)
            ha_putf(out, "; %zu %s%s", counts[verdict], verdict == diff->verdict ? "more " : "",
                    words[verdict]);
    }
}

static void put_count_verdict(struct ha_buffer *out, const double *counts)
{
    double change = ha_delta(counts);
    if (change == 0) {
        ha_put(out, "new runs as many instructions as base");
    } else if (counts[HA_BASE] > 0) {
        ha_put(out, "new runs ");
        ha_put_fixed(out, 100 * fabs(change) / counts[HA_BASE], 2);
        ha_putf(out, "%% %s instructions", change > 0 ? "more" : "fewer");
    } else {
        ha_put(out, "only new runs these instructions");
    }
}

void ha_put_time_verdict(struct ha_buffer *out, const struct ha_diff *diff)
{
    if (ha_diff_is_of_counts(diff))
        put_count_verdict(out, diff->cost.cost);
    else if (diff->lead == HA_LEAD_BENCHMARKS)
        put_benchmarks_verdict(out, diff);
    else if (diff->lead == HA_LEAD_WALL)
        put_wall_verdict(out, diff);
    else
        put_figure(out, "new", ha_diff_lead(diff));
}

void ha_put_no_change(struct ha_buffer *out, const struct ha_comparison *figure)
{
    ha_putf(out, "no change ± %.0f%%", fmax(ceil(100 * ha_reach_of(figure)), 1));
}

void ha_put_benchmark_change(struct ha_buffer *out, const struct ha_benchmark *benchmark)
{
    const struct ha_comparison *figure = &benchmark->cost;
    if (!ha_was_tested(figure))
        ha_put(out, figure->run_count[HA_BASE] ? "only in base" : "only in new");
    else if (figure->verdict == HA_VERDICT_NO_CHANGE)
        ha_put_no_change(out, figure);
    else if (figure->verdict == HA_VERDICT_UNKNOWN)
        ha_put(out, "inconclusive");
    else
        put_factor(out, figure);
}

void ha_put_benchmark_cost(struct ha_buffer *out, const struct ha_benchmark *benchmark, int side)
{
    if (benchmark->cost.run_count[side])
        ha_put_seconds(out, benchmark->cost.cost[side]);
}
