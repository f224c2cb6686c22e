/* Adds up the costs of a function's copies, row by row. */
#include "diff/align/match.h"
#include "diff/compare.h"

static void add_row_cost(struct ha_code *code, uint32_t row, const struct ha_cost *more)
{
    const struct ha_block *block = &code->blocks[ha_code_block_of(code, row)];
    for (uint32_t event = 0; event < code->event_count; event++) {
        if (!more[event].samples)
            continue;
        ha_cost_add(&ha_row_cost(code, row)[event], more[event]);
        ha_cost_add(&block->cost[event], more[event]);
        for (uint32_t loop = block->loop; loop != HA_NONE; loop = code->loops[loop].parent)
            ha_cost_add(&code->loops[loop].cost[event], more[event]);
    }
}

/* Whether partners are alike and follow each other on both sides. Gives how many there are. */
static bool is_one_stretch(const struct ha_form *form, uint32_t *count)
{
    const struct ha_item *last = NULL;
    *count = 0;
    ha_each_item (item, form) {
        if (!item->partner)
            continue;
        if (item->opcode != item->partner->opcode ||
            (last && (last + 1 != item || last->partner + 1 != item->partner)))
            return false;
        last = item;
        ++*count;
    }
    return true;
}

ha_error *ha_add_costs_of_copy(struct ha_code *code, const struct ha_code *copy, bool are_regions,
                               bool *is_added)
{
    *is_added = false;
    if (!code->row_count || !code->costs || !copy->costs)
        return NULL;
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_form form, other;
    uint32_t count;
    TRY(ha_form_init(&form, code, &arena));
    TRY(ha_form_init(&other, copy, &arena));
    if (!are_regions && form.count != other.count)
        return NULL;
    ha_match(ha_form_end(&form), ha_form_end(&other));
    TRY(ha_match_by_text(&form, &other));
    *is_added = is_one_stretch(&form, &count) &&
                (are_regions ? 2 * count > HA_MIN(form.count, other.count) : count == form.count);
    /* Padding, and a region's further rows, count for the row before. */
    for (uint32_t row = 0, place = 0; *is_added && row < copy->row_count; row++) {
        const struct ha_item *item = ha_item_at(&other, row);
        if (item->row == row && item->partner)
            place = item->partner->row;
        add_row_cost(code, place, ha_row_cost(copy, row));
    }
    return NULL;
}
