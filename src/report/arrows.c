#include "report/arrows.h"

/* Further than a reader's eye follows a line. It also bounds the work per arrow. */
enum { LONGEST_ARROW = 120 };

static bool is_drawn(const struct ha_code *code, const bool *hidden, uint32_t row)
{
    uint32_t target = code->rows[row].target;
    return target != HA_NONE &&
           (code->rows[row].flow == HA_FLOW_JUMP || code->rows[row].flow == HA_FLOW_BRANCH) &&
           (!hidden || (!hidden[row] && !hidden[target])) &&
           HA_MAX(row, target) - HA_MIN(row, target) <= LONGEST_ARROW;
}

bool ha_arrow_leaves(const struct ha_code *code, const struct ha_arrow *arrow, uint32_t row)
{
    return code->rows[row].target == arrow->target && is_drawn(code, NULL, row);
}

static void gather(const struct ha_code *code, const bool *hidden, struct ha_arrows *arrows)
{
    for (uint32_t row = 0; row < code->row_count; row++) {
        if (!is_drawn(code, hidden, row))
            continue;
        uint32_t target = code->rows[row].target;
        if (arrows->to_row[target] == HA_NONE) {
            arrows->to_row[target] = arrows->count;
            arrows->items[arrows->count++] = (struct ha_arrow){target, target, target, HA_NONE};
        }
        struct ha_arrow *arrow = &arrows->items[arrows->to_row[target]];
        arrow->first = HA_MIN(arrow->first, row);
        arrow->last = HA_MAX(arrow->last, row);
    }
}

static int shortest_first(const void *left, const void *right)
{
    const struct ha_arrow *a = left, *b = right;
    int order = HA_ORDER(a->last - a->first, b->last - b->first);
    return order ? order : HA_ORDER(a->target, b->target);
}

/* `taken` has a bit for each lane of each row. Gives HA_NONE if the first `lanes` are all taken. */
static uint32_t take_lane(uint8_t *taken, const struct ha_arrow *arrow, unsigned lanes)
{
    unsigned busy = 0;
    for (uint32_t row = arrow->first; row <= arrow->last; row++)
        busy |= taken[row];
    unsigned lane = (unsigned)__builtin_ctz(~busy);
    if (lane >= lanes)
        return HA_NONE;
    for (uint32_t row = arrow->first; row <= arrow->last; row++)
        taken[row] |= 1u << lane;
    return lane;
}

ha_error *ha_lay_out_arrows(const struct ha_code *code, const bool *hidden, unsigned lanes,
                            struct ha_arena *arena, struct ha_arrows *arrows)
{
    *arrows = (struct ha_arrows){0};
    uint8_t *taken = ha_arena_new(arena, uint8_t, code->row_count);
    NEED(taken && (arrows->items = ha_arena_new(arena, struct ha_arrow, code->label_count)) &&
         (arrows->to_row = ha_arena_new(arena, uint32_t, code->row_count)));
    memset(arrows->to_row, 0xff, code->row_count * sizeof *arrows->to_row);
    gather(code, hidden, arrows);
    ha_sort(arrows->items, arrows->count, sizeof *arrows->items, shortest_first);

    lanes = HA_MIN(lanes, HA_MAX_LANES);
    uint32_t gathered = arrows->count;
    arrows->count = 0;
    for (uint32_t i = 0; i < gathered; i++) {
        struct ha_arrow arrow = arrows->items[i];
        bool goes_back = arrow.last > arrow.target;
        /* The outermost lane is kept for loops. */
        arrow.lane = take_lane(taken, &arrow, goes_back || lanes < 2 ? lanes : lanes - 1);
        arrows->to_row[arrow.target] = arrow.lane == HA_NONE ? HA_NONE : arrows->count;
        if (arrow.lane != HA_NONE) {
            arrows->items[arrows->count++] = arrow;
            arrows->lane_count = HA_MAX(arrows->lane_count, arrow.lane + 1);
        }
    }
    return NULL;
}
