/* The lines and cost cells that hotasm's Markdown adds to BenchmarkDotNet's form. */
#include "input/listing/comment.h"
#include "input/listing/dialect/readers.h"

void ha_split_own_title(struct ha_builder *builder, ha_str title)
{
    size_t open = ha_str_find_last(title, " [");
    ha_str tier = ha_str_from(title, open + 2);
    /* The demangler also ends names in brackets. */
    if (!ha_cut_suffix(&tier, "]") || ha_str_has(tier, "]") ||
        ha_starts_with_one_of(tier, "clone abi:"))
        return;
    builder->draft.symbol.name = ha_keep(builder, ha_str_slice(title, 0, open));
    builder->draft.symbol.tier = ha_keep(builder, tier);
}

/* "ARCH in SYNTAX syntax, from OBJECT" */
static void read_origin(struct ha_builder *builder, ha_str line)
{
    builder->stated_arch = ha_arch_parse(ha_str_word(&line));
    ha_str_word(&line);
    ha_str syntax = ha_str_word(&line);
    for (enum ha_syntax each = HA_SYNTAX_INTEL; each <= HA_SYNTAX_GO; each++) {
        if (ha_str_is(syntax, ha_syntax_name(each)))
            builder->stated_syntax = each;
    }
    builder->has_stated_syntax = builder->habits.own_comments = true;
    builder->habits.bare_hex = builder->stated_syntax == HA_SYNTAX_MASM;
    builder->draft.symbol.object = ha_keep(builder, ha_after(line, " from "));
}

/* "N of M", where the field is that and a unit. */
static bool cut_part_of(ha_str *field, uint64_t *part, uint64_t *whole)
{
    return ha_str_number(field, 10, part) && ha_cut_phrase(field, " of ") &&
           ha_str_number(field, 10, whole);
}

/* "NAME: 61.2%, 1.22 s, 6128 of 10012 samples, period 1225845000 of 2002800000" */
static void read_event(struct ha_builder *builder, struct ha_own_block *block, ha_str line)
{
    struct ha_event event = {0};
    struct ha_cost own = {0};
    ha_str name = ha_before(line, ": ");
    ha_cut_suffix(&name, ":");
    for (ha_str fields = ha_after(line, ": "); fields.size;) {
        ha_str field = ha_str_trim(ha_str_cut(&fields, ',')), unit = ha_after(field, " ");
        if (ha_is_one_of(unit, "s ms us µs ns min h"))
            event.is_time = true;
        else if (ha_cut_phrase(&field, "percent of "))
            event.precision =
                ha_str_is(field, "total") ? HA_PERCENT_OF_TOTAL : HA_PERCENT_OF_FUNCTION;
        else if (ha_str_is(field, "estimated"))
            event.precision = HA_ESTIMATED;
        else if (ha_cut_phrase(&field, "period "))
            event.has_period = cut_part_of(&field, &own.period, &event.total.period);
        else
            cut_part_of(&field, &own.samples, &event.total.samples);
    }
    uint16_t index = ha_event_index(builder, name, event.precision);
    if (builder->error || block->column_count == HA_COUNT(block->columns))
        return;
    if (!event.has_period)
        event.total.period = event.total.samples;
    event.name = builder->listing->events.items[index].name;
    builder->listing->events.items[index] = event;
    block->columns[block->column_count++] = (struct ha_own_column){
        index, event.has_period && own.samples ? (double)own.period / (double)own.samples : 1};
}

/* "FILE:LINE: TEXT", of which either part may be missing. */
static void read_source(struct ha_builder *builder, ha_str line)
{
    struct ha_draft_item position = {.kind = HA_ITEM_POSITION};
    ha_str place = ha_before(line, ": ");
    ha_cut_suffix(&place, ":");
    if (ha_split_position(ha_skip_space(place), &position.text, &position.value))
        ha_add_item(builder, &position);
    ha_add_text(builder, HA_ITEM_SOURCE, ha_str_trim(ha_after(line, ": ")));
}

bool ha_read_own_comment(struct ha_builder *builder, struct ha_own_block *block, ha_str comment)
{
    if (ha_str_has(comment, " syntax, from ") && ha_cut_phrase(&comment, "Code for ")) {
        block->is_ours = true;
        read_origin(builder, comment);
    } else if (block->is_ours && ha_cut_phrase(&comment, "Event ")) {
        read_event(builder, block, comment);
    } else if (block->is_ours && ha_str_skip(&comment, "Source")) {
        read_source(builder, comment);
    } else if (block->is_ours && ha_str_ends(comment, " left out")) {
        ha_add_text(builder, HA_ITEM_GAP, comment);
    }
    return block->is_ours;
}

/* "80.2% (4915)", "80.2%" or "-" */
static bool cut_cell(ha_str *cells, const struct ha_own_column *column, struct ha_cost *cost)
{
    ha_str rest = *cells;
    *cost = (struct ha_cost){0};
    if (!ha_str_skip(&rest, "-")) {
        ha_str_skip(&rest, "<");
        if (!ha_cut_decimal(&rest, true, &cost->period) || !ha_cut_phrase(&rest, "%"))
            return false;
        cost->samples = 1;
        if (ha_str_skip(&rest, "(") && ha_str_number(&rest, 10, &cost->samples) &&
            ha_str_skip(&rest, ")"))
            cost->period =
                (uint64_t)HA_MIN((double)cost->samples * column->period_per_sample + 0.5, 0x1p63);
    }
    *cells = ha_skip_space(rest);
    return true;
}

/* Removes a last word that is `mark` and hex digits, and gives the digits. */
static ha_str cut_last_hex(ha_str *comment, const char *mark)
{
    size_t at = ha_str_find_last(*comment, mark);
    ha_str digits = ha_str_from(*comment, at + strlen(mark));
    if (!digits.size || ha_skip_any(digits, "0123456789abcdef").size ||
        (at && !ha_is_space(comment->data[at - 1])))
        return (ha_str){0};
    *comment = ha_trim_end(ha_str_slice(*comment, 0, at));
    return digits;
}

void ha_read_own_row(struct ha_builder *builder, const struct ha_own_block *block, ha_str line)
{
    if (!builder->draft.symbol.name)
        return;
    struct ha_row_text text = ha_split_comment(line, builder->stated_arch);
    struct ha_cost costs[HA_COUNT(block->columns)];
    unsigned count = 0;
    while (count < block->column_count &&
           cut_cell(&text.comment, &block->columns[count], &costs[count]))
        count++;
    struct ha_draft_item row = {.kind = ha_first(line) == '.' ? HA_ITEM_ROW : HA_ITEM_LIKELY_ROW};
    cut_last_hex(&text.comment, "=");
    ha_str address = cut_last_hex(&text.comment, "@0x");
    row.has_address = ha_cut_hex(&address, &row.value);
    row.text = text.instruction;
    row.comment = text.comment;
    if (count || builder->indentation >= 7)
        row.kind = HA_ITEM_ROW;
    ha_add_item(builder, &row);
    for (unsigned i = 0; i < count; i++)
        ha_add_cost(builder, block->columns[i].event, costs[i]);
}
