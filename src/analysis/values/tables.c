/* Jump tables: where an indirect jump can go. */
#include "analysis/values/values.h"

enum {
    MOST_ENTRIES = 4096,
    MOST_CASES = 1 << 18,
    ROWS_BACK_TO_THE_CHECK = 14,
    FURTHEST_CHECK = 500
};

struct search {
    struct ha_analysis *analysis;
    const struct ha_step *steps;
    HA_VEC(struct ha_case) cases;
    struct ha_map table_starts;
    bool leaves; /* an entry of the table last read leads out of the function */
};

static void search_deinit(struct search *search)
{
    ha_vec_free(&search->cases);
    ha_map_deinit(&search->table_starts);
}

/* Thumb's tbb and tbh: a table of halved distances follows the instruction. */
static struct ha_value table_branch(const struct ha_instruction *row)
{
    return (struct ha_value){.kind = HA_VALUE_ENTRY,
                             .number = row->address + 4,
                             .made_from = {HA_NONE, HA_NONE},
                             .table = row->address + 4,
                             .entry_size = ha_has_role(row, HA_ROLE_BYTE_TABLE) ? 1 : 2,
                             .shift = 1};
}

/* What the row jumps to; a table was found if that is an HA_VALUE_ENTRY. */
static struct ha_value destination_of(const struct search *search, uint32_t index)
{
    const struct ha_instruction *row = &search->analysis->code->rows[index];
    const struct ha_step *step = &search->steps[index];
    if (!row->indirect || (row->flow != HA_FLOW_JUMP && row->flow != HA_FLOW_BRANCH))
        return ha_value_of(search->steps, HA_NONE);
    if (ha_has_role(row, HA_ROLE_BYTE_TABLE) || ha_has_role(row, HA_ROLE_HALFWORD_TABLE))
        return table_branch(row);
    return step->effect.memory.present ? ha_value_loaded(search->analysis, search->steps, step)
                                       : ha_value_of(search->steps, step->branches);
}

/* The row that runs before this one: the one above, or else a nearby branch to it; or HA_NONE. */
static uint32_t row_before(const struct ha_instruction *rows, uint32_t row)
{
    uint32_t above = row;
    while (above && rows[above - 1].padding)
        above--;
    if (above && ha_flow_goes_on(rows[above - 1].flow))
        return above - 1;
    for (uint32_t from = above; from-- > 0 && row - from < FURTHEST_CHECK;) {
        if (rows[from].target == row && rows[from].flow == HA_FLOW_BRANCH)
            return from;
    }
    return HA_NONE;
}

/* How many entries the range check before the jump allows; 0 if there is none. */
static uint32_t checked_entries(const struct search *search, uint32_t jump)
{
    const struct ha_instruction *rows = search->analysis->code->rows;
    bool branched = rows[jump].flow == HA_FLOW_BRANCH;
    uint32_t row = row_before(rows, jump);
    for (unsigned i = 0; i < ROWS_BACK_TO_THE_CHECK && row != HA_NONE;
         i++, row = row_before(rows, row)) {
        const struct ha_effect *effect = &search->steps[row].effect;
        if (effect->operation == HA_OP_COMPARE && branched)
            return effect->value < MOST_ENTRIES ? (uint32_t)effect->value + 1 : 0;
        bool may_check = rows[row].flow == HA_FLOW_BRANCH && !ha_branches_on_equality(&rows[row]);
        if (rows[row].flow != HA_FLOW_NEXT && (branched || !may_check))
            return 0;
        branched |= rows[row].flow == HA_FLOW_BRANCH;
    }
    return 0;
}

static bool read_entry(const struct search *search, const struct ha_value *table, uint64_t address,
                       uint64_t *target)
{
    uint64_t entry;
    if (table->shift > 8 || !ha_read_integer(search->analysis, address, table->entry_size, &entry))
        return false;
    if (table->is_signed)
        entry = (uint64_t)ha_sign_extend(entry, 8u * table->entry_size);
    *target = ha_wrap(search->analysis, table->number + (entry << table->shift));
    *target &= ~(uint64_t)ha_traits_of(search->analysis->code->arch)->mode_bit;
    return true;
}

/* An entry that lies in the function is a row of its own, which shows the label. */
static ha_error *label_entry(struct ha_analysis *analysis, uint64_t address, size_t size,
                             uint32_t target)
{
    uint32_t index = ha_row_starting_at(analysis, address);
    struct ha_instruction *row = index == HA_NONE ? NULL : &analysis->code->rows[index];
    if (!row || !ha_instruction_is_data(row) || row->undecoded || row->size != size)
        return ha_note_table_entry(analysis, address, size);
    if (target == HA_NONE)
        return NULL;
    NEED(row->tokens = ha_arena_new(analysis->arena, struct ha_token, 1));
    row->tokens[0] = (struct ha_token){.text = "", .value = target, .kind = HA_TOKEN_LABEL};
    row->token_count = 1;
    row->target = target;
    row->reference = (struct ha_reference){0};
    return NULL;
}

/* In an object's listing, an address that is not filled in yet is that of the next row. */
static bool is_unlinked(const struct ha_analysis *analysis, uint64_t table)
{
    uint32_t next = ha_row_starting_at(analysis, table);
    if (analysis->image->kind != HA_IMAGE_LISTING || next == HA_NONE || !next)
        return false;
    const struct ha_instruction *taker = &analysis->code->rows[next - 1];
    return taker->flow == HA_FLOW_NEXT && ha_str_starts(ha_str_of(taker->mnemonic), "lea");
}

/*
 * A range check gives the table's length, and then entries may lead out of the function, as to its
 * cold part. Without one, the table ends at the first entry that is no row, or at the next table.
 */
static ha_error *read_table(struct search *search, uint32_t jump, const struct ha_value *table)
{
    struct ha_analysis *analysis = search->analysis;
    const struct ha_symbol *symbol = analysis->symbol;
    uint32_t checked = checked_entries(search, jump);
    uint64_t first_case = UINT64_MAX, target;
    search->leaves = false;
    /* Nearly any byte would lead to some row, so a table of them must end where its cases begin. */
    if (!checked && table->entry_size < 4 && ha_symbol_offset(symbol, table->table) >= symbol->size)
        return NULL;
    for (uint32_t i = 0; i < (checked ? checked : MOST_ENTRIES); i++) {
        uint64_t address = table->table + (uint64_t)i * table->entry_size;
        if ((i && ha_map_get(&search->table_starts, address, 0) != HA_NONE) ||
            address >= first_case || search->cases.count >= MOST_CASES ||
            !read_entry(search, table, address, &target))
            break;

        uint32_t row = ha_row_starting_at(analysis, target);
        bool inside = ha_symbol_offset(symbol, target) < symbol->size;
        bool table_inside = ha_symbol_offset(symbol, address) < symbol->size;
        if (!table_inside && ha_symbol_offset(symbol, target) == symbol->size)
            row = ha_stand_in_case(search->cases.items, search->cases.count, jump);
        if (row == HA_NONE && (!checked || (inside && !table_inside)))
            break;
        if (table_inside && inside && target > table->table)
            first_case = HA_MIN(first_case, target);
        if (table_inside)
            TRY(label_entry(analysis, address, table->entry_size, row));
        search->leaves |= row == HA_NONE && !table_inside;
        if (row != HA_NONE)
            NEED(ha_vec_push(&search->cases, (struct ha_case){jump, row}));
    }
    return NULL;
}

/* The bytes of a table may happen to read as text. */
static void name_table(struct search *search, uint32_t jump, const struct ha_value *table)
{
    struct ha_reference reference = {
        HA_USE_VALUE, true, .address = table->table, {HA_REFERENT_TABLE}};
    struct ha_instruction *row = &search->analysis->code->rows[jump];
    if (table->made_from[0] != HA_NONE) {
        uint32_t origin = table->made_from[0];
        while (search->steps[origin].value.kind == HA_VALUE_INDEXED &&
               search->steps[origin].value.made_from[0] < origin)
            origin = search->steps[origin].value.made_from[0];
        if (search->steps[origin].value.number != table->table ||
            origin == search->analysis->code->row_count)
            return;
        row = &search->analysis->code->rows[origin];
        if (row->reference.to.kind == HA_REFERENT_STRING)
            row->reference.to = reference.to;
        ha_attach_to_chain(search->analysis, search->steps, origin, &reference, true);
    } else if (ha_traits_of(row->arch)->wide_operands &&
               search->steps[jump].effect.memory.present && !row->reference.to.name) {
        row->reference = reference;
        ha_mark_number_as_address(row, true);
    }
    row->to_partial_table |= search->leaves;
    row->to_offsets |= table->number == table->table && table->entry_size == 4 && !table->shift;
}

static ha_error *find_table_starts(struct search *search)
{
    for (uint32_t row = 0; row < search->analysis->code->row_count; row++) {
        struct ha_value table = destination_of(search, row);
        if (table.kind != HA_VALUE_ENTRY)
            continue;
        uint32_t *start = ha_map_place(&search->table_starts, table.table, 0);
        NEED(start);
        *start = row;
    }
    return NULL;
}

ha_error *ha_find_tables(struct ha_analysis *analysis, const struct ha_step *steps, bool *found)
{
    struct ha_code *code = analysis->code;
    HA_SCOPED(search_deinit) struct search search = {analysis, steps};
    TRY(find_table_starts(&search));
    for (uint32_t row = 0, known = 0; search.table_starts.count && row < code->row_count; row++) {
        size_t before = search.cases.count;
        for (; known < code->case_count && code->cases[known].from == row; known++)
            NEED(ha_vec_push(&search.cases, code->cases[known]));
        struct ha_value table = destination_of(&search, row);
        if (search.cases.count > before || table.kind != HA_VALUE_ENTRY ||
            is_unlinked(analysis, table.table))
            continue;
        TRY(read_table(&search, row, &table));
        if (search.cases.count == before)
            continue;
        name_table(&search, row, &table);
        uint32_t *leaves = ha_map_place(&analysis->jump_tables, table.table, 0);
        NEED(leaves);
        *leaves = search.leaves;
    }
    *found = search.cases.count > code->case_count;
    if (*found) {
        NEED(code->cases = ha_arena_vec(analysis->arena, &search.cases));
        code->case_count = (uint32_t)search.cases.count;
    }
    return NULL;
}

void ha_name_other_table_uses(const struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    for (uint32_t i = 0; analysis->jump_tables.count && i < code->row_count; i++) {
        struct ha_reference *reference = &code->rows[i].reference;
        bool is_nameless =
            reference->to.kind == HA_REFERENT_UNNAMED || reference->to.kind == HA_REFERENT_STRING;
        uint32_t leaves = is_nameless && reference->has_address
                              ? ha_map_get(&analysis->jump_tables, reference->address, 0)
                              : HA_NONE;
        if (leaves != HA_NONE) {
            reference->to = (struct ha_referent){HA_REFERENT_TABLE};
            code->rows[i].to_partial_table = leaves;
        }
    }
}
