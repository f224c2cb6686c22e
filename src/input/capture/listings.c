/* A capture's text listings: their rows, tokens and jump tables. */
#include "input/capture/reader.h"
#include "isa/registers.h"

static ha_error *add_row(struct ha_capture_reader *reader, const struct ha_row_record *record,
                         struct ha_instruction *row)
{
    struct ha_code *code = reader->functions[record->function].listed;
    if (!code || !record->row.mnemonic[0] || !ha_referent_is_whole(&record->row.reference.to) ||
        (record->bytes.data && record->bytes.size != record->row.size))
        return ha_capture_damaged(HA_TABLE_ROWS, "a row's values do not go together");
    *row = record->row;
    row->bytes = (const uint8_t *)record->bytes.data;
    row->target = record->has_target ? row->target : HA_NONE;
    row->source = record->line == HA_NONE ? NULL : &reader->lines[record->line];
    row->has_address = record->has_address;
    row->has_offset = record->has_offset;
    row->indirect = record->indirect;
    row->padding = record->padding;
    row->undecoded = record->undecoded;
    row->labelled = record->labelled;
    row->after_unread = record->after_unread;
    row->address_part = record->address_part;
    row->to_partial_table = record->to_partial_table;
    if (code->row_count++ == 0)
        code->rows = row;
    return NULL;
}

static ha_error *add_tokens(struct ha_capture_reader *reader, struct ha_instruction *rows)
{
    size_t count = reader->tables.of[HA_TABLE_TOKENS].count;
    struct ha_token *next = ha_arena_new(&reader->subject->arena, struct ha_token, count);
    NEED(next);
    ha_vec_each (record, HA_RECORDS(&reader->tables, TOKENS, ha_token_record)) {
        struct ha_instruction *row = &rows[record->row];
        if (row->token_count == UINT16_MAX)
            return ha_capture_damaged(HA_TABLE_TOKENS, "a row has too many");
        if (!record->text.size && record->token.kind != HA_TOKEN_LABEL)
            return ha_capture_damaged(HA_TABLE_TOKENS, "one is empty");
        if (row->token_count++ == 0)
            row->tokens = next;
        *next = record->token;
        next->text = record->text.data;
        next->size = (uint32_t)record->text.size;
        next++;
    }
    return NULL;
}

static ha_error *add_cases(struct ha_capture_reader *reader)
{
    size_t count = reader->tables.of[HA_TABLE_CASES].count;
    struct ha_case *next = ha_arena_new(&reader->subject->arena, struct ha_case, count);
    NEED(next);
    ha_vec_each (record, HA_RECORDS(&reader->tables, CASES, ha_case_record)) {
        struct ha_code *code = reader->functions[record->function].listed;
        if (!code || HA_MAX(record->way.from, record->way.to) >= code->row_count ||
            (code->case_count && record->way.from < next[-1].from))
            return ha_capture_damaged(HA_TABLE_CASES, "a case is out of place");
        if (code->case_count++ == 0)
            code->cases = next;
        *next++ = record->way;
    }
    return NULL;
}

static bool leads_to_rows(const struct ha_code *code, const struct ha_instruction *row)
{
    for (unsigned i = 0; i < row->token_count; i++) {
        const struct ha_token *token = &row->tokens[i];
        if ((token->kind == HA_TOKEN_LABEL && token->value >= code->row_count) ||
            (token->kind == HA_TOKEN_REGISTER && token->value >= HA_REGISTER_COUNT))
            return false;
    }
    return row->target == HA_NONE || row->target < code->row_count;
}

ha_error *ha_capture_read_listings(struct ha_capture_reader *reader)
{
    size_t count = reader->tables.of[HA_TABLE_ROWS].count;
    const struct ha_row_record *records = reader->tables.of[HA_TABLE_ROWS].items;
    struct ha_instruction *rows =
        ha_arena_new(&reader->subject->arena, struct ha_instruction, count);
    NEED(rows);
    for (size_t i = 0; i < count; i++)
        TRY(add_row(reader, &records[i], &rows[i]));
    TRY(add_tokens(reader, rows));
    for (size_t i = 0; i < count; i++) {
        if (!leads_to_rows(reader->functions[records[i].function].listed, &rows[i]))
            return ha_capture_damaged(HA_TABLE_ROWS, "a row refers to something that is not there");
    }
    return add_cases(reader);
}
