/* Labels in a compiler's output: strings, constants and jump tables, wherever they are defined. */
#include "input/listing/comment.h"
#include "input/listing/dialect/readers.h"

struct gatherer {
    struct ha_builder *builder;
    ha_str label;           /* the last one, if nothing has been put after it yet */
    struct ha_datum *datum; /* that data directives add to */
    ha_str function;
    bool in_debug_section;
};

bool ha_is_private_label(ha_str name)
{
    return ha_is_digit(ha_first(name)) ||
           ha_starts_with_one_of(name, ". $L LBB Ltmp LCPI LJTI Lloh Lfunc_ L_ l_ @@") ||
           (ha_first(name) == 'L' && ha_is_digit(ha_first(ha_str_from(name, 1))));
}

/* A demangled name, as Compiler Explorer shows it, has spaces and colons of its own. */
static bool cut_signature_label(ha_str *line, ha_str *name)
{
    ha_str text = ha_split_comment(*line, HA_ARCH_UNKNOWN).instruction;
    if (!ha_cut_suffix(&text, ":") || ha_str_has(text, ": ") ||
        !(ha_str_has(text, "::") ||
          (ha_str_has(text, "(") && !ha_is_space(ha_last(ha_before(text, "("))))))
        return false;
    if (ha_str_skip(&text, "\""))
        ha_cut_suffix(&text, "\"");
    *name = text;
    line->size = 0;
    return true;
}

bool ha_cut_assembly_label(ha_str *line, ha_str *name)
{
    size_t size = 0;
    bool quoted = ha_first(*line) == '"';
    if (!line->size || !memchr(line->data, ':', line->size))
        return false;
    if (quoted)
        size = ha_str_find(ha_str_from(*line, 1), "\"") + 2;
    for (; !quoted && size < line->size; size++) {
        char c = line->data[size];
        if (!ha_is_letter(c) && !ha_is_digit(c) && c != '.' && c != '_' && c != '$' && c != '@' &&
            !(c & 0x80))
            break;
    }
    ha_str rest = ha_str_from(*line, size);
    if (!size || !ha_str_skip(&rest, ":") || ha_first(rest) == ':')
        return ha_first(*line) != '.' && !strchr("#;/@", ha_first(*line)) &&
               cut_signature_label(line, name);
    rest = ha_skip_space(rest);
    *name = ha_str_slice(*line, quoted, size - quoted);
    *line = rest;
    return true;
}

static void add_string(struct gatherer *gatherer, ha_str text)
{
    struct ha_builder *builder = gatherer->builder;
    struct ha_datum *datum = gatherer->datum;
    struct ha_buffer *out = &builder->scratch;
    out->size = 0;
    if (datum->size || (datum->string && strlen(datum->string) > 4096))
        return;
    ha_put(out, datum->string ? datum->string : "");
    ha_cut_string(&text, out);
    datum->string = ha_arena_str(&builder->listing->image->arena, ha_buffer_str(out));
    ha_builder_got(builder, datum->string && !out->failed);
}

/* A number, or an expression whose first label is a case of a jump table. */
static void add_value(struct gatherer *gatherer, ha_str text, unsigned size)
{
    bool negative = ha_str_skip(&text, "-");
    uint64_t value;
    if (ha_str_number(&text, ha_str_skip(&text, "0x") ? 16 : 10, &value)) {
        ha_datum_add_number(gatherer->datum, negative ? -value : value, size);
        return;
    }
    text = ha_skip_any(text, "(");
    size_t end = 0;
    while (end < text.size && !strchr("-+@() \t", text.data[end]))
        end++;
    ha_str label = ha_str_slice(text, 0, end);
    bool is_code = ha_starts_with_one_of(label, ".LBB LBB") ||
                   (ha_str_starts(label, ".L") && ha_is_digit(ha_first(ha_str_from(label, 2))));
    if (is_code)
        ha_datum_add_case(gatherer->builder, gatherer->datum, label);
    else
        gatherer->datum->size = UINT32_MAX;
}

static unsigned size_of_directive(ha_str directive)
{
    static const char *const names[] = {".byte", ".short .value .2byte .hword .half",
                                        ".long .word .int .4byte", ".quad .xword .8byte .dword"};
    for (unsigned i = 0; i < HA_COUNT(names); i++) {
        if (ha_is_one_of(directive, names[i]))
            return 1u << i;
    }
    return 0;
}

static void read_directive(struct gatherer *gatherer, ha_str line)
{
    if (ha_str_starts(line, ".cfi_") || ha_str_starts(line, ".p2align") ||
        ha_str_starts(line, ".loc"))
        return;
    ha_str directive = ha_str_word(&line);
    if (ha_is_one_of(directive, ".section .text .data")) {
        gatherer->in_debug_section = ha_str_has(line, "debug_");
        gatherer->datum = NULL;
    }
    if (gatherer->in_debug_section || (!gatherer->label.size && !gatherer->datum))
        return;
    unsigned size = size_of_directive(directive);
    bool is_string = ha_is_one_of(directive, ".string .asciz .ascii"),
         is_fill = ha_is_one_of(directive, ".zero .space");
    if (!size && !is_string && !is_fill)
        return;
    if (gatherer->label.size)
        gatherer->datum = ha_define_datum(gatherer->builder, gatherer->label);
    gatherer->label.size = 0;
    if (!gatherer->datum)
        return;
    if (is_string) {
        add_string(gatherer, line);
    } else if (is_fill) {
        gatherer->datum->size = UINT32_MAX;
    } else {
        line = ha_split_comment(line, HA_ARCH_UNKNOWN).instruction;
        while (line.size)
            add_value(gatherer, ha_str_trim(ha_str_cut(&line, ',')), size);
    }
}

static void read_label(struct gatherer *gatherer, ha_str name)
{
    gatherer->datum = NULL;
    gatherer->label.size = 0;
    if (gatherer->in_debug_section || ha_starts_with_one_of(name, ".LV .LF .LBE .LBI .Ltmp"))
        return;
    if (!ha_is_private_label(name)) {
        gatherer->function = name;
    } else if (!ha_is_digit(name.data[0]) && !ha_str_starts(name, ".LANCHOR")) {
        gatherer->label = name;
    }
}

/* GCC jumps between a function and its cold part by their private labels. */
static void read_instruction(struct gatherer *gatherer)
{
    struct ha_datum *datum = NULL;
    if (gatherer->label.size && gatherer->function.size && !ha_str_starts(gatherer->label, ".LBB"))
        datum = ha_define_datum(gatherer->builder, gatherer->label);
    if (datum)
        datum->function = gatherer->function;
    gatherer->label.size = 0;
    gatherer->datum = NULL;
}

void ha_gather_assembly_data(struct ha_builder *builder)
{
    struct gatherer gatherer = {.builder = builder};
    ha_vec_each (whole, builder->lines) {
        ha_str line = ha_skip_space(*whole), name;
        while (ha_cut_assembly_label(&line, &name))
            read_label(&gatherer, name);
        if (ha_first(line) == '.')
            read_directive(&gatherer, line);
        else if (ha_is_letter(ha_first(line)))
            read_instruction(&gatherer);
    }
}
