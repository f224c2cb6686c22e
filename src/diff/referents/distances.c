#include "diff/referents/distances.h"

#include "diff/align/keys.h"
#include "diff/referents/bases.h"
#include "isa/descriptor.h"

enum { SHORTEST_DISTANCE = 0x400, MOST_ANCHORS = 256 };

static bool is_short(int64_t distance)
{
    return distance > -SHORTEST_DISTANCE && distance < SHORTEST_DISTANCE;
}

static bool is_same_bound(const struct ha_bound *a, const struct ha_bound *b)
{
    return a->distance == b->distance && strcmp(a->name, b->name) == 0;
}

bool ha_lie_in_like_functions(const struct ha_data_user users[HA_SIDES],
                              const uint64_t addresses[HA_SIDES])
{
    const struct ha_symbol *holders[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_image *image = users[side].image;
        holders[side] = image->kind == HA_IMAGE_ELF && !image->relocatable
                            ? ha_image_symbol_at(image, addresses[side], HA_LATEST)
                            : NULL;
        if (!holders[side] || !holders[side]->positional)
            return false;
    }
    return holders[0]->size == holders[1]->size &&
           addresses[0] - holders[0]->address == addresses[1] - holders[1]->address;
}

static bool lead_to_one_place(const struct ha_data_user users[HA_SIDES],
                              const uint64_t bases[HA_SIDES], const int64_t numbers[HA_SIDES])
{
    struct ha_place places[HA_SIDES];
    uint64_t ends[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        ends[side] = bases[side] + (uint64_t)numbers[side];
        if (is_short(numbers[side]) ||
            !ha_view_place(&users[side].image->view, ends[side], &places[side]))
            return false;
    }
    return is_same_bound(&places[0].before, &places[1].before) ||
           is_same_bound(&places[0].after, &places[1].after) ||
           ha_lie_in_like_functions(users, ends);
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

struct doubter {
    struct ha_judgement *judgement;
    HA_VEC(const struct ha_item *) anchors; /* those that both sides take in named data */
    bool takes_got_distances;
    /* For each item of `a`. */
    bool *is_nameless_distance, *is_doubted;
};

static void doubter_deinit(struct doubter *doubter)
{
    ha_vec_free(&doubter->anchors);
    free(doubter->is_nameless_distance);
    free(doubter->is_doubted);
}

static ha_error *list_anchors(struct doubter *doubter)
{
    const struct ha_judgement *judgement = doubter->judgement;
    ha_each_item (item, judgement->a) {
        bool is_anchor = judgement->views && doubter->anchors.count < MOST_ANCHORS;
        for (int side = 0; side < HA_SIDES; side++) {
            const struct ha_instruction *row = ha_row_on_side(judgement, item, side);
            is_anchor &= ha_may_make_base(row) && row->reference.has_address && !row->address_part;
        }
        NEED(!is_anchor || ha_vec_push(&doubter->anchors, item));
    }
    return NULL;
}

static bool is_same_variable(const struct ha_referent *a, const struct ha_referent *b)
{
    return a->kind == HA_REFERENT_DATA && a->name && !a->positional &&
           ha_compare_referents(NULL, a, b) == HA_REFERENTS_SAME;
}

static ha_error *reach_one_variable(const struct ha_judgement *judgement,
                                    const struct ha_item *anchor, const int64_t numbers[HA_SIDES],
                                    bool *found)
{
    struct ha_referent reached[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        uint64_t base = ha_row_on_side(judgement, anchor, side)->reference.address;
        TRY(ha_view_name(&judgement->views[side], base + (uint64_t)numbers[side], HA_USE_VALUE,
                         judgement->arena, &reached[side]));
    }
    *found |= is_same_variable(&reached[HA_BASE], &reached[HA_NEW]);
    return NULL;
}

static const struct ha_token *distance_in(const struct ha_instruction *row)
{
    ha_each (token, row->tokens, row->token_count) {
        if (is_number(token) || (token->kind == HA_TOKEN_ADDRESS && ha_row_reaches_variable(row)))
            return token;
    }
    return NULL;
}

static bool is_named_otherwise(const struct ha_judgement *judgement, const struct ha_item *item)
{
    return item->outline == item->partner->outline &&
           ha_compare_text(ha_item_row(judgement->a, item)->reference.to.name,
                           ha_item_row(judgement->b, item->partner)->reference.to.name) != 0;
}

/* Addresses of two names may be one anchor, if some row's distance leads to one variable. */
static ha_error *doubt_anchor(struct doubter *doubter, const struct ha_item *anchor)
{
    const struct ha_judgement *judgement = doubter->judgement;
    bool *found = &doubter->is_doubted[anchor - judgement->a->items];
    ha_each_item (item, judgement->a) {
        const struct ha_token *a = distance_in(ha_row_on_side(judgement, item, HA_BASE));
        const struct ha_token *b = distance_in(ha_row_on_side(judgement, item, HA_NEW));
        if (!*found && a && b && item->slot.base == HA_NO_REGISTER && item != anchor)
            TRY(reach_one_variable(judgement, anchor,
                                   (int64_t[]){(int32_t)a->value, (int32_t)b->value}, found));
    }
    return NULL;
}

static ha_error *name_thread_local(const struct ha_judgement *judgement, int side,
                                   const struct ha_instruction *row, int64_t number,
                                   struct ha_referent *variable)
{
    const struct ha_view *view = &judgement->views[side];
    *variable = (struct ha_referent){HA_REFERENT_UNNAMED, .offset = number};
    if (row->reference.has_address)
        TRY(ha_view_name(view, row->reference.address, HA_USE_THREAD_CELL, judgement->arena,
                         variable));
    return variable->kind ? ha_view_name(view, (uint64_t)variable->offset, HA_USE_THREAD,
                                         judgement->arena, variable)
                          : NULL;
}

/* It is negative on x86. Elsewhere it takes a literal or two rows, however small it is. */
static bool may_be_thread_distance(const struct ha_instruction *row, int64_t number)
{
    if (!ha_traits_of(row->arch)->wide_operands)
        return ha_instruction_is_data(row) || ha_has_role(row, HA_ROLE_NEXT_PART);
    return number < -1 && ha_has_role(row, HA_ROLE_MOVE) && !row->tokens[0].in_memory &&
           !row->tokens[row->token_count - 1].in_memory;
}

/* Analysis also loses a distance from the thread pointer, or the cell of one, on the stack. */
static ha_error *doubt_thread_distance(struct doubter *doubter, const struct ha_item *item)
{
    const struct ha_judgement *judgement = doubter->judgement;
    const struct ha_instruction *rows[] = {ha_row_on_side(judgement, item, HA_BASE),
                                           ha_row_on_side(judgement, item, HA_NEW)};
    int64_t numbers[HA_SIDES] = {0};
    struct ha_referent variables[HA_SIDES];
    bool are_cells = rows[HA_BASE]->reference.has_address && rows[HA_NEW]->reference.has_address;
    if (item->outline != item->partner->outline || (!are_cells && !find_numbers(rows, numbers)))
        return NULL;
    for (int side = 0; side < HA_SIDES; side++)
        TRY(name_thread_local(judgement, side, rows[side], numbers[side], &variables[side]));
    doubter->is_doubted[item - judgement->a->items] |=
        is_same_variable(&variables[HA_BASE], &variables[HA_NEW]) ||
        (variables[HA_BASE].positional && variables[HA_NEW].positional &&
         may_be_thread_distance(rows[HA_BASE], numbers[HA_BASE]));
    return NULL;
}

static ha_error *doubt_number(struct doubter *doubter, const struct ha_item *item)
{
    const struct ha_judgement *judgement = doubter->judgement;
    const struct ha_instruction *rows[] = {ha_row_on_side(judgement, item, HA_BASE),
                                           ha_row_on_side(judgement, item, HA_NEW)};
    int64_t numbers[HA_SIDES];
    uint64_t from_row[HA_SIDES];
    bool may_be_whole = ha_instruction_is_data(rows[0]);
    for (int side = 0; side < HA_SIDES; side++) {
        if (ha_row_has_reference(rows[side]))
            return NULL;
        from_row[side] = rows[side]->address;
        may_be_whole &= !judgement->users[side].image->position_independent;
    }
    if (!find_numbers(rows, numbers))
        return NULL;
    size_t index = (size_t)(item - judgement->a->items);
    bool *found = &doubter->is_doubted[index];
    bool may_be_field = ha_traits_of(rows[0]->arch)->wide_operands && is_short(numbers[HA_BASE]) &&
                        !doubter->takes_got_distances;
    *found =
        (doubter->is_nameless_distance[index] && !may_be_field) || ha_takes_got_distance(rows[0]) ||
        ha_may_be_distances(judgement->users, from_row, numbers) ||
        (may_be_whole && lead_to_one_place(judgement->users, (uint64_t[HA_SIDES]){0}, numbers));
    /* Analysis loses an anchor on the stack, and where paths join. So any of them will do. */
    ha_vec_each (anchor, &doubter->anchors) {
        if (!*found && item->slot.base == HA_NO_REGISTER)
            TRY(reach_one_variable(judgement, *anchor, numbers, found));
    }
    return NULL;
}

/* Arm loads a distance from a literal pool, and may keep it on the stack until it adds the pc. */
static bool adds_pc_to_unknown(const struct ha_form *form, const struct ha_instruction *row)
{
    struct ha_effect effect;
    if (!ha_arch_is_arm32(row->arch) || ha_row_has_reference(row))
        return false;
    ha_effect_of(form->code->syntax, row, &effect);
    return effect.operation == HA_OP_ADD_REGISTER && row->flow == HA_FLOW_NEXT &&
           (effect.source == HA_REGISTER_PC || effect.other == HA_REGISTER_PC);
}

static bool is_literal_or_its_load(const struct ha_data_user *user,
                                   const struct ha_instruction *row)
{
    return ha_instruction_is_data(row) ||
           (row->reference.has_address &&
            ha_symbol_offset(user->symbol, row->reference.address) < user->symbol->size);
}

/* Whether rows have partners throughout, and some differ, but only in their operands. */
static bool only_operands_differ(const struct ha_judgement *judgement)
{
    bool any = false;
    ha_each_item (item, judgement->a) {
        if (!item->partner ||
            (item->change >= HA_CHANGE_REGISTER && item->change != HA_CHANGE_OPERAND))
            return false;
        any |= item->change == HA_CHANGE_OPERAND;
    }
    return any && judgement->a->count == judgement->b->count;
}

static ha_error *doubt_operands(struct doubter *doubter)
{
    const struct ha_judgement *judgement = doubter->judgement;
    const struct ha_form *form = judgement->a;
    const struct ha_data_user *user = &judgement->users[judgement->swapped];
    bool has_thread_locals = false, has_lost_literals = false;
    ha_each_item (item, form) {
        const struct ha_instruction *row = ha_item_row(form, item);
        bool is_linked = judgement->views && user->image->kind == HA_IMAGE_ELF;
        doubter->takes_got_distances |= ha_takes_got_distance(row);
        has_thread_locals |= is_linked && ha_thread_use_of(row);
        has_lost_literals |=
            is_linked && !user->image->relocatable && adds_pc_to_unknown(form, row);
    }
    ha_each_item (item, form) {
        if (item->change != HA_CHANGE_OPERAND)
            continue;
        TRY(doubt_number(doubter, item));
        if (has_thread_locals)
            TRY(doubt_thread_distance(doubter, item));
        doubter->is_doubted[item - form->items] |=
            has_lost_literals && is_literal_or_its_load(user, ha_item_row(form, item));
    }
    return NULL;
}

/* The load of a literal differs as that does. */
static ha_error *doubt_loads(struct doubter *doubter)
{
    const struct ha_form *form = doubter->judgement->a;
    HA_AUTO_FREE struct ha_map literals = {0};
    ha_each_item (item, form) {
        const struct ha_instruction *row = ha_item_row(form, item);
        if (!ha_instruction_is_data(row) ||
            (item->change != HA_CHANGE_ADDRESS && !doubter->is_doubted[item - form->items]))
            continue;
        uint32_t *place = ha_map_place(&literals, row->address,
                                       ha_item_row(doubter->judgement->b, item->partner)->address);
        NEED(place);
        *place = 0;
    }
    ha_each_item (item, form) {
        const struct ha_reference *a = &ha_item_row(form, item)->reference;
        const struct ha_reference *b =
            &ha_item_row(doubter->judgement->b, item->partner)->reference;
        doubter->is_doubted[item - form->items] |=
            a->to.kind == HA_REFERENT_CONSTANT && b->to.kind == HA_REFERENT_CONSTANT &&
            item->outline == item->partner->outline &&
            ha_map_get(&literals, a->address, b->address) != HA_NONE;
    }
    return NULL;
}

static ha_error *are_all_distances(struct ha_judgement *judgement, bool *found)
{
    const struct ha_form *form = judgement->a;
    const struct ha_data_user *user = &judgement->users[judgement->swapped];
    HA_SCOPED(doubter_deinit)
    struct doubter doubter = {judgement, .is_nameless_distance = calloc(form->count, sizeof(bool)),
                              .is_doubted = calloc(form->count, sizeof(bool))};
    NEED(doubter.is_nameless_distance && doubter.is_doubted);
    if (!ha_is_generated(user->image, user->symbol)) {
        TRY(ha_find_nameless_distances(form, user->image, doubter.is_nameless_distance));
        TRY(list_anchors(&doubter));
    }
    TRY(doubt_operands(&doubter));
    TRY(doubt_loads(&doubter));
    ha_vec_each (anchor, &doubter.anchors) {
        if ((*anchor)->change == HA_CHANGE_OPERAND && is_named_otherwise(judgement, *anchor))
            TRY(doubt_anchor(&doubter, *anchor));
    }
    *found = true;
    ha_each_item (item, form)
        *found &= item->change != HA_CHANGE_OPERAND || doubter.is_doubted[item - form->items];
    return NULL;
}

ha_error *ha_doubt_distances(struct ha_judgement *judgement)
{
    bool is_doubted = judgement->is_guessed_pair;
    if (!only_operands_differ(judgement))
        return NULL;
    if (!is_doubted)
        TRY(are_all_distances(judgement, &is_doubted));
    ha_each_item (item, judgement->a) {
        if (is_doubted && item->change == HA_CHANGE_OPERAND) {
            ha_set_change(item, HA_CHANGE_ADDRESS, item->marks);
            item->unverified = item->partner->unverified = true;
        }
    }
    return NULL;
}
