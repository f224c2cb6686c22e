#include "diff/classify/renaming.h"

#include "diff/align/keys.h"

/* Runs through the registers of two partners side by side. */
struct register_walk {
    const struct ha_token *at[2], *end[2], *token[2];
};

static struct register_walk walk_registers(const struct ha_judgement *judgement,
                                           const struct ha_item *item)
{
    const struct ha_instruction *a = ha_item_row(judgement->a, item);
    const struct ha_instruction *b = ha_item_row(judgement->b, item->partner);
    return (struct register_walk){.at = {a->tokens, b->tokens},
                                  .end = {a->token_count ? a->tokens + a->token_count : a->tokens,
                                          b->token_count ? b->tokens + b->token_count : b->tokens}};
}

static bool next_registers(struct register_walk *walk)
{
    for (int side = 0; side < 2; side++) {
        while (walk->at[side] != walk->end[side] && walk->at[side]->kind != HA_TOKEN_REGISTER)
            walk->at[side]++;
        if (walk->at[side] == walk->end[side])
            return false;
        walk->token[side] = walk->at[side]++;
    }
    return true;
}

static bool both_use_slots(const struct ha_item *item)
{
    return item->slot.base != HA_NO_REGISTER && item->partner->slot.base != HA_NO_REGISTER;
}

static ha_error *vote(struct ha_renamer *renamer, struct ha_candidate seen)
{
    uint32_t *a = ha_map_place(&renamer->index[0], seen.key[0], 0);
    uint32_t *b = ha_map_place(&renamer->index[1], seen.key[1], 0);
    NEED(a && b);
    if (*a == *b && *a != HA_NONE) {
        renamer->candidates.items[*a].last = seen.first;
        return NULL;
    }
    seen.last = seen.first;
    seen.refuted = *a != *b;
    NEED(ha_vec_push(&renamer->candidates, seen));
    uint32_t *places[] = {a, b};
    for (int side = 0; side < 2; side++) {
        if (*places[side] == HA_NONE)
            *places[side] = (uint32_t)renamer->candidates.count - 1;
        else
            renamer->candidates.items[*places[side]].refuted = true;
    }
    return NULL;
}

static ha_error *vote_for_row(struct ha_renamer *renamer, const struct ha_item *item)
{
    struct register_walk walk = walk_registers(renamer->judgement, item);
    while (next_registers(&walk))
        TRY(vote(renamer, (struct ha_candidate){.key = {walk.token[0]->value, walk.token[1]->value},
                                                .token = {walk.token[0], walk.token[1]},
                                                .first = item}));
    if (!both_use_slots(item))
        return NULL;
    return vote(renamer, (struct ha_candidate){
                             .key = {ha_slot_key(item->slot), ha_slot_key(item->partner->slot)},
                             .first = item});
}

/* What decides whether a candidate is sound. */
struct limits {
    struct ha_register_roles roles[2];
    ha_register_set saved_alike; /* by the same rows on both sides */
    struct ha_map private_slots[2];
};

static void limits_deinit(struct limits *limits)
{
    for (int side = 0; side < 2; side++)
        ha_map_deinit(&limits->private_slots[side]);
}

/* Compilers save registers in a fixed order, so two that swap roles keep their pushes and pops. */
static ha_error *gather_votes(struct ha_renamer *renamer, struct limits *limits)
{
    const struct ha_judgement *judgement = renamer->judgement;
    ha_each_item(item, judgement->a)
    {
        if (!item->partner || item->outline != item->partner->outline)
            continue;
        if (item->exact == item->partner->exact &&
            limits->roles[0].saves[item - judgement->a->items] &&
            limits->roles[1].saves[item->partner - judgement->b->items]) {
            for (struct register_walk w = walk_registers(judgement, item); next_registers(&w);)
                limits->saved_alike |= ha_register_bit((unsigned)w.token[0]->value);
        } else {
            TRY(vote_for_row(renamer, item));
        }
    }
    return NULL;
}

static bool is_sound(const struct ha_candidate *candidate, const struct limits *limits,
                     enum ha_arch arch)
{
    const uint64_t *key = candidate->key;
    if (candidate->refuted || candidate->first == candidate->last || key[0] == key[1])
        return false;
    if (!candidate->token[0])
        return key[0] >> 32 == key[1] >> 32 &&
               ha_map_get(&limits->private_slots[0], key[0], 0) != HA_NONE &&
               ha_map_get(&limits->private_slots[1], key[1], 0) != HA_NONE;
    if (key[0] >= HA_FIRST_SPECIAL_REGISTER || key[1] >= HA_FIRST_SPECIAL_REGISTER)
        return false;
    ha_register_set a = ha_register_bit((unsigned)key[0]), b = ha_register_bit((unsigned)key[1]);
    ha_register_set preserved = ha_convention_of(arch)->preserved;
    return !(a & limits->roles[0].pinned) && !(b & limits->roles[1].pinned) &&
           !(a & preserved) == !(b & preserved) &&
           !(a & limits->saved_alike) == !(b & limits->saved_alike);
}

static const char *name_in(const struct ha_judgement *judgement,
                           const struct ha_candidate *candidate, int side)
{
    if (candidate->token[side])
        return ha_arena_str(judgement->arena, ha_token_str(candidate->token[side]));
    const struct ha_form *form = side ? judgement->b : judgement->a;
    const struct ha_item *item = side ? candidate->first->partner : candidate->first;
    const struct ha_instruction *row = ha_item_row(form, item);
    HA_AUTO_FREE struct ha_buffer text = {0};
    for (unsigned i = 0; i < row->token_count; i++) {
        if (row->tokens[i].in_memory)
            ha_put_token(&text, form->code, &row->tokens[i]);
    }
    return text.failed ? NULL : ha_arena_str(judgement->arena, ha_buffer_str(&text));
}

static ha_error *list_renaming(struct ha_judgement *judgement, const struct ha_candidate *candidate)
{
    struct ha_renaming renaming;
    for (int side = 0; side < 2; side++)
        NEED(renaming.name[side ^ judgement->swapped] = name_in(judgement, candidate, side));
    NEED(ha_vec_push(&judgement->renamings, renaming));
    ++*(candidate->token[0] ? &judgement->renamed_registers : &judgement->renamed_slots);
    return NULL;
}

static bool is_worth_trying(const struct ha_judgement *judgement)
{
    unsigned rows = 0;
    ha_each_item(item, judgement->a) rows +=
        item->partner && item->shape == item->partner->shape && item->exact != item->partner->exact;
    return rows >= 2;
}

ha_error *ha_renamer_init(struct ha_renamer *renamer, struct ha_judgement *judgement)
{
    *renamer = (struct ha_renamer){.judgement = judgement};
    judgement->renamings.count = judgement->renamed_registers = judgement->renamed_slots = 0;
    if (!is_worth_trying(judgement))
        return NULL;
    HA_SCOPED(limits_deinit) struct limits limits = {0};
    for (int side = 0; side < 2; side++) {
        const struct ha_form *form = side ? judgement->b : judgement->a;
        TRY(ha_register_roles_of(form, judgement->arena, &limits.roles[side]));
        TRY(ha_find_private_slots(form, &limits.private_slots[side]));
    }
    TRY(gather_votes(renamer, &limits));
    ha_vec_each (candidate, &renamer->candidates) {
        candidate->refuted = !is_sound(candidate, &limits, judgement->a->code->arch);
        if (!candidate->refuted)
            TRY(list_renaming(judgement, candidate));
    }
    return NULL;
}

void ha_renamer_deinit(struct ha_renamer *renamer)
{
    for (int side = 0; side < 2; side++)
        ha_map_deinit(&renamer->index[side]);
    ha_vec_free(&renamer->candidates);
}

static bool becomes(const struct ha_renamer *renamer, uint64_t from, uint64_t to)
{
    uint32_t at = ha_map_get(&renamer->index[0], from, 0);
    return at != HA_NONE && !renamer->candidates.items[at].refuted &&
           renamer->candidates.items[at].key[1] == to;
}

bool ha_renamer_explains(const struct ha_renamer *renamer, const struct ha_item *item,
                         unsigned operand)
{
    if (item->outline != item->partner->outline)
        return false;
    for (struct register_walk w = walk_registers(renamer->judgement, item); next_registers(&w);) {
        if (ha_operand_index(w.token[0]) == operand &&
            !ha_str_same(ha_token_str(w.token[0]), ha_token_str(w.token[1])) &&
            !becomes(renamer, w.token[0]->value, w.token[1]->value))
            return false;
    }
    uint64_t from = ha_slot_key(item->slot), to = ha_slot_key(item->partner->slot);
    return from == to || item->slot.operand != operand || becomes(renamer, from, to);
}
