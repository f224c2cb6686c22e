/* Merges the two sides into one list of rows, and counts them. */
#include "diff/layout/layout.h"
#include "diff/referents/changes.h"

#include <math.h>

double ha_layout_cost(const struct ha_layout *layout, int side, uint32_t row)
{
    const struct ha_code *code = &layout->result->code[side];
    uint32_t event = layout->request->event[side];
    if (row == HA_NONE || event >= code->event_count || !code->costs)
        return NAN;
    return (double)ha_row_cost(code, row)[event].period * layout->request->scale[side];
}

/* The item of one side's row; NULL if the row does not count. */
static const struct ha_item *item_of(const struct ha_layout *layout, int side, uint32_t row)
{
    const struct ha_form *form = &layout->forms[side];
    const struct ha_item *item =
        row < form->code->row_count ? ha_item_at(form, row) : ha_form_end(form);
    return item->row == row ? item : NULL;
}

static enum ha_change noise_of(const struct ha_instruction *row)
{
    return row->padding ? HA_CHANGE_PADDING : HA_CHANGE_ADDRESS;
}

static bool same_text(const struct ha_instruction *a, const struct ha_instruction *b)
{
    if (strcmp(a->mnemonic, b->mnemonic) != 0 || a->size != b->size ||
        a->token_count != b->token_count)
        return false;
    for (unsigned i = 0; i < a->token_count; i++) {
        if (a->tokens[i].kind != HA_TOKEN_LABEL && b->tokens[i].kind != HA_TOKEN_LABEL &&
            !ha_str_same(ha_token_str(&a->tokens[i]), ha_token_str(&b->tokens[i])))
            return false;
    }
    return true;
}

static uint16_t written_marks(const struct ha_item *item)
{
    unsigned marks = ha_written_operands(item->order, item->marks);
    return (uint16_t)(marks |
                      (item->partner ? ha_written_operands(item->partner->order, item->marks) : 0));
}

static struct ha_diff_row row_of(const struct ha_item *item, enum ha_change change)
{
    return (struct ha_diff_row){.row = {HA_NONE, HA_NONE},
                                .twin = HA_NONE,
                                .change = (uint8_t)change,
                                .marks = item ? written_marks(item) : 0,
                                .inverted = item && item->inverted,
                                .uncompared = item && item->uncompared,
                                .unverified = item && item->unverified,
                                .changes = item ? item->changes : NULL};
}

static enum ha_change change_alone(const struct ha_item *item, int side)
{
    bool only_moved = item->partner
                          ? item->change != HA_CHANGE_OPERAND && item->change != HA_CHANGE_REPLACED
                          : item->layout;
    if (only_moved)
        return HA_CHANGE_MOVED;
    return side == HA_BASE ? HA_CHANGE_REMOVED : HA_CHANGE_ADDED;
}

/* In rewritten code, all of the base's rows come before the new side's. */
static bool is_rewritten(const struct ha_layout *layout, const uint32_t *at)
{
    return layout->result->tally.rewritten &&
           at[HA_BASE] < layout->result->code[HA_BASE].row_count &&
           layout->rewritten[HA_BASE][at[HA_BASE]];
}

/* The base, unless it stands at a label that the new side has yet to reach. */
static int goes_first(const struct ha_layout *layout, const struct ha_item *const *items,
                      const uint32_t *at)
{
    if (is_rewritten(layout, at))
        return HA_BASE;
    const struct ha_item *twin = items[HA_BASE] ? items[HA_BASE]->label_twin : NULL;
    return twin && twin->row > at[HA_NEW] && !items[HA_BASE]->partner ? HA_NEW : HA_BASE;
}

/* The row that comes next, when each side has given `at` of its own. */
static struct ha_diff_row next_row(const struct ha_layout *layout, const uint32_t *at)
{
    const struct ha_code *code = layout->result->code;
    const struct ha_item *items[] = {item_of(layout, HA_BASE, at[HA_BASE]),
                                     item_of(layout, HA_NEW, at[HA_NEW])};
    struct ha_diff_row row;
    if (!items[HA_BASE] && !items[HA_NEW] && !is_rewritten(layout, at)) {
        const struct ha_instruction *a = &code[HA_BASE].rows[at[HA_BASE]];
        const struct ha_instruction *b = &code[HA_NEW].rows[at[HA_NEW]];
        row = row_of(NULL, same_text(a, b) ? HA_CHANGE_SAME : noise_of(a));
    } else {
        for (int turn = 0, side = goes_first(layout, items, at); turn < HA_SIDES;
             turn++, side = !side) {
            const struct ha_item *item = items[side];
            if (item && item->partner && !item->moved)
                continue;
            row = row_of(item,
                         item ? change_alone(item, side) : noise_of(&code[side].rows[at[side]]));
            row.row[side] = at[side];
            return row;
        }
        row = row_of(items[HA_BASE], items[HA_BASE]->change);
    }
    memcpy(row.row, at, sizeof row.row);
    return row;
}

static ha_error *join_twins(struct ha_layout *layout)
{
    struct ha_pair_code *result = layout->result;
    HA_AUTO_FREE uint32_t *places =
        calloc((size_t)result->code[HA_BASE].row_count + 1, sizeof *places);
    NEED(places);
    for (uint32_t i = 0; i < result->row_count; i++) {
        if (result->rows[i].row[HA_BASE] != HA_NONE)
            places[result->rows[i].row[HA_BASE]] = i;
    }
    for (uint32_t i = 0; i < result->row_count; i++) {
        struct ha_diff_row *row = &result->rows[i];
        const struct ha_item *item =
            row->row[HA_NEW] == HA_NONE ? NULL : item_of(layout, HA_NEW, row->row[HA_NEW]);
        if (!item || !item->moved)
            continue;
        row->twin = places[item->partner->row];
        struct ha_diff_row *twin = &result->rows[row->twin];
        twin->twin = i;
        twin->cost[HA_NEW] = row->cost[HA_NEW];
        row->cost[HA_BASE] = twin->cost[HA_BASE];
    }
    return NULL;
}

ha_error *ha_lay_out_rows(struct ha_layout *layout)
{
    struct ha_pair_code *result = layout->result;
    const uint32_t count[] = {result->code[HA_BASE].row_count, result->code[HA_NEW].row_count};
    if (!result->rows)
        NEED(result->rows =
                 ha_arena_new(layout->arena, struct ha_diff_row, (size_t)count[0] + count[1]));
    result->row_count = 0;
    for (uint32_t at[HA_SIDES] = {0}; at[0] < count[0] || at[1] < count[1];) {
        struct ha_diff_row row = next_row(layout, at);
        for (int side = 0; side < HA_SIDES; side++) {
            row.cost[side] = ha_layout_cost(layout, side, row.row[side]);
            row.rewritten |= result->tally.rewritten && row.row[side] != HA_NONE &&
                             layout->rewritten[side][at[side]];
            at[side] += row.row[side] != HA_NONE;
        }
        result->rows[result->row_count++] = row;
    }
    return join_twins(layout);
}

static void count_signs(const ha_options *options, const struct ha_diff_row *row,
                        struct ha_row_counts *tally)
{
    for (int side = 0; side < HA_SIDES; side++) {
        enum ha_sign sign =
            row->row[side] == HA_NONE ? HA_SIGN_NONE : ha_sign_of(options, row, side);
        if (sign != HA_SIGN_NONE && (side == HA_NEW || sign == HA_SIGN_MINUS))
            tally->signs[sign]++;
    }
}

void ha_count_rows(struct ha_layout *layout)
{
    const struct ha_pair_code *result = layout->result;
    struct ha_row_counts *tally = &layout->result->tally;
    ha_each (row, result->rows, result->row_count) {
        for (int side = 0; side < HA_SIDES; side++) {
            const struct ha_instruction *instruction = ha_diff_instruction(result, row, side);
            if (instruction && instruction->padding && !item_of(layout, side, row->row[side]))
                tally->padding[side] += instruction->size;
        }
        count_signs(layout->request->options, row, tally);
        if (row->twin != HA_NONE && row->row[HA_NEW] == HA_NONE && row->change == HA_CHANGE_MOVED)
            continue;
        tally->rows[row->change]++;
        if (row->row[HA_NEW] == HA_NONE)
            continue;
        const struct ha_item *item = item_of(layout, HA_NEW, row->row[HA_NEW]);
        tally->uncompared += row->uncompared;
        tally->inverted += row->inverted;
        tally->encodings += item && item->reencoded;
        tally->cost_shift = fmax(tally->cost_shift, fabs(row->cost[HA_NEW] - row->cost[HA_BASE]));
    }
}

/* The number of the label that leads to the new side's item, which padding before it may hold. */
static uint32_t label_of(const struct ha_form *form, const struct ha_item *item)
{
    uint32_t first = item == form->items ? 0 : item[-1].row + 1;
    for (uint32_t row = HA_MIN(item->row + 1, form->code->row_count); row-- > first;) {
        if (form->code->rows[row].label)
            return form->code->rows[row].label;
    }
    return 0;
}

void ha_share_labels(struct ha_layout *layout)
{
    struct ha_code *base = &layout->result->code[HA_BASE];
    const struct ha_form *form = &layout->forms[HA_BASE];
    uint32_t last = layout->result->code[HA_NEW].label_count;
    for (uint32_t i = 0; i < base->row_count; i++) {
        struct ha_instruction *row = &base->rows[i];
        if (!row->label)
            continue;
        const struct ha_item *item = ha_item_at(form, i);
        const struct ha_item *twin =
            item->labelled || item->moved ? item->label_twin : item->partner;
        uint32_t shared = twin ? label_of(&layout->forms[HA_NEW], twin) : 0;
        row->label = shared ? shared : ++last;
    }
}

ha_error *ha_note_data_changes(struct ha_layout *layout)
{
    struct ha_pair_code *result = layout->result;
    ha_each (row, result->rows, result->row_count) {
        for (int side = 0; row->changes && side < HA_SIDES; side++) {
            if (row->row[side] == HA_NONE)
                continue;
            struct ha_instruction *own = &result->code[side].rows[row->row[side]];
            NEED(own->note = ha_describe_changes(layout->arena, row->changes, side));
            /* A row that is drawn once shows both sides' values. */
            const char *earlier = side == HA_NEW && row->unverified
                                      ? ha_describe_changes(layout->arena, row->changes, HA_BASE)
                                      : NULL;
            if (earlier)
                NEED(own->note =
                         ha_arena_printf(layout->arena, "%s; in base %s", own->note, earlier));
        }
    }
    return NULL;
}

void ha_add_callee_costs(struct ha_layout *layout)
{
    const struct ha_pair_code *result = layout->result;
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_code *code = &result->code[side];
        uint32_t event = layout->request->event[side], count;
        for (uint32_t i = 0; code->callee_count && event != HA_NONE && i < result->row_count; i++) {
            struct ha_diff_row *row = &result->rows[i];
            const struct ha_callee *callees = ha_code_callees(code, row->row[side], &count);
            for (uint32_t k = 0; k < count && callees[k].cost; k++)
                row->under[side] +=
                    (double)callees[k].cost[event].period * layout->request->callee_scale[side];
        }
    }
}
