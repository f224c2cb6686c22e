#include "diff/align/match.h"

#include "diff/align/sequence.h"

/* Shorter blocks are alike by chance. */
enum { SHORTEST_ANCHOR = 2, SHORTEST_MOVE = 3 };

/* Whether the sides differ in one instruction at most, wherever their branches lead. */
static bool is_one_edit(const struct ha_form *a, const struct ha_form *b)
{
    uint32_t shorter = HA_MIN(a->count, b->count), same = 0;
    while (same < shorter && a->items[same].exact == b->items[same].exact)
        same++;
    for (uint32_t back = 1;
         same < shorter && a->items[a->count - back].exact == b->items[b->count - back].exact;
         back++)
        same++;
    return same + 1 >= HA_MAX(a->count, b->count);
}

/* The items up to the next label or through the next branch, without a closing jump. */
static uint32_t block_size(const struct ha_form *form, const struct ha_item *first)
{
    const struct ha_item *item = first;
    while (item < ha_form_end(form) && !ha_item_is_jump(item) &&
           (item == first || !item->labelled)) {
        uint8_t flow = item++->flow;
        if (flow != HA_FLOW_NEXT && flow != HA_FLOW_CALL)
            break;
    }
    return (uint32_t)(item - first);
}

static ha_error *add_unmatched_blocks(struct ha_unique *unique, const struct ha_form *form,
                                      int side)
{
    for (uint32_t first = 0, size; first < form->count; first += HA_MAX(size, 1)) {
        size = block_size(form, &form->items[first]);
        uint64_t key = 0;
        bool unmatched = size >= SHORTEST_ANCHOR;
        for (uint32_t i = first; unmatched && i < first + size; i++) {
            key = ha_hash_mix(key, form->items[i].shape);
            unmatched = !form->items[i].partner;
        }
        if (unmatched)
            TRY(ha_unique_add(unique, key, side, first));
    }
    return NULL;
}

static ha_error *match_unique_blocks(struct ha_form *a, struct ha_form *b)
{
    HA_AUTO_UNIQUE struct ha_unique unique = {0};
    TRY(add_unmatched_blocks(&unique, a, 0));
    TRY(add_unmatched_blocks(&unique, b, 1));
    ha_vec_each (holders, &unique.keys) {
        if (!ha_is_unique(holders))
            continue;
        struct ha_item *in_a = &a->items[holders->at[0]], *in_b = &b->items[holders->at[1]];
        for (uint32_t i = HA_MIN(block_size(a, in_a), block_size(b, in_b)); i-- > 0;)
            ha_match(in_a + i, in_b + i);
    }
    return NULL;
}

/* As many partners as possible stay in place; the others have moved. */
static ha_error *mark_moved(struct ha_form *a, const struct ha_form *b)
{
    HA_AUTO_FREE uint32_t *places = calloc((size_t)a->count + 1, sizeof *places);
    HA_AUTO_FREE bool *kept = calloc((size_t)a->count + 1, sizeof *kept);
    NEED(places && kept);
    uint32_t count = 0;
    ha_each_item (item, a) {
        if (item->partner)
            places[count++] = (uint32_t)(item->partner - b->items);
    }
    TRY(ha_longest_rise(places, count, kept));
    count = 0;
    ha_each_item (item, a) {
        if (item->partner)
            item->moved = item->partner->moved = !kept[count++];
    }
    return NULL;
}

static void drop_short_moves(struct ha_form *a)
{
    for (uint32_t first = 0, size; first < a->count; first += HA_MAX(size, 1)) {
        struct ha_item *run = &a->items[first];
        for (size = 0; run[size].moved && run[size].partner == run->partner + size;)
            size++;
        for (uint32_t i = 0; size < SHORTEST_MOVE && i < size; i++)
            ha_unmatch(&run[i]);
    }
}

/* Collects the items without a partner up to the next one that stays in place, and passes that. */
static struct ha_span take_gap(struct ha_item **next, struct ha_item **room)
{
    struct ha_span gap = {room, 0};
    for (; !(*next)->partner || (*next)->moved; ++*next) {
        if (!(*next)->partner)
            room[gap.count++] = *next;
    }
    ++*next;
    return gap;
}

static ha_error *align_gaps(struct ha_form *a, struct ha_form *b)
{
    HA_AUTO_FREE struct ha_item **room =
        calloc((size_t)a->count + b->count + 1, sizeof(struct ha_item *));
    NEED(room);
    struct ha_item *in_a = a->items, *in_b = b->items;
    while (in_a <= ha_form_end(a))
        TRY(ha_align(take_gap(&in_a, room), take_gap(&in_b, room + a->count)));
    return NULL;
}

static void move_along(struct ha_item *a, struct ha_item *b)
{
    if (!a->partner && !b->partner && a->shape == b->shape) {
        ha_match(a, b);
        a->moved = b->moved = true;
    }
}

/* What stands next to a moved block on both sides has moved with it. */
static void extend_moves(struct ha_form *a, const struct ha_form *b)
{
    ha_each_item (item, a) {
        if (item->moved)
            move_along(item + 1, item->partner + 1);
    }
    for (struct ha_item *item = ha_form_end(a); item > a->items; item--) {
        if (item->moved && item->partner > b->items)
            move_along(item - 1, item->partner - 1);
    }
}

ha_error *ha_match_by_text(struct ha_form *a, struct ha_form *b)
{
    if (is_one_edit(a, b))
        return align_gaps(a, b);
    TRY(match_unique_blocks(a, b));
    TRY(mark_moved(a, b));
    drop_short_moves(a);
    extend_moves(a, b);
    TRY(align_gaps(a, b));
    TRY(match_unique_blocks(a, b));
    return mark_moved(a, b);
}

bool ha_ranges_meet(const struct ha_form *a, struct ha_row_range in_a, struct ha_row_range in_b)
{
    for (const struct ha_item *item = ha_item_at(a, in_a.first);
         item < ha_form_end(a) && item->row <= in_a.last; item++) {
        if (item->partner && item->partner->row >= in_b.first && item->partner->row <= in_b.last)
            return true;
    }
    return false;
}

static struct ha_span span_of(const struct ha_form *form, struct ha_row_range range,
                              struct ha_item **room)
{
    struct ha_span span = {room, 0};
    for (struct ha_item *item = ha_item_at(form, range.first);
         item < ha_form_end(form) && item->row <= range.last; item++)
        room[span.count++] = item;
    return span;
}

ha_error *ha_match_around(struct ha_form *a, struct ha_row_range in_a, struct ha_form *b,
                          struct ha_row_range in_b)
{
    HA_AUTO_FREE struct ha_item **room =
        calloc((size_t)a->count + b->count + 1, sizeof(struct ha_item *));
    NEED(room);
    TRY(ha_align(span_of(a, in_a, room), span_of(b, in_b, room + a->count)));
    return align_gaps(a, b);
}

static uint64_t sum_of_shapes(const struct ha_form *form)
{
    uint64_t sum = 0;
    ha_each_item (item, form)
        sum += ha_item_is_jump(item) ? 0 : item->shape;
    return sum;
}

bool ha_may_be_reordered(const struct ha_form *a, const struct ha_form *b)
{
    return sum_of_shapes(a) == sum_of_shapes(b) && !is_one_edit(a, b);
}

typedef HA_VEC(struct ha_item *) item_stack;

/* Control is at both items at once. If they are alike, they are partners, to be gone on from. */
static ha_error *arrive(item_stack *pending, const struct ha_item *at_a, const struct ha_item *at_b)
{
    struct ha_item *a = at_a ? at_a->lands : NULL, *b = at_b ? at_b->lands : NULL;
    if (a && b && !a->partner && !b->partner && a->shape == b->shape) {
        ha_match(a, b);
        NEED(ha_vec_push(pending, a));
    }
    return NULL;
}

static ha_error *go_on(item_stack *pending, const struct ha_form *a, const struct ha_form *b,
                       const struct ha_item *item)
{
    const struct ha_item *other = item->partner;
    bool inverted = item->condition != other->condition;
    TRY(arrive(pending, item->target, inverted ? other + 1 : other->target));
    if (ha_flow_goes_on(item->flow))
        TRY(arrive(pending, item + 1, inverted ? other->target : other + 1));
    uint32_t count, other_count;
    const struct ha_case *cases = ha_item_cases(a, item, &count);
    const struct ha_case *other_cases = ha_item_cases(b, other, &other_count);
    for (uint32_t i = 0; i < HA_MIN(count, other_count); i++)
        TRY(arrive(pending, ha_item_at(a, cases[i].to), ha_item_at(b, other_cases[i].to)));
    return NULL;
}

ha_error *ha_match_by_flow(struct ha_form *a, struct ha_form *b)
{
    HA_AUTO_FREE item_stack pending = {0};
    ha_form_follow(a, false);
    ha_form_follow(b, false);
    TRY(arrive(&pending, a->items, b->items));
    while (pending.count)
        TRY(go_on(&pending, a, b, pending.items[--pending.count]));
    TRY(match_unique_blocks(a, b));
    TRY(mark_moved(a, b));
    extend_moves(a, b);
    return align_gaps(a, b);
}
