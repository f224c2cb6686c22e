/* HotSpot's PrintAssembly: instructions with hsdis, and else their bytes in hex. */
#include "input/listing/dialect/readers.h"
#include "isa/decoder.h"

enum { WORD_BYTES = 4 };

struct remark {
    uint64_t address; /* of the word that it is printed before */
    ha_str text;
};

struct reader {
    struct ha_builder *builder;
    struct ha_decoder *decoder;
    const char *tier;
    /* Of a method in hex. */
    uint64_t start, address;
    struct ha_buffer bytes;
    HA_VEC(struct remark) remarks;
    bool in_hex;
};

static void reader_deinit(struct reader *reader)
{
    ha_decoder_destroy(reader->decoder);
    ha_buffer_deinit(&reader->bytes);
    ha_vec_free(&reader->remarks);
}

/* The VM writes its log as XML, and JMH leaves the entities in. */
static ha_str without_entities(struct ha_builder *builder, ha_str text)
{
    static const char *const entities[] = {"'&apos;", "\"&quot;", "<&lt;", ">&gt;", "&&amp;"};
    if (!ha_str_has(text, "&"))
        return text;
    builder->scratch.size = 0;
    while (text.size) {
        size_t i = 0;
        while (i < HA_COUNT(entities) && !ha_str_skip(&text, entities[i] + 1))
            i++;
        ha_put_bytes(&builder->scratch, i < HA_COUNT(entities) ? entities[i] : text.data, 1);
        text = ha_str_from(text, i == HA_COUNT(entities));
    }
    return ha_str_of(ha_keep_scratch(builder));
}

/* "- Class::method@1 (line 48)" is where the row came from; the rest says what it does. */
void ha_read_hotspot_comment(struct ha_builder *builder, ha_str comment)
{
    comment = without_entities(builder, ha_skip_any(comment, "; \t*"));
    bool is_class = ha_str_starts(comment, "{metadata('") && !ha_str_has(comment, "{0x");
    if (!is_class && ha_starts_with_one_of(comment, "{metadata( {oop("))
        ha_add_text(builder, HA_ITEM_ADDRESS, ha_str_of(""));
    if (ha_str_starts(comment, "invoke") || ha_str_starts(comment, "{runtime_call "))
        ha_add_text(builder, HA_ITEM_CALLEE,
                    ha_before(ha_before(ha_after(comment, " "), " {"), "}"));
    if (is_class)
        ha_add_text(builder, HA_ITEM_ADDRESS, comment);
    else if (ha_cut_phrase(&comment, "- "))
        ha_add_text(builder, HA_ITEM_ORIGIN, comment);
    else if (!ha_str_starts(comment, "{no_reloc}"))
        ha_add_text(builder, HA_ITEM_NOTE,
                    ha_trim_end(ha_before(ha_before(comment, "{reexecute="), ": dispatches to")));
}

/* The text does not say which machine it is from, but an AArch64 method has a ret or a nop. */
static enum ha_arch arch_of_bytes(const struct reader *reader)
{
    if (reader->builder->options->arch)
        return reader->builder->options->arch;
    for (size_t at = 0; at + WORD_BYTES <= reader->bytes.size; at += WORD_BYTES) {
        if (memcmp(reader->bytes.data + at, "\xc0\x03\x5f\xd6", WORD_BYTES) == 0 ||
            memcmp(reader->bytes.data + at, "\x1f\x20\x03\xd5", WORD_BYTES) == 0)
            return HA_ARCH_AARCH64;
    }
    return HA_ARCH_X86_64;
}

/*
 * A remark stands before a word. One in braces is about an instruction that starts in that word,
 * the longest if several do; any other is about the last that ends in it.
 */
static uint32_t row_of_remark(const struct ha_code *code, uint64_t offset, ha_str text)
{
    bool is_relocation = ha_first(ha_skip_any(text, "; ")) == '{' || ha_str_has(text, "implicit");
    uint32_t best = ha_code_row_at(code, offset);
    for (uint32_t row = best; row < code->row_count && code->rows[row].offset < offset + WORD_BYTES;
         row++) {
        const struct ha_instruction *own = &code->rows[row], *other = &code->rows[best];
        if (is_relocation
                ? other->offset < offset || own->size > other->size
                : own->offset + own->size <= offset + WORD_BYTES && other->flow != HA_FLOW_CALL)
            best = row;
    }
    return best;
}

static void add_decoded(struct ha_builder *builder, const struct ha_code *code, uint32_t index)
{
    const struct ha_instruction *row = &code->rows[index];
    struct ha_draft_item item = {.kind = HA_ITEM_ROW, .has_address = true, .value = row->address};
    builder->scratch.size = 0;
    ha_put_instruction(&builder->scratch, code, row);
    item.text = ha_str_of(ha_keep_scratch(builder));
    ha_add_item(builder, &item);
}

static ha_error *add_hex_rows(struct reader *reader)
{
    struct ha_builder *builder = reader->builder;
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_code code = {0};
    struct ha_decode_request request = {builder->stated_arch = arch_of_bytes(reader),
                                        .bytes = (const uint8_t *)reader->bytes.data,
                                        reader->bytes.size, reader->start};
    NEED(!reader->bytes.failed && (reader->decoder || (reader->decoder = ha_decoder_create())));
    TRY(ha_decode(reader->decoder, &request, &arena, &code));
    size_t next = 0;
    for (uint32_t row = 0; row < code.row_count; row++) {
        add_decoded(builder, &code, row);
        for (; next < reader->remarks.count; next++) {
            const struct remark *remark = &reader->remarks.items[next];
            uint32_t own = row_of_remark(&code, remark->address - reader->start, remark->text);
            if (own > row && own != HA_NONE)
                break;
            ha_read_hotspot_comment(builder, remark->text);
        }
    }
    return NULL;
}

static void end_hex(struct reader *reader)
{
    if (reader->bytes.size && !reader->builder->surveying)
        ha_builder_fail(reader->builder, add_hex_rows(reader));
    reader->bytes.size = reader->remarks.count = 0;
}

static void end_method(struct reader *reader)
{
    end_hex(reader);
    ha_end_function(reader->builder);
}

/* "8984 2400 | c0fe ff55" */
static bool read_hex(struct reader *reader, uint64_t address, ha_str text)
{
    if (ha_skip_any(text, "0123456789abcdef |").size || ha_str_find(text, " ") % 2 || !text.size ||
        ha_str_is(text, "fadd"))
        return false;
    if (address != reader->start + reader->bytes.size) {
        bool has_gap = reader->bytes.size;
        end_hex(reader);
        if (has_gap)
            ha_add_text(reader->builder, HA_ITEM_GAP, text);
        reader->start = address;
    }
    for (; text.size >= 2; text = ha_skip_any(ha_str_from(text, 2), " |"))
        ha_put_char(&reader->bytes,
                    (char)(ha_hex_value(text.data[0]) * 16 + ha_hex_value(text.data[1])));
    return true;
}

static void read_remark(struct reader *reader, ha_str text)
{
    if (reader->in_hex)
        ha_builder_got(reader->builder,
                       ha_vec_push(&reader->remarks, (struct remark){reader->address, text}));
    else
        ha_read_hotspot_comment(reader->builder, text);
}

static bool read_row(struct reader *reader, ha_str line)
{
    struct ha_draft_item row = {.kind = HA_ITEM_ROW, .has_address = true};
    if (!ha_str_starts(line, "0x") || !ha_cut_hex(&line, &row.value) || !ha_cut_phrase(&line, ":"))
        return false;
    reader->address = row.value;
    reader->in_hex = ha_first(line) == ';' || read_hex(reader, row.value, line);
    row.text = ha_trim_end(ha_before(line, ";"));
    if (!reader->in_hex && !ha_is_letter(ha_first(row.text)) && !strchr(".(", ha_first(row.text)))
        return false;
    if (!reader->in_hex && ha_first(row.text) == '(')
        row.text = ha_str_of(".bad");
    if (!reader->in_hex)
        ha_add_item(reader->builder, &row);
    if (row.text.size < line.size)
        read_remark(reader, ha_str_from(line, row.text.size));
    return true;
}

/* "# {method} {0x7f3a10400258} 'twice' '(I)I' in 'demo/Calc'" */
static void begin_method(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    ha_str parts[6];
    line = without_entities(builder, line);
    for (size_t i = 0; i < HA_COUNT(parts); i++)
        parts[i] = ha_str_cut(&line, '\'');
    end_method(reader);
    builder->scratch.size = 0;
    for (size_t i = 0; i < parts[5].size; i++)
        ha_put_char(&builder->scratch, (char)(parts[5].data[i] == '/' ? '.' : parts[5].data[i]));
    ha_putf(&builder->scratch, "::%.*s", HA_STR_ARGS(parts[1]));
    builder->draft.symbol.name = ha_keep_scratch(builder);
    ha_put_str(&builder->scratch, parts[3]);
    builder->draft.symbol.signature = ha_keep_scratch(builder);
    builder->draft.symbol.tier = HA_TAKE(reader->tier);
    builder->draft.from_start = true;
}

static void read_line(struct reader *reader, ha_str line)
{
    if (ha_cut_phrase(&line, "Compiled method (")) {
        end_method(reader);
        bool is_osr = ha_str_has(ha_before(line, "::"), "%");
        reader->tier = ha_str_starts(line, "c1")   ? (is_osr ? "C1 OSR" : "C1")
                       : ha_str_starts(line, "c2") ? (is_osr ? "C2 OSR" : "C2")
                                                   : NULL;
    } else if (ha_str_starts(line, "# {method}")) {
        begin_method(reader, line);
    } else if (ha_starts_with_one_of(line, "[/Disassembly] [/MachCode] </print_nmethod> -----")) {
        end_method(reader);
    } else if (ha_first(line) == ';') {
        read_remark(reader, line);
    } else if (!read_row(reader, line) && !strchr("#[", ha_first(line))) {
        ha_add_text(reader->builder, HA_ITEM_STRAY, line);
    }
}

static void read_printout(struct ha_builder *builder)
{
    HA_SCOPED(reader_deinit) struct reader reader = {builder};
    bool in_constants = false;
    for (ha_str line; ha_next_line(builder, &line);) {
        if (ha_first(line) == '[')
            in_constants = ha_str_is(line, "[Constant Pool]") || ha_str_is(line, "[Constants]");
        in_constants &= !ha_str_starts(line, "# {method}");
        if (!in_constants)
            read_line(&reader, line);
    }
    end_method(&reader);
}

static bool begins(ha_str line)
{
    return ha_str_starts(line, "Compiled method (");
}

static bool claims(ha_str line)
{
    return begins(line) || ha_str_starts(line, "# {method} ") || ha_str_is(line, "[MachCode]") ||
           (ha_str_starts(line, "0x") && ha_str_has(line, ";*"));
}

const struct ha_dialect ha_dialect_hotspot = {
    "hotspot", claims, read_printout, {.of_jit = true}, .begins = begins};
