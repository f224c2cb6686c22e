/* Which loop a change of cost is in. */
#include "analysis/estimate/path.h"
#include "diff/causes/causes.h"
#include "isa/descriptor.h"

enum { FEWEST_SAMPLES = 8, CHAIN_ROWS_NAMED = 6, CACHE_LINE = 64 };

static const double most_of_it = 0.6;

bool ha_is_in_region(const struct ha_region_side *side, uint32_t row)
{
    const struct ha_code *code = side->code;
    if (row == HA_NONE || side->loop == HA_NONE)
        return row != HA_NONE;
    uint32_t loop = code->blocks[ha_code_block_of(code, row)].loop;
    while (loop != HA_NONE && loop != side->loop)
        loop = code->loops[loop].parent;
    return loop != HA_NONE;
}

/* The deepest pair of loops that has most of the change, or NULL. */
static const struct ha_loop_pair *loop_of_change(const struct ha_case_file *file)
{
    const struct ha_pair_code *code = file->code;
    const struct ha_loop_pair *best = NULL;
    ha_each (loop, code->loops, code->loop_count) {
        if (loop->loop[HA_BASE] != HA_NONE && loop->loop[HA_NEW] != HA_NONE &&
            ha_delta(loop->cost) / ha_delta(file->pair->cost.cost) >= most_of_it &&
            fmin(loop->cost[HA_BASE], loop->cost[HA_NEW]) > 0)
            best = loop;
    }
    return best;
}

/* The side's deepest loop that has most of `cost`, or NULL. */
static const struct ha_loop_pair *main_loop(const struct ha_case_file *file, int side, double cost)
{
    const struct ha_pair_code *code = file->code;
    const struct ha_loop_pair *best = NULL;
    ha_each (loop, code->loops, code->loop_count) {
        if (loop->loop[side] != HA_NONE && loop->cost[side] >= most_of_it * cost &&
            (!best || loop->loop[side] > best->loop[side]))
            best = loop;
    }
    return best;
}

static ha_error *measure(struct ha_case_file *file, int index, const struct ha_loop_pair *loop)
{
    struct ha_region_side *side = &file->sides[index];
    const struct ha_code *code = &file->code->code[index];
    uint32_t event = file->state->diff.sides[index].event;
    *side = (struct ha_region_side){code, loop ? loop->loop[index] : HA_NONE,
                                    loop ? loop->cost[index] : file->pair->cost.cost[index]};
    for (uint32_t row = 0; row < code->row_count; row++)
        side->samples += ha_is_in_region(side, row) ? ha_row_cost(code, row)[event].samples : 0;
    if (!loop)
        return NULL;
    side->mix = loop->mix[index];
    if (!code->loops[side->loop].estimate)
        return ha_guess_estimate(code, side->loop, file->scratch, &side->estimate);
    side->estimate = *code->loops[side->loop].estimate;
    return NULL;
}

static bool is_same_code(const struct ha_case_file *file)
{
    const struct ha_pair_code *code = file->code;
    ha_each (row, code->rows, code->row_count) {
        bool is_inside = ha_is_in_region(&file->sides[HA_BASE], row->row[HA_BASE]) ||
                         ha_is_in_region(&file->sides[HA_NEW], row->row[HA_NEW]);
        if (is_inside && row->change > HA_CHANGE_REGISTER)
            return false;
    }
    return true;
}

ha_error *ha_find_region(struct ha_case_file *file, bool *is_found)
{
    const double *costs = file->pair->cost.cost;
    const struct ha_loop_pair *loops[] = {main_loop(file, HA_BASE, costs[HA_BASE]),
                                          main_loop(file, HA_NEW, costs[HA_NEW])};
    const struct ha_loop_pair *paired = loop_of_change(file);
    /* Loops that share no rows still stand for each other if each takes most of its side's time. */
    if (!loops[HA_BASE] || !loops[HA_NEW] ||
        (paired && paired->cost[HA_BASE] < loops[HA_BASE]->cost[HA_BASE]))
        loops[HA_BASE] = loops[HA_NEW] = paired;
    for (int side = 0; side < HA_SIDES; side++)
        TRY(measure(file, side, loops[side]));
    const struct ha_region_side *a = &file->sides[HA_BASE], *b = &file->sides[HA_NEW];
    file->is_same_code = is_same_code(file);
    file->change = log(b->cost / a->cost);
    file->slower = file->change > 0;
    *is_found =
        HA_MIN(a->samples, b->samples) >= FEWEST_SAMPLES && file->change * ha_delta(costs) > 0;
    return NULL;
}

const char *ha_row_text(const struct ha_case_file *file, int side, uint32_t row)
{
    const struct ha_code *code = file->sides[side].code;
    HA_AUTO_FREE struct ha_buffer text = {0};
    ha_put_instruction(&text, code, &code->rows[row]);
    return text.failed ? NULL : ha_arena_str(&file->state->arena, ha_buffer_str(&text));
}

const char *ha_chain_text(const struct ha_case_file *file, int side)
{
    const struct ha_estimate *estimate = &file->sides[side].estimate;
    const struct ha_instruction *rows = file->sides[side].code->rows;
    HA_AUTO_FREE struct ha_buffer text = {0};
    unsigned named = 0;
    bool is_cut = false;
    for (uint32_t i = 0; i < estimate->chain_count; i++) {
        const struct ha_instruction *row = &rows[estimate->chain[i]];
        bool is_slow = ha_has_role(row, HA_ROLE_DIVIDES);
        if (named++ < CHAIN_ROWS_NAMED || is_slow)
            ha_putf(&text, "%s%s", i ? " → " : "", row->mnemonic);
        else if (!is_cut)
            ha_put(&text, " → …");
        is_cut = named > CHAIN_ROWS_NAMED && !is_slow;
    }
    return text.failed ? NULL : ha_arena_str(&file->state->arena, ha_buffer_str(&text));
}

unsigned ha_lines_spanned(const struct ha_region_side *side)
{
    if (side->loop == HA_NONE)
        return 0;
    const struct ha_loop *loop = &side->code->loops[side->loop];
    const struct ha_instruction *first = &side->code->rows[loop->head],
                                *last = &side->code->rows[loop->last];
    if (!first->has_address || last->address < first->address)
        return 0;
    return (unsigned)((last->address + last->size - 1) / CACHE_LINE - first->address / CACHE_LINE +
                      1);
}
