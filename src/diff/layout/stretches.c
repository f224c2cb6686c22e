/* Decides which rows are worth reading, and adds up blocks and folded stretches. */
#include "diff/layout/layout.h"

#include <math.h>

enum {
    MOST_SHOWN = 200,
    MOST_SHOWN_WITH_COSTS = 30,
    ROWS_OF_A_SCREEN = 50,
    SHORTEST_FOLD = 3,
    SHORTEST_OMISSION = 5,
    LOOPS_SHOWN = 2, /* of each side's rewritten code */
    FEW_LOOPS = 5,   /* on both sides together */
    LONGEST_WHOLE_LOOP = 36,
    LOOP_ROWS_SHOWN = 24, /* of a longer one */
    LINES_BEFORE_LEAD = 24,
    SHORT_LOOP = 16, /* is shown whole if any of its rows is */
};

/* Shares of the function's cost. */
static const double warm_block = 0.01, hot_row = 0.10, shifted_row = 0.05, hot_loop = 0.10;
static const double costly_fold = 0.08, warm_row = 0.02, hot_block = 0.04;

static void add_costs(const struct ha_diff_row *row, double *costs)
{
    for (int side = 0; side < HA_SIDES; side++) {
        if (row->row[side] != HA_NONE)
            costs[side] = isnan(costs[side]) ? row->cost[side] : costs[side] + row->cost[side];
    }
}

ha_error *ha_add_up_blocks(struct ha_layout *layout)
{
    struct ha_pair_code *result = layout->result;
    const struct ha_code *code = result->code;
    NEED(result->blocks = ha_arena_new(layout->arena, struct ha_block_pair,
                                       (size_t)code[0].block_count + code[1].block_count + 1));
    uint32_t next[HA_SIDES] = {0};
    for (uint32_t i = 0; i < result->row_count; i++) {
        bool starts = i == 0;
        for (int side = 0; side < HA_SIDES; side++) {
            if (next[side] < code[side].block_count &&
                code[side].blocks[next[side]].first == result->rows[i].row[side]) {
                next[side]++;
                starts = true;
            }
        }
        if (starts)
            result->blocks[result->block_count++] = (struct ha_block_pair){i, {NAN, NAN}};
        add_costs(&result->rows[i], result->blocks[result->block_count - 1].cost);
    }
    return NULL;
}

struct folder {
    struct ha_layout *layout;
    uint8_t *kinds;         /* by row: enum ha_stretch_kind */
    double total[HA_SIDES]; /* the function's cost */
    double under;           /* that of its callees, on the side where it is more */
    bool *wanted[HA_SIDES]; /* by side and row: rewritten, but to be shown */
};

static bool is_hot(const struct folder *folder, const struct ha_diff_row *row)
{
    double most = fmax(folder->total[HA_BASE], folder->total[HA_NEW]);
    if (fabs(ha_delta(row->under)) > hot_row * fmax(most, folder->under))
        return true;
    return most > 0 && (fmax(row->cost[HA_BASE], row->cost[HA_NEW]) >= hot_row * most ||
                        fabs(row->cost[HA_NEW] - row->cost[HA_BASE]) >= shifted_row * most);
}

static double loop_weight(const struct ha_layout *layout, int side, uint32_t loop)
{
    const struct ha_loop_mix *mix = &layout->mixes[side][loop];
    return 1e6 * layout->result->code[side].loops[loop].depth + 1e3 * mix->vector_bytes +
           HA_MIN(mix->instructions, 999);
}

/* Its first row, and its hottest stretch; without costs, its beginning. */
static void show_loop(struct folder *folder, int side, uint32_t index)
{
    const struct ha_layout *layout = folder->layout;
    const struct ha_loop *loop = &layout->result->code[side].loops[index];
    uint32_t size = loop->last + 1 - loop->head, best = loop->head;
    size = size > LONGEST_WHOLE_LOOP ? LOOP_ROWS_SHOWN : size;
    double gain = 0, best_gain = 0;
    for (uint32_t first = loop->head + 1; first + size <= loop->last + 1; first++) {
        gain += ha_layout_cost(layout, side, first + size - 1) -
                ha_layout_cost(layout, side, first - 1);
        if (gain > best_gain) {
            best_gain = gain;
            best = first;
        }
    }
    folder->wanted[side][loop->head] = true;
    for (uint32_t row = best; row < best + size; row++)
        folder->wanted[side][row] |= ha_layout_loop(layout, side, row) != HA_NONE;
}

/* Without costs, one of many loops is worth reading only beside its partner. */
static void keep_paired_loops(const struct ha_pair_code *result, int side, double *weights)
{
    for (uint32_t i = 0; result->loop_count > FEW_LOOPS && i < result->loop_count; i++) {
        if (result->loops[i].loop[!side] == HA_NONE)
            weights[result->loops[i].loop[side]] = 0;
    }
}

/* Of rewritten code, the hottest loops are shown; without costs, the deepest and widest. */
static ha_error *choose_loops(struct folder *folder, int side)
{
    const struct ha_layout *layout = folder->layout;
    const struct ha_code *code = &layout->result->code[side];
    double *weights = ha_arena_new(layout->arena, double, code->loop_count);
    NEED(weights && (folder->wanted[side] = ha_arena_new(layout->arena, bool, code->row_count)));
    bool has_costs = folder->total[side] > 0;
    for (uint32_t row = 0; row < code->row_count; row++) {
        uint32_t loop = layout->rewritten[side][row] ? ha_layout_loop(layout, side, row) : HA_NONE;
        if (loop != HA_NONE)
            weights[loop] = has_costs ? weights[loop] + ha_layout_cost(layout, side, row)
                                      : loop_weight(layout, side, loop);
    }
    if (!has_costs)
        keep_paired_loops(layout->result, side, weights);
    for (unsigned shown = 0; shown < LOOPS_SHOWN && code->loop_count; shown++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < code->loop_count; i++)
            best = weights[i] > weights[best] ? i : best;
        if (weights[best] > (has_costs ? hot_loop * folder->total[side] : 0))
            show_loop(folder, side, best);
        weights[best] = 0;
    }
    return NULL;
}

static enum ha_stretch_kind kind_in_rewrite(const struct folder *folder,
                                            const struct ha_diff_row *row)
{
    int side = row->row[HA_BASE] == HA_NONE;
    return folder->wanted[side][row->row[side]] || is_hot(folder, row) ? HA_STRETCH_SHOWN
                                                                       : HA_STRETCH_REWRITTEN;
}

static void show_range(struct folder *folder, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < HA_MIN(end, folder->layout->result->row_count); i++) {
        if (folder->kinds[i] == HA_STRETCH_UNCHANGED)
            folder->kinds[i] = HA_STRETCH_SHOWN;
    }
}

/* Padding goes with the block before it. */
static bool has_moved_away(const struct folder *folder, uint32_t index)
{
    const struct ha_diff_row *row = &folder->layout->result->rows[index];
    if (row->row[HA_NEW] != HA_NONE)
        return false;
    if (ha_change_is_noise(row->change))
        return index && folder->kinds[index - 1] == HA_STRETCH_MOVED_AWAY;
    return row->change == HA_CHANGE_MOVED && row->twin != HA_NONE;
}

static void classify(struct folder *folder)
{
    const struct ha_pair_code *result = folder->layout->result;
    const ha_options *options = folder->layout->request->options;
    for (uint32_t i = 0; i < result->row_count; i++) {
        const struct ha_diff_row *row = &result->rows[i];
        folder->kinds[i] = HA_STRETCH_UNCHANGED;
        if (row->rewritten && !options->strict)
            folder->kinds[i] = (uint8_t)kind_in_rewrite(folder, row);
        else if (has_moved_away(folder, i))
            folder->kinds[i] = HA_STRETCH_MOVED_AWAY;
    }
    uint32_t shown_end = 0;
    for (uint32_t i = 0; i < result->row_count; i++) {
        const struct ha_diff_row *row = &result->rows[i];
        if (folder->kinds[i] == HA_STRETCH_REWRITTEN || folder->kinds[i] == HA_STRETCH_MOVED_AWAY)
            continue;
        enum ha_sign sign = ha_sign_of(options, row, HA_NEW);
        if (sign == HA_SIGN_NONE && !is_hot(folder, row))
            continue;
        /* Beside real changes, a row in other registers is worth a line, but no context. */
        bool is_quiet =
            sign == HA_SIGN_REGISTER && result->status != HA_STATUS_RENAMED && !is_hot(folder, row);
        if (is_quiet) {
            show_range(folder, i, i + 1);
            continue;
        }
        uint32_t reach = HA_MIN(options->context, result->row_count);
        show_range(folder, HA_MAX(shown_end, i - HA_MIN(i, reach)), i + reach + 1);
        shown_end = i + reach + 1;
    }
}

/* A loop's first row carries its totals, so it is shown with any of its rows. */
static ha_error *show_loops(struct folder *folder)
{
    const struct ha_layout *layout = folder->layout;
    const struct ha_pair_code *result = layout->result;
    const struct ha_code *code = &result->code[HA_NEW];
    bool *shown = ha_arena_new(layout->arena, bool, code->loop_count);
    NEED(shown);
    for (uint32_t i = 0; i < result->row_count; i++) {
        uint32_t loop = ha_layout_loop(layout, HA_NEW, result->rows[i].row[HA_NEW]);
        if (loop != HA_NONE && folder->kinds[i] == HA_STRETCH_SHOWN &&
            (result->rows[i].change != HA_CHANGE_SAME || is_hot(folder, &result->rows[i])))
            shown[loop] = true;
    }
    for (uint32_t i = 0; i < result->row_count; i++) {
        uint32_t row = result->rows[i].row[HA_NEW], loop = ha_layout_loop(layout, HA_NEW, row);
        if (loop != HA_NONE && shown[loop] && layout->request->options->context &&
            (code->loops[loop].head == row || code->loops[loop].row_count <= SHORT_LOOP))
            show_range(folder, i, i + 1);
    }
    return NULL;
}

/* The head of a warm loop counts as warm if it ran at all, since it carries the loop's totals. */
static bool is_warm(const struct ha_layout *layout, const struct ha_block_pair *block, double least)
{
    for (int side = 0; side < HA_SIDES; side++) {
        uint32_t row = layout->result->rows[block->row].row[side];
        uint32_t loop = ha_layout_loop(layout, side, row);
        if (block->cost[side] >= least ||
            (loop != HA_NONE && layout->result->code[side].loops[loop].head == row &&
             layout->loop_costs[side][loop] >= least && block->cost[side] > 0))
            return true;
    }
    return false;
}

static void omit_cold_blocks(struct folder *folder, double least)
{
    const struct ha_pair_code *result = folder->layout->result;
    for (uint32_t i = 0, first = 0; i <= result->block_count; i++) {
        bool is_last = i == result->block_count;
        uint32_t end = is_last ? result->row_count : result->blocks[i].row;
        uint32_t next = i + 1 < result->block_count ? result->blocks[i + 1].row : result->row_count;
        if (!is_last && !(is_warm(folder->layout, &result->blocks[i], least) &&
                          memchr(folder->kinds + end, HA_STRETCH_SHOWN, next - end)))
            continue;
        if (end - first >= SHORTEST_OMISSION)
            memset(folder->kinds + first, HA_STRETCH_OMITTED, end - first);
        first = next;
    }
}

static uint32_t count_shown(const struct folder *folder)
{
    uint32_t shown = 0;
    for (uint32_t i = 0; i < folder->layout->result->row_count; i++)
        shown += folder->kinds[i] == HA_STRETCH_SHOWN;
    return shown;
}

/* A diff that nobody asked for by name stays short: it keeps its warm blocks, else its start. */
static void cut_short(struct folder *folder)
{
    const struct ha_pair_code *result = folder->layout->result;
    const ha_options *options = folder->layout->request->options;
    if (options->all || options->strict || ha_is_narrowed(options))
        return;
    double most = fmax(folder->total[HA_BASE], folder->total[HA_NEW]), least = warm_block * most;
    uint32_t shown = 0, end = 0;
    for (; end < result->row_count && shown < (least > 0 ? MOST_SHOWN_WITH_COSTS : MOST_SHOWN);
         end++)
        shown += folder->kinds[end] == HA_STRETCH_SHOWN;
    if (!memchr(folder->kinds + end, HA_STRETCH_SHOWN, result->row_count - end))
        return;
    if (!(least > 0)) {
        memset(folder->kinds + end, HA_STRETCH_OMITTED, result->row_count - end);
        return;
    }
    omit_cold_blocks(folder, least);
    if (count_shown(folder) > ROWS_OF_A_SCREEN)
        omit_cold_blocks(folder, hot_block * most);
}

static uint32_t run_end(const struct folder *folder, uint32_t first)
{
    uint32_t end = first;
    while (end < folder->layout->result->row_count && folder->kinds[end] == folder->kinds[first])
        end++;
    return end;
}

static double cost_of(const struct ha_diff_row *row)
{
    return fmax(fmax(row->cost[HA_BASE], row->cost[HA_NEW]), 0);
}

/* No fold hides much of the cost: a short one opens, and a long one shows its warm rows. */
static void show_costly_rows(struct folder *folder)
{
    const struct ha_pair_code *result = folder->layout->result;
    double most = fmax(folder->total[HA_BASE], folder->total[HA_NEW]);
    for (uint32_t first = 0, end; most > 0 && first < result->row_count; first = end) {
        double hidden = 0;
        end = run_end(folder, first);
        for (uint32_t i = first; i < end && folder->kinds[i] != HA_STRETCH_MOVED_AWAY; i++)
            hidden += cost_of(&result->rows[i]);
        for (uint32_t i = first; hidden > costly_fold * most && i < end; i++) {
            if (end - first <= SHORT_LOOP || cost_of(&result->rows[i]) >= warm_row * most)
                folder->kinds[i] = HA_STRETCH_SHOWN;
        }
    }
}

/* A conditional jump means little without the row that it decides by. */
static void show_compares(struct folder *folder)
{
    const struct ha_pair_code *result = folder->layout->result;
    for (uint32_t i = 1; folder->layout->request->options->context && i < result->row_count; i++) {
        const struct ha_diff_row *row = &result->rows[i];
        int side = row->row[HA_NEW] != HA_NONE;
        if (folder->kinds[i] == HA_STRETCH_SHOWN && folder->kinds[i - 1] != HA_STRETCH_MOVED_AWAY &&
            ha_diff_instruction(result, row, side)->flow == HA_FLOW_BRANCH)
            folder->kinds[i - 1] = HA_STRETCH_SHOWN;
    }
}

/* The shown stretch whose cost moved most comes first, if it would not be on the first screen. */
static void choose_lead(struct ha_pair_code *result)
{
    uint32_t lines = 0, lines_before = 0, best = 0;
    double most = 0, all = 0;
    for (uint32_t i = 0; i < result->stretch_count; i++) {
        const struct ha_stretch *stretch = &result->stretches[i];
        double moved =
            stretch->kind == HA_STRETCH_SHOWN ? fmax(fabs(ha_delta(stretch->cost)), 0) : 0;
        all += moved;
        if (moved > most) {
            most = moved;
            best = i;
            lines_before = lines;
        }
        lines += stretch->kind == HA_STRETCH_SHOWN ? stretch->count : 1;
    }
    if (lines_before > LINES_BEFORE_LEAD && most > all / 4 &&
        (!result->tally.rewritten || result->stretches[best].count <= LONGEST_WHOLE_LOOP))
        result->lead = &result->stretches[best];
}

static ha_error *make_stretches(struct folder *folder)
{
    struct ha_pair_code *result = folder->layout->result;
    HA_AUTO_FREE HA_VEC(struct ha_stretch) stretches = {0};
    for (uint32_t first = 0, end; first < result->row_count; first = end) {
        end = run_end(folder, first);
        enum ha_stretch_kind kind = folder->kinds[first];
        if (end - first < SHORTEST_FOLD && kind != HA_STRETCH_MOVED_AWAY &&
            folder->layout->request->options->context)
            kind = HA_STRETCH_SHOWN;
        if (!stretches.count || ha_vec_last(&stretches).kind != kind)
            NEED(ha_vec_push(
                &stretches, (struct ha_stretch){.kind = kind, .first = first, .cost = {NAN, NAN}}));
        struct ha_stretch *stretch = &ha_vec_last(&stretches);
        stretch->count += end - first;
        for (const struct ha_diff_row *row = &result->rows[first]; row < &result->rows[end];
             row++) {
            add_costs(row, stretch->cost);
            for (int side = 0; side < HA_SIDES; side++)
                stretch->instructions[side] += row->row[side] != HA_NONE;
        }
    }
    result->stretch_count = (uint32_t)stretches.count;
    NEED(result->stretches = ha_arena_vec(folder->layout->arena, &stretches));
    return NULL;
}

/* The same code that only one side ran has no row to point at. */
static bool has_nothing_to_compare(const struct folder *folder)
{
    const ha_options *options = folder->layout->request->options;
    return folder->layout->result->status <= HA_STATUS_EQUIVALENT && !options->all &&
           !ha_is_narrowed(options) && fmin(folder->total[HA_BASE], folder->total[HA_NEW]) == 0;
}

ha_error *ha_fold_rows(struct ha_layout *layout)
{
    const struct ha_pair_code *result = layout->result;
    struct folder folder = {.layout = layout, .total = {NAN, NAN}};
    NEED(folder.kinds = ha_arena_new(layout->arena, uint8_t, result->row_count));
    for (uint32_t i = 0; i < result->row_count; i++) {
        add_costs(&result->rows[i], folder.total);
        folder.under += fmax(result->rows[i].under[HA_BASE], result->rows[i].under[HA_NEW]);
    }
    if (has_nothing_to_compare(&folder))
        folder.total[HA_BASE] = folder.total[HA_NEW] = 0;
    for (int side = 0; side < HA_SIDES; side++)
        TRY(choose_loops(&folder, side));
    classify(&folder);
    TRY(show_loops(&folder));
    cut_short(&folder);
    show_costly_rows(&folder);
    show_compares(&folder);
    TRY(make_stretches(&folder));
    choose_lead(layout->result);
    return NULL;
}
