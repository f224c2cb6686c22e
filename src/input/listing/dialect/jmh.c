/* JMH's perfasm profile. The hot regions of one compiled method become one function. */
#include "input/listing/dialect/readers.h"

enum { COLUMNS = 8, COLUMN_WIDTH = 9 };

struct region {
    size_t first_line, end_line; /* indexes of its rows' lines */
    uint32_t method;             /* the index of the first region of the same method */
    uint64_t address;
    bool is_summary; /* a line of the table of methods, in place of rows */
    ha_str title, benchmark;
    uint16_t events[COLUMNS];
    unsigned event_count;
    size_t
        full_reach; /* of a row that has all its percentages; 0 if none has, or spaces are lost */
};

struct reader {
    struct ha_builder *builder;
    HA_VEC(struct region) regions;
    struct ha_map method_of_title;
    struct region next; /* what the lines so far say about the next region */
    size_t benchmark_count, result_count;
    bool has_warned;
};

struct jmh_line {
    uint64_t percents[COLUMNS];
    unsigned percent_count;
    size_t reach;   /* in characters, from the end of the first percentage to the address */
    bool is_padded; /* with more than one space after that percentage */
    bool is_row;
    uint64_t address;
    ha_str text;
};

static struct jmh_line split_line(ha_str line)
{
    struct jmh_line parts = {0};
    ha_str rest = line, after_first = {0};
    while (parts.percent_count < COLUMNS &&
           ha_cut_decimal(&rest, false, &parts.percents[parts.percent_count]) &&
           ha_str_skip(&rest, "%")) {
        if (parts.percent_count++ == 0)
            after_first = rest;
        rest = ha_skip_space(rest);
    }
    /* Where the terminal had no arrows, they have become question marks. */
    for (size_t size = SIZE_MAX; rest.size < size; rest = ha_skip_any(ha_skip_arrows(rest), "?|"))
        size = rest.size;
    for (size_t i = 0; i + rest.size < after_first.size; i++)
        parts.reach += (after_first.data[i] & 0xc0) != 0x80;
    parts.is_padded = ha_str_starts(after_first, "  ");
    parts.text = rest;
    parts.is_row = ha_str_starts(rest, "0x") && ha_cut_hex(&rest, &parts.address) &&
                   ha_cut_phrase(&rest, ":") && ha_is_letter(ha_first(rest));
    if (parts.is_row)
        parts.text = rest;
    return parts;
}

static bool is_region_heading(ha_str line)
{
    return ha_str_starts(line, "....[Hottest Region ");
}

static bool claims(ha_str line)
{
    struct jmh_line parts = split_line(line);
    return ha_str_starts(line, "....[Hottest ") || (parts.is_row && parts.percent_count);
}

/* "C2, level 4, NAME, version 490 (462 bytes)" */
static ha_str method_title(ha_str line)
{
    return ha_str_ends(line, " bytes)") ? ha_str_slice(line, 0, ha_str_find_last(line, " ("))
                                        : line;
}

static void add_region(struct reader *reader, ha_str title)
{
    struct ha_builder *builder = reader->builder;
    struct region region = reader->next;
    region.title = title;
    region.first_line = builder->line_number;
    uint32_t *method =
        ha_map_place(&reader->method_of_title, ha_hash_str(title), reader->benchmark_count);
    if (!ha_builder_got(builder, method))
        return;
    if (*method == HA_NONE)
        *method = (uint32_t)reader->regions.count;
    region.method = *method;
    ha_str line = {0};
    while (ha_next_line(builder, &line) && !ha_str_starts(line, "....")) {
        region.end_line = builder->line_number;
        if (region.address && (region.full_reach || region.event_count < 2))
            continue;
        struct jmh_line parts = split_line(line);
        if (!region.address)
            region.address = parts.address;
        if (parts.is_padded && parts.percent_count == region.event_count)
            region.full_reach = parts.reach;
    }
    builder->line_number -= builder->line_number > region.first_line && is_region_heading(line);
    ha_builder_got(builder, ha_vec_push(&reader->regions, region));
}

/* Makes "C2, level 4  NAME, version 490" or "libjvm.so  NAME" the title that a region would have.
 */
static ha_str title_of_summary(struct ha_builder *builder, ha_str text)
{
    ha_str name = text;
    if (ha_str_has(text, ", level "))
        name = ha_after(text, ", level ");
    else
        ha_str_skip(&name, "runtime ");
    ha_str_word(&name);
    ha_str source = ha_str_slice(text, 0, text.size - name.size);
    builder->scratch.size = 0;
    if (ha_str_trim(name).size)
        ha_putf(&builder->scratch, "%.*s, ", HA_STR_ARGS(ha_str_trim(source)));
    ha_put_str(&builder->scratch, ha_str_trim(ha_str_trim(name).size ? name : source));
    return ha_str_of(ha_keep_scratch(builder));
}

/* The table also has the methods whose regions were too cold to be printed. */
static void add_summaries(struct reader *reader)
{
    struct ha_builder *builder = reader->builder;
    for (ha_str line; ha_next_line(builder, &line) && !ha_str_starts(line, "....");) {
        struct jmh_line parts = split_line(line);
        if (!parts.percent_count || ha_str_starts(parts.text, "<..."))
            continue;
        struct region region = reader->next;
        region.title = title_of_summary(builder, method_title(parts.text));
        uint32_t known = ha_map_get(&reader->method_of_title, ha_hash_str(region.title),
                                    reader->benchmark_count);
        region.is_summary = true;
        region.method = (uint32_t)reader->regions.count;
        region.first_line = builder->line_number - 1;
        if (known == HA_NONE || !reader->regions.items[known].address)
            ha_builder_got(builder, ha_vec_push(&reader->regions, region));
    }
}

/* "1: cycles (20822 events)" */
static void read_column(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    uint64_t number, samples = 0;
    if (!ha_str_number(&line, 10, &number) || !ha_cut_phrase(&line, ":") || number < 1 ||
        number > COLUMNS || number > reader->next.event_count + 1 || !ha_str_ends(line, "events)"))
        return;
    size_t open = ha_str_find_last(line, "(");
    uint16_t event =
        ha_event_index(builder, ha_trim_end(ha_str_slice(line, 0, open)), HA_PERCENT_OF_TOTAL);
    if (ha_number_after(ha_str_from(line, open), "(", &samples) && !builder->error)
        builder->listing->events.items[event].total.samples += samples;
    reader->next.events[number - 1] = event;
    reader->next.event_count = (unsigned)number;
}

/* The line after the benchmark's name is "15.859 ±(99.9%) 0.002 ns/op [Average]". */
static void read_result(struct reader *reader, ha_str name)
{
    struct ha_builder *builder = reader->builder;
    ha_str line;
    if (!ha_cut_suffix(&name, "\":") || !ha_next_line(builder, &line))
        return;
    builder->line_number--;
    if (!ha_is_digit(ha_first(line)))
        return;
    while (ha_str_has(name, "."))
        name = ha_after(name, ".");
    line = ha_before(line, " [");
    builder->scratch.size = 0;
    ha_putf(&builder->scratch, "%.*s scored %.*s%.*s", HA_STR_ARGS(name),
            HA_STR_ARGS(ha_before(line, "(")), HA_STR_ARGS(ha_after(line, ")")));
    builder->listing->benchmark = reader->result_count++ ? NULL : ha_keep_scratch(builder);
}

/* It follows the table of regions, and adds those up. */
static bool has_table_of_methods(const struct ha_builder *builder)
{
    for (size_t i = builder->line_number; i < builder->lines->count; i++) {
        if (ha_str_starts(ha_skip_space(builder->lines->items[i]), "....["))
            return ha_str_has(builder->lines->items[i], "Hottest Methods");
    }
    return false;
}

static void find_regions(struct reader *reader)
{
    struct ha_builder *builder = reader->builder;
    for (ha_str line; ha_next_line(builder, &line);) {
        if (ha_cut_phrase(&line, "# Benchmark: ")) {
            reader->next.benchmark = line;
            reader->benchmark_count++;
        } else if (ha_cut_phrase(&line, "# Parameters: ")) {
            builder->scratch.size = 0;
            ha_putf(&builder->scratch, "%.*s %.*s", HA_STR_ARGS(reader->next.benchmark),
                    HA_STR_ARGS(line));
            reader->next.benchmark = ha_str_of(ha_keep_scratch(builder));
        } else if (ha_cut_phrase(&line, "Result \"")) {
            read_result(reader, line);
        } else if (ha_cut_phrase(&line, "Column ")) {
            read_column(reader, line);
        } else if (is_region_heading(line) && ha_next_line(builder, &line)) {
            add_region(reader, method_title(line));
        } else if (ha_str_starts(line, "....[Hottest Methods") ||
                   (ha_str_starts(line, "....[Hottest Regions]") &&
                    !has_table_of_methods(builder))) {
            add_summaries(reader);
        } else if (split_line(line).is_row) {
            builder->line_number--;
            add_region(reader, ha_str_of(""));
        }
    }
}

static int compare_regions(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    if (a->method != b->method)
        return HA_ORDER(a->method, b->method);
    return a->address != b->address ? HA_ORDER(a->address, b->address)
                                    : HA_ORDER(a->first_line, b->first_line);
}

static void begin_method(struct reader *reader, const struct region *region)
{
    struct ha_builder *builder = reader->builder;
    ha_str name = ha_before(ha_before(region->title, ", version "), ", compile id "),
           compiler = {0};
    if (ha_str_has(name, ", ")) {
        compiler = ha_before(name, ", ");
        name = ha_after(name, ", ");
    }
    bool is_tier = ha_cut_phrase(&name, "level ");
    ha_begin_function(builder, is_tier ? ha_after(name, ", ") : name);
    if (is_tier)
        builder->draft.symbol.tier = ha_is_one_of(compiler, "c1 c2")
                                         ? (ha_last(compiler) == '1' ? "C1" : "C2")
                                         : ha_keep(builder, compiler);
    else if (compiler.size)
        builder->draft.symbol.object = ha_keep(builder, compiler);
    if (reader->benchmark_count > 1)
        builder->draft.symbol.job = ha_keep(builder, region->benchmark);
}

/* A column without a figure is blank, so only its place tells whose a lone figure is. */
static unsigned first_column(struct reader *reader, const struct region *region,
                             const struct jmh_line *parts)
{
    struct ha_builder *builder = reader->builder;
    if (!parts->percent_count || parts->percent_count >= region->event_count)
        return 0;
    if (!region->full_reach && !reader->has_warned) {
        ha_warn_about_line(builder, builder->line_number,
                           "the columns cannot be told apart, so it is ambiguous which event a "
                           "lone percentage is of; it is counted for the first");
        reader->has_warned = true;
    }
    size_t shortfall = region->full_reach - HA_MIN(parts->reach, region->full_reach);
    return (unsigned)HA_MIN((shortfall + COLUMN_WIDTH / 2) / COLUMN_WIDTH,
                            region->event_count - parts->percent_count);
}

/* Old versions do not say which events the columns are. */
static uint16_t event_of(struct reader *reader, const struct region *region, unsigned column)
{
    return column < region->event_count
               ? region->events[column]
               : ha_event_index(reader->builder, ha_str_of(column ? "samples 2" : "samples"),
                                HA_PERCENT_OF_TOTAL);
}

static void add_costs(struct reader *reader, const struct region *region,
                      const struct jmh_line *parts)
{
    unsigned column = first_column(reader, region, parts);
    for (unsigned i = 0; i < parts->percent_count && column < HA_MAX(region->event_count, 2); i++)
        ha_add_cost(reader->builder, event_of(reader, region, column++),
                    (struct ha_cost){1, parts->percents[i]});
}

static void read_region(struct reader *reader, const struct region *region)
{
    struct ha_builder *builder = reader->builder;
    bool has_row = false;
    ha_add_text(builder, HA_ITEM_GAP, region->title);
    builder->line_number = region->first_line;
    for (ha_str line; builder->line_number < region->end_line && ha_next_line(builder, &line);) {
        struct jmh_line parts = split_line(line);
        ha_str comment = ha_str_from(parts.text, ha_str_find(parts.text, ";"));
        if (parts.is_row) {
            struct ha_draft_item row = {
                .kind = HA_ITEM_ROW, .has_address = true, .value = parts.address};
            row.text = ha_trim_end(ha_before(parts.text, ";"));
            ha_add_item(builder, &row);
            add_costs(reader, region, &parts);
            has_row = true;
        }
        if (has_row && comment.size && (parts.is_row || comment.size == parts.text.size))
            ha_read_hotspot_comment(builder, comment);
        else if (!parts.is_row && has_row && parts.text.size && !strchr("[#", ha_first(parts.text)))
            ha_add_text(builder, HA_ITEM_STRAY, line);
    }
}

static void read_summary(struct reader *reader, const struct region *region)
{
    struct ha_builder *builder = reader->builder;
    struct ha_listing *listing = builder->listing;
    struct jmh_line parts = split_line(ha_skip_space(builder->lines->items[region->first_line]));
    builder->draft.symbol.problem = "perfasm prints no region of it";
    for (unsigned i = 0; i < HA_MIN(parts.percent_count, HA_MAX(region->event_count, 2)); i++) {
        struct ha_listed_cost cost = {.symbol = (uint32_t)listing->image->symbols.count,
                                      .event = event_of(reader, region, i),
                                      .cost = {1, parts.percents[i]}};
        ha_builder_got(builder, ha_vec_push(&listing->costs, cost));
    }
}

static void read_profile(struct ha_builder *builder)
{
    struct reader reader = {.builder = builder};
    find_regions(&reader);
    ha_vec_sort(&reader.regions, compare_regions);
    ha_vec_each (region, &reader.regions) {
        if (region == reader.regions.items || region->method != region[-1].method)
            begin_method(&reader, region);
        (region->is_summary ? read_summary : read_region)(&reader, region);
    }
    ha_vec_free(&reader.regions);
    ha_map_deinit(&reader.method_of_title);
}

const struct ha_dialect ha_dialect_jmh = {
    "perfasm", claims, read_profile, {.of_jit = true}, .quotes_others = true};
