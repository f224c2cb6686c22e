#include "diff/values/renaming.h"

#include "diff/align/keys.h"
#include "diff/values/paths.h"
#include "isa/descriptor.h"

enum { MOST_REGISTERS_OF_A_ROW = 16 };

/* Arrays are in the judgement's order of sides. */
struct follower {
    struct ha_judgement *judgement;
    struct ha_paths paths[2];
    struct ha_origin_rules rules;
};

/* Two partners of one outline, and the registers that they name, in step. */
struct partners {
    const struct ha_instruction *row[2];
    struct ha_item_use *use[2];
    uint32_t index[2];
    const struct ha_token *tokens[2][MOST_REGISTERS_OF_A_ROW];
    unsigned count;
};

static void follower_deinit(struct follower *follower)
{
    for (int side = 0; side < 2; side++) {
        ha_paths_deinit(&follower->paths[side]);
        ha_map_deinit(&follower->rules.lone_shapes[side]);
    }
}

static struct partners partners_of(struct follower *follower, const struct ha_item *item)
{
    struct partners both;
    unsigned counts[2] = {0};
    for (int side = 0; side < 2; side++, item = item->partner) {
        const struct ha_paths *paths = &follower->paths[side];
        both.index[side] = (uint32_t)(item - paths->form->items);
        both.use[side] = &paths->items[both.index[side]];
        const struct ha_instruction *row = both.row[side] =
            item == ha_form_end(paths->form) ? NULL : ha_item_row(paths->form, item);
        for (unsigned i = 0; row && i < row->token_count; i++) {
            if (row->tokens[i].kind == HA_TOKEN_REGISTER && counts[side] < MOST_REGISTERS_OF_A_ROW)
                both.tokens[side][counts[side]++] = &row->tokens[i];
        }
    }
    both.count = item->outline == item->partner->outline && counts[0] == counts[1] ? counts[0] : 0;
    return both;
}

/* What each side's own rows made of one input counts as one value: those rows tell the change. */
static bool is_same_origin(struct ha_provenance a, struct ha_provenance b)
{
    return a.rows == b.rows && (a.altered == b.altered || a.altered & b.altered);
}

static bool is_known(struct ha_provenance origin)
{
    return origin.rows || origin.altered;
}

/* Where no row made a value, only its place tells what it is. */
static bool is_same_value(const struct follower *follower, const struct partners *both, unsigned a,
                          unsigned b)
{
    struct ha_provenance value = ha_register_value(&follower->paths[0], both->index[0], a);
    return is_same_origin(value, ha_register_value(&follower->paths[1], both->index[1], b)) &&
           (is_known(value) || a == b);
}

static bool has(ha_register_set set, const struct ha_token *token)
{
    return set & ha_register_bit((unsigned)token->value);
}

/* Whether both rows only put their results there. A register may also be another operand. */
static bool is_only_written(const struct follower *follower, const struct partners *both,
                            unsigned k)
{
    const struct ha_token *a = both->tokens[0][k], *b = both->tokens[1][k];
    if (a->in_memory || !has(both->use[0]->writes, a) || !has(both->use[1]->writes, b))
        return false;
    return !has(both->use[0]->reads, a) || !has(both->use[1]->reads, b) ||
           (!follower->rules.is_exact && ha_has_role(both->row[0], HA_ROLE_WRITES_PART));
}

/* Compares the `k`th register of the first row with the `other`th of the second. */
static bool reads_alike(const struct follower *follower, const struct partners *both, unsigned k,
                        unsigned other)
{
    const struct ha_token *a = both->tokens[0][k], *b = both->tokens[1][other];
    bool is_read[] = {has(both->use[0]->reads, a), has(both->use[1]->reads, b)};
    if (!has(follower->paths[0].used, a) || !has(follower->paths[1].used, b))
        return a->value == b->value;
    if (k == other && is_only_written(follower, both, k))
        return true;
    if (!is_read[0] || !is_read[1])
        return is_read[0] == is_read[1];
    if (both->use[0]->is_save && both->use[1]->is_save && has(follower->paths[0].saved, a) &&
        has(follower->paths[1].saved, b))
        return true;
    return is_same_value(follower, both, (unsigned)a->value, (unsigned)b->value);
}

static bool has_modifier(const struct ha_instruction *row)
{
    ha_each (t, row->tokens, row->token_count) {
        if (t->kind == HA_TOKEN_TEXT && t->operand != HA_BETWEEN_OPERANDS && !t->in_memory)
            return true;
    }
    return false;
}

/* Whether the order of the `k`th register and the next one means nothing. */
static bool commute(const struct partners *both, unsigned k)
{
    const struct ha_token *first = both->tokens[0][k], *second = both->tokens[0][k + 1];
    if (first->in_memory || second->in_memory)
        return first->in_memory && second->in_memory && both->use[0]->sums_two &&
               both->use[1]->sums_two;
    return ha_has_role(both->row[0], HA_ROLE_COMMUTES) && !has_modifier(both->row[0]) &&
           has(both->use[0]->reads, first) && has(both->use[0]->reads, second) &&
           has(both->use[1]->reads, both->tokens[1][k]) &&
           has(both->use[1]->reads, both->tokens[1][k + 1]) &&
           ha_count_registers(both->use[0]->reads) == 2;
}

/* A bit for each of the named registers that hold different values. */
static unsigned differing_reads(const struct follower *follower, const struct partners *both)
{
    unsigned differing = 0;
    for (unsigned k = 0; k < both->count; k++)
        differing |= reads_alike(follower, both, k, k) ? 0 : 1u << k;
    for (unsigned k = 0; differing && k + 1 < both->count; k++) {
        if (differing >> k & 3 && commute(both, k) && reads_alike(follower, both, k, k + 1) &&
            reads_alike(follower, both, k + 1, k))
            differing &= ~(3u << k);
    }
    return differing;
}

static bool is_same_slot(const struct follower *follower, const struct partners *both)
{
    const struct ha_paths *paths = follower->paths;
    const struct ha_item_use *a = both->use[0], *b = both->use[1];
    if (a->takes_address && b->takes_address)
        return a->first_slot != HA_NONE && b->first_slot != HA_NONE &&
               paths[0].objects.items[a->first_slot].identity ==
                   paths[1].objects.items[b->first_slot].identity;
    if (!a->slot_count || !b->slot_count)
        return false;
    const struct ha_stack_slot *x = &paths[0].slots.items[a->first_slot];
    const struct ha_stack_slot *y = &paths[1].slots.items[b->first_slot];
    uint64_t home = ha_slot_home(&paths[0], x);
    bool is_same_home = home == ha_slot_home(&paths[1], y);
    if (a->is_save && b->is_save)
        return true;
    if (follower->rules.is_exact && !is_same_home)
        return false;
    if (!a->loads)
        return (home && is_same_home) || (x->is_loaded && y->is_loaded);
    struct ha_provenance value = ha_slot_value(&paths[0], both->index[0]);
    return is_known(value) && is_same_origin(value, ha_slot_value(&paths[1], both->index[1]));
}

/* Where a register is read by the same name or by none, the rows that wrote it are at fault. */
static void find_disputes(struct follower *follower, const struct ha_item *item)
{
    struct partners both = partners_of(follower, item);
    ha_register_set disputed = 0;
    ha_each_register (family, both.use[0]->hidden)
        disputed |= is_same_value(follower, &both, (unsigned)family, (unsigned)family)
                        ? 0
                        : ha_register_bit((unsigned)family);
    for (unsigned k = 0, differing = differing_reads(follower, &both); differing >> k; k++) {
        if (differing >> k & 1 && both.tokens[0][k]->value == both.tokens[1][k]->value)
            disputed |= ha_register_bit((unsigned)both.tokens[0][k]->value);
    }
    both.use[0]->disputed = both.use[1]->disputed = disputed;
    follower->judgement->values_differ |=
        disputed || (both.use[0]->loads && !is_same_slot(follower, &both));
}

/* A preserved register that is written but not saved carries a value out. */
static bool may_write_elsewhere(const struct follower *follower, const struct partners *both,
                                unsigned k)
{
    for (int side = 0; side < 2; side++) {
        const struct ha_paths *paths = &follower->paths[side];
        ha_register_set kept = ha_disputed_writes(paths, both->index[side]);
        if (paths->saved || follower->rules.is_exact)
            kept |= both->use[side]->writes & paths->convention->preserved & ~paths->saved;
        if (!both->tokens[side][k]->in_memory && has(kept, both->tokens[side][k]))
            return false;
    }
    return true;
}

static void judge_operands(struct follower *follower, struct ha_item *item)
{
    struct partners both = partners_of(follower, item);
    unsigned differing = differing_reads(follower, &both), operands = 0;
    for (unsigned k = 0; k < both.count; k++) {
        bool is_renamed = both.tokens[0][k]->value != both.tokens[1][k]->value;
        if (differing >> k & 1 || (is_renamed && !may_write_elsewhere(follower, &both, k)))
            operands |= 1u << ha_operand_index(both.tokens[0][k]);
    }
    if (ha_slot_key(item->slot) != ha_slot_key(item->partner->slot) &&
        !is_same_slot(follower, &both))
        operands |= 1u << item->slot.operand % HA_KEYED_OPERANDS;
    item->same_values = both.count ? (uint16_t)~operands : 0;
}

/* The first rows that take two addresses side by side tell that they are of one object. */
static void pair_objects(struct follower *follower)
{
    struct ha_paths *paths = follower->paths;
    ha_each_item (item, follower->judgement->a) {
        const struct ha_item_use *a = &paths[0].items[item - paths[0].form->items];
        const struct ha_item_use *b =
            item->partner ? &paths[1].items[item->partner - paths[1].form->items] : NULL;
        if (!b || !a->takes_address || !b->takes_address || a->first_slot == HA_NONE ||
            b->first_slot == HA_NONE)
            continue;
        uint64_t *x = &paths[0].objects.items[a->first_slot].identity;
        uint64_t *y = &paths[1].objects.items[b->first_slot].identity;
        if (!*x && !*y)
            *x = *y = ha_hash_u64((uint64_t)a->first_slot + 1);
    }
    for (int side = 0; side < 2; side++) {
        ha_vec_each (object, &paths[side].objects)
            object->identity =
                object->identity ? object->identity : ha_hash_mix(0, (uint64_t)object->place);
    }
}

/* Both sides keep the values of all that either reads without naming it. */
static void choose_observed(struct follower *follower)
{
    struct ha_paths *paths = follower->paths;
    ha_register_set used = paths[0].used | paths[1].used;
    const struct ha_form *form = follower->judgement->a;
    for (const struct ha_item *item = form->items; item <= ha_form_end(form); item++) {
        if (!item->partner)
            continue;
        uint32_t index[] = {(uint32_t)(item - form->items),
                            (uint32_t)(item->partner - paths[1].form->items)};
        ha_register_set hidden = 0;
        for (int side = 0; side < 2 && item->opcode == item->partner->opcode; side++)
            hidden |= paths[side].items[index[side]].hidden |
                      ha_registers_passed(&paths[side], index[side], follower->rules.is_exact);
        for (int side = 0; side < 2; side++) {
            struct ha_item_use *use = &paths[side].items[index[side]];
            use->hidden = hidden & used;
            use->observed = use->reads | use->hidden;
        }
    }
    for (int side = 0; side < 2; side++)
        paths[side].used = used & ~ha_register_bit(paths[side].form->frame_pointer);
}

/* Gives how many partners differ in their registers or slots. */
static ha_error *survey(struct follower *follower, unsigned *candidates)
{
    const struct ha_form *forms[] = {follower->judgement->a, follower->judgement->b};
    follower->rules = (struct ha_origin_rules){.first = forms[0], .is_exact = true};
    for (int side = 0; side < 2; side++) {
        ha_each_item (item, forms[side]) {
            item->same_values = 0;
            bool is_alike = item->partner && item->shape == item->partner->shape;
            *candidates += !side && is_alike && item->operands != item->partner->operands;
            follower->rules.is_exact &= is_alike || item->layout;
            if (ha_has_counterpart(item))
                continue;
            uint32_t *place = ha_map_place(&follower->rules.lone_shapes[side], item->shape, 0);
            NEED(place);
            *place = 0;
        }
    }
    return NULL;
}

ha_error *ha_follow_values(struct ha_judgement *judgement)
{
    HA_SCOPED(follower_deinit) struct follower follower = {judgement};
    unsigned candidates = 0;
    judgement->values_differ = false;
    TRY(survey(&follower, &candidates));
    /* A value has a row that makes it and one that uses it. */
    if (candidates < 1u + follower.rules.is_exact ||
        (judgement->is_cursory && !follower.rules.is_exact))
        return NULL;
    TRY(ha_paths_init(&follower.paths[0], judgement->a));
    TRY(ha_paths_init(&follower.paths[1], judgement->b));
    pair_objects(&follower);
    choose_observed(&follower);
    for (int side = 0; side < 2; side++) {
        TRY(ha_find_origins(&follower.paths[side], &follower.rules));
        if (!follower.paths[side].values)
            return NULL;
    }
    for (struct ha_item *item = judgement->a->items; item <= ha_form_end(judgement->a); item++) {
        if (item->partner)
            find_disputes(&follower, item);
    }
    for (int side = 0; side < 2; side++)
        ha_spread_disputes(&follower.paths[side]);
    ha_each_item (item, judgement->a) {
        if (item->partner && item->exact != item->partner->exact)
            judge_operands(&follower, item);
    }
    return NULL;
}
