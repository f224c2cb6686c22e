/* Labels, and the blocks of straight-line code between them. */
#include "analysis/no_return.h"
#include "analysis/steps.h"

static void number_labels(struct ha_code *code)
{
    struct ha_instruction *rows = code->rows;
    for (uint32_t row = 0; row < code->row_count; row++) {
        if (rows[row].target != HA_NONE)
            rows[rows[row].target].label = 1;
    }
    for (uint32_t i = 0; i < code->case_count; i++)
        rows[code->cases[i].to].label = 1;
    code->label_count = 0;
    for (uint32_t row = 0; row < code->row_count; row++) {
        if (rows[row].label || rows[row].labelled)
            rows[row].label = ++code->label_count;
    }
}

static bool ends_block(const struct ha_instruction *row)
{
    if (ha_instruction_is_data(row))
        return !ha_instruction_is_data(row + 1);
    if (row->flow == HA_FLOW_NEXT || row->flow == HA_FLOW_CALL)
        return (ha_instruction_is_data(row + 1) && !row[1].undecoded) || ha_never_returns(row);
    return true;
}

/* Gives each row's block, and returns their number. */
static uint32_t divide(const struct ha_code *code, uint32_t *block_of)
{
    uint32_t count = 0;
    for (uint32_t row = 0; row < code->row_count; row++) {
        count += row == 0 || code->rows[row].label || ends_block(&code->rows[row - 1]);
        block_of[row] = count - 1;
    }
    return count;
}

struct linking {
    struct ha_code *code;
    const uint32_t *block_of;
    uint32_t *next_successor;
    uint32_t *last_source; /* for each block, 1 + the last block that was linked to it */
    uint32_t next_case;
};

static void link_to(struct linking *linking, uint32_t block, uint32_t row)
{
    uint32_t successor = linking->block_of[row];
    if (linking->last_source[successor] == block + 1)
        return;
    linking->last_source[successor] = block + 1;
    *linking->next_successor++ = successor;
    linking->code->blocks[block].successor_count++;
}

static void link_block(struct linking *linking, uint32_t index)
{
    const struct ha_code *code = linking->code;
    struct ha_block *block = &code->blocks[index];
    uint32_t end = block->first + block->count;
    const struct ha_instruction *last = &code->rows[end - 1];
    block->successors = linking->next_successor;
    if (end < code->row_count && (ha_flow_goes_on(last->flow) || last->undecoded) &&
        !ha_never_returns(last))
        link_to(linking, index, end);
    if (last->target != HA_NONE && (last->flow == HA_FLOW_JUMP || last->flow == HA_FLOW_BRANCH))
        link_to(linking, index, last->target);
    for (; linking->next_case < code->case_count && code->cases[linking->next_case].from < end;
         linking->next_case++)
        link_to(linking, index, code->cases[linking->next_case].to);
}

ha_error *ha_find_blocks(struct ha_code *code, struct ha_arena *arena)
{
    number_labels(code);
    uint32_t *block_of = ha_arena_new(arena, uint32_t, code->row_count);
    NEED(block_of);
    code->block_count = divide(code, block_of);
    struct linking linking = {.code = code, .block_of = block_of};
    NEED(code->blocks = ha_arena_new(arena, struct ha_block, code->block_count));
    NEED(linking.last_source = ha_arena_new(arena, uint32_t, code->block_count));
    NEED(linking.next_successor =
             ha_arena_new(arena, uint32_t, 2 * (size_t)code->block_count + code->case_count));
    for (uint32_t row = code->row_count; row-- > 0;) {
        struct ha_block *block = &code->blocks[block_of[row]];
        *block = (struct ha_block){.first = row, .count = block->count + 1, .loop = HA_NONE};
    }
    for (uint32_t block = 0; block < code->block_count; block++)
        link_block(&linking, block);
    return NULL;
}
