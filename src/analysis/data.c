/* Constants and tables that lie inside a function's bytes, as JIT compilers put them. */
#include "analysis/steps.h"

ha_error *ha_note_table_entry(struct ha_analysis *analysis, uint64_t address, size_t size)
{
    const struct ha_symbol *symbol = analysis->symbol;
    uint64_t offset = ha_symbol_offset(symbol, address);
    if (!symbol->bytes || offset >= symbol->size ||
        ha_code_row_at(analysis->code, offset) == HA_NONE)
        return NULL;
    struct ha_data_range range = {(uint32_t)offset, (uint32_t)HA_MIN(size, symbol->size - offset)};
    NEED(ha_vec_push(&analysis->misread, range));
    return NULL;
}

ha_error *ha_note_data(struct ha_analysis *analysis, uint64_t address, size_t size)
{
    uint32_t index = ha_code_row_at(analysis->code, ha_symbol_offset(analysis->symbol, address));
    const struct ha_instruction *row = index == HA_NONE ? NULL : &analysis->code->rows[index];
    if (!row || (ha_instruction_is_data(row) && !row->undecoded))
        return NULL;
    return ha_note_table_entry(analysis, address, size);
}

static ha_error *find_reached(const struct ha_code *code, bool *reached, struct ha_arena *arena)
{
    uint32_t *pending = ha_arena_new(arena, uint32_t, code->block_count);
    NEED(pending);
    reached[0] = true;
    for (uint32_t count = 1; count;) {
        const struct ha_block *block = &code->blocks[pending[--count]];
        /* What follows a call that never returns is often the data that is being looked for. */
        bool may_stop = code->rows[block->first + block->count - 1].flow == HA_FLOW_CALL;
        for (uint32_t i = may_stop; i < block->successor_count; i++) {
            if (!reached[block->successors[i]])
                pending[count++] = block->successors[i];
            reached[block->successors[i]] = true;
        }
    }
    return NULL;
}

static bool is_zeros(const struct ha_instruction *row)
{
    return row->bytes && !row->bytes[0] && memcmp(row->bytes, row->bytes + 1, row->size - 1) == 0;
}

/* If so, the range takes in the zeros that align it. */
static bool follows_a_call(const struct ha_code *code, uint32_t row, struct ha_data_range *range)
{
    enum { LARGEST_ALIGNMENT = 64 };
    uint32_t start = range->offset;
    for (; row && range->offset - start < LARGEST_ALIGNMENT && is_zeros(&code->rows[row - 1]);
         row--)
        start = code->rows[row - 1].offset;
    while (row && code->rows[row - 1].padding)
        row--;
    if (!row || code->rows[row - 1].flow != HA_FLOW_CALL)
        return false;
    *range = (struct ha_data_range){start, range->offset + range->size - start};
    return true;
}

/* A runtime's stub ends with its last jump, but its size counts the literals that follow. */
static ha_error *note_tail_of_stub(struct ha_analysis *analysis)
{
    const struct ha_symbol *symbol = analysis->symbol;
    const struct ha_code *code = analysis->code;
    uint32_t end = code->row_count;
    while (end && code->rows[end - 1].flow == HA_FLOW_NEXT)
        end--;
    return end && end < code->row_count
               ? ha_note_table_entry(analysis, symbol->address + code->rows[end].offset,
                                     symbol->size)
               : NULL;
}

/*
 * An assembler such as AsmJit ends a module with the addresses that all its functions call. The
 * last function's size counts them, and it reads only its own.
 */
static ha_error *note_addresses_at_end(struct ha_analysis *analysis)
{
    const struct ha_symbol *symbol = analysis->symbol;
    uint64_t end = symbol->address + symbol->size, start = end, word;
    while (symbol->bytes && start - symbol->address > 8 &&
           ha_read_integer(analysis, start - 8, 8, &word) && (!word || word >> 32) && !(word >> 48))
        start -= 8;
    bool is_read = false;
    ha_each (row, analysis->code->rows, end - start > 8 ? analysis->code->row_count : 0)
        is_read |=
            row->reference.use == HA_USE_CELL && row->reference.address - start < end - start;
    for (; is_read && start < end; start += 8)
        TRY(ha_note_table_entry(analysis, start, 8));
    return NULL;
}

ha_error *ha_confirm_data(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    if (analysis->symbol->is_stub)
        TRY(note_tail_of_stub(analysis));
    if (analysis->image->kind == HA_IMAGE_JIT && !analysis->symbol->runtime)
        TRY(note_addresses_at_end(analysis));
    if (!analysis->misread.count)
        return NULL;
    bool *reached = ha_arena_new(analysis->arena, bool, code->block_count);
    NEED(reached);
    TRY(find_reached(code, reached, analysis->arena));
    size_t kept = 0;
    ha_vec_each (range, &analysis->misread) {
        uint32_t row = ha_code_row_at(code, range->offset);
        if (!reached[ha_code_block_of(code, row)] || follows_a_call(code, row, range))
            analysis->misread.items[kept++] = *range;
    }
    analysis->misread.count = kept;
    return NULL;
}

static int by_offset(const void *left, const void *right)
{
    const struct ha_data_range *a = left, *b = right;
    return a->offset != b->offset ? HA_ORDER(a->offset, b->offset) : HA_ORDER(b->size, a->size);
}

struct region_list {
    const struct ha_symbol *symbol;
    uint32_t next;     /* of the symbol's own regions */
    enum ha_arch arch; /* as those have it so far */
    struct ha_region *items;
    uint32_t count;
};

static void add_region(struct region_list *list, uint32_t offset, enum ha_arch arch)
{
    if (list->count && list->items[list->count - 1].offset == offset)
        list->count--;
    list->items[list->count++] = (struct ha_region){offset, arch};
}

/* Passes the symbol's own regions that start before `end`. */
static void pass_regions(struct region_list *list, uint64_t end, bool keep)
{
    const struct ha_symbol *symbol = list->symbol;
    for (; list->next < symbol->region_count && symbol->regions[list->next].offset < end;
         list->next++) {
        list->arch = symbol->regions[list->next].arch;
        if (keep)
            add_region(list, symbol->regions[list->next].offset, list->arch);
    }
}

ha_error *ha_regions_without_misread(struct ha_analysis *analysis, struct ha_region **regions,
                                     uint32_t *count)
{
    const struct ha_symbol *symbol = analysis->symbol;
    struct region_list list = {.symbol = symbol, .arch = symbol->arch};
    NEED(list.items = ha_arena_new(analysis->arena, struct ha_region,
                                   symbol->region_count + 2 * analysis->misread.count + 1));
    ha_vec_sort(&analysis->misread, by_offset);
    add_region(&list, 0, symbol->arch);
    uint32_t done = 0;
    ha_vec_each (range, &analysis->misread) {
        uint32_t start = HA_MAX(range->offset, done), end = range->offset + range->size;
        if (end <= done)
            continue;
        pass_regions(&list, start, true);
        add_region(&list, start, HA_ARCH_UNKNOWN);
        pass_regions(&list, (uint64_t)end + 1, false);
        if (end < symbol->size)
            add_region(&list, end, list.arch);
        done = end;
    }
    pass_regions(&list, symbol->size, true);
    *regions = list.items;
    *count = list.count;
    return NULL;
}
