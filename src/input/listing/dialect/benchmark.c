/* BenchmarkDotNet's disassembly report, and hotasm's Markdown, which has the same form. */
#include "input/listing/comment.h"
#include "input/listing/dialect/readers.h"
#include "input/listing/rows/style.h"

static const char footer[] = "; Total bytes of code ";

struct reader {
    struct ha_builder *builder;
    const char *job;
    const char *reason; /* of the methods that are being named, or NULL */
    ha_str title;
    struct ha_own_block own;
};

/* "M00_L03" */
static bool starts_with_label(ha_str text)
{
    uint64_t number;
    return ha_str_skip(&text, "M") && ha_str_number(&text, 10, &number) &&
           ha_str_skip(&text, "_L") && ha_is_digit(ha_first(text));
}

static bool is_runtime(ha_str line)
{
    return ha_starts_with_one_of(line, ".NET Mono") &&
           (ha_str_has(line, "RyuJIT") || ha_str_has(line, "LegacyJIT"));
}

static bool claims(ha_str line)
{
    return starts_with_label(line) ||
           (ha_cut_phrase(&line, "; Code for ") && ha_str_has(line, " syntax, from ")) ||
           (ha_cut_phrase(&line, "## ") && is_runtime(line));
}

/* JitDisasm has the same footer. */
static bool suspects(ha_str line)
{
    return ha_cut_phrase(&line, footer);
}

static void end_method(struct reader *reader)
{
    reader->builder->draft.symbol.job = reader->job;
    ha_end_function(reader->builder);
}

static void read_heading(struct reader *reader, ha_str job)
{
    end_method(reader);
    reader->reason = NULL;
    reader->job = ha_keep(reader->builder, job);
    reader->builder->stated_arch = is_runtime(job) ? ha_arch_mentioned(job) : HA_ARCH_UNKNOWN;
}

static void read_comment(struct reader *reader, ha_str comment)
{
    struct ha_builder *builder = reader->builder;
    if (builder->after_fence || !builder->draft.symbol.name) {
        end_method(reader);
        ha_begin_function(builder, comment);
        builder->draft.from_start = true;
        reader->title = comment;
        reader->reason = NULL;
        reader->own.column_count = 0;
        return;
    }
    bool was_ours = reader->own.is_ours;
    if (ha_read_own_comment(builder, &reader->own, comment) || was_ours) {
        if (ha_str_starts(comment, "Code for "))
            ha_split_own_title(builder, reader->title);
    } else if (ha_skip_any(comment, "^ \t").size) {
        ha_add_text(builder, HA_ITEM_SOURCE, comment);
    }
}

/* Under its reason, a method has a line to itself: its signature, or its name as a code span. */
static bool read_problem(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    line = ha_without_sentence(line);
    bool is_span = ha_cut_phrase(&line, "- `");
    if (is_span) {
        line = ha_skip_any(line, "`");
        while (ha_cut_suffix(&line, "`")) {
        }
    } else if (ha_last(line) != ')' ||
               ha_str_find(line, " ") < HA_MIN(ha_str_find(line, "("), ha_str_find(line, "["))) {
        reader->reason = NULL;
        return false;
    }
    end_method(reader);
    ha_begin_function(builder, line);
    if (is_span)
        ha_split_own_title(builder, ha_str_trim(line));
    builder->draft.symbol.problem = reader->reason;
    builder->draft.symbol.placeholder = true;
    end_method(reader);
    return true;
}

static void read_row(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    struct ha_draft_item row = {.kind = builder->indentation >= 7 ? HA_ITEM_LIKELY_ROW
                                                                  : HA_ITEM_ROW_OR_PROSE};
    ha_str rest = line;
    if (reader->own.is_ours) {
        ha_read_own_row(builder, &reader->own, line);
        return;
    }
    if (ha_cut_hex(&rest, &row.value) && line.size - rest.size >= 7 &&
        ha_is_space(ha_first(rest))) {
        row.has_address = true;
        line = ha_skip_space(rest);
    }
    row.text = line;
    if (builder->draft.symbol.name || row.has_address)
        ha_add_item(builder, &row);
    else
        ha_add_loose_line(builder, line);
}

static void read_line(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    struct ha_draft *draft = &builder->draft;
    if (ha_cut_phrase(&line, footer)) {
        draft->symbol.has_size = ha_str_number(&line, 10, &draft->symbol.size);
        draft->closed = true;
        end_method(reader);
    } else if (ha_str_skip(&line, ";")) {
        read_comment(reader, ha_skip_space(line));
    } else if (starts_with_label(line) && ha_last(line) == ':') {
        ha_add_label(builder, ha_str_cut(&line, ':'));
    } else if (ha_cut_phrase(&line, "## ") || is_runtime(line)) {
        read_heading(reader, line);
    } else if (ha_str_ends(line, "**") && ha_str_skip(&line, "**") && ha_cut_suffix(&line, "**")) {
        end_method(reader);
        reader->reason = ha_keep(builder, line);
    } else if (!reader->reason || !read_problem(reader, line)) {
        if (builder->after_fence && reader->own.is_ours)
            end_method(reader);
        read_row(reader, line);
    }
}

static void read_report(struct ha_builder *builder)
{
    struct reader reader = {.builder = builder};
    for (ha_str line; ha_next_line(builder, &line);) {
        read_line(&reader, line);
        builder->draft.symbol.job = reader.job; /* a fence may end the method */
    }
    end_method(&reader);
}

const struct ha_dialect ha_dialect_benchmark = {
    "benchmarkdotnet",
    claims,
    read_report,
    {.bare_hex = true, .keeps_labels = true, .comments_name = true, .of_jit = true},
    suspects};
