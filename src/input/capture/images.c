/* A capture's images: their symbols, and the answers that the binaries and processes once gave. */
#include "base/limits.h"
#include "input/capture/reader.h"
#include "runtime/runtimes.h"

/* The source of all the capture's images. A symbol's `section` is its function's id. */
struct kept_source {
    const struct ha_position_record *positions;
    const struct ha_text_record *warnings;
    const struct ha_source *lines;
    size_t position_count, warning_count;
};

static ha_error *recall_source(const struct ha_view *view, uint64_t address, struct ha_arena *arena,
                               struct ha_warnings *warnings, struct ha_source *source)
{
    const struct kept_source *kept = view->self;
    if (!view->symbol)
        return NULL;
    uint32_t id = view->symbol->section;
    size_t at = HA_FIRST_WHERE(i, kept->warning_count, kept->warnings[i].function >= id);
    for (; warnings && at < kept->warning_count && kept->warnings[at].function == id; at++)
        ha_warn(warnings, "%s", kept->warnings[at].text);
    const struct ha_position_record *positions = kept->positions;
    size_t after = HA_FIRST_WHERE(
        i, kept->position_count,
        positions[i].function > id ||
            (positions[i].function == id && ha_symbol_offset(view->symbol, positions[i].address) >
                                                ha_symbol_offset(view->symbol, address)));
    if (after && positions[after - 1].function == id && positions[after - 1].line != HA_NONE)
        *source = kept->lines[positions[after - 1].line];
    return NULL;
}

static void *keep_table(struct ha_capture_reader *reader, enum ha_table_id id)
{
    const struct ha_records *records = &reader->tables.of[id];
    return ha_arena_copy(&reader->subject->arena, records->items, records->count,
                         ha_capture_table(id)->record_size);
}

/* A line's caller comes before it, so no chain is a circle. */
static struct ha_source *link_lines(struct ha_capture_reader *reader)
{
    const struct ha_line_record *records = reader->tables.of[HA_TABLE_LINES].items;
    size_t count = reader->tables.of[HA_TABLE_LINES].count;
    struct ha_source *lines = ha_arena_new(&reader->subject->arena, struct ha_source, count);
    for (size_t i = 0; lines && i < count; i++) {
        lines[i] = records[i].source;
        bool has_caller = records[i].caller < i &&
                          ha_source_depth(&lines[records[i].caller]) < HA_MAX_INLINE_DEPTH;
        lines[i].caller = has_caller ? &lines[records[i].caller] : NULL;
    }
    return lines;
}

static ha_error *make_view(struct ha_capture_reader *reader, struct ha_view *view)
{
    static const struct ha_view_ops ops = {.source = recall_source};
    struct kept_source *kept = ha_arena_new(&reader->subject->arena, struct kept_source, 1);
    NEED(kept && (kept->positions = keep_table(reader, HA_TABLE_POSITIONS)) &&
         (kept->warnings = keep_table(reader, HA_TABLE_SOURCE_WARNINGS)) &&
         (kept->lines = reader->lines = link_lines(reader)));
    kept->position_count = reader->tables.of[HA_TABLE_POSITIONS].count;
    kept->warning_count = reader->tables.of[HA_TABLE_SOURCE_WARNINGS].count;
    *view = (struct ha_view){&ops, kept};
    return NULL;
}

static ha_error *add_image(ha_subject *subject, const struct ha_image_record *record,
                           struct ha_view view)
{
    struct ha_image *image = malloc(sizeof *image);
    NEED(image);
    *image = (struct ha_image){
        .kind = record->kind,
        .arch = record->arch,
        .name = record->name,
        .path = record->path,
        .build_id = record->build_id,
        .features = record->features,
        .pid = record->pid,
        .big_endian = record->big_endian,
        .position_independent = record->position_independent,
        .relocatable = record->relocatable,
        .has_global_pointer = record->has_global_pointer,
        .global_pointer = record->global_pointer,
        .is_of_jit = record->is_of_jit,
        .has_data = record->has_data,
        .digest = record->digest,
        .view = view,
    };
    return ha_subject_add_image(subject, image);
}

static ha_error *add_symbol(struct ha_capture_reader *reader, uint32_t id,
                            const struct ha_function_record *record)
{
    struct ha_arena *arena = &reader->subject->arena;
    struct ha_read_function *read = &reader->functions[id];
    struct ha_symbol symbol = record->symbol;
    if (record->bytes.data && record->bytes.size != symbol.size)
        return ha_capture_damaged(HA_TABLE_FUNCTIONS, "code is not of the size that is stated");
    if (symbol.part_offset && symbol.part_offset >= symbol.size)
        return ha_capture_damaged(HA_TABLE_FUNCTIONS, "a cold part lies outside its function");
    if (record->placeholder && (record->bytes.data || record->is_listed))
        return ha_capture_damaged(HA_TABLE_FUNCTIONS, "a placeholder has code");
    symbol.section = id;
    symbol.has_address = record->has_address;
    symbol.has_size = record->has_size;
    symbol.positional = record->positional;
    symbol.filler = record->filler;
    symbol.placeholder = record->placeholder;
    symbol.bytes = (const uint8_t *)record->bytes.data;
    if (read->image->kind == HA_IMAGE_JIT || symbol.tier || symbol.signature)
        ha_find_runtime(&symbol);
    const struct ha_metrics *metrics = &record->metrics;
    if (metrics->has_prolog_size || metrics->has_instruction_count || metrics->has_perf_score)
        NEED(symbol.metrics = ha_arena_copy(arena, metrics, 1, sizeof *metrics));
    if (record->is_listed) {
        NEED(symbol.listed = read->listed = ha_arena_new(arena, struct ha_code, 1));
        *read->listed = (struct ha_code){record->listed_arch, record->listed_syntax};
    }
    NEED(ha_vec_push(&read->image->symbols, symbol));
    return NULL;
}

/* Symbols move while they are added, so the pointers to them are made afterwards. */
static ha_error *add_symbols(struct ha_capture_reader *reader, struct ha_image **images)
{
    size_t count = reader->tables.of[HA_TABLE_FUNCTIONS].count;
    const struct ha_function_record *records = reader->tables.of[HA_TABLE_FUNCTIONS].items;
    NEED(reader->functions = calloc(count + 1, sizeof *reader->functions));
    for (uint32_t id = 0; id < count; id++) {
        reader->functions[id].image = images[records[id].image];
        TRY(add_symbol(reader, id, &records[id]));
    }
    for (size_t i = 0; i < reader->tables.of[HA_TABLE_IMAGES].count; i++) {
        ha_vec_each (symbol, &images[i]->symbols)
            reader->functions[symbol->section].symbol = symbol;
        TRY(ha_image_index(images[i]));
    }
    return NULL;
}

static ha_error *add_aliases(struct ha_capture_reader *reader)
{
    size_t count = reader->tables.of[HA_TABLE_ALIASES].count;
    const char **next = ha_arena_new(&reader->subject->arena, const char *, 2 * count + 1);
    NEED(next);
    ha_vec_each (alias, HA_RECORDS(&reader->tables, ALIASES, ha_text_record)) {
        struct ha_symbol *symbol = reader->functions[alias->function].symbol;
        if (!symbol->aliases)
            symbol->aliases = ++next;
        *next++ = alias->text;
    }
    return NULL;
}

static ha_error *add_regions(struct ha_capture_reader *reader)
{
    size_t count = reader->tables.of[HA_TABLE_REGIONS].count;
    struct ha_region *next = ha_arena_new(&reader->subject->arena, struct ha_region, count);
    NEED(next);
    ha_vec_each (record, HA_RECORDS(&reader->tables, REGIONS, ha_region_record)) {
        struct ha_symbol *symbol = reader->functions[record->function].symbol;
        if (record->region.offset > symbol->size ||
            (symbol->region_count && record->region.offset < next[-1].offset))
            return ha_capture_damaged(HA_TABLE_REGIONS, "a region is out of place");
        if (symbol->region_count++ == 0)
            symbol->regions = next;
        *next++ = record->region;
    }
    return NULL;
}

static ha_error *facts_of(struct ha_capture_reader *reader, uint32_t id,
                          const struct ha_referent *referent, struct ha_facts **facts)
{
    if (referent && !ha_referent_is_whole(referent))
        return ha_capture_damaged(HA_TABLE_NAMES, "a name does not go with its kind");
    NEED(*facts = ha_image_facts(reader->functions[id].image, reader->functions[id].symbol));
    return NULL;
}

static ha_error *add_facts(struct ha_capture_reader *reader)
{
    struct ha_facts *facts;
    ha_vec_each (record, HA_RECORDS(&reader->tables, CONSTANTS, ha_constant_record)) {
        TRY(facts_of(reader, record->function, NULL, &facts));
        struct ha_fact_bytes fact = {record->address, record->bytes.size,
                                     (const uint8_t *)record->bytes.data};
        TRY(ha_facts_add_bytes(facts, fact));
    }
    ha_vec_each (record, HA_RECORDS(&reader->tables, NAMES, ha_name_record)) {
        TRY(facts_of(reader, record->function, &record->fact.referent, &facts));
        TRY(ha_facts_add_name(facts, record->fact));
    }
    ha_vec_each (record, HA_RECORDS(&reader->tables, SITES, ha_site_record)) {
        TRY(facts_of(reader, record->function, &record->fact.reference.to, &facts));
        TRY(ha_facts_add_site(facts, record->fact));
    }
    return NULL;
}

ha_error *ha_capture_read_images(struct ha_capture_reader *reader)
{
    ha_subject *subject = reader->subject;
    size_t first = subject->images.count;
    struct ha_view view;
    TRY(make_view(reader, &view));
    NEED(ha_vec_reserve(&subject->images, first + 1));
    ha_vec_each (record, HA_RECORDS(&reader->tables, IMAGES, ha_image_record))
        TRY(add_image(subject, record, view));
    struct ha_image **images = subject->images.items + first;
    ha_vec_each (record, HA_RECORDS(&reader->tables, SEGMENTS, ha_segment_record))
        NEED(ha_vec_push(&images[record->image]->segments, record->segment));
    TRY(ha_capture_read_data(reader, images));
    TRY(add_symbols(reader, images));
    TRY(add_aliases(reader));
    TRY(add_regions(reader));
    return add_facts(reader);
}
