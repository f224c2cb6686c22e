/* go tool objdump, also with -S and -gnu. */
#include "input/listing/dialect/readers.h"

/* "main.go:4  0x460820  493b6610  CMPQ 0x10(R14), SP"; with -S the position is left out. */
static bool cut_row(ha_str line, struct ha_draft_item *position, struct ha_draft_item *row)
{
    *position = (struct ha_draft_item){.kind = HA_ITEM_POSITION};
    *row = (struct ha_draft_item){.kind = HA_ITEM_ROW, .has_address = true};
    ha_str word = ha_str_word(&line);
    if (!ha_str_starts(word, "0x")) {
        if (!ha_split_position(word, &position->text, &position->value))
            position->text.size = 0;
        if (!ha_str_has(word, ":"))
            return false;
        word = ha_str_word(&line);
    }
    if (!ha_str_skip(&word, "0x") || !ha_str_number(&word, 16, &row->value) || word.size)
        return false;
    word = ha_str_word(&line);
    row->bytes = ha_cut_code_bytes(&word);
    row->text = ha_skip_space(line);
    char first = ha_first(row->text);
    return row->bytes.size && (first == '?' || (first >= 'A' && first <= 'Z'));
}

static bool claims(ha_str line)
{
    struct ha_draft_item position, row;
    return (ha_str_has(line, "(SB)") && ha_cut_phrase(&line, "TEXT ")) ||
           (cut_row(line, &position, &row) && position.text.size);
}

/* In an object file, "[1:5]R_CALL:runtime.printlock" follows the instruction. */
static ha_str cut_relocated_name(ha_str *text)
{
    size_t at = ha_str_find(*text, "]R_");
    ha_str relocation = ha_str_from(*text, at);
    if (relocation.size)
        *text =
            ha_trim_end(ha_str_slice(*text, 0, ha_str_find_last(ha_str_slice(*text, 0, at), "[")));
    return ha_after(ha_str_word(&relocation), ":");
}

static void add_row(struct ha_builder *builder, struct ha_draft_item *row)
{
    ha_str name = cut_relocated_name(&row->text);
    row->text =
        ha_first(row->text) == '?' ? ha_str_of(".bad") : ha_trim_end(ha_before(row->text, "//"));
    ha_add_item(builder, row);
    if (name.size)
        ha_add_text(builder, HA_ITEM_RELOCATION, name);
}

static void read_dump(struct ha_builder *builder)
{
    builder->has_stated_syntax = true;
    builder->stated_syntax = HA_SYNTAX_GO;
    for (ha_str line; ha_next_line(builder, &line);) {
        struct ha_draft_item position, row;
        if (cut_row(line, &position, &row)) {
            if (position.text.size)
                ha_add_item(builder, &position);
            add_row(builder, &row);
        } else if (ha_str_has(line, "(SB)") && ha_cut_phrase(&line, "TEXT ")) {
            ha_begin_function(builder, ha_before(line, "(SB)"));
            builder->draft.from_start = true;
        } else if (builder->draft.symbol.name) {
            ha_add_text(builder, HA_ITEM_SOURCE_OR_STRAY, line);
        }
    }
}

const struct ha_dialect ha_dialect_go = {"go", claims, read_dump, {.final_bytes = true}};
