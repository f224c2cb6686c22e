#include "diff/glance.h"

#include "isa/descriptor.h"

static int largest_first(const void *left, const void *right)
{
    return HA_ORDER(*(const double *)right, *(const double *)left);
}

ha_error *ha_least_listed_change(const struct ha_diff_state *state, double *least)
{
    size_t top = state->diff.options->top;
    HA_AUTO_FREE HA_VEC(double) changes = {0};
    *least = 0;
    if (!top || state->diff.unit != HA_COST_NONE || state->sides[HA_BASE].is_sampled ||
        state->sides[HA_NEW].is_sampled)
        return NULL;
    ha_vec_each (pair, &state->all) {
        double change = fabs(pair->metric[HA_NEW] - pair->metric[HA_BASE]);
        if (pair->function[HA_BASE] && pair->function[HA_NEW] && change > 0)
            NEED(ha_vec_push(&changes, change));
    }
    ha_vec_sort(&changes, largest_first);
    *least = top <= changes.count ? changes.items[top - 1] : 0;
    return NULL;
}

/*
 * Where an address may take several instructions, or a runtime patches them, their number varies
 * by itself.
 */
static bool is_plain(const struct ha_unit *unit)
{
    const struct ha_symbol *symbol = unit ? unit->function->symbol : NULL;
    return symbol && !unit->guests && unit->function->image->kind == HA_IMAGE_ELF &&
           !unit->function->image->relocatable && symbol->bytes && !symbol->regions &&
           ha_traits_of(symbol->arch)->direct_addresses;
}

/* Analysis may find that bytes which a row refers to, or that do not decode, are a table. */
static bool may_hold_data(const struct ha_function *function, const struct ha_instruction *row)
{
    const struct ha_symbol *symbol = function->symbol;
    const struct ha_reference *reference = &row->reference;
    if (ha_instruction_is_data(row) ||
        (row->flow == HA_FLOW_JUMP && row->indirect && !function->image->position_independent))
        return true;
    return reference->has_address && reference->use != HA_USE_BRANCH &&
           ha_symbol_offset(symbol, reference->address) < symbol->size;
}

/* All but padding and jumps, which another order of the blocks explains. HA_NONE if in doubt. */
static uint32_t count_steps(const struct ha_function *function, const struct ha_code *code)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < code->row_count; i++) {
        const struct ha_instruction *row = &code->rows[i];
        if (!row->padding && may_hold_data(function, row))
            return HA_NONE;
        count += !row->padding && row->flow != HA_FLOW_JUMP;
    }
    return count;
}

ha_error *ha_glance_at(const struct ha_diff_state *state, struct ha_load load,
                       const struct ha_pair *pair, bool *differs)
{
    const struct ha_unit *units[] = {ha_unit_of(state, pair, HA_BASE),
                                     ha_unit_of(state, pair, HA_NEW)};
    uint32_t steps[HA_SIDES];
    *differs = false;
    /* Code of one size nearly always has as many instructions. */
    if (!is_plain(units[HA_BASE]) || !is_plain(units[HA_NEW]) ||
        units[HA_BASE]->function->symbol->size == units[HA_NEW]->function->symbol->size)
        return NULL;
    for (int side = 0; side < HA_SIDES; side++) {
        struct ha_code code;
        TRY(ha_lister_decode(state->sides[side].lister, load, units[side]->function, &code));
        steps[side] = count_steps(units[side]->function, &code);
    }
    *differs =
        steps[HA_BASE] != HA_NONE && steps[HA_NEW] != HA_NONE && steps[HA_BASE] != steps[HA_NEW];
    return NULL;
}
