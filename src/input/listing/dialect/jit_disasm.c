/*
 * What .NET's JIT prints for DOTNET_JitDisasm and DOTNET_JitDump, and what .dasm files, Disasmo and
 * Compiler Explorer make of that.
 */
#include "input/listing/comment.h"
#include "input/listing/dialect/readers.h"
#include "input/listing/rows/style.h"

static const char header[] = "; Assembly listing for method ";
static const char footer[] = "; Total bytes of code";

struct reader {
    struct ha_builder *builder;
    struct ha_datum *datum; /* that a line of data without a label adds to */
    bool lacks_footer;      /* the open method does, so prose ends it */
    bool in_dump;           /* only numbered rows, labels and data count */
    bool in_phases;         /* of a dump, before or after its final code */
    size_t open_methods;    /* whose header was seen, and no footer */
    size_t first_mixed;     /* the first symbol since all methods were last closed */
    size_t overlap_line;    /* where the last header came before a footer that was due */
};

/* "G_M123_IG02" */
static bool is_group(ha_str name)
{
    uint64_t number;
    return ha_str_skip(&name, "G_M") && ha_str_number(&name, 10, &number) &&
           ha_str_starts(name, "_IG");
}

static bool cut_header(ha_str *line)
{
    return ha_cut_phrase(line, header) ||
           (ha_str_has(*line, ":") && ha_str_has(*line, "(") && ha_cut_phrase(line, "; Method "));
}

/* Compiler Explorer's "Type:Method(int):int (FullOpts):" */
static bool is_title(ha_str line)
{
    ha_str type = ha_before(line, ":"), method = ha_before(ha_after(line, ":"), "(");
    return ha_last(line) == ':' && (ha_is_letter(ha_first(line)) || strchr("<_", ha_first(line))) &&
           !ha_str_has(type, " ") && !ha_str_has(type, "(") && ha_str_has(line, "(") &&
           method.size && !ha_str_has(method, ":") && !ha_str_has(method, " ");
}

static bool begins(ha_str line)
{
    return ha_cut_phrase(&line, header);
}

static bool claims(ha_str line)
{
    ha_str title = line;
    if (cut_header(&title) || is_title(line) || ha_str_starts(line, "; Total bytes of code:") ||
        ha_str_starts(line, "****** START compiling "))
        return true;
    ha_str operand = ha_str_from(line, ha_str_find(line, "G_M"));
    return is_group(operand) || ha_str_has(line, "0xD1FFAB1E") || ha_str_has(line, "#0xd1ffab1e") ||
           ha_str_has(line, " gword ptr ") || ha_str_has(line, " bword ptr ") ||
           ha_str_has(line, "[(reloc") ||
           (ha_cut_phrase(&line, footer) && ha_str_has(line, "prolog size"));
}

/* "NAME (Tier1)"; the brackets of a signature have no space before them. */
static void set_name(struct ha_builder *builder, ha_str title)
{
    size_t open = ha_str_find_last(title, " (");
    if (open < title.size && ha_last(title) == ')') {
        builder->draft.symbol.tier =
            ha_keep(builder, ha_str_slice(title, open + 2, title.size - 1));
        title.size = open;
    }
    builder->draft.symbol.name = ha_keep(builder, title);
}

static void end_method(struct reader *reader)
{
    ha_end_function(reader->builder);
    ha_labels_deinit(&reader->builder->labels);
    reader->datum = NULL;
    reader->lacks_footer = false;
}

/* The program's own output may stand before a header, on the same line. */
static bool has_stuck_header(ha_str whole_line)
{
    return whole_line.size > sizeof header && !ha_is_space(whole_line.data[0]) &&
           whole_line.data[0] != ';' && !is_group(whole_line) && ha_str_has(whole_line, header);
}

static bool footer_comes_next(const struct ha_builder *builder)
{
    for (size_t i = builder->line_number; i < builder->lines->count; i++) {
        ha_str line = ha_skip_space(builder->lines->items[i]);
        if (ha_cut_phrase(&line, footer))
            return true;
        if (cut_header(&line) || has_stuck_header(builder->lines->items[i]))
            break;
    }
    return false;
}

static void read_header(struct reader *reader, ha_str title)
{
    struct ha_builder *builder = reader->builder;
    if (builder->draft.from_start && !builder->draft.row_items)
        builder->draft.symbol.problem = "the listing has only its header";
    end_method(reader);
    if (reader->open_methods++)
        reader->overlap_line = builder->line_number;
    else
        reader->first_mixed = builder->listing->image->symbols.count;
    set_name(builder, title);
    builder->draft.from_start = true;
    reader->lacks_footer = !footer_comes_next(builder);
}

/* A footer without a header of its own shows that the methods before it were printed at once. */
static void give_up_mixed_methods(struct reader *reader)
{
    struct ha_builder *builder = reader->builder;
    struct ha_image *image = builder->listing->image;
    const char *problem = ha_arena_printf(
        &image->arena, "its listing is interleaved with another at line %zu", reader->overlap_line);
    if (!ha_builder_got(builder, problem))
        return;
    ha_warn_about_line(builder, reader->overlap_line,
                       "the listings of several threads are interleaved, so their code is left "
                       "out; list fewer methods, or set DOTNET_TieredCompilation=0");
    for (; reader->first_mixed < image->symbols.count; reader->first_mixed++) {
        struct ha_symbol *symbol = &image->symbols.items[reader->first_mixed];
        *symbol =
            (struct ha_symbol){.name = symbol->name, .tier = symbol->tier, .problem = problem};
    }
}

static void read_metrics(struct ha_draft *draft, ha_str line)
{
    struct ha_metrics *metrics = &draft->metrics;
    uint64_t prolog = 0, count = 0, score = 0;
    line = ha_skip_any(line, ": ");
    draft->symbol.has_size = ha_str_number(&line, 10, &draft->symbol.size);
    line = ha_before(line, " for method ");
    ha_str after_score =
        ha_skip_space(ha_after(line, ha_str_has(line, "PerfScore") ? "PerfScore" : "perf score"));
    metrics->has_prolog_size = ha_number_after(line, "prolog size", &prolog);
    metrics->has_instruction_count = ha_number_after(line, "instruction count", &count);
    metrics->has_perf_score = ha_cut_decimal(&after_score, true, &score);
    metrics->prolog_size = (uint32_t)prolog;
    metrics->instruction_count = (uint32_t)count;
    metrics->perf_score = (double)score / 1e6;
}

static void read_footer(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    struct ha_draft *draft = &builder->draft;
    if (!draft->from_start && reader->open_methods) {
        reader->open_methods--;
        draft->items.count = draft->row_items = 0;
        give_up_mixed_methods(reader);
        return;
    }
    ha_str title = ha_after(line, " for method ");
    if (!draft->symbol.name && title.size)
        set_name(builder, title);
    reader->open_methods -= draft->from_start;
    read_metrics(draft, line);
    draft->closed = true;
    end_method(reader);
}

/* ";; size=18 bbWeight=0.50 PerfScore 3.62" ends a group. */
static void read_weight(struct ha_builder *builder, ha_str line)
{
    ha_str word = ha_str_word(&line);
    while (word.size && !ha_str_starts(word, "bbWeight="))
        word = ha_str_word(&line);
    ha_cut_suffix(&word, ",");
    ha_str fraction = word, whole = ha_str_cut(&fraction, ',');
    if (fraction.size) {
        builder->scratch.size = 0;
        ha_putf(&builder->scratch, "%.*s.%.*s", HA_STR_ARGS(whole), HA_STR_ARGS(fraction));
        word = ha_str_of(ha_keep_scratch(builder));
    }
    if (word.size)
        ha_add_text(builder, HA_ITEM_BLOCK_NOTE, word);
}

static void read_comment(struct ha_builder *builder, ha_str line)
{
    struct ha_symbol *symbol = &builder->draft.symbol;
    if (ha_str_starts(line, ";;"))
        read_weight(builder, line);
    else if (ha_cut_phrase(&line, "; Emitting "))
        builder->stated_arch = ha_arch_mentioned(line);
    else if (!symbol->tier && ha_cut_phrase(&line, "; Tier-") && ha_str_has(line, "compilation"))
        symbol->tier = ha_first(line) == '0' ? "Tier0" : "Tier1";
}

static void read_label(struct ha_builder *builder, ha_str line)
{
    struct ha_draft_item offset = {.kind = HA_ITEM_OFFSET};
    ha_add_label(builder, ha_str_cut(&line, ':'));
    while (line.size) {
        ha_str word = ha_str_word(&line);
        if ((ha_str_skip(&word, "offset=") || ha_str_skip(&word, "offs=")) &&
            ha_cut_hex(&word, &offset.value))
            ha_add_item(builder, &offset);
    }
}

/* "dd 3F800000h, 0h", "dd G_M1_IG03 - G_M1_IG02" or "dd 0000010Fh ; case G_M1_IG12" */
static bool read_data(struct reader *reader, ha_str line)
{
    struct ha_labels *labels = &reader->builder->labels;
    if (ha_str_starts(line, "RWD"))
        reader->datum = ha_define_datum(labels, ha_str_word(&line));
    if (!reader->datum)
        return false;
    reader->datum->is_private = true;
    ha_str directive = ha_str_word(&line);
    if (!ha_is_one_of(directive, "db dw dd dq"))
        return false;
    ha_str label = ha_str_from(line, ha_str_find(line, "G_M"));
    if (label.size) {
        ha_datum_add_link(labels, (struct ha_label_link){.size = 4, .label = ha_str_word(&label)},
                          true);
        return true;
    }
    unsigned size = 1u << ha_str_find(ha_str_of("bwdq"), (char[]){directive.data[1], 0});
    uint64_t value;
    for (line = ha_skip_space(line); ha_cut_hex(&line, &value); line = ha_skip_any(line, "h, \t"))
        ha_datum_add_number(labels, value, size);
    return true;
}

/* Code bytes are in capitals, in groups of any width. */
static ha_str cut_bytes(ha_str *line)
{
    ha_str start = *line;
    for (;;) {
        size_t digits = 0;
        while (digits < line->size && !ha_is_lower(line->data[digits]) &&
               ha_hex_value(line->data[digits]) >= 0)
            digits++;
        if (!digits || digits % 2 || !ha_is_space(ha_first(ha_str_from(*line, digits))))
            return ha_str_slice(start, 0, start.size - line->size);
        *line = ha_skip_space(ha_str_from(*line, digits));
    }
}

/* "IN0001: 000004 " in a dump. */
static bool cut_number(struct ha_builder *builder, ha_str *line)
{
    struct ha_draft_item offset = {.kind = HA_ITEM_OFFSET};
    ha_str rest = *line;
    if (!ha_str_skip(&rest, "IN") || !ha_cut_hex(&rest, &offset.value) ||
        !ha_cut_phrase(&rest, ":"))
        return false;
    *line = rest;
    if (ha_str_find(rest, " ") == 6 && ha_cut_hex(&rest, &offset.value) &&
        ha_cut_phrase(&rest, " ")) {
        ha_add_item(builder, &offset);
        *line = rest;
    }
    return true;
}

static void read_row(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    bool is_numbered = cut_number(builder, &line);
    if (reader->in_dump && !is_numbered)
        return;
    struct ha_draft_item row = {.kind = HA_ITEM_ROW_OR_PROSE, .bytes = cut_bytes(&line)};
    ha_str padding = row.text = line;
    if (reader->lacks_footer && builder->draft.row_items && builder->after_blank &&
        !ha_is_lower(ha_first(line)))
        end_method(reader);
    if (ha_cut_phrase(&padding, "align [") && ha_str_number(&padding, 10, &row.value)) {
        row.kind = HA_ITEM_ALIGNMENT_ROW;
        row.text = ha_str_of("align");
        if (row.value && row.value < 256)
            ha_add_item(builder, &row);
    } else if (is_numbered) {
        row.kind = HA_ITEM_ROW;
        ha_add_item(builder, &row);
    } else if (!builder->draft.from_start && !row.bytes.size) {
        ha_add_loose_line(builder, line);
    } else if (ha_is_lower(ha_first(line)) || ha_first(line) == '{') {
        if (builder->indentation >= 7)
            row.kind = HA_ITEM_LIKELY_ROW;
        ha_add_item(builder, &row);
    } else if (!ha_is_comment(line)) {
        ha_add_text(builder, HA_ITEM_STRAY, line);
    }
}

/* A dump prints the code while it is made, as it is emitted, and once more. */
static bool read_phase(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    if (ha_cut_phrase(&line, "****** START compiling ")) {
        end_method(reader);
        ha_begin_function(builder, ha_before(line, " (MethodHash"));
        reader->in_dump = reader->in_phases = true;
    } else if (ha_str_starts(line, "Instructions as they come out of the scheduler")) {
        builder->draft.items.count = builder->draft.row_items = 0;
        reader->in_dump = true;
        reader->in_phases = false;
    } else if (ha_str_starts(line, "*************** ")) {
        reader->in_phases = reader->in_dump;
    } else if (ha_str_starts(line, "****** DONE compiling ")) {
        end_method(reader);
        reader->in_dump = reader->in_phases = false;
    } else {
        return reader->in_phases;
    }
    return true;
}

static void read_title(struct reader *reader, ha_str line)
{
    end_method(reader);
    set_name(reader->builder, ha_str_slice(line, 0, line.size - 1));
    reader->builder->draft.from_start = reader->lacks_footer = true;
}

static void read_listing(struct ha_builder *builder)
{
    struct reader reader = {.builder = builder};
    for (ha_str line; ha_next_line(builder, &line);) {
        if (builder->indentation < 7 && has_stuck_header(line))
            line = ha_str_from(line, ha_str_find(line, header));
        if (cut_header(&line))
            read_header(&reader, line);
        else if (ha_cut_phrase(&line, footer))
            read_footer(&reader, line);
        else if (read_phase(&reader, line))
            continue;
        else if (ha_first(line) == ';')
            read_comment(builder, line);
        else if (is_group(line))
            read_label(builder, line);
        else if (!reader.in_dump && is_title(line))
            read_title(&reader, line);
        else if (!read_data(&reader, line))
            read_row(&reader, line);
    }
}

const struct ha_dialect ha_dialect_jit_disasm = {
    "jitdisasm", claims, read_listing, {.comments_name = true, .of_jit = true}, .begins = begins};
