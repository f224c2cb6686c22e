/* What Mono prints for MONO_VERBOSE_METHOD or -v -v: a log, then objdump's or otool's text. */
#include "base/brackets.h"
#include "input/listing/dialect/readers.h"

static const char not_on_windows[] = " is not recognized as an internal or external command";

struct reader {
    struct ha_builder *builder;
    HA_VEC(ha_str)
    assigned; /* the allocator's lines for the next method, each block's last first */
    size_t block_start;
    uint64_t awaited;        /* the number of the line that the allocator is working on, or 0 */
    HA_VEC(ha_str) fallback; /* its lines for the open method, in order */
    struct ha_buffer missing_tools;
    bool has_code;
};

static bool cut_emitted(ha_str *line)
{
    return ha_str_starts(*line, "Method ") && ha_str_has(*line, " emitted at ") &&
           ha_cut_phrase(line, "Method ");
}

static bool claims(ha_str line)
{
    return cut_emitted(&line) || ha_cut_phrase(&line, "LOCAL REGALLOC") ||
           ha_cut_phrase(&line, "converting method ") || ha_cut_phrase(&line, "CFA: [") ||
           (ha_cut_phrase(&line, "Basic block ") && ha_str_has(line, " starting at offset "));
}

/* The allocator goes through a block backwards. */
static void end_block(struct reader *reader)
{
    ha_str *lines = reader->assigned.items;
    for (size_t low = reader->block_start, high = reader->assigned.count; low + 1 < high; low++) {
        ha_str swapped = lines[--high];
        lines[high] = lines[low];
        lines[low] = swapped;
    }
    reader->block_start = reader->assigned.count;
    reader->awaited = 0;
}

/* "processing: 16 ..." is followed by line 16 again, with its registers assigned. */
static void read_allocation(struct reader *reader, ha_str line)
{
    uint64_t number;
    if (ha_cut_phrase(&line, "LOCAL REGALLOC")) {
        end_block(reader);
    } else if (ha_cut_phrase(&line, "processing:")) {
        ha_str_number(&line, 10, &reader->awaited);
    } else if (reader->awaited && ha_str_number(&line, 10, &number) && number == reader->awaited) {
        reader->awaited = 0;
        line = ha_skip_space(line);
        if (line.size && !ha_str_starts(line, "il_seq_point"))
            ha_builder_got(reader->builder, ha_vec_push(&reader->assigned, line));
    }
}

static void take_assigned(struct reader *reader)
{
    end_block(reader);
    ha_vec_each (assigned, &reader->assigned)
        ha_builder_got(reader->builder, ha_vec_push(&reader->fallback, *assigned));
    reader->assigned.count = reader->block_start = 0;
}

static void end_method(struct reader *reader)
{
    struct ha_builder *builder = reader->builder;
    struct ha_draft *draft = &builder->draft;
    if (!draft->row_items) {
        draft->from_start = false;
        ha_vec_each (line, &reader->fallback)
            ha_add_text(builder, HA_ITEM_VERBATIM_ROW, *line);
    }
    reader->fallback.count = 0;
    if (!draft->row_items)
        draft->symbol.problem = "Mono printed no instructions for it";
    const struct ha_symbol *symbol = ha_end_function(builder);
    reader->has_code |= symbol && symbol->listed;
}

/* "Type<int, long>:Name (int)" of "(wrapper alloc) void Type<int, long>:Name (int)". */
static ha_str without_result(ha_str signature)
{
    for (;;) {
        size_t stop = ha_find_outside_brackets(signature, " :");
        if (stop == signature.size || signature.data[stop] == ':')
            return signature;
        signature = ha_str_from(signature, stop + 1);
    }
}

/* "void Type:Name (int) emitted at A to B (code length N) [assembly]" */
static void begin_method(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    struct ha_symbol *symbol = &builder->draft.symbol;
    ha_str signature = ha_before(line, " emitted at "), rest = ha_after(line, " emitted at ");
    end_method(reader);
    ha_begin_function(builder, without_result(signature));
    symbol->signature = ha_keep(builder, signature);
    symbol->has_size = ha_number_after(rest, "(code length", &symbol->size);
    ha_str assembly = ha_after(rest, ") [");
    if (assembly.size)
        symbol->object = ha_keep(builder, ha_before(assembly, "]"));
    rest = ha_skip_space(rest);
    builder->draft.loaded_at_known = ha_cut_hex(&rest, &builder->draft.loaded_at);
    builder->draft.from_start = builder->draft.trims_nops = true;
    take_assigned(reader);
}

/* "'as' is not recognized as...", "sh: 1: as: not found" or "sh: objdump: command not found" */
static void note_missing_tool(struct reader *reader, ha_str line)
{
    ha_str tool = ha_before(line, not_on_windows);
    if (tool.size == line.size) {
        if (!ha_cut_suffix(&tool, ": not found") && !ha_cut_suffix(&tool, ": command not found"))
            return;
        tool = ha_str_has(tool, ": ") ? ha_str_from(tool, ha_str_find_last(tool, ": ") + 2) : tool;
    }
    tool = ha_before(ha_skip_any(tool, "'"), "'");
    struct ha_buffer *list = &reader->missing_tools;
    struct ha_buffer *quoted = &reader->builder->scratch;
    quoted->size = 0;
    ha_putf(quoted, "'%.*s'", HA_STR_ARGS(tool));
    if (list->size < 256 && !ha_str_has(ha_buffer_str(list), ha_buffer_text(quoted)))
        ha_putf(list, "%s%s", list->size ? " and " : "", ha_buffer_text(quoted));
}

static void report_trouble(struct reader *reader)
{
    struct ha_builder *builder = reader->builder;
    ha_error *error = NULL;
    if (reader->missing_tools.size)
        error = ha_fail("Mono could not disassemble its code, because required tools are missing: "
                        "%s; install them (binutils) and run it again",
                        ha_buffer_text(&reader->missing_tools));
    else if (!reader->has_code)
        error = ha_fail("found no assembly instructions in Mono's output; run Mono with "
                        "MONO_VERBOSE_METHOD=NAME, and with as and objdump installed");
    if (error && reader->has_code)
        error = ha_warn_instead(builder->warnings,
                                ha_error_prefix(error, "%s", builder->listing->image->path));
    ha_builder_fail(builder, error);
}

static void read_log(struct ha_builder *builder)
{
    struct reader reader = {.builder = builder};
    for (ha_str line, name; ha_next_line(builder, &line);) {
        uint64_t address;
        if (cut_emitted(&line))
            begin_method(&reader, line);
        else if (ha_cut_phrase(&line, "converting "))
            end_method(&reader);
        else if (ha_split_symbol_line(line, &address, &name))
            builder->draft.own_symbol = name;
        else if (builder->draft.symbol.name && ha_read_dump_row(builder, line))
            continue;
        else if (!ha_read_file_format(builder, line, &name))
            read_allocation(&reader, line);
        if (builder->draft.row_items)
            ha_add_text(builder, HA_ITEM_STRAY, line);
        note_missing_tool(&reader, line);
    }
    end_method(&reader);
    take_assigned(&reader); /* an excerpt may end before its method is named */
    end_method(&reader);
    report_trouble(&reader);
    ha_vec_free(&reader.assigned);
    ha_vec_free(&reader.fallback);
    ha_buffer_deinit(&reader.missing_tools);
}

const struct ha_dialect ha_dialect_mono = {
    "mono",
    claims,
    read_log,
    {.bare_hex_targets = true, .of_jit = true, .final_bytes = true},
    .quotes_others = true};
