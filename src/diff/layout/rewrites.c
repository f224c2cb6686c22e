/* Finds code that was rewritten outright, where pairing rows would only mislead. */
#include "diff/layout/layout.h"

enum {
    CALM_ROWS = 8,         /* so many unchanged rows end a hunk */
    FEWEST_WITH_LOOP = 20, /* changed rows that make a wall */
    FEWEST_WITHOUT = 400,
};

/* Changed rows that stand close together. Arrays are by side, and count no padding. */
struct hunk {
    uint32_t first, end;
    uint32_t rows[HA_SIDES], loop_rows[HA_SIDES], vector_bytes[HA_SIDES];
    uint32_t changed[HA_SIDES];
    uint32_t unlike; /* on both sides: those that have no partner of the same mnemonic */
};

static void measure_row(const struct ha_layout *layout, int side, uint32_t row, struct hunk *hunk)
{
    const struct ha_item *item = ha_item_at(&layout->forms[side], row);
    if (item->row != row)
        return;
    bool unlike = item->partner ? item->change == HA_CHANGE_REPLACED : !item->layout;
    hunk->rows[side]++;
    hunk->unlike += unlike;
    hunk->changed[side] += unlike || (item->partner && item->change == HA_CHANGE_OPERAND);
    uint32_t loop = ha_layout_loop(layout, side, row);
    if (loop == HA_NONE)
        return;
    hunk->loop_rows[side]++;
    hunk->vector_bytes[side] =
        HA_MAX(hunk->vector_bytes[side], layout->mixes[side][loop].vector_bytes);
}

static bool is_rewritten(const struct ha_layout *layout, struct hunk *hunk)
{
    for (uint32_t i = hunk->first; i < hunk->end; i++) {
        for (int side = 0; side < HA_SIDES; side++) {
            if (layout->result->rows[i].row[side] != HA_NONE)
                measure_row(layout, side, layout->result->rows[i].row[side], hunk);
        }
    }
    uint32_t changed = HA_MAX(hunk->changed[0], hunk->changed[1]);
    uint32_t in_loops = HA_MIN(hunk->loop_rows[0], hunk->loop_rows[1]);
    bool mostly_unlike = 2 * (uint64_t)hunk->unlike > (uint64_t)hunk->rows[0] + hunk->rows[1];
    if (changed >= FEWEST_WITH_LOOP && hunk->vector_bytes[0] != hunk->vector_bytes[1])
        return true;
    if (in_loops && changed >= FEWEST_WITH_LOOP && mostly_unlike)
        return true;
    return HA_MIN(hunk->changed[0], hunk->changed[1]) >= FEWEST_WITHOUT;
}

static void part(struct ha_layout *layout, const struct hunk *hunk)
{
    for (uint32_t i = hunk->first; i < hunk->end; i++) {
        for (int side = 0; side < HA_SIDES; side++) {
            uint32_t row = layout->result->rows[i].row[side];
            if (row == HA_NONE)
                continue;
            layout->rewritten[side][row] = true;
            struct ha_item *item = ha_item_at(&layout->forms[side], row);
            if (item->row == row) {
                ha_unmatch(item);
                item->layout = false;
            }
        }
    }
    layout->result->tally.rewritten = true;
}

ha_error *ha_find_rewrites(struct ha_layout *layout)
{
    const struct ha_pair_code *result = layout->result;
    for (int side = 0; side < HA_SIDES; side++)
        NEED(layout->rewritten[side] =
                 ha_arena_new(layout->arena, bool, result->code[side].row_count));
    if (result->status != HA_STATUS_CHANGED || !result->code[0].row_count ||
        !result->code[1].row_count)
        return NULL;
    for (uint32_t i = 0; i < result->row_count; i++) {
        if (!ha_change_is_real(result->rows[i].change))
            continue;
        struct hunk hunk = {.first = i};
        for (uint32_t calm = 0; i < result->row_count && calm < CALM_ROWS; i++) {
            const struct ha_diff_row *row = &result->rows[i];
            calm += row->row[HA_BASE] != HA_NONE && row->row[HA_NEW] != HA_NONE;
            if (ha_change_is_real(row->change)) {
                hunk.end = i + 1;
                calm = 0;
            }
        }
        i--;
        if (is_rewritten(layout, &hunk))
            part(layout, &hunk);
    }
    return result->tally.rewritten ? ha_lay_out_rows(layout) : NULL;
}
