#include "input/capture/schema.h"

#include "base/limits.h"

/* Each of these describes a field of RECORD. */
#define COLUMN(column, kind, field, ...)                                             \
    {                                                                                \
        .name = column, .type = HA_COLUMN_##kind, .offset = offsetof(RECORD, field), \
        .size = sizeof(((RECORD *)0)->field), __VA_ARGS__                            \
    }
#define NUMBER(column, field) COLUMN(column, NUMBER, field)
#define UP_TO(column, field, largest) COLUMN(column, NUMBER, field, .most = (largest))
#define FLAG(column, field) UP_TO(column, field, 1)
#define IF_KNOWN(known) .optional = true, .known_at = offsetof(RECORD, known)
#define MAYBE_NUMBER(column, field, known) COLUMN(column, NUMBER, field, IF_KNOWN(known))
#define INDEX(column, field, to) COLUMN(column, INDEX, field, .table = HA_TABLE_##to)
#define MAYBE_INDEX(column, field, to) \
    COLUMN(column, INDEX, field, .table = HA_TABLE_##to, .optional = true)
#define OWNER(field, to) COLUMN(#field, INDEX, field, .table = HA_TABLE_##to, .grouped = true)
#define ARCH(column, field) COLUMN(column, ARCH, field, .optional = true)
#define TEXT(column, field) COLUMN(column, TEXT, field, .most = HA_MAX_FUNCTION_BYTES)
#define MAYBE_TEXT(column, field) \
    COLUMN(column, TEXT, field, .most = HA_MAX_FUNCTION_BYTES, .optional = true)
#define COST(field) NUMBER("samples", field.samples), NUMBER("period", field.period)
#define REFERENT(field)                                                                    \
    UP_TO("kind", field.kind, HA_REFERENT_KIND_COUNT - 1), MAYBE_TEXT("name", field.name), \
        NUMBER("name_offset", field.offset), FLAG("positional", field.positional)
#define REFERENCE(field)                   \
    UP_TO("use", field.use, HA_USE_VALUE), \
        MAYBE_NUMBER("refers_to", field.address, field.has_address), REFERENT(field.to)

#define ORIGIN(field)                                                                   \
    COLUMN("thread", INDEX, field.thread, .table = HA_TABLE_THREADS, .optional = true,  \
           .since = 2),                                                                 \
        COLUMN("phase", INDEX, field.phase, .table = HA_TABLE_PHASES, .optional = true, \
               .since = 2)
#define OF_RUN COLUMN("run", INDEX, run, .table = HA_TABLE_RUNS, .grouped = true)

#define RECORD struct ha_subject_record
static const struct ha_table_column subject[] = {ARCH("arch", arch)};
#undef RECORD

#define RECORD struct ha_text_record
static const struct ha_table_column warnings[] = {TEXT("message", text)};
static const struct ha_table_column benchmarks[] = {TEXT("name", text)};
static const struct ha_table_column aliases[] = {OWNER(function, FUNCTIONS), TEXT("name", text)};
static const struct ha_table_column source_warnings[] = {OWNER(function, FUNCTIONS),
                                                         TEXT("message", text)};
#undef RECORD

#define RECORD struct ha_event
static const struct ha_table_column events[] = {
    TEXT("name", name),
    COST(total),
    MAYBE_NUMBER("lost", lost, has_lost),
    NUMBER("frequency", frequency),
    FLAG("is_time", is_time),
    FLAG("has_period", has_period),
    UP_TO("precision", precision, HA_PERCENT_OF_TOTAL),
};
#undef RECORD

#define RECORD struct ha_run
static const struct ha_table_column runs[] = {
    MAYBE_TEXT("name", name),
    MAYBE_TEXT("command", command),
    MAYBE_TEXT("sampler", sampler),
    NUMBER("duration", duration),
    COLUMN("cpu_time", NUMBER, cpu_time, .since = 2),
    COLUMN("whole", NUMBER, is_whole, .most = 1, .since = 2),
    COLUMN("status", NUMBER, status, .since = 2),
    COLUMN("harness", TEXT, harness, .most = HA_MAX_NAME_BYTES, .optional = true, .since = 2),
    COLUMN("series", NUMBER, series, .since = 2),
    COLUMN("round", NUMBER, round, .since = 2),
    COLUMN("open_ended", NUMBER, is_open_ended, .most = 1, .since = 2),
    COLUMN("instructions", NUMBER, instructions, .since = 2),
    COLUMN("counts_differ", NUMBER, counts_differ, .most = 1, .since = 2),
    COLUMN("count_kinds", NUMBER, count_kinds, .most = 2 * HA_HAS_CYCLES - 1, .since = 2),
};
#undef RECORD

#define RECORD struct ha_scale
static const struct ha_table_column scales[] = {
    OF_RUN,
    INDEX("event", event, EVENTS),
    COLUMN("events", REAL, events),
    COLUMN("seconds", REAL, seconds),
};
#undef RECORD

#define RECORD struct ha_thread
static const struct ha_table_column threads[] = {TEXT("name", name), NUMBER("tid", tid)};
#undef RECORD

#define RECORD struct ha_score
static const struct ha_table_column scores[] = {
    OF_RUN,
    INDEX("benchmark", benchmark, BENCHMARKS),
    COLUMN("seconds", REAL, seconds),
};
#undef RECORD

#define RECORD struct ha_phase
static const struct ha_table_column phases[] = {
    OF_RUN,
    INDEX("benchmark", benchmark, BENCHMARKS),
    FLAG("measured", is_measured),
    NUMBER("begins", begin),
    NUMBER("ends", end),
};
#undef RECORD

#define RECORD struct ha_image_record
static const struct ha_table_column images[] = {
    UP_TO("kind", kind, HA_IMAGE_MISSING),
    TEXT("name", name),
    MAYBE_TEXT("path", path),
    MAYBE_TEXT("build_id", build_id),
    ARCH("arch", arch),
    MAYBE_TEXT("features", features),
    NUMBER("pid", pid),
    FLAG("big_endian", big_endian),
    FLAG("position_independent", position_independent),
    FLAG("relocatable", relocatable),
    MAYBE_NUMBER("global_pointer", global_pointer, has_global_pointer),
    COLUMN("of_jit", NUMBER, is_of_jit, .most = 1, .since = 2),
    COLUMN("has_data", NUMBER, has_data, .most = 1, .since = 2),
    COLUMN("digest", NUMBER, digest, .since = 2),
};
#undef RECORD

#define RECORD struct ha_data_record
static const struct ha_table_column data[] = {
    INDEX("image", image, IMAGES),
    NUMBER("address", data.address),
    NUMBER("size", data.size),
    UP_TO("bounds", data.bounds, HA_DATA_ANCHOR),
    FLAG("constant", data.is_constant),
    NUMBER("section_start", data.section_start),
    NUMBER("section_end", data.section_end),
    COLUMN("bytes", BYTES, bytes, .optional = true),
};
#undef RECORD

#define RECORD struct ha_link_record
static const struct ha_table_column links[] = {
    OWNER(data, DATA),  NUMBER("offset", link.offset),  UP_TO("size", link.size, 8),
    REFERENCE(link.to), NUMBER("datum", link.to.datum), NUMBER("depth", link.depth),
};
#undef RECORD

#define RECORD struct ha_segment_record
static const struct ha_table_column segments[] = {
    OWNER(image, IMAGES),
    NUMBER("file_offset", segment.file_offset),
    NUMBER("address", segment.address),
    NUMBER("size", segment.size),
    FLAG("executable", segment.executable),
};
#undef RECORD

#define RECORD struct ha_function_record
static const struct ha_table_column functions[] = {
    INDEX("image", image, IMAGES),
    TEXT("title", title),
    TEXT("name", symbol.name),
    MAYBE_TEXT("signature", symbol.signature),
    MAYBE_TEXT("tier", symbol.tier),
    MAYBE_TEXT("job", symbol.job),
    MAYBE_TEXT("object", symbol.object),
    MAYBE_TEXT("problem", symbol.problem),
    ARCH("arch", symbol.arch),
    NUMBER("address", symbol.address),
    NUMBER("size", symbol.size),
    FLAG("has_address", has_address),
    FLAG("has_size", has_size),
    NUMBER("born", symbol.born),
    FLAG("positional", positional),
    FLAG("filler", filler),
    FLAG("placeholder", placeholder),
    FLAG("extra", is_extra),
    MAYBE_NUMBER("calls", calls, has_calls),
    MAYBE_NUMBER("prolog_size", metrics.prolog_size, metrics.has_prolog_size),
    MAYBE_NUMBER("instruction_count", metrics.instruction_count, metrics.has_instruction_count),
    COLUMN("perf_score", REAL, metrics.perf_score, IF_KNOWN(metrics.has_perf_score)),
    COLUMN("listing_syntax", NUMBER, listed_syntax, .most = HA_SYNTAX_GO, IF_KNOWN(is_listed)),
    ARCH("listing_arch", listed_arch),
    FLAG("hits_by_row", hits_by_row),
    COLUMN("code", BYTES, bytes, .optional = true),
    COLUMN("part_offset", NUMBER, symbol.part_offset, .since = 2),
    COLUMN("part_address", NUMBER, symbol.part_address, .since = 2),
    COLUMN("variant", TEXT, symbol.variant, .most = HA_MAX_NAME_BYTES, .optional = true,
           .since = 2),
};
#undef RECORD

#define RECORD struct ha_region_record
static const struct ha_table_column regions[] = {
    OWNER(function, FUNCTIONS),
    NUMBER("offset", region.offset),
    ARCH("arch", region.arch),
};
#undef RECORD

#define RECORD struct ha_hit_record
static const struct ha_table_column hits[] = {
    INDEX("function", function, FUNCTIONS),
    NUMBER("offset", hit.offset),
    INDEX("event", hit.event, EVENTS),
    INDEX("run", hit.run, RUNS),
    COST(hit.cost),
    ORIGIN(hit.origin),
};
#undef RECORD

#define RECORD struct ha_count_record
static const struct ha_table_column counts[] = {
    INDEX("function", function, FUNCTIONS),          NUMBER("offset", place.offset),
    NUMBER("executions", place.counts.executions),   NUMBER("taken", place.counts.taken),
    NUMBER("mispredicts", place.counts.mispredicts), NUMBER("misses", place.counts.misses),
    NUMBER("far_misses", place.counts.far_misses),   NUMBER("size", place.reach),
    NUMBER("cycles", place.counts.cycles),
};
#undef RECORD

#define RECORD struct ha_call_record
static const struct ha_table_column calls[] = {
    INDEX("function", function, FUNCTIONS), NUMBER("offset", offset), NUMBER("size", size),
    INDEX("callee", callee, FUNCTIONS),     NUMBER("count", count),
};
#undef RECORD

#define RECORD struct ha_frame
static const struct ha_table_column frames[] = {
    MAYBE_INDEX("parent", parent, FRAMES),
    INDEX("function", function, FUNCTIONS),
    NUMBER("offset", offset),
};
#undef RECORD

#define RECORD struct ha_stack
static const struct ha_table_column stacks[] = {
    INDEX("frame", frame, FRAMES),
    INDEX("event", event, EVENTS),
    INDEX("run", run, RUNS),
    COST(cost),
    ORIGIN(origin),
};
#undef RECORD

#define RECORD struct ha_constant_record
static const struct ha_table_column constants[] = {
    INDEX("function", function, FUNCTIONS),
    NUMBER("address", address),
    COLUMN("bytes", BYTES, bytes),
};
#undef RECORD

#define RECORD struct ha_name_record
static const struct ha_table_column names[] = {
    INDEX("function", function, FUNCTIONS),
    NUMBER("address", fact.address),
    UP_TO("use", fact.use, HA_USE_THREAD_PAIR),
    REFERENT(fact.referent),
};
#undef RECORD

#define RECORD struct ha_site_record
static const struct ha_table_column sites[] = {
    INDEX("function", function, FUNCTIONS),
    NUMBER("address", fact.address),
    REFERENCE(fact.reference),
};
#undef RECORD

#define RECORD struct ha_line_record
static const struct ha_table_column lines[] = {
    MAYBE_TEXT("file", source.file),
    NUMBER("line", source.line),
    MAYBE_TEXT("text", source.text),
    MAYBE_TEXT("inlined", source.inlined),
    COLUMN("caller", INDEX, caller, .table = HA_TABLE_LINES, .optional = true, .since = 2),
};
#undef RECORD

#define RECORD struct ha_position_record
static const struct ha_table_column positions[] = {
    OWNER(function, FUNCTIONS),
    NUMBER("address", address),
    MAYBE_INDEX("line", line, LINES),
};
#undef RECORD

#define RECORD struct ha_row_record
static const struct ha_table_column rows[] = {
    OWNER(function, FUNCTIONS),
    MAYBE_NUMBER("address", row.address, has_address),
    MAYBE_NUMBER("offset", row.offset, has_offset),
    NUMBER("size", row.size),
    COLUMN("bytes", BYTES, bytes, .optional = true),
    MAYBE_TEXT("prefix", row.prefix),
    TEXT("mnemonic", row.mnemonic),
    MAYBE_TEXT("note", row.note),
    MAYBE_INDEX("line", line, LINES),
    ARCH("arch", row.arch),
    UP_TO("flow", row.flow, HA_FLOW_STOP),
    MAYBE_NUMBER("target", row.target, has_target),
    FLAG("indirect", indirect),
    FLAG("padding", padding),
    FLAG("undecoded", undecoded),
    FLAG("labelled", labelled),
    FLAG("address_part", address_part),
    REFERENCE(row.reference),
    COLUMN("datum", NUMBER, row.reference.datum, .since = 2),
    COLUMN("partial_table", NUMBER, to_partial_table, .most = 1, .since = 2),
    COLUMN("after_unread", NUMBER, after_unread, .most = 1, .since = 2),
};
#undef RECORD

#define RECORD struct ha_token_record
static const struct ha_table_column tokens[] = {
    OWNER(row, ROWS),
    UP_TO("kind", token.kind, HA_TOKEN_LABEL),
    COLUMN("text", SLICE, text, .most = HA_MAX_FUNCTION_BYTES),
    NUMBER("value", token.value),
    NUMBER("operand", token.operand),
    FLAG("in_memory", token.in_memory),
};
#undef RECORD

#define RECORD struct ha_case_record
static const struct ha_table_column cases[] = {
    OWNER(function, FUNCTIONS),
    NUMBER("from_row", way.from),
    NUMBER("to_row", way.to),
};
#undef RECORD

#define TABLE(columns, record, ...)                                              \
    {                                                                            \
#columns, sizeof(struct record), columns, HA_COUNT(columns), __VA_ARGS__ \
    }

const struct ha_table *ha_capture_table(enum ha_table_id id)
{
    static const struct ha_table tables[HA_TABLE_COUNT] = {
        [HA_TABLE_SUBJECT] = TABLE(subject, ha_subject_record),
        [HA_TABLE_WARNINGS] = TABLE(warnings, ha_text_record),
        [HA_TABLE_EVENTS] = TABLE(events, ha_event, .has_id = true),
        [HA_TABLE_RUNS] = TABLE(runs, ha_run, .has_id = true),
        [HA_TABLE_SCALES] = TABLE(scales, ha_scale, .since = 2),
        [HA_TABLE_THREADS] = TABLE(threads, ha_thread, .has_id = true, .since = 2),
        [HA_TABLE_BENCHMARKS] = TABLE(benchmarks, ha_text_record, .has_id = true, .since = 2),
        [HA_TABLE_SCORES] = TABLE(scores, ha_score, .since = 2),
        [HA_TABLE_PHASES] = TABLE(phases, ha_phase, .has_id = true, .since = 2),
        [HA_TABLE_IMAGES] = TABLE(images, ha_image_record, .has_id = true),
        [HA_TABLE_SEGMENTS] = TABLE(segments, ha_segment_record),
        [HA_TABLE_DATA] = TABLE(data, ha_data_record, .has_id = true, .since = 2),
        [HA_TABLE_LINKS] = TABLE(links, ha_link_record, .since = 2),
        [HA_TABLE_FUNCTIONS] = TABLE(functions, ha_function_record, .has_id = true),
        [HA_TABLE_ALIASES] = TABLE(aliases, ha_text_record),
        [HA_TABLE_REGIONS] = TABLE(regions, ha_region_record),
        [HA_TABLE_HITS] = TABLE(hits, ha_hit_record),
        [HA_TABLE_COUNTS] = TABLE(counts, ha_count_record, .since = 2),
        [HA_TABLE_CALLS] = TABLE(calls, ha_call_record),
        [HA_TABLE_FRAMES] = TABLE(frames, ha_frame, .has_id = true),
        [HA_TABLE_STACKS] = TABLE(stacks, ha_stack),
        [HA_TABLE_CONSTANTS] = TABLE(constants, ha_constant_record),
        [HA_TABLE_NAMES] = TABLE(names, ha_name_record),
        [HA_TABLE_SITES] = TABLE(sites, ha_site_record),
        [HA_TABLE_LINES] = TABLE(lines, ha_line_record, .has_id = true),
        [HA_TABLE_POSITIONS] = TABLE(positions, ha_position_record),
        [HA_TABLE_SOURCE_WARNINGS] = TABLE(source_warnings, ha_text_record),
        [HA_TABLE_ROWS] = TABLE(rows, ha_row_record, .has_id = true),
        [HA_TABLE_TOKENS] = TABLE(tokens, ha_token_record),
        [HA_TABLE_CASES] = TABLE(cases, ha_case_record),
    };
    return &tables[id];
}
