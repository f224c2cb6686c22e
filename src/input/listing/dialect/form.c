#include "input/listing/dialect/form.h"

#include "base/regex.h"

enum { MOST_RULES = 16 };

struct reader {
    struct ha_builder *builder;
    struct ha_regex *regexes[MOST_RULES];
    const struct ha_regex *match;
};

static void reader_deinit(struct reader *reader)
{
    for (size_t i = 0; i < MOST_RULES; i++)
        ha_regex_destroy(reader->regexes[i]);
}

static ha_str field(const struct reader *reader, const char *name)
{
    return ha_regex_named(reader->match, name);
}

static bool number(const struct reader *reader, const char *name, unsigned base, uint64_t *value)
{
    ha_str digits = field(reader, name);
    return ha_str_number(&digits, base, value);
}

static void read_facts(const struct reader *reader)
{
    struct ha_symbol *symbol = &reader->builder->draft.symbol;
    const char *names[] = {"name", "tier", "object"};
    const char **places[] = {&symbol->name, &symbol->tier, &symbol->object};
    for (size_t i = 0; i < HA_COUNT(names); i++) {
        if (field(reader, names[i]).size)
            *places[i] = ha_keep(reader->builder, field(reader, names[i]));
    }
    symbol->has_size |= number(reader, "size", 10, &symbol->size);
}

/* The label of a function's first row may stand before its header. */
static void read_header(const struct reader *reader)
{
    struct ha_builder *builder = reader->builder;
    struct ha_draft_item last = {0};
    if (builder->draft.items.count)
        last = ha_vec_last(&builder->draft.items);
    ha_end_function(builder);
    builder->draft.from_start = true;
    read_facts(reader);
    if (last.kind == HA_ITEM_LABEL)
        ha_add_label(builder, last.text);
}

/* "1.20s", "512kB" or a count. Times are taken to be sampled at pprof's usual 100 Hz. */
static bool read_cost(const struct reader *reader, uint16_t *event, struct ha_cost *cost)
{
    static const struct {
        const char *unit, *event;
        double scale;
    } units[] = {{"", "samples", 1},      {"ns", "cpu", 1},       {"us", "cpu", 1e3},
                 {"ms", "cpu", 1e6},      {"s", "cpu", 1e9},      {"mins", "cpu", 6e10},
                 {"hrs", "cpu", 36e11},   {"B", "bytes", 1},      {"kB", "bytes", 0x1p10},
                 {"MB", "bytes", 0x1p20}, {"GB", "bytes", 0x1p30}};
    ha_str digits = field(reader, "cost");
    uint64_t millionths;
    size_t i = 0;
    while (i < HA_COUNT(units) && !ha_str_is(field(reader, "unit"), units[i].unit))
        i++;
    if (i == HA_COUNT(units) || !ha_cut_decimal(&digits, true, &millionths))
        return false;
    bool is_time = units[i].event[0] == 'c';
    cost->period = (uint64_t)HA_MIN((double)millionths / 1e6 * units[i].scale + 0.5, 0x1p50);
    cost->samples = i ? HA_MAX(is_time ? cost->period / 10000000 : 1, 1) : cost->period;
    *event =
        ha_event_index(reader->builder, ha_str_of(units[i].event), i ? HA_ESTIMATED : HA_EXACT);
    if (reader->builder->error)
        return false;
    reader->builder->listing->events.items[*event].is_time = is_time;
    reader->builder->listing->events.items[*event].has_period = i;
    return true;
}

static void read_datum(const struct reader *reader)
{
    struct ha_labels *labels = &reader->builder->labels;
    struct ha_datum *datum =
        field(reader, "name").size ? ha_define_datum(labels, field(reader, "name")) : NULL;
    if (datum)
        datum->is_private = true;
    if (labels->data.count)
        ha_datum_add_text(labels, field(reader, "text"));
}

static ha_str joined(struct ha_builder *builder, ha_str text, ha_str rest)
{
    if (!rest.size)
        return text;
    builder->scratch.size = 0;
    ha_put_str(&builder->scratch, text);
    ha_put_str(&builder->scratch, rest);
    return ha_str_of(ha_keep_scratch(builder));
}

static void add_if_any(const struct reader *reader, enum ha_item_kind kind, const char *name)
{
    if (field(reader, name).size)
        ha_add_text(reader->builder, kind, field(reader, name));
}

static void read_item(const struct reader *reader, enum ha_item_kind kind)
{
    struct ha_builder *builder = reader->builder;
    struct ha_draft_item before = {.kind = HA_ITEM_POSITION, .text = field(reader, "file")};
    if (number(reader, "line", 10, &before.value))
        ha_add_item(builder, &before);
    before.kind = HA_ITEM_OFFSET;
    if (number(reader, "offset", 16, &before.value))
        ha_add_item(builder, &before);
    add_if_any(reader, HA_ITEM_LABEL, "label");
    struct ha_draft_item item = {.kind = kind,
                                 .text =
                                     joined(builder, field(reader, "text"), field(reader, "rest")),
                                 .bytes = field(reader, "bytes"),
                                 .comment = field(reader, "comment")};
    item.has_address = number(reader, "address", 16, &item.value);
    number(reader, "size", 10, &item.value);
    if (item.text.size)
        ha_add_item(builder, &item);
    if (field(reader, "symbol").size)
        ha_add_text(builder, HA_ITEM_SYMBOL,
                    joined(builder, field(reader, "symbol"), field(reader, "plus")));
    add_if_any(reader, HA_ITEM_ADDRESS, "class");
}

static void apply(const struct reader *reader, const struct ha_rule *rule)
{
    struct ha_builder *builder = reader->builder;
    struct ha_cost cost;
    uint16_t event;
    switch (rule->kind) {
    case HA_RULE_SKIP:
        break;
    case HA_RULE_HEADER:
        read_header(reader);
        break;
    case HA_RULE_FACTS:
        read_facts(reader);
        break;
    case HA_RULE_END:
        builder->draft.closed = true;
        ha_end_function(builder);
        break;
    case HA_RULE_TOTAL:
        if (read_cost(reader, &event, &cost))
            builder->listing->events.items[event].total = cost;
        break;
    case HA_RULE_DATUM:
        read_datum(reader);
        break;
    case HA_RULE_ITEM:
        read_item(reader, rule->item);
        if (read_cost(reader, &event, &cost))
            ha_add_cost(builder, event, cost);
        break;
    }
}

void ha_read_form(struct ha_builder *builder, const struct ha_rule *rules)
{
    HA_SCOPED(reader_deinit) struct reader reader = {builder};
    for (size_t i = 0; rules[i].pattern && !builder->error; i++)
        builder->error = ha_regex_create(rules[i].pattern, &reader.regexes[i]);
    for (ha_str line; ha_next_line(builder, &line);) {
        size_t i = 0;
        while (rules[i].pattern && !ha_regex_match(reader.regexes[i], line))
            i++;
        reader.match = reader.regexes[i];
        if (rules[i].pattern)
            apply(&reader, &rules[i]);
        else if (builder->draft.from_start || builder->draft.row_items)
            ha_add_text(builder, HA_ITEM_SOURCE_OR_STRAY, line);
    }
}
