#include "report/words/threads.h"

enum { NAMED_THREADS = 5 };

struct share {
    const char *name;
    uint64_t period;
};

struct shares {
    HA_VEC(struct share) list;
    struct ha_text_map numbers;
    uint64_t total;
};

static void shares_deinit(struct shares *shares)
{
    ha_vec_free(&shares->list);
    ha_text_map_deinit(&shares->numbers);
}

static int largest_first(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return a->period != b->period ? HA_ORDER(b->period, a->period) : strcmp(a->name, b->name);
}

static bool add_hits(struct shares *shares, const ha_subject *subject, uint32_t event,
                     const struct ha_function *function)
{
    ha_vec_each (hit, &function->hits) {
        uint32_t thread = hit->origin.thread;
        if (hit->event != event || thread == HA_NONE)
            continue;
        const char *name = subject->threads.items[thread].name;
        uint32_t *number = ha_text_map_place(&shares->numbers, ha_str_of(name));
        if (!number || (*number == HA_NONE && !ha_vec_push(&shares->list, (struct share){name})))
            return false;
        *number = HA_MIN(*number, (uint32_t)shares->list.count - 1);
        shares->list.items[*number].period += hit->cost.period;
        shares->total += hit->cost.period;
    }
    return true;
}

void ha_put_threads(struct ha_buffer *out, const ha_subject *subject, uint32_t event,
                    const struct ha_function *function)
{
    HA_SCOPED(shares_deinit) struct shares shares = {0};
    if (subject->threads.count < 2)
        return;
    for (size_t i = 0; i < (function ? 1 : subject->functions.count); i++)
        out->failed |=
            !add_hits(&shares, subject, event, function ? function : subject->functions.items[i]);
    ha_sort(shares.list.items, shares.list.count, sizeof(struct share), largest_first);
    for (size_t i = 0; shares.total && i < HA_MIN(shares.list.count, NAMED_THREADS); i++) {
        ha_putf(out, "%s%s ", i ? ", " : "threads: ", shares.list.items[i].name);
        ha_put_fixed(out, 100.0 * (double)shares.list.items[i].period / (double)shares.total, 1);
        ha_put_char(out, '%');
    }
    if (shares.total && shares.list.count > NAMED_THREADS)
        ha_putf(out, " and %zu more", shares.list.count - NAMED_THREADS);
}
