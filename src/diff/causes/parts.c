/* Where rows are too many or too different to read, source lines or handlers tell what changed. */
#include "diff/causes/causes.h"

enum { LONG_ROWS = 300, FEWEST_HANDLERS = 16, MOST_PARTS = 6, DEEPEST_LEVEL = 8 };
enum { SHARED = HA_NONE - 1 };

/* Of the function's cost. */
static const double least_change = 0.02, one_line = 0.8;

struct tally {
    struct ha_map index;
    HA_VEC(struct ha_part_cost) parts;
};

static void tally_deinit(struct tally *tally)
{
    ha_map_deinit(&tally->index);
    ha_vec_free(&tally->parts);
}

static ha_error *add_cost(struct tally *tally, uint64_t key, struct ha_part_cost part, int side,
                          double cost)
{
    uint32_t *place = ha_map_place(&tally->index, key, 0);
    NEED(place && (*place != HA_NONE || ha_vec_push(&tally->parts, part)));
    *place = HA_MIN(*place, (uint32_t)tally->parts.count - 1);
    tally->parts.items[*place].cost[side] += cost;
    tally->parts.items[*place].number = part.number;
    return NULL;
}

/* The row's line, `level` inlined calls below the function's own. */
static const struct ha_source *line_at(const struct ha_instruction *row, unsigned level)
{
    const struct ha_source *source = row->source;
    for (unsigned depth = ha_source_depth(source); depth > level + 1; depth--)
        source = source->caller;
    return source && source->file ? source : NULL;
}

struct line {
    uint64_t file, text; /* hashes; the latter is with the file's name */
    uint32_t number;
    int64_t shift; /* of a line that each side has once: the new side's number less this one */
};

typedef HA_VEC(struct line) line_list;

static struct line line_of(const struct ha_source *source)
{
    uint64_t file = ha_mix_text(0, ha_basename(source->file));
    uint64_t text = source->text ? ha_hash_str(ha_str_trim(ha_str_of(source->text))) : source->line;
    return (struct line){file, ha_hash_mix(file, text), source->line};
}

static int by_text_and_number(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    return a->text != b->text ? HA_ORDER(a->text, b->text) : HA_ORDER(a->number, b->number);
}

static int by_place(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    return a->file != b->file ? HA_ORDER(a->file, b->file) : HA_ORDER(a->number, b->number);
}

static ha_error *list_lines(const struct ha_code *code, unsigned level, line_list *lines)
{
    for (uint32_t row = 0; row < code->row_count; row++) {
        const struct ha_source *source = line_at(&code->rows[row], level);
        NEED(!source || ha_vec_push(lines, line_of(source)));
    }
    ha_vec_sort_distinct(lines, by_text_and_number);
    return NULL;
}

static const struct line *only_line_of(const line_list *lines, uint64_t text)
{
    size_t at = HA_FIRST_WHERE(i, lines->count, lines->items[i].text >= text);
    return at < lines->count && lines->items[at].text == text &&
                   (at + 1 == lines->count || lines->items[at + 1].text != text)
               ? &lines->items[at]
               : NULL;
}

/* The base side's lines whose text each side has once, in the order of their places. */
static ha_error *find_anchors(const struct ha_pair_code *code, const unsigned *levels,
                              line_list *anchors)
{
    HA_AUTO_FREE line_list base = {0}, changed = {0};
    TRY(list_lines(&code->code[HA_BASE], levels[HA_BASE], &base));
    TRY(list_lines(&code->code[HA_NEW], levels[HA_NEW], &changed));
    ha_vec_each (line, &base) {
        const struct line *other = only_line_of(&changed, line->text);
        line->shift = other ? (int64_t)other->number - line->number : 0;
        NEED(!other || !only_line_of(&base, line->text) || ha_vec_push(anchors, *line));
    }
    ha_vec_sort(anchors, by_place);
    return NULL;
}

/* An edit above a line changes its number as it does that of the nearest anchor. */
static int64_t shift_of(const line_list *anchors, struct line line)
{
    size_t after = HA_FIRST_WHERE(i, anchors->count, by_place(&anchors->items[i], &line) > 0);
    if (after && anchors->items[after - 1].file == line.file)
        return anchors->items[after - 1].shift;
    return after < anchors->count && anchors->items[after].file == line.file
               ? anchors->items[after].shift
               : 0;
}

static ha_error *add_lines(struct tally *tally, const struct ha_pair_code *code,
                           const unsigned *levels)
{
    HA_AUTO_FREE line_list anchors = {0};
    TRY(find_anchors(code, levels, &anchors));
    for (int side = 0; side < HA_SIDES; side++) {
        ha_each (row, code->rows, code->row_count) {
            const struct ha_instruction *own = ha_diff_instruction(code, row, side);
            const struct ha_source *source =
                own && row->cost[side] > 0 ? line_at(own, levels[side]) : NULL;
            if (!source || !source->line)
                continue;
            struct line line = line_of(source);
            int64_t number = line.number + (side == HA_BASE ? shift_of(&anchors, line) : 0);
            TRY(add_cost(tally, ha_hash_mix(line.text, (uint64_t)number),
                         (struct ha_part_cost){source->file, source->line, source->text}, side,
                         row->cost[side]));
        }
    }
    return NULL;
}

static bool is_one_line(const struct tally *tally, const double *costs, int side)
{
    ha_vec_each (part, &tally->parts) {
        if (part->cost[side] > one_line * costs[side])
            return true;
    }
    return false;
}

/* A line that holds nearly everything is a call, and the lines of its callee say more. */
static ha_error *tally_lines(struct tally *tally, const struct ha_pair *pair,
                             const struct ha_pair_code *code)
{
    unsigned levels[HA_SIDES] = {0};
    for (unsigned round = 0, deeper = 1; deeper && round < DEEPEST_LEVEL; round++) {
        tally_deinit(tally);
        *tally = (struct tally){0};
        TRY(add_lines(tally, code, levels));
        deeper = 0;
        for (int side = 0; side < HA_SIDES; side++) {
            bool is_call = is_one_line(tally, pair->cost.cost, side);
            levels[side] += is_call;
            deeper += is_call;
        }
    }
    return NULL;
}

/* Gives the blocks that only this case reaches, before the next dispatch, to it. */
static void claim_blocks(const struct ha_code *code, uint32_t first, uint32_t number,
                         uint32_t *owners, uint32_t *pending)
{
    uint32_t count = 0;
    if (owners[first] == HA_NONE)
        owners[pending[count++] = first] = number;
    while (count) {
        const struct ha_block *block = &code->blocks[pending[--count]];
        const struct ha_instruction *last = &code->rows[block->first + block->count - 1];
        for (uint32_t i = 0;
             !(last->indirect && last->flow == HA_FLOW_JUMP) && i < block->successor_count; i++) {
            uint32_t next = block->successors[i];
            if (owners[next] == number || owners[next] == SHARED)
                continue;
            owners[next] = owners[next] == HA_NONE ? number : SHARED;
            pending[count++] = next;
        }
    }
}

/* The cases of the jump that has most. */
static const struct ha_case *find_dispatch(const struct ha_code *code, uint32_t *count)
{
    const struct ha_case *best = code->cases;
    *count = 0;
    for (uint32_t first = 0, end = 0; first < code->case_count; first = end) {
        while (end < code->case_count && code->cases[end].from == code->cases[first].from)
            end++;
        best = end - first > *count ? &code->cases[first] : best;
        *count = HA_MAX(*count, end - first);
    }
    return best;
}

static ha_error *add_handlers(struct tally *tally, const struct ha_pair_code *pair, int side)
{
    const struct ha_code *code = &pair->code[side];
    uint32_t count;
    const struct ha_case *cases = find_dispatch(code, &count);
    HA_AUTO_FREE uint32_t *owners = calloc(2 * (size_t)code->block_count + 1, sizeof *owners);
    NEED(owners);
    memset(owners, 0xff, code->block_count * sizeof *owners);
    for (uint32_t i = 0; count >= FEWEST_HANDLERS && i < count; i++)
        claim_blocks(code, ha_code_block_of(code, cases[i].to), i, owners,
                     owners + code->block_count);
    ha_each (row, pair->rows, pair->row_count) {
        uint32_t owner = row->row[side] != HA_NONE && row->cost[side] > 0
                             ? owners[ha_code_block_of(code, row->row[side])]
                             : SHARED;
        if (owner < SHARED)
            TRY(add_cost(tally, owner, (struct ha_part_cost){.number = owner}, side,
                         row->cost[side]));
    }
    return NULL;
}

static int by_change(const void *left, const void *right)
{
    const struct ha_part_cost *a = left, *b = right;
    double x = fabs(ha_delta(a->cost)), y = fabs(ha_delta(b->cost));
    return x != y ? HA_ORDER(y, x) : HA_ORDER(a->number, b->number);
}

ha_error *ha_find_parts(struct ha_pair *pair, const struct ha_pair_code *code,
                        struct ha_arena *arena)
{
    HA_SCOPED(tally_deinit) struct tally tally = {0};
    if (!code->tally.rewritten && code->row_count < LONG_ROWS &&
        code->code[HA_NEW].case_count < FEWEST_HANDLERS)
        return NULL;
    if (code->code[HA_BASE].line_costs && code->code[HA_NEW].line_costs)
        TRY(tally_lines(&tally, pair, code));
    for (int side = 0, has_lines = tally.parts.count > 0; !has_lines && side < HA_SIDES; side++)
        TRY(add_handlers(&tally, code, side));
    ha_vec_sort(&tally.parts, by_change);
    double least = least_change * fmax(pair->cost.cost[HA_BASE], pair->cost.cost[HA_NEW]);
    size_t count = 0;
    for (; count < HA_MIN(tally.parts.count, MOST_PARTS) &&
           fabs(ha_delta(tally.parts.items[count].cost)) >= least;
         count++) {
        struct ha_part_cost *part = &tally.parts.items[count];
        NEED(!part->file || (part->file = ha_arena_text(arena, part->file)));
        NEED(!part->text || (part->text = ha_arena_str(arena, ha_str_trim(ha_str_of(part->text)))));
    }
    NEED(pair->parts = ha_arena_copy(arena, tally.parts.items, count, sizeof *pair->parts));
    pair->part_count = (uint32_t)count;
    return NULL;
}
