/* Finds the rows that branches and jump tables lead to, by label, address or offset. */
#include "input/listing/rows/rows.h"

struct place {
    uint64_t at;
    uint32_t row;
};

struct targets {
    struct ha_rows *rows;
    struct ha_text_map label_index;
    HA_VEC(struct place) places; /* in order of `at` */
    HA_VEC(struct ha_case) cases;
    uint32_t next_label;          /* the first that comes after the row in hand */
    const struct ha_datum *table; /* the jump table last referred to */
    uint32_t table_from;          /* the first row that did so */
};

/* "1b" and "1f" are looked for no further than this. */
enum { NEAR_LABELS = 256 };

static void targets_deinit(struct targets *targets)
{
    ha_text_map_deinit(&targets->label_index);
    ha_vec_free(&targets->places);
    ha_vec_free(&targets->cases);
}

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return a->at != b->at ? HA_ORDER(a->at, b->at) : HA_ORDER(a->row, b->row);
}

static ha_error *index_places(struct targets *targets)
{
    const struct ha_code *code = targets->rows->code;
    bool by_address = targets->rows->printed_addresses, sorted = true;
    for (uint32_t i = 0; i < code->row_count; i++) {
        const struct ha_instruction *row = &code->rows[i];
        struct place place = {by_address ? row->address : row->offset, i};
        if (!(by_address ? row->has_address : row->has_offset))
            continue;
        sorted &= !targets->places.count || ha_vec_last(&targets->places).at <= place.at;
        NEED(ha_vec_push(&targets->places, place));
    }
    if (!sorted)
        ha_vec_sort(&targets->places, compare_places);
    return NULL;
}

static ha_error *index_labels(struct targets *targets)
{
    struct ha_rows *rows = targets->rows;
    for (uint32_t i = 0; i < rows->labels.count; i++) {
        const struct ha_label *label = &rows->labels.items[i];
        if (label->row >= rows->code->row_count)
            continue;
        uint32_t *index = ha_text_map_place(&targets->label_index, label->name);
        NEED(index);
        if (*index != HA_NONE && !ha_is_digit(ha_first(label->name)))
            ha_warn_about_line(rows->builder, label->line,
                               "the label %.*s stands twice in one function, so it is "
                               "ambiguous; the nearer one is taken",
                               HA_STR_ARGS(label->name));
        *index = *index == HA_NONE ? i : HA_NONE - 1;
        rows->code->rows[label->row].labelled |= rows->builder->habits.keeps_labels;
    }
    return NULL;
}

/* `direction` is 'b' for back, 'f' for forward, and anything else for either. */
static uint32_t near_label(const struct targets *targets, ha_str name, char direction)
{
    const struct ha_rows *rows = targets->rows;
    for (uint32_t step = 0; step < 2 * NEAR_LABELS; step++) {
        bool back = step % 2;
        uint32_t i = back ? targets->next_label - 1 - step / 2 : targets->next_label + step / 2;
        if (direction != (back ? 'f' : 'b') && i < rows->labels.count &&
            ha_str_same(rows->labels.items[i].name, name) &&
            rows->labels.items[i].row < rows->code->row_count)
            return rows->labels.items[i].row;
    }
    return HA_NONE;
}

static uint32_t row_of_label(const struct targets *targets, ha_str name)
{
    if (ha_is_digit(ha_first(name)) && strchr("bf", ha_last(name)))
        return near_label(targets, ha_str_slice(name, 0, name.size - 1), ha_last(name));
    uint32_t index = ha_text_map_get(&targets->label_index, name);
    if (index == HA_NONE - 1)
        return near_label(targets, name, 0);
    return index == HA_NONE ? HA_NONE : targets->rows->labels.items[index].row;
}

static uint32_t row_at(const struct targets *targets, uint64_t at)
{
    const struct place *places = targets->places.items;
    size_t index = HA_FIRST_WHERE(i, targets->places.count, places[i].at >= at);
    return index < targets->places.count && places[index].at == at ? places[index].row : HA_NONE;
}

static bool is_in_part(const struct ha_rows *rows, uint32_t row)
{
    return rows->first_of_part && row >= rows->first_of_part;
}

/* In an object file, a function and its cold part can both have a row at one address. */
static uint32_t row_in(const struct targets *targets, uint64_t at, bool of_part)
{
    const struct place *places = targets->places.items;
    for (size_t index = HA_FIRST_WHERE(i, targets->places.count, places[i].at >= at), tries = 0;
         index < targets->places.count && places[index].at == at && tries < 2; index++, tries++) {
        if (is_in_part(targets->rows, places[index].row) == of_part)
            return places[index].row;
    }
    return HA_NONE;
}

/* A jump between the two has a relocation by the other's section, from the end of its field. */
static uint32_t row_across(const struct targets *targets, const struct ha_instruction *row,
                           ha_str relocation, bool from_part)
{
    int64_t offset;
    ha_str_word(&relocation);
    if (!ha_str_starts(ha_split_offset(ha_str_trim(relocation), &offset), ".text"))
        return HA_NONE;
    if (ha_traits_of(row->arch)->uses_got_register) /* the operand holds the addend */
        offset = (int32_t)(row->reference.address - row->address - row->size);
    return row_in(targets, (uint64_t)offset + (ha_arch_is_x86(row->arch) ? 4 : 0), !from_part);
}

/* In an object file, a jump that is not filled in yet seems to go to the next row. */
static bool is_unlinked(const struct ha_instruction *row, const struct ha_row_extra *extra)
{
    if (extra->relocation)
        return !ha_str_has(extra->relocation->text, ".L");
    return ha_traits_of(row->arch)->wide_operands && row->bytes && row->size >= 5 &&
           memcmp(row->bytes + row->size - 4, "\0\0\0", 4) == 0;
}

static uint32_t row_of_number(struct targets *targets, struct ha_instruction *row,
                              const struct ha_row_extra *extra)
{
    const struct ha_symbol *symbol = &targets->rows->builder->draft.symbol;
    uint64_t at = row->reference.address;
    bool has_part = targets->rows->first_of_part;
    bool in_part = is_in_part(targets->rows, (uint32_t)(row - targets->rows->code->rows));
    if (is_unlinked(row, extra)) {
        row->reference.has_address = false;
        return has_part && extra->relocation && row->flow != HA_FLOW_CALL
                   ? row_across(targets, row, extra->relocation->text, in_part)
                   : HA_NONE;
    }
    if (has_part && (row->flow == HA_FLOW_CALL || row_in(targets, at, in_part) != HA_NONE))
        return row_in(targets, at, in_part);
    if (targets->rows->printed_addresses)
        return row_at(targets, at);
    /* Without addresses on the rows, a number is an offset, unless it has a <symbol> beside it. */
    if (extra->symbol.size)
        return symbol->has_address ? row_at(targets, at - symbol->address) : HA_NONE;
    row->reference.has_address = false;
    return targets->rows->builder->habits.bare_hex_targets ? row_at(targets, at) : HA_NONE;
}

/* A label, or the function's own name and an offset. */
static uint32_t row_of_symbol(const struct targets *targets, ha_str text, bool branches)
{
    const struct ha_rows *rows = targets->rows;
    const struct ha_draft *draft = &rows->builder->draft;
    uint32_t row = row_of_label(targets, text);
    int64_t offset;
    if (row != HA_NONE || !branches || !draft->from_start ||
        !ha_is_own_name(rows, ha_split_offset(ha_bare_symbol(text), &offset)))
        return row;
    return row_at(targets,
                  (uint64_t)offset + (rows->printed_addresses ? draft->symbol.address : 0));
}

static void find_target(struct targets *targets, struct ha_instruction *row,
                        const struct ha_row_extra *extra)
{
    struct ha_token *token = ha_naming_token(row);
    bool branches = row->reference.use == HA_USE_BRANCH;
    if (!token || (!branches && token->kind != HA_TOKEN_SYMBOL))
        return;
    uint32_t target = HA_NONE;
    if (token->kind == HA_TOKEN_SYMBOL)
        target = row_of_symbol(targets, ha_token_str(token), branches);
    else if (row->reference.has_address)
        target = row_of_number(targets, row, extra);
    if (target == HA_NONE || (row->flow == HA_FLOW_CALL && target == 0))
        return;
    row->target = target;
    row->reference = (struct ha_reference){0};
    token->kind = HA_TOKEN_LABEL;
    token->value = target;
}

static bool is_at_the_end(const struct ha_rows *rows, ha_str label)
{
    const struct ha_label *all = rows->labels.items;
    for (size_t i = rows->labels.count, steps = 0;
         i-- && all[i].row >= rows->code->row_count && steps < NEAR_LABELS; steps++) {
        if (ha_str_same(all[i].name, label))
            return true;
    }
    return false;
}

/* Gives whether all its entries lead to rows. */
static ha_error *add_cases(struct targets *targets, uint32_t jump, const struct ha_datum *table,
                           bool *is_whole)
{
    const struct ha_label_link *links =
        &targets->rows->builder->labels.links.items[table->first_link];
    /* Many jumps through one large table must not take quadratic room. */
    size_t most = 16 * (size_t)targets->rows->code->row_count + 4096, before = targets->cases.count;
    for (uint32_t i = 0; i < table->link_count && targets->cases.count < most; i++) {
        uint32_t to = row_of_label(targets, links[i].label);
        if (to == HA_NONE && is_at_the_end(targets->rows, links[i].label))
            to = ha_stand_in_case(targets->cases.items, targets->cases.count, jump);
        NEED(to == HA_NONE || ha_vec_push(&targets->cases, (struct ha_case){jump, to}));
    }
    *is_whole = targets->cases.count - before == table->link_count;
    return NULL;
}

/* A table serves the jump that it follows, or else the first from where its address is taken. */
static ha_error *find_cases(struct targets *targets, uint32_t index)
{
    const struct ha_builder *builder = targets->rows->builder;
    struct ha_instruction *rows = targets->rows->code->rows, *row = &rows[index];
    ha_str follower = targets->rows->extras[index].table;
    int64_t offset;
    const struct ha_datum *datum = follower.size ? ha_find_datum(&builder->labels, follower) : NULL;
    const struct ha_datum *named = ha_datum_of(builder, row, &offset);
    row->to_partial_table = named && named->is_table;
    datum = row->to_partial_table ? named : datum;
    if (datum && datum->is_table && datum != targets->table) {
        targets->table = datum;
        targets->table_from = index;
    }
    if (!targets->table || !row->indirect ||
        (row->flow != HA_FLOW_JUMP && row->flow != HA_FLOW_BRANCH))
        return NULL;
    bool is_whole;
    TRY(add_cases(targets, index, HA_TAKE(targets->table), &is_whole));
    for (uint32_t i = targets->table_from; is_whole && i <= index; i++)
        rows[i].to_partial_table = false;
    return NULL;
}

ha_error *ha_find_targets(struct ha_rows *rows)
{
    HA_SCOPED(targets_deinit) struct targets targets = {.rows = rows};
    if (rows->has_places || rows->code->rows[0].has_offset)
        TRY(index_places(&targets));
    TRY(index_labels(&targets));
    for (uint32_t i = 0; i < rows->code->row_count; i++) {
        while (targets.next_label < rows->labels.count &&
               rows->labels.items[targets.next_label].row <= i)
            targets.next_label++;
        if (rows->code->rows[i].reference.use)
            find_target(&targets, &rows->code->rows[i], &rows->extras[i]);
        if (rows->builder->labels.links.count)
            TRY(find_cases(&targets, i));
    }
    rows->code->case_count = (uint32_t)targets.cases.count;
    NEED(rows->code->cases = ha_arena_vec(rows->arena, &targets.cases));
    return NULL;
}
