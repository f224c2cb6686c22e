/* The table of a diff with several benchmarks: the pairs of each that changed. */
#include "diff/state.h"

enum { MOST_SHOWN = 5 };

static uint32_t *mark_of(struct ha_map *seen, const struct ha_pair *pair)
{
    const struct ha_function *function = pair->function[pair->function[HA_NEW] != NULL];
    return ha_map_place(seen, ha_title_key(function), ha_mix_text(0, ha_function_object(function)));
}

static ha_error *add_pairs_of(const struct ha_benchmark *benchmark, struct ha_map *seen,
                              ha_pair_list *table)
{
    ha_vec_each (own, &benchmark->diff->pairs) {
        struct ha_pair pair = *own;
        pair.benchmark = benchmark->name;
        if (!pair.is_context) {
            uint32_t *mark = mark_of(seen, &pair);
            NEED(mark);
            pair.is_repeat = *mark != HA_NONE;
            *mark = 0;
        }
        NEED(ha_vec_push(table, pair));
    }
    return NULL;
}

/* Code may have changed where no benchmark that is shown runs it. */
static ha_error *add_other_changes(const struct ha_diff *diff, struct ha_map *seen,
                                   ha_pair_list *table)
{
    ha_vec_each (pair, &diff->pairs) {
        if (!ha_status_differs(pair->status))
            continue;
        uint32_t *mark = mark_of(seen, pair);
        NEED(mark && (*mark != HA_NONE || ha_vec_push(table, *pair)));
    }
    return NULL;
}

ha_error *ha_list_benchmarks_pairs(struct ha_diff_state *state)
{
    struct ha_diff *diff = &state->diff;
    if (state->timing.shared_count < 2)
        return NULL;
    bool wants_all = diff->options->all || diff->options->benchmark_patterns.count ||
                     ha_is_narrowed(diff->options);
    HA_AUTO_FREE struct ha_map seen = {0};
    HA_AUTO_FREE ha_pair_list table = {0};
    size_t shown = 0;
    ha_vec_each (benchmark, &diff->benchmarks) {
        if (benchmark->diff &&
            (wants_all || (ha_verdict_differs(benchmark->cost.verdict) && shown++ < MOST_SHOWN)))
            TRY(add_pairs_of(benchmark, &seen, &table));
    }
    if (!table.count)
        return NULL;
    TRY(add_other_changes(diff, &seen, &table));
    diff->pairs.count = 0;
    NEED(ha_vec_append(&diff->pairs, &table));
    return NULL;
}
