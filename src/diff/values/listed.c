/* Spells out which register or slot became which. */
#include "diff/values/renaming.h"

static const struct ha_token *next_register(const struct ha_instruction *row, unsigned *at)
{
    while (*at < row->token_count && row->tokens[*at].kind != HA_TOKEN_REGISTER)
        ++*at;
    return *at < row->token_count ? &row->tokens[(*at)++] : NULL;
}

static const char *slot_name(struct ha_arena *arena, const struct ha_form *form,
                             const struct ha_item *item)
{
    const struct ha_instruction *row = ha_item_row(form, item);
    HA_AUTO_FREE struct ha_buffer text = {0};
    for (unsigned i = 0; i < row->token_count; i++) {
        if (row->tokens[i].in_memory)
            ha_put_token(&text, form->code, &row->tokens[i]);
    }
    return text.failed ? NULL : ha_arena_str(arena, ha_buffer_str(&text));
}

static ha_error *is_new(struct ha_map *seen, uint64_t from, uint64_t to, bool *found)
{
    uint32_t *place = from == to ? &(uint32_t){0} : ha_map_place(seen, from, to);
    NEED(place);
    *found = *place == HA_NONE;
    *place = 0;
    return NULL;
}

static ha_error *add(struct ha_judgement *judgement, const char *in_a, const char *in_b)
{
    struct ha_renaming renaming;
    NEED(renaming.name[judgement->swapped] = in_a);
    NEED(renaming.name[!judgement->swapped] = in_b);
    NEED(ha_vec_push(&judgement->renamings, renaming));
    return NULL;
}

static ha_error *list_row(struct ha_judgement *judgement, const struct ha_item *item,
                          struct ha_map *seen)
{
    struct ha_arena *arena = judgement->arena;
    const struct ha_token *a, *b;
    bool found = false;
    for (unsigned at[2] = {0};
         (a = next_register(ha_item_row(judgement->a, item), &at[0])) &&
         (b = next_register(ha_item_row(judgement->b, item->partner), &at[1]));) {
        TRY(is_new(seen, a->value, b->value, &found));
        judgement->renamed_registers += found;
        if (found)
            TRY(add(judgement, ha_arena_str(arena, ha_token_str(a)),
                    ha_arena_str(arena, ha_token_str(b))));
    }
    TRY(is_new(seen, ha_slot_key(item->slot), ha_slot_key(item->partner->slot), &found));
    return found ? add(judgement, slot_name(arena, judgement->a, item),
                       slot_name(arena, judgement->b, item->partner))
                 : NULL;
}

ha_error *ha_list_renamings(struct ha_judgement *judgement)
{
    HA_AUTO_FREE struct ha_map seen = {0};
    ha_each_item (item, judgement->a) {
        if (item->partner && item->change == HA_CHANGE_REGISTER)
            TRY(list_row(judgement, item, &seen));
    }
    return NULL;
}
