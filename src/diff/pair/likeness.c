#include "diff/pair/likeness.h"

#include <float.h>

enum {
    MOST_PAIRS_TRIED = 250000, /* past this, only units that share a rare hash are tried */
    INDEXED_HASHES = 6,
    MOST_HOLDERS = 12, /* of a rare hash, on each side */
    FEWEST_INSTRUCTIONS = 10,
    MANY_INSTRUCTIONS = 100,
    ROUNDS = 2,
};

/*
 * The least likeness that pairs two functions. Different names are evidence against a pair, so
 * short functions that have names must be more alike.
 */
static const double least_likeness = 0.35, least_if_named = 0.6;

struct nearest {
    uint32_t unit;
    float likeness;
    uint32_t size_gap;
};

struct search {
    const ha_unit_list *lists;
    struct nearest *nearest[HA_SIDES];
};

float ha_likeness(const struct ha_fingerprint *a, const struct ha_fingerprint *b)
{
    uint32_t i = 0, j = 0, shared = 0, seen = 0;
    for (; seen < HA_SKETCH_SIZE && i < a->sketch_count && j < b->sketch_count; seen++) {
        uint32_t x = a->sketch[i], y = b->sketch[j];
        shared += x == y;
        i += x <= y;
        j += y <= x;
    }
    seen = HA_MIN(seen + a->sketch_count - i + b->sketch_count - j, HA_SKETCH_SIZE);
    return seen ? (float)shared / (float)seen : 0;
}

static bool is_nearer(struct nearest a, struct nearest b)
{
    if (a.likeness != b.likeness)
        return a.likeness > b.likeness;
    return a.size_gap != b.size_gap ? a.size_gap < b.size_gap : a.unit < b.unit;
}

/* 0 if they are not to pair. Long code may be rewritten if the names say that it is the same. */
static float nearness(const struct ha_unit *a, const struct ha_unit *b, uint32_t fewest)
{
    bool named = !ha_is_nameless(a) && !ha_is_nameless(b);
    if (named && fewest < FEWEST_INSTRUCTIONS)
        return 0;
    float found = ha_likeness(a->fingerprint, b->fingerprint);
    if (found >= (named && fewest < MANY_INSTRUCTIONS ? least_if_named : least_likeness))
        return found;
    bool akin = named && fewest >= MANY_INSTRUCTIONS &&
                ha_are_words_akin(&a->fingerprint->words, &b->fingerprint->words);
    return akin ? found + FLT_MIN : 0;
}

static void try_pair(const struct search *search, uint32_t base, uint32_t changed)
{
    const uint32_t at[] = {base, changed};
    const struct ha_unit *a = search->lists[HA_BASE].items[base];
    const struct ha_unit *b = search->lists[HA_NEW].items[changed];
    uint32_t fewest = HA_MIN(a->fingerprint->instructions, b->fingerprint->instructions);
    uint32_t most = HA_MAX(a->fingerprint->instructions, b->fingerprint->instructions);
    if (a->partner || b->partner || a->binary_key != b->binary_key || most / 2 > fewest)
        return;
    float found = nearness(a, b, fewest);
    if (found == 0)
        return;
    for (int side = 0; side < HA_SIDES; side++) {
        struct nearest candidate = {at[!side], found, most - fewest};
        if (is_nearer(candidate, search->nearest[side][at[side]]))
            search->nearest[side][at[side]] = candidate;
    }
}

/* The units that hold one hash, as a list for each side. */
struct bucket {
    uint32_t last[HA_SIDES], count[HA_SIDES];
};

struct holder {
    uint32_t unit, before;
};

struct hash_index {
    struct ha_map places;
    HA_VEC(struct bucket) buckets;
    HA_VEC(struct holder) holders;
};

static void hash_index_deinit(struct hash_index *index)
{
    ha_map_deinit(&index->places);
    ha_vec_free(&index->buckets);
    ha_vec_free(&index->holders);
}

static ha_error *add_holder(struct hash_index *index, uint32_t hash, int side, uint32_t unit)
{
    uint32_t *place = ha_map_place(&index->places, hash, 0);
    NEED(place);
    if (*place == HA_NONE) {
        NEED(ha_vec_push(&index->buckets, (struct bucket){.last = {HA_NONE, HA_NONE}}));
        *place = (uint32_t)index->buckets.count - 1;
    }
    struct bucket *bucket = &index->buckets.items[*place];
    NEED(ha_vec_push(&index->holders, (struct holder){unit, bucket->last[side]}));
    bucket->last[side] = (uint32_t)index->holders.count - 1;
    bucket->count[side]++;
    return NULL;
}

static ha_error *try_holders_of_rare_hashes(const struct search *search)
{
    HA_SCOPED(hash_index_deinit) struct hash_index index = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        for (uint32_t i = 0; i < search->lists[side].count; i++) {
            const struct ha_unit *unit = search->lists[side].items[i];
            uint32_t count =
                unit->partner ? 0 : HA_MIN(unit->fingerprint->sketch_count, INDEXED_HASHES);
            for (uint32_t k = 0; k < count; k++)
                TRY(add_holder(&index, unit->fingerprint->sketch[k], side, i));
        }
    }
    const struct holder *holders = index.holders.items;
    ha_vec_each (bucket, &index.buckets) {
        if (bucket->count[HA_BASE] > MOST_HOLDERS || bucket->count[HA_NEW] > MOST_HOLDERS)
            continue;
        for (uint32_t a = bucket->last[HA_BASE]; a != HA_NONE; a = holders[a].before) {
            for (uint32_t b = bucket->last[HA_NEW]; b != HA_NONE; b = holders[b].before)
                try_pair(search, holders[a].unit, holders[b].unit);
        }
    }
    return NULL;
}

static ha_error *pair_nearest(const ha_unit_list *lists)
{
    size_t count[] = {lists[HA_BASE].count, lists[HA_NEW].count};
    HA_AUTO_FREE struct nearest *nearest = calloc(count[0] + count[1] + 1, sizeof *nearest);
    NEED(nearest);
    struct search search = {lists, {nearest, nearest + count[HA_BASE]}};
    if (count[0] * count[1] > MOST_PAIRS_TRIED) {
        TRY(try_holders_of_rare_hashes(&search));
    } else {
        for (size_t i = 0; i < count[0] * count[1]; i++)
            try_pair(&search, (uint32_t)(i / count[1]), (uint32_t)(i % count[1]));
    }
    for (uint32_t i = 0; i < count[HA_BASE]; i++) {
        if (nearest[i].likeness > 0 && search.nearest[HA_NEW][nearest[i].unit].unit == i)
            ha_pair_up(lists[HA_BASE].items[i], lists[HA_NEW].items[nearest[i].unit]);
    }
    return NULL;
}

ha_error *ha_pair_by_likeness(const ha_unit_list *lists)
{
    for (int round = 0; round < ROUNDS; round++)
        TRY(pair_nearest(lists));
    return NULL;
}
