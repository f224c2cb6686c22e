/* Which pairs a diff lists, and in what order. */
#include "diff/state.h"
#include "runtime/runtime.h"

#include <math.h>

enum { MOST_FOR_CONTEXT = 8 };

/* In percentage points: less is rounding. */
static const double least_shift = 0.5;

static double metric_change(const struct ha_pair *pair)
{
    double change = fabs(pair->metric[HA_NEW] - pair->metric[HA_BASE]);
    if (isnan(change))
        return 0;
    /* A nameless function without a partner was more likely rewritten than added: it ranks last. */
    const struct ha_function *a = pair->function[HA_BASE], *b = pair->function[HA_NEW];
    return (a && b) || !(a ? a : b)->symbol->positional ? change : -1 / (1 + change);
}

/* The same whichever side is the base. */
static const struct ha_function *first_by_name(const struct ha_pair *pair)
{
    const struct ha_function *a = pair->function[HA_BASE], *b = pair->function[HA_NEW];
    if (!a || !b)
        return a ? a : b;
    int order = strcmp(a->title, b->title);
    return order < 0 || (order == 0 && a->index < b->index) ? a : b;
}

static int compare_pairs(const void *left, const void *right)
{
    const struct ha_pair *a = left, *b = right;
    double cost_a = fabs(ha_delta(a->cost.cost)), cost_b = fabs(ha_delta(b->cost.cost));
    if (cost_a != cost_b)
        return HA_ORDER(cost_b, cost_a);
    if (metric_change(a) != metric_change(b))
        return HA_ORDER(metric_change(b), metric_change(a));
    const struct ha_function *x = first_by_name(a), *y = first_by_name(b);
    int order = strcmp(x->title, y->title);
    return order ? order : HA_ORDER(x->index, y->index);
}

/* Not just by a number that the compiler or the linker gave it. */
static bool has_new_name(const struct ha_pair *pair)
{
    const struct ha_function *a = pair->function[HA_BASE], *b = pair->function[HA_NEW];
    return a && b && !a->symbol->positional && !b->symbol->positional &&
           strcmp(a->name, b->name) != 0 &&
           ha_stem_key(a->name, false) != ha_stem_key(b->name, false);
}

/* In percent of its side's cost, on the side where that is more; NAN without weights. */
static double heat_of(const struct ha_diff_state *state, const struct ha_pair *pair)
{
    double heat = NAN;
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_unit *unit = ha_unit_of(state, pair, side);
        bool unsampled =
            state->diff.unit != HA_COST_FUNCTION_SHARE && state->sides[side].is_sampled;
        bool is_measured = !state->diff.is_per_operation || pair->cost.samples[side];
        heat = fmax(heat, unit && is_measured ? 100 * unit->share : unsampled ? 0 : NAN);
    }
    return heat;
}

static bool differs(const struct ha_diff_state *state, const struct ha_pair *pair)
{
    const struct ha_diff *diff = &state->diff;
    if (ha_status_differs(pair->status) || ha_verdict_differs(pair->cost.verdict) ||
        pair->cause_count)
        return true;
    /* A few samples that one side happens to lack are no finding. */
    if (pair->status == HA_STATUS_NOT_SAMPLED)
        return (!pair->function[HA_BASE] || !pair->function[HA_NEW]) &&
               (ha_is_narrowed(diff->options) ||
                !(heat_of(state, pair) < diff->options->min_percent));
    if ((pair->status == HA_STATUS_EQUIVALENT && diff->options->strict) || has_new_name(pair))
        return true;
    if (diff->unit == HA_COST_NONE)
        return metric_change(pair) > 0;
    /* Percentages allow no test, so any shift counts. */
    return !ha_was_tested(&pair->cost) && diff->unit >= HA_COST_SHARE && !ha_costs_are_moot(diff) &&
           fmax(pair->tally.cost_shift, fabs(pair->cost.cost[HA_NEW] - pair->cost.cost[HA_BASE])) >=
               least_shift;
}

static bool passes_cut_off(const struct ha_diff_state *state, const struct ha_pair *pair)
{
    const ha_options *options = state->diff.options;
    return (!options->has_min_percent && (options->top || ha_is_narrowed(options))) ||
           pair->cause_count || !(heat_of(state, pair) < options->min_percent);
}

/* The default cut-off keeps a table short; a program must not miss a change by it. */
static bool is_only_folded(const struct ha_diff_state *state, const struct ha_pair *pair)
{
    return !state->diff.options->has_min_percent &&
           (ha_status_differs(pair->status) || ha_verdict_differs(pair->cost.verdict));
}

static bool is_context(const struct ha_diff_state *state, const struct ha_pair *pair)
{
    const ha_options *options = state->diff.options;
    return ha_is_narrowed(options) || heat_of(state, pair) >= options->min_percent;
}

static bool is_worth_listing(const struct ha_diff_state *state, const struct ha_pair *pair)
{
    return state->diff.options->all || (differs(state, pair) && passes_cut_off(state, pair));
}

static int hottest_first(const void *left, const void *right)
{
    const struct ha_pair *a = left, *b = right;
    double x = fmax(a->cost.cost[0], a->cost.cost[1]), y = fmax(b->cost.cost[0], b->cost.cost[1]);
    return x > y || x < y ? HA_ORDER(y, x) : compare_pairs(left, right);
}

static bool shows_defaults(const ha_options *options)
{
    return !options->all && !options->top && !options->has_min_percent && !ha_is_narrowed(options);
}

static bool is_warm_up(const struct ha_pair *pair)
{
    return ha_is_warm_up(pair->function[pair->function[HA_NEW] != NULL]->symbol);
}

/* A JIT's early code counts among the others, unless it is hot or its cost moved. */
static bool is_passing_tier(const struct ha_diff_state *state, const struct ha_pair *pair)
{
    enum { HOT_PERCENT = 20 };
    if (!shows_defaults(state->diff.options) || ha_verdict_differs(pair->cost.verdict) ||
        !(heat_of(state, pair) < HOT_PERCENT))
        return false;
    return is_warm_up(pair);
}

static ha_error *list_pairs(const struct ha_diff_state *state, bool unfolded, ha_pair_list *list,
                            uint32_t *left_out)
{
    size_t limit = state->diff.options->top ? state->diff.options->top : SIZE_MAX;
    HA_AUTO_FREE ha_pair_list context = {0};
    ha_vec_each (pair, &state->all) {
        bool is_wanted = is_worth_listing(state, pair) || (unfolded && is_only_folded(state, pair));
        bool is_passing = !unfolded && is_passing_tier(state, pair);
        if (is_wanted && !is_passing && list->count < limit)
            NEED(ha_vec_push(list, *pair));
        else if (differs(state, pair))
            *left_out += pair->status != HA_STATUS_NOT_SAMPLED;
        else if (!is_passing && is_context(state, pair))
            NEED(ha_vec_push(&context, *pair));
    }
    ha_vec_sort(&context, hottest_first);
    for (size_t i = 0; i < HA_MIN(context.count, MOST_FOR_CONTEXT) && list->count < limit; i++) {
        context.items[i].is_context = true;
        NEED(ha_vec_push(list, context.items[i]));
    }
    return NULL;
}

static bool matters_beside(const struct ha_diff *diff, const struct ha_pair *pair,
                           const struct ha_pair *first)
{
    const double least_of_largest = 1.0 / 3, least_of_whole = 0.1;
    double change = fabs(ha_delta(pair->cost.cost));
    bool is_sure = pair->cause_count || ha_verdict_differs(pair->cost.verdict);
    return !is_warm_up(pair) && change >= least_of_largest * fabs(ha_delta(first->cost.cost)) &&
           (is_sure || change >= least_of_whole * diff->cost.cost[HA_BASE]);
}

/* Whether the verdict on the whole cannot be understood without it. */
static bool explains_verdict(const struct ha_diff *diff, const struct ha_pair *pair)
{
    const double least_of_change = 1.0 / 3;
    return ha_verdict_differs(diff->cost.verdict) &&
           (pair->cause_count ||
            ha_delta(pair->cost.cost) / ha_delta(diff->cost.cost) >= least_of_change);
}

static uint32_t signed_rows(const struct ha_pair *pair)
{
    uint32_t rows = 0;
    for (size_t sign = 0; sign < HA_COUNT(pair->tally.signs); sign++)
        rows += pair->tally.signs[sign];
    return rows;
}

/* Where many functions differ, or a screen is full, the code that explains the change is enough. */
static void mark_minor_pairs(struct ha_diff *diff)
{
    enum { FEW = 2, ROWS_OF_A_SCREEN = 40 };
    if (!ha_diff_ranks_by_cost(diff) || !shows_defaults(diff->options))
        return;
    const struct ha_pair *first = NULL;
    size_t count = 0, rows = 0;
    ha_vec_each (pair, &diff->pairs)
        count += ha_pair_has_section(diff, pair);
    ha_vec_each (pair, &diff->pairs) {
        if (!ha_pair_has_section(diff, pair))
            continue;
        bool fits = rows + signed_rows(pair) <= ROWS_OF_A_SCREEN;
        pair->is_minor = first && ((count > FEW && !matters_beside(diff, pair, first)) ||
                                   !(fits || explains_verdict(diff, pair)));
        rows += pair->is_minor ? 0 : signed_rows(pair);
        first = first ? first : pair;
    }
}

static ha_error *mark_ambiguous(struct ha_diff *diff)
{
    HA_AUTO_FREE struct ha_text_map names = {0};
    for (uint32_t i = 0; i < diff->pairs.count; i++) {
        struct ha_pair *pair = &diff->pairs.items[i];
        uint32_t *first = ha_text_map_place(&names, ha_str_of(pair->name));
        NEED(first);
        *first = HA_MIN(*first, i);
        struct ha_pair *other = &diff->pairs.items[*first];
        int side = pair->function[HA_NEW] && other->function[HA_NEW];
        const struct ha_function *a = pair->function[side], *b = other->function[side];
        if (a && b &&
            (ha_compare_text(a->symbol->job, b->symbol->job) != 0 ||
             ha_compare_text(ha_function_object(a), ha_function_object(b)) != 0))
            pair->is_ambiguous = other->is_ambiguous = true;
    }
    return NULL;
}

static ha_error *add_up_listed(struct ha_diff_state *state, int side)
{
    struct ha_diff_side *about = &state->diff.sides[side];
    NEED(about->shown = ha_arena_new(&state->arena, struct ha_cost, about->subject->events.count));
    ha_vec_each (pair, &state->diff.pairs) {
        for (size_t event = 0; pair->function[side] && event < about->subject->events.count;
             event++)
            ha_cost_add(&about->shown[event], pair->function[side]->self[event]);
    }
    return NULL;
}

/* What the pairs of `list` leave of the whole. `with_context` counts its context as listed. */
static struct ha_pair remainder_of(const struct ha_diff_state *state, const ha_pair_list *list,
                                   bool with_context)
{
    const struct ha_diff *diff = &state->diff;
    struct ha_pair rest = {.name = "others",
                           .status = HA_STATUS_UNEXAMINED,
                           .cost = HA_NO_COMPARISON,
                           .metric = {NAN, NAN},
                           .is_context = true,
                           .owner = diff,
                           .stands_for = (uint32_t)state->all.count};
    ha_vec_each (pair, list)
        rest.stands_for -= with_context || !pair->is_context;
    for (int side = 0; side < HA_SIDES && ha_diff_ranks_by_cost(diff); side++) {
        double all = 0, listed = 0;
        ha_vec_each (pair, &state->all)
            all += pair->cost.cost[side];
        ha_vec_each (pair, list)
            listed += with_context || !pair->is_context ? pair->cost.cost[side] : 0;
        double left = fmax(all, diff->cost.cost[side]) - listed;
        rest.cost.cost[side] = left < 1e-9 * listed ? 0 : left;
    }
    return rest;
}

static ha_error *add_remainder(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    struct ha_pair rest = remainder_of(state, &diff->pairs, true);
    diff->others = remainder_of(state, &diff->unfolded, false);
    if (diff->pairs.count && (rest.cost.cost[HA_BASE] > 0 || rest.cost.cost[HA_NEW] > 0))
        NEED(ha_vec_push(&diff->pairs, rest));
    return NULL;
}

ha_error *ha_rank_pairs(struct ha_diff_state *state)
{
    ha_vec_sort(&state->all, compare_pairs);
    struct ha_diff *diff = &state->diff;
    TRY(list_pairs(state, false, &diff->pairs, &diff->left_out));
    TRY(list_pairs(state, true, &diff->unfolded, &diff->unfolded_left_out));
    TRY(ha_tally_pairs(state, &diff->pairs));
    TRY(ha_tally_pairs(state, &diff->unfolded));
    for (int side = 0; side < HA_SIDES; side++)
        TRY(add_up_listed(state, side));
    mark_minor_pairs(diff);
    TRY(mark_ambiguous(&state->diff));
    return add_remainder(state);
}
