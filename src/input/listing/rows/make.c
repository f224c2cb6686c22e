/* Walks a draft's items, and makes rows with their bytes, source, notes and costs. */
#include "input/listing/rows/rows.h"

#include "base/limits.h"
#include "input/listing/rows/strays.h"
#include "input/listing/rows/style.h"

enum { MAX_ROW_BYTES = 64, MAX_LINES_ABOUT_ROW = 48 };

struct walk {
    struct ha_rows rows;
    struct ha_instruction *last; /* NULL if the last item that could be a row was none */
    unsigned lines_about_last;   /* each one copies what the row has so far */
    uint32_t block_start;        /* HA_NONE once it has its note */
    size_t row_items_left;
    struct ha_strays strays;

    /* For the next row. */
    bool has_offset, after_gap;
    uint64_t offset;
    bool source_changed;
    struct ha_source position;
    struct ha_buffer source_text;
    const struct ha_source *source;
};

static void walk_deinit(struct walk *walk)
{
    free(walk->rows.extras);
    ha_vec_free(&walk->rows.labels);
    ha_buffer_deinit(&walk->source_text);
}

/* Only x86 is printed in memory order; elsewhere each group of digits is a number. */
static ha_error *add_bytes(struct walk *walk, struct ha_instruction *row, ha_str digits)
{
    bool reversed = ha_traits_of(walk->rows.style->arch)->opcode_unit != 1 &&
                    !walk->rows.builder->listing->image->big_endian;
    uint8_t bytes[MAX_ROW_BYTES];
    size_t size = row->bytes ? row->size : 0;
    if (size)
        memcpy(bytes, row->bytes, size);
    for (ha_str group; (group = ha_str_word(&digits)).size;) {
        size_t count = group.size / 2;
        if (size + count > sizeof bytes)
            return NULL;
        for (size_t i = 0; i < count; i++) {
            const char *pair = group.data + 2 * (reversed ? count - 1 - i : i);
            bytes[size++] = (uint8_t)(ha_hex_value(pair[0]) * 16 + ha_hex_value(pair[1]));
        }
    }
    NEED(row->bytes = ha_arena_copy(walk->rows.arena, bytes, size, 1));
    row->size = (uint32_t)size;
    return NULL;
}

static void add_source_line(struct walk *walk, const struct ha_draft_item *item)
{
    struct ha_buffer *text = &walk->source_text;
    ha_str line = item->text;
    ha_strays_add_source(&walk->strays, item);
    if (!line.size || text->size > HA_MAX_NAME_BYTES)
        return;
    for (char separator = '\n'; line.size; separator = ' ') {
        if (text->size)
            ha_put_char(text, separator);
        ha_put_str(text, ha_str_word(&line));
    }
    walk->source_changed = true;
}

static void set_position(struct walk *walk, const struct ha_draft_item *item)
{
    struct ha_source *position = &walk->position;
    if (!position->file || !ha_str_is(item->text, position->file))
        position->file = item->text.size ? ha_keep(walk->rows.builder, item->text) : NULL;
    else if (position->line == item->value)
        return;
    position->line = (uint32_t)item->value;
    walk->source_changed = true;
}

static ha_error *update_source(struct walk *walk)
{
    struct ha_source source = walk->position;
    NEED(!walk->source_text.failed);
    if (walk->source_text.size)
        NEED(source.text = ha_arena_str(walk->rows.arena, ha_buffer_str(&walk->source_text)));
    walk->source = NULL;
    if (source.file || source.text)
        NEED(walk->source = ha_arena_copy(walk->rows.arena, &source, 1, sizeof source));
    walk->source_text.size = 0;
    walk->source_changed = false;
    return NULL;
}

static ha_error *add_origin(struct walk *walk, struct ha_instruction *row, ha_str line)
{
    struct ha_source source = {.text = ha_keep(walk->rows.builder, line)};
    if (row->source && row->source->text) {
        NEED(source.text =
                 ha_arena_printf(walk->rows.arena, "%s\n%s", row->source->text, source.text));
        source.inlined = row->source->inlined;
        ha_str innermost = ha_str_of(row->source->text);
        if (!source.inlined && ha_str_has(innermost, "@"))
            source.inlined = ha_keep(walk->rows.builder, ha_before(innermost, "@"));
    }
    NEED(row->source = ha_arena_copy(walk->rows.arena, &source, 1, sizeof source));
    return NULL;
}

static ha_error *make_verbatim(struct walk *walk, const struct ha_draft_item *item,
                               struct ha_instruction *row)
{
    ha_str text = item->text;
    *row = HA_INSTRUCTION_INIT;
    row->padding = item->kind == HA_ITEM_ALIGNMENT_ROW;
    row->size = row->padding ? (uint32_t)item->value : 0;
    row->mnemonic = ha_keep(walk->rows.builder, ha_str_word(&text));
    row->arch = (uint8_t)walk->rows.style->arch;
    const char *operands = ha_keep(walk->rows.builder, text);
    struct ha_token token = {.text = operands, .size = (uint32_t)strlen(operands)};
    row->token_count = token.size > 0;
    NEED(row->tokens = ha_arena_copy(walk->rows.arena, &token, 1, sizeof token));
    return NULL;
}

/* "int i;" would pass for an instruction with an empty comment. Operands close their braces. */
static bool ends_as_source(ha_str text)
{
    return strchr(";{,", ha_last(text)) || (ha_last(text) == '}' && !ha_str_has(text, "{"));
}

static bool is_code_beside(const struct ha_draft_item *item, const struct ha_draft_item *other)
{
    return other->paragraph == item->paragraph &&
           (other->kind == HA_ITEM_LABEL ||
            (ha_item_is_row(other) && other->indentation == item->indentation));
}

/* Among instructions, less is needed to be one. */
static bool is_among_code(const struct walk *walk, const struct ha_draft_item *item)
{
    const struct ha_draft *draft = &walk->rows.builder->draft;
    const struct ha_draft_item *row = walk->strays.last_row;
    bool has_next = item < &ha_vec_last(&draft->items);
    return item->kind != HA_ITEM_ROW_OR_SOURCE &&
           ((row && is_code_beside(item, row)) ||
            (item > draft->items.items && item[-1].kind == HA_ITEM_LABEL) ||
            (has_next && is_code_beside(item, item + 1) && ha_may_be_instruction(item[1].text)));
}

/* Words that nothing but their place made a row of. */
static bool is_just_words(const struct ha_instruction *row, ha_str text)
{
    if (!ha_is_letter(ha_first(text)) && !strchr(".{", ha_first(text)))
        return true;
    for (unsigned i = 0; i < row->token_count; i++) {
        if (row->tokens[i].kind != HA_TOKEN_TEXT && row->tokens[i].kind != HA_TOKEN_SYMBOL)
            return false;
    }
    ha_str whole = text;
    ha_str_word(&text);
    /* Special registers are words too, as in "vmrs APSR_nzcv, FPSCR". */
    if (ha_last(ha_str_word(&text)) == ',' &&
        ha_has_known_mnemonic(&(struct ha_parse_style){row->arch}, whole))
        return false;
    return row->flow == HA_FLOW_NEXT && text.size && !row->prefix && !row->padding &&
           !ha_str_has(text, "[") && !ha_str_has(text, "(");
}

/* Leaves the mnemonic NULL if the item is no row after all. */
static ha_error *parse_row(struct walk *walk, const struct ha_draft_item *item,
                           struct ha_row_text *text, struct ha_instruction *row)
{
    struct ha_builder *builder = walk->rows.builder;
    const struct ha_draft *draft = &builder->draft;
    struct ha_parse_style style = *walk->rows.style;
    if (item->kind == HA_ITEM_VERBATIM_ROW || item->kind == HA_ITEM_ALIGNMENT_ROW)
        return make_verbatim(walk, item, row);
    bool sure = item->kind == HA_ITEM_ROW ||
                (item->kind == HA_ITEM_LIKELY_ROW && draft->from_start && draft->closed);
    bool may_be_last =
        !draft->closed && (walk->row_items_left == 0 || (!sure && item[1].kind != HA_ITEM_ROW));
    *text =
        ha_split_comment(may_be_last ? ha_without_sentence(item->text) : item->text, style.arch);
    char last = ha_last(text->instruction);
    if (!last || (!sure && (last == ':' || last == '.' || last == '?')) ||
        (item->kind == HA_ITEM_ROW_OR_SOURCE && ends_as_source(item->text)))
        return NULL;
    style.bare_hex_targets |= text->symbol.size > 0;
    TRY(ha_memo_parse(&builder->memo, &style, text->instruction, !sure, walk->rows.arena, row));
    if (!row->mnemonic && is_among_code(walk, item) &&
        ha_has_known_mnemonic(&style, text->instruction))
        return ha_memo_parse(&builder->memo, &style, text->instruction, false, walk->rows.arena,
                             row);
    if (row->mnemonic && sure && !item->has_address && is_just_words(row, text->instruction) &&
        !ha_may_be_instruction(text->instruction))
        row->mnemonic = NULL;
    return NULL;
}

/* LLVM's disassembler gives "lock" a line of its own, as assembly may. */
static bool follows_prefix(const struct walk *walk, const struct ha_instruction *row)
{
    const struct ha_rows *rows = &walk->rows;
    bool has_label = rows->labels.count && ha_vec_last(&rows->labels).row == rows->code->row_count;
    return row > rows->code->rows && !row[-1].token_count && !row[-1].prefix && !row->prefix &&
           !has_label && !walk->after_gap && ha_is_lone_prefix(ha_str_of(row[-1].mnemonic)) &&
           !row[-1].bytes == !row->bytes;
}

/* The row takes the place of the prefix before it. */
static ha_error *join_prefix(struct walk *walk, struct ha_instruction *row)
{
    struct ha_instruction joined = *row, *prefix = row - 1;
    joined.prefix = prefix->mnemonic;
    joined.address = prefix->address;
    joined.offset = prefix->offset;
    joined.has_offset = prefix->has_offset;
    joined.after_unread |= prefix->after_unread;
    if (row->bytes && prefix->size + row->size <= MAX_ROW_BYTES) {
        uint8_t *bytes = ha_arena_new(walk->rows.arena, uint8_t, prefix->size + row->size);
        NEED(joined.bytes = bytes);
        memcpy(mempcpy(bytes, prefix->bytes, prefix->size), row->bytes, row->size);
        joined.size += prefix->size;
    }
    *prefix = joined;
    *row = (struct ha_instruction){0};
    walk->rows.code->row_count--;
    return NULL;
}

static ha_error *add_row(struct walk *walk, const struct ha_draft_item *item)
{
    struct ha_code *code = walk->rows.code;
    struct ha_row_text text = {0};
    struct ha_instruction *row = &code->rows[code->row_count];
    walk->row_items_left--;
    walk->last = NULL;
    TRY(parse_row(walk, item, &text, row));
    if (!row->mnemonic) {
        if (item->kind == HA_ITEM_ROW_OR_SOURCE)
            add_source_line(walk, item);
        else
            ha_strays_add(&walk->strays, item);
        return NULL;
    }
    ha_strays_meet_row(&walk->strays, walk->rows.builder, item, row);
    if (row->reference.use || text.comment.size || text.symbol.size || item->comment.size)
        TRY(ha_unshare_tokens(&walk->rows, row));
    if (item->bytes.size)
        TRY(add_bytes(walk, row, item->bytes));
    if (walk->source_changed)
        TRY(update_source(walk));
    row->source = walk->source;
    row->has_address = item->has_address;
    row->address = item->has_address ? item->value : 0;
    row->has_offset = walk->has_offset && walk->offset <= UINT32_MAX;
    row->offset = row->has_offset ? (uint32_t)walk->offset : 0;
    walk->rows.has_places |= row->has_address || row->has_offset || row->size;
    walk->rows.printed_addresses |= item->has_address;
    if (follows_prefix(walk, row)) {
        TRY(join_prefix(walk, row--));
        walk->after_gap = walk->rows.extras[code->row_count].after_gap;
    }
    walk->rows.extras[code->row_count++] =
        (struct ha_row_extra){.symbol = text.symbol,
                              .comment = text.comment.size ? text.comment : item->comment,
                              .after_gap = walk->after_gap};
    bool hides_gap = walk->after_gap && row > code->rows && !row->has_address && !row->has_offset &&
                     code->row_count - 1 != walk->rows.first_of_part;
    walk->has_offset = walk->after_gap = false;
    walk->last = row;
    walk->lines_about_last = 0;
    return hides_gap ? ha_add_note(&walk->rows, row, ha_str_of("after rows that are left out"))
                     : NULL;
}

static ha_error *add_cost(struct walk *walk, const struct ha_draft_item *item)
{
    struct ha_listing *listing = walk->rows.builder->listing;
    struct ha_listed_cost cost = {.symbol = (uint32_t)listing->image->symbols.count,
                                  .row = walk->rows.code->row_count - 1,
                                  .event = item->event,
                                  .cost = {item->samples, item->value}};
    NEED(ha_vec_push(&listing->costs, cost));
    return NULL;
}

static ha_error *make_address(struct walk *walk, struct ha_instruction *row, ha_str class_name)
{
    TRY(ha_unshare_tokens(&walk->rows, row));
    ha_each (t, row->tokens, row->token_count) {
        if ((t->kind != HA_TOKEN_IMMEDIATE && t->kind != HA_TOKEN_ADDRESS) || t->in_memory ||
            row->flow != HA_FLOW_NEXT)
            continue;
        t->kind = HA_TOKEN_ADDRESS;
        row->reference =
            (struct ha_reference){HA_USE_VALUE, true, .address = t->value, {HA_REFERENT_UNNAMED}};
        if (class_name.size)
            row->reference.to = (struct ha_referent){
                .kind = HA_REFERENT_CLASS, .name = ha_keep(walk->rows.builder, class_name)};
        return NULL;
    }
    return ha_add_note(&walk->rows, row, class_name);
}

static ha_error *add_to_last_row(struct walk *walk, const struct ha_draft_item *item)
{
    struct ha_code *code = walk->rows.code;
    struct ha_row_extra *extra = &walk->rows.extras[code->row_count - 1];
    if (item->kind != HA_ITEM_COST && ++walk->lines_about_last > MAX_LINES_ABOUT_ROW)
        return NULL;
    switch (item->kind) {
    case HA_ITEM_BYTES:
        return walk->last->bytes ? add_bytes(walk, walk->last, item->bytes) : NULL;
    case HA_ITEM_NOTE:
        return ha_add_note(&walk->rows, walk->last, item->text);
    case HA_ITEM_CALLEE:
    case HA_ITEM_SYMBOL:
        if (item->kind == HA_ITEM_CALLEE && walk->last->reference.use != HA_USE_BRANCH)
            return NULL;
        extra->symbol = item->text;
        return ha_unshare_tokens(&walk->rows, walk->last);
    case HA_ITEM_ADDRESS:
        return make_address(walk, walk->last, item->text);
    case HA_ITEM_ORIGIN:
        return add_origin(walk, walk->last, item->text);
    case HA_ITEM_TABLE:
        /* Arm jumps by the table under a condition, and goes to the default case after that. */
        extra -= code->row_count > 1 && !walk->last->indirect && walk->last[-1].indirect;
        extra->table = item->text;
        return NULL;
    case HA_ITEM_RELOCATION:
        if (extra->relocation)
            return NULL;
        extra->relocation = item;
        return ha_unshare_tokens(&walk->rows, walk->last);
    default:
        return add_cost(walk, item);
    }
}

static ha_error *add_block_note(struct walk *walk, ha_str note)
{
    struct ha_code *code = walk->rows.code;
    uint32_t first = walk->block_start;
    walk->block_start = HA_NONE;
    return first < code->row_count ? ha_add_note(&walk->rows, &code->rows[first], note) : NULL;
}

static ha_error *take_item(struct walk *walk, const struct ha_draft_item *item)
{
    struct ha_code *code = walk->rows.code;
    switch (item->kind) {
    case HA_ITEM_LABEL:
        walk->block_start = code->row_count;
        NEED(ha_vec_push(&walk->rows.labels,
                         (struct ha_label){item->text, code->row_count, item->line}));
        return NULL;
    case HA_ITEM_OFFSET:
        walk->has_offset = true;
        walk->offset = item->value;
        return NULL;
    case HA_ITEM_GAP:
        walk->after_gap = true;
        walk->has_offset = false;
        walk->block_start = HA_NONE;
        return NULL;
    case HA_ITEM_PART:
        walk->rows.first_of_part = code->row_count;
        walk->after_gap = true;
        return NULL;
    case HA_ITEM_STRAY:
        ha_strays_add(&walk->strays, item);
        return NULL;
    case HA_ITEM_SOURCE:
    case HA_ITEM_SOURCE_OR_STRAY:
        add_source_line(walk, item);
        return NULL;
    case HA_ITEM_POSITION:
        set_position(walk, item);
        return NULL;
    case HA_ITEM_BLOCK_NOTE:
        return add_block_note(walk, item->text);
    default:
        if (ha_item_is_row(item))
            return add_row(walk, item);
        return walk->last ? add_to_last_row(walk, item) : NULL;
    }
}

static void trim_nops(struct ha_code *code)
{
    while (code->row_count &&
           ha_str_starts(ha_str_of(code->rows[code->row_count - 1].mnemonic), "nop"))
        code->row_count--;
}

static void move_rows(struct ha_symbol *symbol, struct ha_code *code, uint64_t address)
{
    uint64_t distance = address - symbol->address;
    symbol->has_address = true;
    symbol->address = address;
    ha_each (row, code->rows, code->row_count) {
        row->address += distance;
        row->reference.address += distance;
    }
}

ha_error *ha_make_rows(struct ha_builder *builder, const struct ha_parse_style *style)
{
    struct ha_draft *draft = &builder->draft;
    HA_SCOPED(walk_deinit)
    struct walk walk = {
        .rows = {.builder = builder, .style = style, .arena = &builder->listing->image->arena},
        .block_start = HA_NONE,
        .row_items_left = draft->row_items};
    struct ha_code *code = walk.rows.code = ha_arena_new(walk.rows.arena, struct ha_code, 1);
    NEED(code);
    NEED(code->rows = ha_arena_new(walk.rows.arena, struct ha_instruction, draft->row_items));
    NEED(walk.rows.extras = calloc(draft->row_items, sizeof *walk.rows.extras));
    code->arch = style->arch;
    code->syntax = style->syntax;
    ha_vec_each (item, &draft->items)
        TRY(take_item(&walk, item));
    if (code->row_count)
        ha_strays_end(&walk.strays, builder, &code->rows[code->row_count - 1]);
    if (draft->trims_nops)
        trim_nops(code);
    if (!code->row_count)
        return NULL;
    draft->symbol.listed = code;
    draft->symbol.arch = style->arch;
    TRY(ha_place_rows(&walk.rows));
    TRY(ha_find_targets(&walk.rows));
    TRY(ha_name_references(&walk.rows));
    if (draft->loaded_at_known)
        move_rows(&draft->symbol, code, draft->loaded_at);
    return NULL;
}
