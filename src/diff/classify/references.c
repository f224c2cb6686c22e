#include "diff/classify/references.h"

void ha_references_deinit(struct ha_references *references)
{
    for (int side = 0; side < 2; side++)
        ha_map_deinit(&references->addresses[side]);
    ha_text_map_deinit(&references->variables);
}

/* One address cannot become two. */
static ha_error *check_consistent(struct ha_references *references, const struct ha_reference *a,
                                  const struct ha_reference *b, enum ha_sameness *sameness)
{
    uint32_t *in_a = ha_map_place(&references->addresses[0], a->address, 0);
    uint32_t *in_b = ha_map_place(&references->addresses[1], b->address, 0);
    NEED(in_a && in_b);
    if (*in_a == HA_NONE && *in_b == HA_NONE)
        *in_a = *in_b = (uint32_t)references->addresses[0].count;
    if (*in_a != *in_b)
        *sameness = HA_REFERENTS_DIFFER;
    return NULL;
}

static ha_error *list_variables(struct ha_references *references, const struct ha_code *code)
{
    for (uint32_t i = 0; !references->has_variables && i < code->row_count; i++) {
        const struct ha_referent *to = &code->rows[i].reference.to;
        if (to->kind != HA_REFERENT_DATA || !to->name)
            continue;
        uint32_t *place = ha_text_map_place(&references->variables, ha_str_of(to->name));
        NEED(place);
        *place = i;
    }
    references->has_variables = true;
    return NULL;
}

/*
 * A loop's pointer often starts or ends just outside its array, and so gets the name of whatever
 * the linker put there. It is known by lying equally near the same array, which the function also
 * uses.
 */
static ha_error *check_near_array(struct ha_references *references,
                                  const struct ha_judgement *judgement,
                                  const struct ha_reference *a, const struct ha_reference *b,
                                  enum ha_sameness *sameness)
{
    static const int distances[] = {-1, -16, -64, 1, 8};
    TRY(list_variables(references, judgement->a->code));
    for (size_t i = 0; judgement->views && i < HA_COUNT(distances); i++) {
        struct ha_referent near[2];
        for (int side = 0; side < 2; side++)
            TRY(ha_view_name(&judgement->views[side ^ judgement->swapped],
                             (side ? b : a)->address + (uint64_t)distances[i], HA_USE_VALUE,
                             judgement->arena, &near[side]));
        if (near[0].kind == HA_REFERENT_DATA && near[0].name &&
            ha_compare_referents(NULL, &near[0], &near[1]) == HA_REFERENTS_SAME &&
            ha_text_map_get(&references->variables, ha_str_of(near[0].name)) != HA_NONE)
            *sameness = HA_REFERENTS_UNKNOWN;
    }
    return NULL;
}

ha_error *ha_compare_references(struct ha_references *references,
                                const struct ha_judgement *judgement, const struct ha_item *item,
                                enum ha_sameness *sameness)
{
    const struct ha_instruction *row = ha_item_row(judgement->a, item);
    const struct ha_instruction *other = ha_item_row(judgement->b, item->partner);
    const struct ha_reference *a = &row->reference, *b = &other->reference;
    *sameness = judgement->swapped ? ha_compare_referents(judgement->links, &b->to, &a->to)
                                   : ha_compare_referents(judgement->links, &a->to, &b->to);
    if (!a->has_address || !b->has_address)
        return NULL;
    bool takes_address = a->use == HA_USE_VALUE && b->use == HA_USE_VALUE;
    if (*sameness == HA_REFERENTS_DIFFER && takes_address &&
        (a->to.kind != HA_REFERENT_STRING || b->to.kind != HA_REFERENT_STRING))
        return check_near_array(references, judgement, a, b, sameness);
    if (*sameness == HA_REFERENTS_UNKNOWN && !takes_address && !row->address_part &&
        !other->address_part)
        return check_consistent(references, a, b, sameness);
    return NULL;
}
