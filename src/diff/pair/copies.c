/*
 * Tells which of a side's functions of one name are copies of each other. One run may hold several
 * that differ, as a generic method's do; and one function may differ a little from run to run.
 */
#include "diff/pair/likeness.h"

/* A copy is tried against this many of the hottest functions. */
enum { MOST_TRIED = 64 };

/* Code without a name must be this much alike. */
static const float least_likeness = 0.3f;

struct copy {
    struct ha_unit unit;
    uint32_t leader; /* the hottest copy of its function */
    uint64_t *runs;  /* a bit each; of a leader, those of all its copies */
};

static bool share_a_run(const struct copy *a, const struct copy *b, size_t words)
{
    for (size_t i = 0; i < words; i++) {
        if (a->runs[i] & b->runs[i])
            return true;
    }
    return false;
}

/* How well the copy fits the leader's function; negative if it is another. */
static float fit(const struct copy *leader, const struct copy *copy, size_t words)
{
    const struct ha_fingerprint *a = leader->unit.fingerprint, *b = copy->unit.fingerprint;
    bool is_nameless = ha_is_nameless(&copy->unit);
    if (!a || !b)
        return is_nameless ? -1 : 0;
    if (a->exact_digest == b->exact_digest)
        return 2;
    float likeness = ha_likeness(a, b);
    if (is_nameless ? likeness < least_likeness : share_a_run(leader, copy, words))
        return -1;
    return likeness;
}

static void choose_leaders(struct copy *copies, uint32_t count, size_t words)
{
    uint32_t leaders[MOST_TRIED], leader_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        float best = -1;
        copies[i].leader = i;
        for (uint32_t k = 0; k < leader_count; k++) {
            float found = fit(&copies[leaders[k]], &copies[i], words);
            copies[i].leader = found > best ? leaders[k] : copies[i].leader;
            best = HA_MAX(best, found);
        }
        if (best < 0 && leader_count < MOST_TRIED)
            leaders[leader_count++] = i;
        for (size_t word = 0; word < words; word++)
            copies[copies[i].leader].runs[word] |= copies[i].runs[word];
    }
}

static int by_leader(const void *left, const void *right)
{
    const struct copy *a = left, *b = right;
    return a->leader != b->leader ? HA_ORDER(a->leader, b->leader) : HA_ORDER(a->runs, b->runs);
}

ha_error *ha_part_copies(struct ha_diff_state *state, int side,
                         const struct ha_function **functions, uint32_t count, bool *starts)
{
    size_t words = state->diff.sides[side].subject->runs.count / 64 + 1;
    HA_AUTO_FREE struct copy *copies = calloc(count, sizeof *copies);
    HA_AUTO_FREE uint64_t *runs = calloc(count, words * sizeof *runs);
    HA_AUTO_FREE ha_unit_list readable = {0};
    NEED(copies && runs);
    for (uint32_t i = 0; i < count; i++) {
        struct copy *copy = &copies[i];
        *copy = (struct copy){{functions[i]}, .runs = runs + i * words};
        ha_vec_each (hit, &functions[i]->hits)
            copy->runs[hit->run / 64] |= UINT64_C(1) << hit->run % 64;
        TRY(ha_lister_problem(state->sides[side].lister, functions[i], &copy->unit.problem));
        NEED(copy->unit.problem || ha_is_named_stub(&copy->unit) ||
             ha_vec_push(&readable, &copy->unit));
    }
    ha_unit_list lists[HA_SIDES] = {0};
    lists[side] = readable;
    TRY(ha_take_fingerprints(state, lists));
    choose_leaders(copies, count, words);
    ha_sort(copies, count, sizeof *copies, by_leader);
    for (uint32_t i = 0; i < count; i++) {
        functions[i] = copies[i].unit.function;
        starts[i] = !i || copies[i].leader != copies[i - 1].leader;
    }
    return NULL;
}
