#include "diff/referents/distances.h"

#include "diff/align/keys.h"
#include "isa/descriptor.h"

enum { SHORTEST_DISTANCE = 0x400 };

static bool is_same_bound(const struct ha_bound *a, const struct ha_bound *b)
{
    return a->distance == b->distance && strcmp(a->name, b->name) == 0;
}

static bool lead_to_one_place(const struct ha_data_user users[HA_SIDES],
                              const uint64_t bases[HA_SIDES], const int64_t numbers[HA_SIDES])
{
    struct ha_place places[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        if ((numbers[side] > -SHORTEST_DISTANCE && numbers[side] < SHORTEST_DISTANCE) ||
            !ha_view_place(&users[side].image->view, bases[side] + (uint64_t)numbers[side],
                           &places[side]))
            return false;
    }
    return is_same_bound(&places[0].before, &places[1].before) ||
           is_same_bound(&places[0].after, &places[1].after);
}

bool ha_may_be_distances(const struct ha_data_user users[HA_SIDES], const uint64_t places[HA_SIDES],
                         const int64_t numbers[HA_SIDES])
{
    const uint64_t gots[] = {users[0].image->global_pointer, users[1].image->global_pointer};
    return lead_to_one_place(users, places, numbers) ||
           (gots[0] && gots[1] && ha_traits_of(users[0].image->arch)->uses_got_register &&
            lead_to_one_place(users, gots, numbers));
}

static bool is_number(const struct ha_token *token)
{
    return token->kind == HA_TOKEN_IMMEDIATE || token->kind == HA_TOKEN_DISPLACEMENT;
}

/* False unless the rows differ in one number alone. */
static bool find_numbers(const struct ha_instruction *const rows[HA_SIDES],
                         int64_t numbers[HA_SIDES])
{
    unsigned count = 0;
    if (rows[0]->token_count != rows[1]->token_count)
        return false;
    for (unsigned i = 0; i < rows[0]->token_count; i++) {
        const struct ha_token *a = &rows[0]->tokens[i], *b = &rows[1]->tokens[i];
        if (ha_str_same(ha_token_str(a), ha_token_str(b)))
            continue;
        if (!is_number(a) || !is_number(b) || count++)
            return false;
        numbers[0] = (int32_t)a->value;
        numbers[1] = (int32_t)b->value;
    }
    return count;
}

static bool holds_distance(const struct ha_judgement *judgement, const struct ha_item *item)
{
    const struct ha_instruction *rows[] = {ha_row_on_side(judgement, item, HA_BASE),
                                           ha_row_on_side(judgement, item, HA_NEW)};
    int64_t numbers[HA_SIDES];
    uint64_t from_row[HA_SIDES];
    bool may_be_whole = ha_instruction_is_data(rows[0]);
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_image *image = judgement->users[side].image;
        if (ha_row_has_reference(rows[side]))
            return false;
        from_row[side] = rows[side]->address;
        may_be_whole &= !image->position_independent;
    }
    return find_numbers(rows, numbers) &&
           (ha_may_be_distances(judgement->users, from_row, numbers) ||
            (may_be_whole &&
             lead_to_one_place(judgement->users, (uint64_t[HA_SIDES]){0}, numbers)));
}

void ha_doubt_distances(struct ha_judgement *judgement)
{
    ha_each_item (item, judgement->b) {
        if (!item->partner)
            return;
    }
    ha_each_item (item, judgement->a) {
        if (!item->partner ||
            (item->change >= HA_CHANGE_REGISTER &&
             (item->change != HA_CHANGE_OPERAND || !holds_distance(judgement, item))))
            return;
    }
    ha_each_item (item, judgement->a) {
        if (item->change == HA_CHANGE_OPERAND) {
            ha_set_change(item, HA_CHANGE_ADDRESS, item->marks);
            item->unverified = item->partner->unverified = true;
        }
    }
}
