/* Whether control goes the same ways on both sides. */
#include "diff/classify/judge.h"

/* A label is looked for behind this many instructions that only one side has. */
enum { LABEL_REACH = 256 };

static bool lands_alike(const struct ha_item *a, const struct ha_item *b)
{
    return a && b && a->lands && b->lands && a->lands->partner == b->lands;
}

static bool is_inverted(const struct ha_item *a, const struct ha_item *b)
{
    return a->condition && (a->condition ^ 1) == b->condition && lands_alike(a->target, b + 1) &&
           lands_alike(a + 1, b->target) && !lands_alike(a->target, b->target);
}

/* Marks the jumps that control takes from here on, up to the next item that does something. */
static void explain_jumps(struct ha_item *item)
{
    for (; item && ha_item_is_jump(item) && !item->layout; item = item->target)
        item->layout = true;
}

static bool follow_way(struct ha_item *a, struct ha_item *b)
{
    if (!lands_alike(a, b))
        return false;
    explain_jumps(a);
    explain_jumps(b);
    return true;
}

static bool follow_ways(const struct ha_judgement *judgement, struct ha_item *a)
{
    struct ha_item *b = a->partner;
    uint32_t count, other_count;
    const struct ha_case *cases = ha_item_cases(judgement->a, a, &count);
    const struct ha_case *others = ha_item_cases(judgement->b, b, &other_count);
    for (uint32_t i = 0; i < HA_MIN(count, other_count); i++)
        follow_way(ha_item_at(judgement->a, cases[i].to), ha_item_at(judgement->b, others[i].to));
    follow_way(a->target, a->inverted ? b + 1 : b->target);
    return !ha_flow_goes_on(a->flow) || !ha_flow_goes_on(b->flow) ||
           follow_way(a + 1, a->inverted ? b->target : b + 1);
}

/* Where blocks have moved, a jump is only a way to the next block, and is judged as such. */
static void explain_order(struct ha_judgement *judgement)
{
    judgement->flow_differs = !follow_way(judgement->a->items, judgement->b->items);
    ha_each_item (item, judgement->a) {
        if (!item->partner)
            continue;
        if (!ha_item_is_jump(item))
            judgement->flow_differs |= !follow_ways(judgement, item);
        else if (!lands_alike(item->target, item->partner->target))
            ha_unmatch(item);
    }
    ha_each_item (item, judgement->a) {
        struct ha_item *a = item + 1, *b = item->partner ? item->partner + 1 : NULL;
        if (b && !a->partner && !b->partner && ha_item_is_jump(a) && ha_item_is_jump(b) &&
            lands_alike(a, b)) {
            ha_match(a, b);
            a->moved = b->moved = item->moved;
        }
    }
}

/* The first item with a partner that control falls into from here, or NULL. */
static const struct ha_item *first_shared(const struct ha_item *item)
{
    for (unsigned i = 0; i < LABEL_REACH && !item->partner && ha_flow_goes_on(item->flow); i++)
        item++;
    return item->partner ? item : NULL;
}

/* Whether only instructions that one side has lie between two places. */
static bool in_same_gap(const struct ha_judgement *judgement, const struct ha_item *a,
                        const struct ha_item *b)
{
    const struct ha_item *next = first_shared(a);
    if (next && next->partner == first_shared(b))
        return true;
    if (a == judgement->a->items || b == judgement->b->items)
        return a == judgement->a->items && b == judgement->b->items;
    return a[-1].partner == &b[-1] && !a->moved && !b->moved;
}

static void join_labels(const struct ha_judgement *judgement, struct ha_item *a, struct ha_item *b,
                        bool only_partners)
{
    if (!a || !b || a->label_twin || b->label_twin)
        return;
    if (only_partners ? a->partner == b : in_same_gap(judgement, a, b)) {
        a->label_twin = b;
        b->label_twin = a;
    }
}

static void pair_labels(const struct ha_judgement *judgement, bool only_partners)
{
    ha_each_item (item, judgement->a) {
        if (!item->partner)
            continue;
        join_labels(judgement, item->target, item->partner->target, only_partners);
        uint32_t count, other_count;
        const struct ha_case *cases = ha_item_cases(judgement->a, item, &count);
        const struct ha_case *others = ha_item_cases(judgement->b, item->partner, &other_count);
        for (uint32_t i = 0; i < HA_MIN(count, other_count); i++)
            join_labels(judgement, ha_item_at(judgement->a, cases[i].to),
                        ha_item_at(judgement->b, others[i].to), only_partners);
    }
}

void ha_judge_flow(struct ha_judgement *judgement)
{
    ha_form_follow(judgement->a, true);
    ha_form_follow(judgement->b, true);
    judgement->reordered = judgement->flow_differs = false;
    ha_each_item (item, judgement->a) {
        if (item->partner && is_inverted(item, item->partner))
            item->inverted = item->partner->inverted = true;
        judgement->reordered |= item->inverted || (item->moved && !ha_item_is_jump(item));
    }
    if (judgement->reordered)
        explain_order(judgement);
    pair_labels(judgement, true);
    pair_labels(judgement, false);
    ha_each_item (item, judgement->a) {
        if (item->labelled && item->partner && item->partner->labelled)
            join_labels(judgement, item, item->partner, true);
    }
}

static bool same_place(const struct ha_judgement *judgement, const struct ha_item *a,
                       const struct ha_item *b)
{
    if (!a || !b)
        return a == b;
    return a->label_twin == b || (judgement->reordered && lands_alike(a, b));
}

bool ha_same_targets(const struct ha_judgement *judgement, const struct ha_item *item)
{
    uint32_t count, other_count;
    const struct ha_case *cases = ha_item_cases(judgement->a, item, &count);
    const struct ha_case *others = ha_item_cases(judgement->b, item->partner, &other_count);
    /* A table that only one side could read says nothing. */
    if (count && other_count && count != other_count)
        return false;
    for (uint32_t i = 0; i < HA_MIN(count, other_count); i++) {
        if (!same_place(judgement, ha_item_at(judgement->a, cases[i].to),
                        ha_item_at(judgement->b, others[i].to)))
            return false;
    }
    return item->inverted || same_place(judgement, item->target, item->partner->target);
}
