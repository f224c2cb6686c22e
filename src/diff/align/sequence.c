#include "diff/align/sequence.h"

/* Spans that fit a square of WHOLE are aligned exactly; longer ones at anchors, or by windows. */
enum { WHOLE = 512, WINDOW = 192, MAX_DEPTH = 4 };

enum step { SKIP_A, SKIP_B, BOTH };

void ha_unique_deinit(struct ha_unique *unique)
{
    ha_map_deinit(&unique->index);
    ha_vec_free(&unique->keys);
}

ha_error *ha_unique_add(struct ha_unique *unique, uint64_t key, int side, uint32_t at)
{
    uint32_t *place = ha_map_place(&unique->index, key, 0);
    NEED(place);
    if (*place == HA_NONE) {
        NEED(ha_vec_push(&unique->keys, (struct ha_holders){0}));
        *place = (uint32_t)unique->keys.count - 1;
    }
    struct ha_holders *holders = &unique->keys.items[*place];
    if (holders->count[side]++ == 0)
        holders->at[side] = at;
    return NULL;
}

ha_error *ha_longest_rise(const uint32_t *values, uint32_t count, bool *kept)
{
    HA_AUTO_FREE uint32_t *ends = calloc((size_t)count + 1, sizeof *ends);
    HA_AUTO_FREE uint32_t *before = calloc((size_t)count + 1, sizeof *before);
    NEED(ends && before);
    uint32_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = HA_FIRST_WHERE(k, length, values[ends[k]] >= values[i]);
        before[i] = at ? ends[at - 1] : HA_NONE;
        ends[at] = i;
        length += at == length;
        kept[i] = false;
    }
    for (uint32_t i = length ? ends[length - 1] : HA_NONE; i != HA_NONE; i = before[i])
        kept[i] = true;
    return NULL;
}

static struct ha_span slice(struct ha_span span, uint32_t start, uint32_t end)
{
    return (struct ha_span){span.items + start, HA_MIN(end, span.count) - start};
}

/* 0 if the two should not share a row. */
static uint32_t likeness(const struct ha_item *a, const struct ha_item *b)
{
    uint32_t bonus = a->labelled == b->labelled;
    if (a->opcode != b->opcode)
        return a->operands == b->operands ? 8 + bonus : 0;
    if (a->outline != b->outline)
        return 4 + bonus;
    if (a->shape != b->shape)
        return 12 + bonus;
    return (a->exact == b->exact ? 30 : 20) + bonus;
}

/* The best first step from every pair of positions, row by row. */
static void find_steps(struct ha_span a, struct ha_span b, uint8_t *steps, uint32_t *scores)
{
    for (uint32_t i = a.count; i-- > 0;) {
        uint32_t diagonal = 0;
        for (uint32_t j = b.count; j-- > 0;) {
            uint32_t both = diagonal + likeness(a.items[i], b.items[j]);
            uint32_t skip = HA_MAX(scores[j], scores[j + 1]);
            enum step step = scores[j] >= scores[j + 1] ? SKIP_A : SKIP_B;
            steps[(size_t)i * b.count + j] = (uint8_t)(both >= skip ? BOTH : step);
            diagonal = scores[j];
            scores[j] = HA_MAX(both, skip);
        }
    }
}

/* Follows the best alignment until either span has given `limit` items; `used` says how many. */
static ha_error *align_exactly(struct ha_span a, struct ha_span b, uint32_t limit, uint32_t *used)
{
    HA_AUTO_FREE uint8_t *steps = calloc(a.count, b.count);
    HA_AUTO_FREE uint32_t *scores = calloc((size_t)b.count + 1, sizeof *scores);
    NEED(steps && scores);
    find_steps(a, b, steps, scores);
    uint32_t i = 0, j = 0;
    while (i < HA_MIN(a.count, limit) && j < HA_MIN(b.count, limit)) {
        enum step step = steps[(size_t)i * b.count + j];
        if (step == BOTH && likeness(a.items[i], b.items[j]))
            ha_match(a.items[i], b.items[j]);
        i += step != SKIP_B;
        j += step != SKIP_A;
    }
    used[0] = i;
    used[1] = j;
    return NULL;
}

static ha_error *align_by_windows(struct ha_span a, struct ha_span b)
{
    while (a.count && b.count) {
        uint32_t used[2] = {0};
        TRY(align_exactly(slice(a, 0, WINDOW), slice(b, 0, WINDOW), WINDOW / 2, used));
        a = slice(a, used[0], a.count);
        b = slice(b, used[1], b.count);
    }
    return NULL;
}

/* Stopping where labels differ puts an insertion among equal instructions on the right side. */
static void match_ends(struct ha_span *a, struct ha_span *b)
{
    while (a->count && b->count && a->items[0]->exact == b->items[0]->exact &&
           a->items[0]->labelled == b->items[0]->labelled) {
        ha_match(a->items[0], b->items[0]);
        *a = slice(*a, 1, a->count);
        *b = slice(*b, 1, b->count);
    }
    while (a->count && b->count && a->items[a->count - 1]->exact == b->items[b->count - 1]->exact)
        ha_match(a->items[--a->count], b->items[--b->count]);
}

/* An anchor is a run of this many items that each side holds once. */
static const struct anchor_kind {
    uint32_t length;
    bool exact;
} anchor_kinds[] = {{4, true}, {6, false}, {1, true}, {24, true}};

static ha_error *add_runs(struct ha_unique *unique, struct ha_span span, int side,
                          struct anchor_kind kind)
{
    for (uint32_t i = 0; i + kind.length <= span.count; i++) {
        uint64_t key = 0;
        for (uint32_t k = i; k < i + kind.length; k++)
            key = key * 0x100000001b3u + (kind.exact ? span.items[k]->exact : span.items[k]->shape);
        TRY(ha_unique_add(unique, key, side, i));
    }
    return NULL;
}

static ha_error *match_anchors(struct ha_span a, struct ha_span b, struct anchor_kind kind,
                               bool *found)
{
    HA_AUTO_UNIQUE struct ha_unique unique = {0};
    TRY(add_runs(&unique, a, 0, kind));
    TRY(add_runs(&unique, b, 1, kind));
    HA_AUTO_FREE uint32_t *in_a = calloc(a.count, sizeof *in_a);
    HA_AUTO_FREE uint32_t *in_b = calloc(a.count, sizeof *in_b);
    HA_AUTO_FREE bool *kept = calloc(a.count, sizeof *kept);
    NEED(in_a && in_b && kept);
    uint32_t count = 0;
    ha_vec_each (holders, &unique.keys) {
        if (ha_is_unique(holders)) {
            in_a[count] = holders->at[0];
            in_b[count++] = holders->at[1];
        }
    }
    TRY(ha_longest_rise(in_b, count, kept));
    for (uint32_t i = 0; i < count; i++) {
        if (kept[i])
            ha_match(a.items[in_a[i]], b.items[in_b[i]]);
    }
    *found = count > 0;
    return NULL;
}

static ha_error *align(struct ha_span a, struct ha_span b, unsigned depth);

static ha_error *align_between_anchors(struct ha_span a, struct ha_span b, unsigned depth)
{
    for (uint32_t i = 0, j = 0; i < a.count && j < b.count; i++, j++) {
        uint32_t from_a = i, from_b = j;
        while (i < a.count && !a.items[i]->partner)
            i++;
        while (j < b.count && !b.items[j]->partner)
            j++;
        TRY(align(slice(a, from_a, i), slice(b, from_b, j), depth));
    }
    return NULL;
}

static ha_error *align(struct ha_span a, struct ha_span b, unsigned depth)
{
    match_ends(&a, &b);
    if (!a.count || !b.count)
        return NULL;
    if (a.count == 1 && b.count == 1) {
        ha_match(a.items[0], b.items[0]);
        return NULL;
    }
    if ((uint64_t)a.count * b.count <= (uint64_t)WHOLE * WHOLE)
        return align_exactly(a, b, UINT32_MAX, (uint32_t[2]){0});
    for (size_t i = 0; depth < MAX_DEPTH && i < HA_COUNT(anchor_kinds); i++) {
        bool found = false;
        TRY(match_anchors(a, b, anchor_kinds[i], &found));
        if (found)
            return align_between_anchors(a, b, depth + 1);
    }
    return align_by_windows(a, b);
}

ha_error *ha_align(struct ha_span a, struct ha_span b)
{
    return align(a, b, 0);
}
