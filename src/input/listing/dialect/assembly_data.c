/* Labels in a compiler's output: strings, constants and tables, wherever they are defined. */
#include "input/listing/comment.h"
#include "input/listing/dialect/readers.h"

enum section_kind { CONSTANTS, VARIABLES, DESCRIPTIONS };
enum { MOST_LABELS_OF_A_PLACE = 4 };

struct gatherer {
    struct ha_builder *builder;
    struct ha_labels *labels;
    ha_str pending[MOST_LABELS_OF_A_PLACE]; /* nothing has been put after them yet */
    unsigned pending_count;
    bool has_datum;  /* data directives add to the last one */
    uint32_t anchor; /* whose block goes on, or HA_NONE */
    ha_str declared; /* the last name that .type gave as a function's */
    ha_str function;
    uint32_t rows; /* of that function so far */
    enum section_kind section, previous;
};

bool ha_is_private_label(ha_str name)
{
    return ha_is_digit(ha_first(name)) ||
           ha_starts_with_one_of(name, ". $L LBB Ltmp LCPI LJTI Lloh Lfunc_ L_ @@") ||
           ha_starts_with_one_of(name, "l_. l__ l_switch.table l_anon. l_OBJC") ||
           (ha_first(name) == 'L' && ha_is_digit(ha_first(ha_str_from(name, 1))));
}

/* A demangled name, as Compiler Explorer shows it, has spaces and colons of its own. */
static bool cut_signature_label(ha_str *line, ha_str *name)
{
    ha_str text = ha_split_comment(*line, HA_ARCH_UNKNOWN).instruction;
    if (!ha_cut_suffix(&text, ":") || ha_str_has(text, ": ") ||
        !(ha_str_has(text, "::") || ha_is_special_name(ha_skip_any(text, "\"")) ||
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
    if (!size || !ha_str_skip(&rest, ":") || ha_first(rest) == ':' || ha_is_digit(ha_first(rest)))
        return ha_first(*line) != '.' && !strchr("#;/@", ha_first(*line)) &&
               cut_signature_label(line, name);
    rest = ha_skip_space(rest);
    *name = ha_str_slice(*line, quoted, size - quoted);
    *line = rest;
    return true;
}

/* "1f" is a label. More letters are the text of a page that the listing was copied from. */
static bool ends_number(ha_str rest)
{
    rest = ha_skip_space(rest);
    return !rest.size ||
           (ha_is_letter(ha_first(rest)) && ha_is_letter(ha_first(ha_str_from(rest, 1))));
}

/* A number, or an expression whose first label is what it points to. */
static void add_value(struct gatherer *gatherer, ha_str text, unsigned size)
{
    ha_str digits = text;
    bool negative = ha_str_skip(&digits, "-");
    uint64_t value;
    if (ha_str_number(&digits, ha_str_skip(&digits, "0x") ? 16 : 10, &value) &&
        ends_number(digits)) {
        ha_datum_add_number(gatherer->labels, negative ? -value : value, size);
        return;
    }
    text = ha_skip_any(text, "(");
    size_t end = 0;
    while (end < text.size && !strchr("-+@() \t", text.data[end]))
        end++;
    struct ha_label_link link = {.size = size, .label = end ? ha_str_slice(text, 0, end) : text};
    ha_str rest = ha_skip_any(ha_str_from(text, end), ")");
    negative = ha_str_skip(&rest, "-");
    if ((negative || ha_str_skip(&rest, "+")) && ha_str_number(&rest, 10, &value))
        link.addend = (int64_t)(negative ? -value : value);
    bool is_code =
        ha_starts_with_one_of(link.label, ".LBB LBB") ||
        (ha_str_starts(link.label, ".L") && ha_is_digit(ha_first(ha_str_from(link.label, 2))));
    ha_datum_add_link(gatherer->labels, link, is_code);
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

static struct ha_datum *define(struct gatherer *gatherer, ha_str label)
{
    struct ha_datum *datum = ha_define_datum(gatherer->labels, label);
    if (datum) {
        datum->is_private = ha_is_private_label(label);
        datum->is_variable = gatherer->section == VARIABLES;
        datum->is_text = ha_str_starts(label, ".L.str"); /* Clang writes "" as a zero */
    }
    return datum;
}

/* All pending labels come to mean the last datum. */
static void share_meaning(struct gatherer *gatherer)
{
    struct ha_labels *labels = gatherer->labels;
    while (gatherer->pending_count) {
        uint32_t *index =
            ha_text_map_place(&labels->index, gatherer->pending[--gatherer->pending_count]);
        if (ha_builder_got(gatherer->builder, index))
            *index = (uint32_t)labels->data.count - 1;
    }
}

/* False if the data has no label, so that no row can refer to it. */
static bool begin_data(struct gatherer *gatherer)
{
    if (!gatherer->pending_count)
        return gatherer->has_datum;
    gatherer->has_datum = define(gatherer, gatherer->pending[--gatherer->pending_count]);
    if (gatherer->has_datum)
        share_meaning(gatherer);
    if (gatherer->has_datum && gatherer->anchor != HA_NONE)
        gatherer->labels->data.items[gatherer->anchor].member_count++;
    return gatherer->has_datum;
}

static void read_data(struct gatherer *gatherer, ha_str directive, ha_str operands)
{
    struct ha_buffer *text = &gatherer->builder->scratch;
    unsigned size = size_of_directive(directive);
    bool is_string = !size && ha_is_one_of(directive, ".string .asciz .ascii");
    uint64_t count;
    if ((!size && !is_string &&
         !ha_is_one_of(directive,
                       ".zero .space .skip .float .double .single .fill .octa .incbin")) ||
        !begin_data(gatherer))
        return;
    ha_str values =
        is_string ? operands : ha_str_trim(ha_split_comment(operands, HA_ARCH_UNKNOWN).instruction);
    if (is_string) {
        text->size = 0;
        ha_cut_string(&values, text);
        ha_put_repeat(text, 0, !ha_str_is(directive, ".ascii"));
        ha_datum_add_text(gatherer->labels, ha_buffer_str(text));
    } else if (size) {
        while (values.size)
            add_value(gatherer, ha_str_trim(ha_str_cut(&values, ',')), size);
    } else if (ha_is_one_of(directive, ".zero .space .skip") && !ha_str_has(values, ",") &&
               ha_str_number(&values, 10, &count)) {
        ha_datum_add_zeros(gatherer->labels, count);
    } else {
        /* What is not worked out here is compared as it is written. */
        ha_datum_add_link(gatherer->labels, (struct ha_label_link){.size = 1, .label = values},
                          false);
    }
}

static void change_section(struct gatherer *gatherer, ha_str directive, ha_str name)
{
    enum section_kind before = gatherer->section;
    name = ha_is_one_of(directive, ".section .pushsection") ? ha_skip_space(name) : directive;
    if (ha_is_one_of(directive, ".previous .popsection"))
        gatherer->section = gatherer->previous;
    else if (ha_str_has(name, "debug_") ||
             ha_starts_with_one_of(name, ".gcc_except .eh_frame .note"))
        gatherer->section = DESCRIPTIONS;
    else if (ha_starts_with_one_of(name, ".data .bss .tdata .tbss .sdata .sbss __DATA,__data") &&
             !ha_str_starts(name, ".data.rel.ro"))
        gatherer->section = VARIABLES;
    else
        gatherer->section = CONSTANTS;
    gatherer->previous = before;
    gatherer->has_datum = false;
    gatherer->pending_count = 0;
    gatherer->anchor = HA_NONE;
}

/* ".set .LANCHOR0,. + 0" starts a block of objects that code reaches from that one label. */
static void begin_anchor(struct gatherer *gatherer, ha_str label)
{
    struct ha_datum *anchor = define(gatherer, label);
    gatherer->has_datum = false;
    gatherer->anchor = anchor ? (uint32_t)gatherer->labels->data.count - 1 : HA_NONE;
    if (anchor)
        anchor->is_anchor = true;
}

static void define_common(struct gatherer *gatherer, ha_str operands)
{
    struct ha_datum *datum = define(gatherer, ha_str_trim(ha_str_cut(&operands, ',')));
    uint64_t size;
    gatherer->has_datum = false;
    gatherer->anchor = HA_NONE;
    if (datum && ha_str_number(&operands, 10, &size)) {
        datum->is_variable = true;
        ha_datum_add_zeros(gatherer->labels, size);
    }
}

static void read_directive(struct gatherer *gatherer, ha_str line)
{
    if (ha_str_starts(line, ".cfi_") || ha_str_starts(line, ".p2align") ||
        ha_str_starts(line, ".loc"))
        return;
    ha_str directive = ha_str_word(&line);
    line = ha_skip_space(line);
    if (ha_is_one_of(directive, ".section .text .data .bss .pushsection .popsection .previous"))
        change_section(gatherer, directive, line);
    else if (gatherer->section == DESCRIPTIONS)
        return;
    else if (ha_str_is(directive, ".set") && ha_str_starts(line, ".LANCHOR") &&
             ha_str_ends(line, "+ 0"))
        begin_anchor(gatherer, ha_before(line, ","));
    else if (ha_str_is(directive, ".type") && ha_str_has(ha_after(line, ","), "function"))
        gatherer->declared = ha_str_trim(ha_before(line, ","));
    else if (ha_is_one_of(directive, ".comm .lcomm"))
        define_common(gatherer, line);
    else
        read_data(gatherer, directive, line);
}

static void read_label(struct gatherer *gatherer, ha_str name)
{
    if (gatherer->section == DESCRIPTIONS || ha_is_digit(ha_first(name)) ||
        ha_starts_with_one_of(name, ".LV .LF .LBE .LBI .Lfunc_"))
        return;
    gatherer->pending_count -= gatherer->pending_count == MOST_LABELS_OF_A_PLACE;
    gatherer->pending[gatherer->pending_count++] = name;
}

static bool names_function(const struct gatherer *gatherer, ha_str label)
{
    return !ha_is_private_label(label) || ha_str_same(label, gatherer->declared);
}

/* A function's cold part, and tables of labels, refer to places in it by their private labels. */
static void read_instruction(struct gatherer *gatherer)
{
    gatherer->has_datum = false;
    gatherer->anchor = HA_NONE;
    for (unsigned i = 0; i < gatherer->pending_count; i++) {
        if (names_function(gatherer, gatherer->pending[i])) {
            gatherer->function = gatherer->pending[i];
            gatherer->rows = 0;
        }
    }
    gatherer->rows++;
    for (unsigned i = 0; i < gatherer->pending_count && gatherer->function.size; i++) {
        struct ha_datum *datum = names_function(gatherer, gatherer->pending[i])
                                     ? NULL
                                     : define(gatherer, gatherer->pending[i]);
        if (datum) {
            datum->function = gatherer->function;
            datum->row = gatherer->rows;
        }
    }
    gatherer->pending_count = 0;
}

void ha_gather_assembly_data(struct ha_builder *builder)
{
    struct gatherer gatherer = {builder, &builder->labels, .anchor = HA_NONE};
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
