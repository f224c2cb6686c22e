/* objdump, llvm-objdump, otool, and other disassemblers that start each row with its address. */
#include "base/brackets.h"
#include "input/listing/dialect/cold_parts.h"
#include "input/listing/dialect/readers.h"
#include "input/listing/rows/style.h"

struct reader {
    struct ha_builder *builder;
    const char *object;
    bool in_data;       /* the section holds no code */
    bool rows_are_bare; /* the function's header had no address, so its rows have none */
    bool is_raw;        /* the file had no sections, so objdump made one up */
    bool has_headers;   /* of the form "ADDRESS <name>:" */
    ha_str name_line;   /* "_main", if that and a colon was the line before */
    bool in_part;       /* that is read with its function instead */
    struct ha_cold_parts cold;
};

/* The name in "<name>:" or "<name> ", given what follows the first bracket. */
static size_t symbol_size(ha_str text)
{
    ha_each_part (part, text, "<") {
        for (size_t i = part.start; !part.bracket && i < part.start + part.text.size; i++) {
            if (text.data[i] == '>' && i + 1 < text.size && strchr(": \t", text.data[i + 1]))
                return i;
        }
    }
    return HA_MIN(ha_str_find(text, ">:"), ha_str_find(text, "> "));
}

/* "1f:", "0x401000 <+4>:", "00401000 <main+0x4>" or, from otool, "0000000100003f50". */
static bool cut_address(ha_str *line, uint64_t *address, ha_str *symbol)
{
    ha_str rest = *line;
    if (ha_starts_with_one_of(rest, "=> ->"))
        rest = ha_skip_space(ha_str_from(rest, 2));
    size_t size = rest.size;
    if (!ha_cut_hex(&rest, address) || ha_str_ends(rest, ">:") || ha_str_ends(rest, "):"))
        return false;
    bool is_long = size - rest.size >= 8;
    if (ha_cut_phrase(&rest, " <")) {
        size_t end = symbol_size(rest);
        *symbol = ha_str_slice(rest, 0, end);
        rest = ha_str_from(rest, end + 1);
    }
    if ((!ha_str_skip(&rest, ":") && !is_long) || !ha_is_space(ha_first(rest)))
        return false;
    *line = rest;
    return true;
}

/* What --visualize-jumps draws, such as "|  \--> ". */
static ha_str skip_jump_lines(ha_str text)
{
    for (;; text = ha_str_from(text, 1)) {
        text = ha_skip_any(text, " \t|/\\-+>,'");
        if (ha_first(text) != 'X' || !ha_is_space(ha_first(ha_str_from(text, 1))))
            return text;
    }
}

static bool cut_row(ha_str line, struct ha_draft_item *item)
{
    *item = (struct ha_draft_item){.kind = HA_ITEM_ROW, .has_address = true};
    ha_str symbol;
    if (!cut_address(&line, &item->value, &symbol))
        return false;
    line = skip_jump_lines(line);
    item->bytes = ha_cut_code_bytes(&line);
    item->text = ha_without_file_offset(line);
    if (!line.size)
        item->kind = HA_ITEM_BYTES;
    else if (ha_is_relocation(line))
        item->kind = HA_ITEM_RELOCATION;
    else if (ha_starts_with_one_of(line, "(bad) <unknown> ;") || ha_str_starts(line, "@ <UNDEF"))
        item->text = ha_str_of(".bad");
    else if (!ha_is_letter(ha_first(line)) && !strchr(".{", ha_first(line)))
        return false;
    return line.size || item->bytes.size;
}

bool ha_read_dump_row(struct ha_builder *builder, ha_str line)
{
    struct ha_draft_item item;
    if (!cut_row(line, &item))
        return false;
    /* Source text and prose can start with a label or a number too, but those end differently. */
    if (item.kind == HA_ITEM_ROW && !item.bytes.size &&
        (!builder->draft.symbol.name || strchr(";.", ha_last(line))))
        item.kind = HA_ITEM_ROW_OR_PROSE;
    if (item.kind != HA_ITEM_RELOCATION || !ha_str_has(item.text, "*ABS*"))
        ha_add_item(builder, &item);
    return true;
}

static bool split_file_format(ha_str line, ha_str *name, ha_str *format)
{
    size_t at = ha_str_find(line, "file format ");
    *name = ha_trim_end(ha_str_slice(line, 0, at));
    *format = ha_str_from(line, at);
    return format->size && ha_cut_suffix(name, ":");
}

bool ha_read_file_format(struct ha_builder *builder, ha_str line, ha_str *name)
{
    ha_str format;
    if (!split_file_format(line, name, &format))
        return false;
    builder->stated_arch = ha_arch_mentioned(format);
    builder->has_foreign_format = !builder->stated_arch && ha_str_has(format, "elf") &&
                                  !ha_str_ends(format, "little") && !ha_str_ends(format, "big");
    builder->listing->image->big_endian = ha_str_has(format, "-big");
    return true;
}

/* perf annotate quotes objdump's first line behind a colon. */
static bool begins(ha_str line)
{
    ha_str name, format;
    return ha_str_starts(line, "Dump of assembler code ") ||
           (ha_first(line) != ':' && split_file_format(line, &name, &format));
}

static bool claims(ha_str line)
{
    struct ha_draft_item item;
    ha_str name;
    return ha_split_symbol_line(line, &item.value, &name) || begins(line) ||
           (cut_row(line, &item) &&
            (item.value > 9 || item.bytes.size || ha_str_has(line, "0x0")) &&
            (ha_is_surely_instruction(item.text) ||
             (item.bytes.size && ha_may_be_instruction(item.text))));
}

static void read_source(struct reader *reader, ha_str line);

static void end_function(struct reader *reader)
{
    struct ha_builder *builder = reader->builder;
    size_t resume = builder->line_number;
    uint32_t header = ha_cold_part_of(&reader->cold, builder->draft.own_symbol);
    if (header != HA_NONE && builder->draft.row_items) {
        ha_add_text(builder, HA_ITEM_PART, (ha_str){0});
        builder->line_number = header + 1;
        for (ha_str line; builder->line_number < builder->lines->count &&
                          builder->lines->items[builder->line_number].size &&
                          ha_next_line(builder, &line) && !ha_str_ends(line, ">:");) {
            if (!ha_read_dump_row(builder, line))
                read_source(reader, line);
        }
        builder->line_number = resume;
    }
    ha_end_function(builder);
    reader->in_part = false;
}

static void begin_function(struct reader *reader, ha_str name)
{
    struct ha_draft *draft = &reader->builder->draft;
    end_function(reader);
    ha_str plain = name;
    ha_cut_suffix(&plain, "@@Base");
    ha_begin_function(reader->builder, plain);
    draft->own_symbol = name;
    draft->symbol.object = reader->object;
    draft->from_start = true;
    reader->rows_are_bare = false;
}

/* Local labels and Arm's marks between code and data are printed as functions are. */
static bool is_inside_function(const struct reader *reader, ha_str name)
{
    return reader->builder->draft.symbol.name && ha_starts_with_one_of(name, ".L $d $t $x $a");
}

static void read_symbol(struct reader *reader, uint64_t address, ha_str name)
{
    struct ha_symbol *symbol = &reader->builder->draft.symbol;
    int64_t offset;
    if (is_inside_function(reader, name))
        return;
    if (ha_is_joined_part(&reader->cold, name)) {
        end_function(reader);
        reader->in_part = true;
        return;
    }
    begin_function(reader, name);
    ha_split_offset(name, &offset);
    symbol->positional = offset != 0;
    symbol->has_address = true;
    symbol->address = address;
}

/* "<name>:", or the "<L0>:" of llvm-objdump --symbolize-operands. */
static void read_bare_symbol(struct reader *reader, ha_str line)
{
    ha_str name = ha_str_slice(line, 1, line.size - 2);
    if (ha_first(name) == 'L' && !ha_skip_any(ha_str_from(name, 1), "0123456789").size) {
        ha_add_label(reader->builder, ha_str_slice(line, 0, line.size - 1));
    } else if (!is_inside_function(reader, name)) {
        begin_function(reader, name);
        reader->rows_are_bare = true;
    }
}

static bool holds_code(ha_str section)
{
    return !ha_starts_with_one_of(
        section,
        ".data .rodata .rdata .srodata .sdata .bss .sbss .tdata .tbss .comment .debug .zdebug "
        ".note .eh_frame .gcc_except .got .dyn .rel .gnu.hash .gnu.version .gnu_debug .hash "
        ".interp .init_array .fini_array .preinit_array .ctors .dtors .symtab .strtab "
        ".shstrtab .stab .group .llvm .tm_clone .pdata .xdata .idata .ARM. .riscv. "
        ".isr_vector __DATA __DWARF __TEXT,__c __TEXT,__unwind __TEXT,__eh");
}

static bool read_heading(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    uint64_t address;
    ha_str name;
    if (ha_cut_phrase(&line, "Disassembly of section ")) {
        end_function(reader);
        reader->in_data = !reader->is_raw && !holds_code(line);
    } else if (split_file_format(line, &name, &(ha_str){0})) {
        end_function(reader);
        ha_read_file_format(builder, line, &name);
        ha_find_cold_parts(builder, &reader->cold);
        reader->object = ha_basename(ha_keep(builder, name));
        reader->in_data = false;
        builder->listing->image->position_independent |= ha_str_ends(name, ".o");
        reader->is_raw = ha_is_one_of(ha_after(line, "file format "), "binary ihex srec");
    } else if (ha_cut_phrase(&line, "Contents of section ")) {
        end_function(reader);
        reader->in_data = true;
    } else if (reader->in_data) {
        return true;
    } else if (ha_split_symbol_line(line, &address, &name)) {
        reader->has_headers = true;
        read_symbol(reader, address, name);
    } else if (ha_first(line) == '<' && ha_str_ends(line, ">:")) {
        read_bare_symbol(reader, line);
    } else if (ha_cut_phrase(&line, "Dump of assembler code for function ")) {
        ha_cut_suffix(&line, ":");
        begin_function(reader, line);
    } else if (ha_str_starts(line, "Address range 0x")) {
        ha_add_text(builder, HA_ITEM_PART, line);
    } else if (ha_str_starts(line, "End of assembler dump")) {
        builder->draft.closed = true;
        end_function(reader);
    } else {
        return false;
    }
    return true;
}

static void read_source(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    struct ha_draft_item position = {.kind = HA_ITEM_POSITION};
    if (ha_str_ends(line, "():"))
        return;
    if (!builder->draft.symbol.name) {
        ha_add_text(builder, HA_ITEM_STRAY, line);
        return;
    }
    /* llvm-objdump gives a row's second comment a line of its own. */
    if (ha_str_starts(line, "# 0x") && ha_str_has(line, " <") && ha_cut_suffix(&line, ">")) {
        ha_add_text(builder, HA_ITEM_SYMBOL, ha_after(line, " <"));
        return;
    }
    if (reader->rows_are_bare && ha_first(line) != ';') {
        struct ha_draft_item row = {.kind = HA_ITEM_ROW_OR_SOURCE,
                                    .bytes = ha_cut_code_bytes(&line)};
        row.text = line;
        row.kind = !line.size ? HA_ITEM_BYTES : row.bytes.size ? HA_ITEM_ROW : row.kind;
        ha_add_item(builder, &row);
        return;
    }
    bool is_marked = ha_cut_phrase(&line, ";");
    if (ha_split_position(ha_before(line, " (discriminator"), &position.text, &position.value))
        ha_add_item(builder, &position);
    else
        ha_add_text(builder, is_marked ? HA_ITEM_SOURCE : HA_ITEM_SOURCE_OR_STRAY, line);
}

/* Without headers, a row's own <symbol> tells its function, or else "name:" on the line before. */
static void begin_at_row(struct reader *reader, ha_str line)
{
    const struct ha_draft *draft = &reader->builder->draft;
    ha_str rest = line, symbol = {0}, name = reader->name_line;
    uint64_t address;
    int64_t offset;
    if (reader->has_headers || !cut_address(&rest, &address, &symbol) || line.size - rest.size < 8)
        return;
    symbol = ha_split_offset(symbol, &offset);
    if (symbol.size && !strchr("+-", ha_first(symbol))) {
        if (!ha_str_same(symbol, draft->own_symbol))
            read_symbol(reader, address - (uint64_t)offset, symbol);
    } else if (name.size) {
        begin_function(reader, ha_str_has(name, "`") ? ha_after(name, "`") : name);
    }
}

static void read_dump(struct ha_builder *builder)
{
    struct reader reader = {.builder = builder};
    ha_find_cold_parts(builder, &reader.cold);
    for (ha_str line; ha_next_line(builder, &line);) {
        if (reader.in_part) {
            read_heading(&reader, line);
            continue;
        }
        if (!reader.in_data)
            begin_at_row(&reader, line);
        reader.name_line.size = 0;
        if ((!reader.in_data && ha_read_dump_row(builder, line)) || read_heading(&reader, line))
            continue;
        read_source(&reader, line);
        if (ha_cut_suffix(&line, ":") &&
            (!ha_str_has(line, " ") || ha_str_has(line, "(") || ha_str_has(line, "[")))
            reader.name_line = line;
    }
    end_function(&reader);
    ha_cold_parts_deinit(&reader.cold);
}

const struct ha_dialect ha_dialect_objdump = {"objdump",
                                              claims,
                                              read_dump,
                                              {.bare_hex_targets = true, .final_bytes = true},
                                              .begins = begins};
