/* Gathers the causes of the pairs whose cost moved. */
#include "diff/causes/causes.h"

enum { MOST_EXPLAINED = 40 };

static void case_file_deinit(struct ha_case_file *file)
{
    ha_vec_free(&file->causes);
}

bool ha_has_clearly_moved(const struct ha_comparison *cost)
{
    int slower = ha_delta(cost->cost) > 0;
    double least = INFINITY, most = 0;
    for (uint32_t i = 0; i < cost->run_count[slower]; i++)
        least = fmin(least, cost->runs[slower][i]);
    for (uint32_t i = 0; i < cost->run_count[!slower]; i++)
        most = fmax(most, cost->runs[!slower][i]);
    return ha_verdict_differs(cost->verdict) ||
           (HA_MIN(cost->run_count[0], cost->run_count[1]) > 1 && least > 1.4 * most);
}

/* Counts need no verdict on time to be true, only a change that is worth explaining. */
static bool has_moved(const struct ha_diff_state *state, const struct ha_pair *pair)
{
    const double *costs = pair->cost.cost, *whole = state->diff.cost.cost;
    double change = fabs(ha_delta(costs));
    if (ha_verdict_differs(pair->cost.verdict))
        return true;
    return pair->cost.verdict == HA_VERDICT_UNKNOWN && ha_was_tested(&pair->cost) &&
           change > 0.2 * fmin(costs[HA_BASE], costs[HA_NEW]) &&
           change > 0.05 * fmax(whole[HA_BASE], whole[HA_NEW]);
}

static ha_error *add_inlining(struct ha_case_file *file)
{
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_unit *unit = ha_unit_of(file->state, file->pair, side);
        struct ha_cause cause = {HA_CAUSE_CALLEE, .is_inlining = true, .figure = {!side, side}};
        struct ha_guest own = {unit, .is_certain = true, .next = unit ? unit->guests : NULL};
        for (const struct ha_guest *guest = unit && unit->was_inlined ? &own : own.next; guest;
             guest = guest->next) {
            cause.what = guest->unit->function->name;
            cause.is_measured = guest->is_certain;
            NEED(ha_vec_push(&file->causes, cause));
        }
    }
    return NULL;
}

static ha_error *explain_region(struct ha_case_file *file)
{
    bool has_region, has_counts;
    TRY(ha_find_region(file, &has_region));
    if (!has_region)
        return ha_find_lone_run(file);
    TRY(ha_find_counted_causes(file, &has_counts));
    return has_counts ? NULL : ha_find_likely_causes(file);
}

static ha_error *add_causes_in_code(struct ha_case_file *file, struct ha_pair *pair)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_pair_code code;
    struct ha_load load = {0, &arena, .with_source = true, .is_shown = true};
    TRY(ha_load_pair(file->state, load, pair, &code));
    TRY(ha_find_parts(pair, &code, &file->state->arena));
    file->code = &code;
    file->scratch = &arena;
    ha_error *error = explain_region(file);
    file->code = NULL;
    file->scratch = NULL;
    return error;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct ha_cause *a = left, *b = right;
    return a->weight != b->weight ? HA_ORDER(b->weight, a->weight)
                                  : ha_compare_text(a->what, b->what);
}

static ha_error *add_to_pair(struct ha_diff_state *state, struct ha_pair *pair,
                             ha_cause_list *causes)
{
    for (uint32_t i = 0; i < pair->cause_count; i++)
        NEED(ha_vec_push(causes, pair->causes[i]));
    ha_vec_sort(causes, heaviest_first);
    NEED(pair->causes = ha_arena_vec(&state->arena, causes));
    pair->cause_count = (uint32_t)causes->count;
    return NULL;
}

/* The caller is listed too, since its code is where the user can act. */
static ha_error *tell_caller(struct ha_diff_state *state, const struct ha_function *caller,
                             struct ha_cause cause)
{
    ha_vec_each (pair, &state->all) {
        const struct ha_function *own = pair->function[ha_delta(cause.figure) > 0];
        bool is_known = !own || own->symbol != caller->symbol;
        for (uint32_t i = 0; i < pair->cause_count; i++)
            is_known |= ha_compare_text(pair->causes[i].what, cause.what) == 0;
        if (is_known)
            continue;
        HA_AUTO_FREE ha_cause_list causes = {0};
        cause.weight = fabs(ha_delta(cause.figure) / ha_delta(pair->cost.cost));
        NEED(ha_vec_push(&causes, cause));
        TRY(add_to_pair(state, pair, &causes));
    }
    return NULL;
}

static ha_error *explain(struct ha_diff_state *state, struct ha_pair *pair, bool is_moved)
{
    HA_SCOPED(case_file_deinit) struct ha_case_file file = {state, pair};
    const struct ha_function *caller = NULL;
    struct ha_cause call;
    if (is_moved && pair->has_code && pair->function[HA_BASE] && pair->function[HA_NEW])
        TRY(add_causes_in_code(&file, pair));
    if (is_moved)
        TRY(ha_find_calling_cause(state, pair, &call, &caller));
    NEED(!caller || ha_vec_push(&file.causes, call));
    TRY(add_inlining(&file));
    TRY(file.causes.count ? add_to_pair(state, pair, &file.causes) : NULL);
    return caller ? tell_caller(state, caller, call) : NULL;
}

static int by_change(const void *left, const void *right)
{
    const struct ha_pair *a = *(struct ha_pair *const *)left, *b = *(struct ha_pair *const *)right;
    double x = fabs(ha_delta(a->cost.cost)), y = fabs(ha_delta(b->cost.cost));
    return x != y ? HA_ORDER(y, x) : HA_ORDER(a, b);
}

ha_error *ha_explain_pairs(struct ha_diff_state *state)
{
    HA_AUTO_FREE HA_VEC(struct ha_pair *) pairs = {0};
    if (!ha_diff_ranks_by_cost(&state->diff) || !state->sides[HA_BASE].is_sampled ||
        !state->sides[HA_NEW].is_sampled)
        return NULL;
    ha_vec_each (pair, &state->all)
        NEED(ha_vec_push(&pairs, pair));
    ha_vec_sort(&pairs, by_change);
    size_t explained = 0;
    ha_vec_each (pair, &pairs) {
        bool is_moved = state->diff.unit != HA_COST_SHARE && has_moved(state, *pair) &&
                        explained++ < MOST_EXPLAINED;
        TRY(explain(state, *pair, is_moved));
    }
    return NULL;
}
