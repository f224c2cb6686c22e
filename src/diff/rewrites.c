/* Finds code that was rewritten outright, where pairing rows would only mislead. */
#include "diff/layout.h"

enum {
    CALM_ROWS = 8,         /* so many unchanged rows end a hunk */
    FEWEST_WITH_LOOP = 20, /* changed rows that make a wall */
    FEWEST_WITHOUT = 200,
};

/* Changed rows that stand close together. Arrays are by side. */
struct hunk {
    uint32_t first, end;
    uint32_t changed, kept;
    uint32_t loop_rows[HA_SIDES], vector_bytes[HA_SIDES];
    uint32_t rows[HA_SIDES];
};

static bool is_rewrite_of_row(const struct ha_diff_row *row)
{
    return ha_change_is_real(row->change) && row->change != HA_CHANGE_MOVED;
}

static void measure(const struct ha_layout *layout, struct hunk *hunk)
{
    for (uint32_t i = hunk->first; i < hunk->end; i++) {
        const struct ha_diff_row *row = &layout->result->rows[i];
        hunk->changed += is_rewrite_of_row(row);
        for (int side = 0; side < HA_SIDES; side++) {
            if (row->row[side] == HA_NONE)
                continue;
            hunk->rows[side]++;
            hunk->kept += !is_rewrite_of_row(row) || row->change == HA_CHANGE_OPERAND;
            uint32_t loop = ha_layout_loop(layout, side, row->row[side]);
            if (loop == HA_NONE)
                continue;
            hunk->loop_rows[side]++;
            hunk->vector_bytes[side] =
                HA_MAX(hunk->vector_bytes[side], layout->mixes[side][loop].vector_bytes);
        }
    }
}

static bool is_rewritten(const struct hunk *hunk)
{
    uint32_t most = HA_MAX(hunk->loop_rows[0], hunk->loop_rows[1]);
    uint32_t fewest = HA_MIN(hunk->loop_rows[0], hunk->loop_rows[1]);
    uint64_t rows = (uint64_t)hunk->rows[0] + hunk->rows[1];
    if (!most)
        return hunk->changed >= FEWEST_WITHOUT && 2 * (uint64_t)hunk->changed > rows / 2 &&
               hunk->rows[0] && hunk->rows[1] && 4 * (uint64_t)hunk->kept < 3 * rows;
    if (hunk->changed < FEWEST_WITH_LOOP)
        return false;
    if (hunk->vector_bytes[0] != hunk->vector_bytes[1])
        return true;
    return fewest && (most >= 2 * fewest || 2 * (uint64_t)hunk->kept < rows);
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
        if (!is_rewrite_of_row(&result->rows[i]))
            continue;
        struct hunk hunk = {.first = i};
        for (uint32_t calm = 0; i < result->row_count && calm < CALM_ROWS; i++) {
            const struct ha_diff_row *row = &result->rows[i];
            calm += row->row[HA_BASE] != HA_NONE && row->row[HA_NEW] != HA_NONE;
            if (is_rewrite_of_row(row)) {
                hunk.end = i + 1;
                calm = 0;
            }
        }
        i--;
        measure(layout, &hunk);
        if (is_rewritten(&hunk))
            part(layout, &hunk);
    }
    return result->tally.rewritten ? ha_lay_out_rows(layout) : NULL;
}
