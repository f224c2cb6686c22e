/* perf annotate: --stdio, --stdio2, and copies of its terminal interface. */
#include "input/listing/dialect/perf_line.h"
#include "input/listing/dialect/readers.h"
#include "input/listing/rows/style.h"

/* A label this large is no offset. */
#define LOWEST_ADDRESS_LABEL 0x100000u

struct reader {
    struct ha_builder *builder;
    struct ha_perf_header header;
    uint16_t events[HA_PERF_COLUMNS];
    unsigned event_count; /* of those looked up for this section */
    bool awaits_title;
    bool labels_are_addresses;
    size_t source_column;  /* where source text starts, if indentation tells; else 0 */
    size_t first_cost;     /* of this section, in the listing */
    struct ha_map earlier; /* functions by name and place, and which events each has had */
};

static bool claims(ha_str line)
{
    struct ha_perf_header header = {0};
    if (ha_read_perf_header(line, &header) || ha_str_starts(line, "Percent│"))
        return true;
    struct ha_perf_line parts = ha_split_perf_line(line, &header);
    return parts.has_arrow ? ha_may_be_instruction(parts.text)
                           : parts.figure_count && ha_is_surely_instruction(parts.text);
}

static uint16_t event_of_column(struct reader *reader, unsigned column)
{
    struct ha_builder *builder = reader->builder;
    const struct ha_perf_header *header = &reader->header;
    for (; reader->event_count <= column && !builder->error; reader->event_count++) {
        unsigned index = reader->event_count;
        builder->scratch.size = 0;
        ha_put_perf_event(&builder->scratch, header, index);
        reader->events[index] =
            ha_event_index(builder, ha_buffer_str(&builder->scratch), ha_perf_precision(header));
        if (builder->error)
            break;
        struct ha_event *event = &builder->listing->events.items[reader->events[index]];
        event->frequency = header->frequency;
        event->has_period = header->unit == HA_PERF_PERIOD ||
                            (header->unit == HA_PERF_PERCENT && header->total.period);
        event->is_time = event->has_period &&
                         ha_starts_with_one_of(ha_str_of(event->name), "cpu-clock task-clock");
        if (index == 0 && header->is_whole_event)
            event->total = header->total;
        if (header->unit == HA_PERF_SAMPLES)
            event->total.period = event->total.samples;
    }
    return reader->events[column];
}

/*
 * A column of periods has no sample counts, but the header tells how many samples they stand for.
 */
static void estimate_samples(struct reader *reader)
{
    struct ha_listing *listing = reader->builder->listing;
    struct ha_cost stated = reader->header.total;
    for (size_t i = reader->first_cost; !reader->header.is_whole_event && i < listing->costs.count;
         i++)
        stated.period += listing->costs.items[i].event == reader->events[0]
                             ? listing->costs.items[i].cost.period
                             : 0;
    for (size_t i = reader->first_cost; stated.period && i < listing->costs.count; i++) {
        struct ha_cost *cost = &listing->costs.items[i].cost;
        double samples = (double)cost->period * (double)stated.samples / (double)stated.period;
        cost->samples = (uint64_t)HA_MAX(1, HA_MIN(samples + 0.5, 0x1p62));
    }
}

/* Each event that is not in a group has a section of its own, with the same code again. */
static void join_repeated_section(struct reader *reader, const struct ha_symbol *symbol)
{
    struct ha_listing *listing = reader->builder->listing;
    uint64_t key = ha_hash_mix(ha_hash_str(ha_str_of(symbol->name)), symbol->address);
    key = ha_hash_mix(key, symbol->object ? ha_hash_str(ha_str_of(symbol->object)) : 0);
    key = ha_hash_mix(key, symbol->listed->row_count);
    uint32_t earlier = ha_map_get(&reader->earlier, key, 0);
    uint32_t *had = ha_map_place(&reader->earlier, key, reader->events[0] + 1u);
    if (!ha_builder_got(reader->builder, had) || *had != HA_NONE)
        return;
    *had = 0;
    if (earlier == HA_NONE) {
        uint32_t *index = ha_map_place(&reader->earlier, key, 0);
        if (ha_builder_got(reader->builder, index))
            *index = (uint32_t)listing->image->symbols.count - 1;
    } else if (listing->image->symbols.items[earlier].listed->row_count ==
               symbol->listed->row_count) {
        for (size_t i = reader->first_cost; i < listing->costs.count; i++)
            listing->costs.items[i].symbol = earlier;
        listing->image->symbols.count--;
    }
}

static void end_section(struct reader *reader)
{
    const struct ha_symbol *symbol = ha_end_function(reader->builder);
    if (symbol && reader->header.unit == HA_PERF_PERIOD)
        estimate_samples(reader);
    if (symbol && reader->event_count)
        join_repeated_section(reader, symbol);
    reader->first_cost = reader->builder->listing->costs.count;
    reader->event_count = 0;
    reader->source_column = 0;
    reader->labels_are_addresses = false;
}

static bool read_title(struct ha_builder *builder, ha_str line)
{
    ha_str name, object;
    if (builder->draft.symbol.name || !ha_split_perf_title(line, &name, &object))
        return false;
    builder->draft.items.count = builder->draft.row_items = 0;
    builder->draft.symbol.name = ha_keep(builder, name);
    builder->draft.symbol.object = ha_basename(ha_keep(builder, object));
    return true;
}

/* The <symbol> is only the nearest that objdump knew, so a title line is trusted over it. */
static void read_symbol(struct reader *reader, uint64_t address, ha_str name, size_t column)
{
    struct ha_builder *builder = reader->builder;
    struct ha_draft *draft = &builder->draft;
    if (draft->from_start && ha_starts_with_one_of(name, ".L $"))
        return;
    if (draft->from_start)
        end_section(reader);
    draft->items.count = draft->row_items = 0;
    int64_t offset;
    ha_split_offset(name, &offset);
    if (!draft->symbol.name) {
        draft->symbol.positional = offset || ha_str_is(name, "load0");
        builder->scratch.size = 0;
        ha_put(&builder->scratch, "sub_");
        ha_put_hex(&builder->scratch, address, 1);
        draft->symbol.name =
            ha_keep(builder, draft->symbol.positional ? ha_buffer_str(&builder->scratch)
                                                      : ha_before(name, "@@"));
    }
    if (!draft->symbol.object && reader->header.object.size)
        draft->symbol.object = ha_keep(builder, reader->header.object);
    draft->own_symbol = name;
    draft->symbol.has_address = draft->from_start = true;
    draft->symbol.address = address;
    reader->source_column = column >= 10 ? column : 0;
}

static void add_costs(struct reader *reader, const struct ha_perf_line *parts)
{
    for (unsigned i = 0; i < parts->figure_count; i++) {
        uint64_t figure = parts->figures[i];
        /*
         * --stdio prints 0.00 for no samples; the others print it for a few, and nothing for none.
         */
        bool has_some = figure || (!parts->is_stdio && parts->figure_count == 1 &&
                                   reader->header.unit == HA_PERF_PERCENT);
        struct ha_cost cost = {reader->header.unit == HA_PERF_SAMPLES ? figure : has_some, figure};
        ha_add_cost(reader->builder, event_of_column(reader, i), cost);
    }
}

static void read_row(struct reader *reader, struct ha_perf_line *parts)
{
    struct ha_builder *builder = reader->builder;
    const struct ha_symbol *symbol = &builder->draft.symbol;
    struct ha_draft_item row = {.kind = HA_ITEM_ROW, .value = parts->label};
    row.bytes = ha_cut_code_bytes(&parts->text);
    row.text = parts->text;
    if (!parts->text.size)
        row.kind = HA_ITEM_BYTES;
    else if (!parts->figure_count && !parts->has_arrow && !row.bytes.size && !parts->has_label)
        row.kind = symbol->name ? HA_ITEM_ROW_OR_SOURCE : HA_ITEM_ROW_OR_PROSE;
    else if (!symbol->name || (!parts->figure_count && strchr(";{", ha_last(row.text))))
        row.kind = HA_ITEM_ROW_OR_PROSE;
    if (ha_is_relocation(row.text)) {
        ha_add_item(builder, &row);
        return;
    }
    if (parts->has_label && row.kind != HA_ITEM_BYTES) {
        reader->labels_are_addresses |=
            parts->is_stdio || parts->label >= LOWEST_ADDRESS_LABEL ||
            (symbol->address >= 0x1000 && parts->label == symbol->address && !reader->event_count);
        row.has_address = reader->labels_are_addresses;
        if (!row.has_address)
            ha_add_item(builder,
                        &(struct ha_draft_item){.kind = HA_ITEM_OFFSET, .value = parts->label});
    }
    ha_add_item(builder, &row);
    if (parts->position.size)
        ha_add_text(builder, HA_ITEM_NOTE, parts->position);
    add_costs(reader, parts);
}

static bool is_heading(ha_str text)
{
    return ha_last(text) == ':' &&
           (ha_str_ends(text, "():") || ha_cut_phrase(&text, "Disassembly of section"));
}

static void read_body(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    struct ha_perf_line parts = ha_split_perf_line(line, &reader->header);
    size_t column = builder->indentation + line.size - parts.text.size;
    bool is_plain = !parts.figure_count && !parts.has_arrow && !parts.has_label;
    bool is_source = parts.is_stdio ? !parts.has_label
                                    : is_plain && (ha_first(parts.text) == ';' ||
                                                   (column && column == reader->source_column));
    uint64_t address;
    ha_str name;
    if (ha_split_symbol_line(parts.text, &address, &name))
        read_symbol(reader, address, name, column);
    else if (!parts.text.size || (is_plain && is_heading(parts.text)))
        return;
    else if (is_source)
        ha_add_text(builder, HA_ITEM_SOURCE, ha_skip_any(parts.text, "; \t"));
    else
        read_row(reader, &parts);
}

/* Rows of -n have a whole number in front, where others have a percentage or nothing. */
static bool has_counts(const ha_line_list *lines)
{
    static const struct ha_perf_header percents = {0}, counts = {.unit = HA_PERF_SAMPLES};
    size_t with = 0, without = 0;
    ha_vec_each (at, lines) {
        ha_str line = ha_skip_space(*at);
        struct ha_perf_line parts = ha_split_perf_line(line, &counts);
        if (ha_split_perf_line(line, &percents).figure_count)
            return false;
        if (ha_is_surely_instruction(parts.text))
            ++*(parts.figure_count ? &with : &without);
    }
    return with && (without || with > 2);
}

/* A paste may start after its first header; that section is taken to be like the next one. */
static void borrow_first_header(struct reader *reader)
{
    ha_vec_each (line, reader->builder->lines) {
        if (ha_read_perf_header(ha_skip_space(*line), &reader->header)) {
            reader->header.object.size = 0;
            return;
        }
    }
    if (has_counts(reader->builder->lines))
        reader->header.unit = HA_PERF_SAMPLES;
}

static bool begins(ha_str line)
{
    return ha_read_perf_header(line, &(struct ha_perf_header){0});
}

static void read_annotation(struct ha_builder *builder)
{
    struct reader reader = {.builder = builder, .awaits_title = true};
    borrow_first_header(&reader);
    for (ha_str line; ha_next_line(builder, &line);) {
        struct ha_perf_header header = {0};
        if (ha_read_perf_header(line, &header)) {
            end_section(&reader);
            reader.header = header;
            reader.awaits_title = header.is_whole_event;
        } else if (ha_cut_phrase(&line, "Sorted summary for file")) {
            end_section(&reader);
        } else if (ha_cut_perf_heading(&line, &reader.header)) {
            reader.awaits_title = false;
            read_body(&reader, line);
        } else if (!reader.awaits_title || !read_title(builder, line)) {
            read_body(&reader, line);
        }
    }
    end_section(&reader);
    ha_map_deinit(&reader.earlier);
}

const struct ha_dialect ha_dialect_perf = {"perf",
                                           claims,
                                           read_annotation,
                                           {.bare_hex_targets = true, .final_bytes = true},
                                           .begins = begins};
