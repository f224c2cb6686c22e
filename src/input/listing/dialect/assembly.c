/* What compilers write for the assembler, with or without directives, and any bare instructions. */
#include "input/listing/comment.h"
#include "input/listing/dialect/readers.h"
#include "input/listing/rows/style.h"

enum { MAX_FILE_NUMBER = 1 << 16 };

struct reader {
    struct ha_builder *builder;
    struct ha_text_map declared; /* by .type or .globl */
    struct ha_text_map branched_to;
    bool has_branched_to; /* that table has been filled */
    struct ha_text_map symbol_of_name;
    HA_VEC(ha_str) aliases; /* each followed by the name that it stands for */
    HA_VEC(ha_str) files;   /* by their numbers in .loc */
    ha_str name;            /* of the open function, as written */
    ha_str last_statement;
    bool is_declared; /* the open function is, so all that is in it is code */
    bool in_inline_assembly;
    bool in_code; /* no label or change of section has come since an instruction */
};

static void reader_deinit(struct reader *reader)
{
    ha_text_map_deinit(&reader->declared);
    ha_text_map_deinit(&reader->branched_to);
    ha_text_map_deinit(&reader->symbol_of_name);
    ha_vec_free(&reader->aliases);
    ha_vec_free(&reader->files);
}

static bool claims(ha_str line)
{
    return ha_str_starts(line, ".L") ||
           ha_is_one_of(ha_str_word(&line),
                        ".text .globl .global .type .p2align .cfi_startproc .section");
}

static void put(struct reader *reader, struct ha_text_map *map, ha_str name, uint32_t value)
{
    uint32_t *place = ha_text_map_place(map, name);
    if (ha_builder_got(reader->builder, place))
        *place = value;
}

static void end_function(struct reader *reader)
{
    struct ha_image *image = reader->builder->listing->image;
    if (ha_end_function(reader->builder) && reader->name.size)
        put(reader, &reader->symbol_of_name, reader->name, (uint32_t)image->symbols.count - 1);
    reader->name = reader->last_statement = (ha_str){0};
    reader->is_declared = false;
}

static bool is_conditional_branch(ha_str mnemonic)
{
    return (ha_starts_with_one_of(mnemonic, "j b. cb tb loop") &&
            !ha_starts_with_one_of(mnemonic, "jmp jal jr") && mnemonic.size > 1) ||
           ha_starts_with_one_of(mnemonic, "beq bne blt ble bgt bge bhi bls bcc bcs bmi bpl");
}

static bool is_cold_part_of(ha_str function, ha_str label)
{
    return function.size && ha_cut_suffix(&label, ".cold") && ha_str_same(label, function);
}

static bool is_branched_to(struct reader *reader, ha_str name)
{
    for (size_t i = 0; !reader->has_branched_to && i < reader->builder->lines->count; i++) {
        ha_str line = reader->builder->lines->items[i];
        if (!is_conditional_branch(ha_str_word(&line)))
            continue;
        ha_str target = {0};
        line = ha_split_comment(line, HA_ARCH_UNKNOWN).instruction;
        while (line.size)
            target = ha_str_word(&line);
        put(reader, &reader->branched_to, target, 0);
    }
    reader->has_branched_to = true;
    return ha_text_map_get(&reader->branched_to, name) != HA_NONE;
}

/* Without directives, a label starts a function unless the code before it can get there. */
static bool starts_function(struct reader *reader, ha_str name)
{
    if (is_cold_part_of(reader->name, name))
        return false;
    if (ha_text_map_get(&reader->declared, name) != HA_NONE)
        return true;
    if (ha_is_private_label(name))
        return false;
    if (ha_str_has(name, "(") || ha_is_special_name(name))
        return true;
    ha_str operands = reader->last_statement, last = ha_str_word(&operands);
    bool runs_on = ha_may_be_instruction(reader->last_statement) &&
                   !ha_starts_with_one_of(last, "ret jmp call ud2 int3 hlt nop brk rep") &&
                   !ha_is_one_of(last, "b bl br bx j jr tail pop");
    return !runs_on && !is_branched_to(reader, name);
}

static void read_label(struct reader *reader, ha_str name)
{
    struct ha_builder *builder = reader->builder;
    const struct ha_datum *datum = ha_find_datum(&builder->labels, name);
    reader->in_code &= reader->in_inline_assembly;
    if (!starts_function(reader, name)) {
        if (datum && datum->is_table)
            ha_add_text(builder, HA_ITEM_TABLE, name);
        else if (!ha_starts_with_one_of(name, ".LVL .LFB .LFE .LBE .LBI .LCFI .Lfunc_") &&
                 (!datum || datum->function.size))
            ha_add_label(builder, name);
    } else if (reader->is_declared && !builder->draft.row_items &&
               ha_text_map_get(&reader->declared, name) != HA_NONE) {
        ha_builder_got(builder, ha_vec_push(&reader->aliases, name) &&
                                    ha_vec_push(&reader->aliases, reader->name));
    } else {
        end_function(reader);
        ha_begin_function(builder, name);
        reader->name = name;
        reader->is_declared = ha_text_map_get(&reader->declared, name) != HA_NONE;
    }
}

static ha_str unquoted(ha_str text)
{
    text = ha_str_trim(text);
    return ha_str_skip(&text, "\"") ? ha_before(text, "\"") : text;
}

/* `1 "p.c"`, or `0 "/folder" "p.c" md5 ...` */
static void read_file(struct reader *reader, ha_str operands)
{
    uint64_t number;
    if (!ha_str_number(&operands, 10, &number) || number >= MAX_FILE_NUMBER)
        return;
    ha_str second = ha_skip_space(ha_after(ha_after(operands, "\""), "\""));
    while (reader->files.count <= number) {
        if (!ha_builder_got(reader->builder, ha_vec_push(&reader->files, (ha_str){0})))
            return;
    }
    reader->files.items[number] = unquoted(ha_first(second) == '"' ? second : operands);
}

static void read_location(struct reader *reader, ha_str operands)
{
    struct ha_draft_item position = {.kind = HA_ITEM_POSITION};
    uint64_t file;
    if (ha_str_number(&operands, 10, &file) && file < reader->files.count &&
        ha_cut_phrase(&operands, " ") && ha_str_number(&operands, 10, &position.value) &&
        position.value) {
        position.text = reader->files.items[file];
        ha_add_item(reader->builder, &position);
    }
}

static void read_mode(struct ha_builder *builder, ha_str directive, ha_str operands)
{
    if (ha_is_one_of(directive, ".thumb .thumb_func") ||
        (ha_str_is(directive, ".code") && ha_str_is(operands, "16")))
        builder->stated_arch = HA_ARCH_THUMB;
    else if (ha_str_is(directive, ".arm") ||
             (ha_str_is(directive, ".code") && ha_str_is(operands, "32")))
        builder->stated_arch = HA_ARCH_ARM;
    else if (ha_str_is(directive, ".arch") && ha_starts_with_one_of(operands, "armv8 armv9") &&
             !builder->stated_arch)
        builder->stated_arch = HA_ARCH_AARCH64;
    else if (ha_str_is(directive, ".attribute") && ha_str_has(operands, "\"rv"))
        builder->stated_arch = ha_arch_mentioned(operands);
}

/* Numbers among the instructions are instructions that the assembler does not know. */
static bool read_raw_code(struct reader *reader, ha_str line)
{
    ha_str rest = line, directive = ha_str_word(&rest);
    if (ha_is_one_of(directive, ".section .pushsection .data .bss .rodata"))
        reader->in_code = false;
    else if (ha_is_one_of(directive, ".popsection .previous"))
        reader->in_code = reader->in_inline_assembly;
    bool is_code =
        ha_str_starts(directive, ".ins") ||
        (reader->in_code &&
         ha_is_one_of(directive, ".byte .short .hword .value .2byte .word .long .4byte .quad"));
    if (is_code && reader->is_declared)
        ha_add_text(reader->builder, HA_ITEM_VERBATIM_ROW,
                    ha_split_comment(line, reader->builder->stated_arch).instruction);
    return is_code && reader->is_declared;
}

static void read_directive(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    ha_str directive = ha_str_word(&line);
    if (ha_str_starts(directive, ".cfi_") || ha_str_is(directive, ".p2align"))
        return;
    ha_str operands = ha_split_comment(ha_skip_space(line), HA_ARCH_UNKNOWN).instruction,
           rest = operands;
    ha_str first = unquoted(ha_str_cut(&rest, ','));
    if (ha_str_is(directive, ".loc")) {
        read_location(reader, operands);
    } else if (ha_is_one_of(directive, ".type .globl .global .weak .weak_definition")) {
        put(reader, &reader->declared, first, 0);
    } else if (ha_is_one_of(directive, ".set .equ .thumb_set")) {
        ha_builder_got(builder, ha_vec_push(&reader->aliases, first) &&
                                    ha_vec_push(&reader->aliases, unquoted(rest)));
    } else if (ha_str_is(directive, ".size") && ha_str_same(first, reader->name)) {
        builder->draft.closed = true;
        end_function(reader);
    } else if (ha_str_is(directive, ".ident")) {
        /* Code that is compiled ahead of time names its addresses. */
        builder->listing->image->position_independent = true;
    } else if (ha_str_is(directive, ".file")) {
        read_file(reader, ha_skip_space(line));
    } else if (ha_is_one_of(directive, ".string .asciz .ascii .zero .quad .long .word .byte")) {
        if (!builder->draft.row_items && !ha_str_is(directive, ".byte"))
            end_function(reader);
    } else {
        read_mode(builder, directive, operands);
    }
}

static void read_statement(struct reader *reader, ha_str line)
{
    struct ha_builder *builder = reader->builder;
    ha_str rest = line, first = ha_str_word(&rest);
    if (ha_str_starts(ha_skip_space(rest), "= ") && ha_skip_any(first, "rw0123456789").size) {
        ha_str name = unquoted(ha_after(rest, "="));
        ha_builder_got(builder,
                       ha_vec_push(&reader->aliases, first) && ha_vec_push(&reader->aliases, name));
        return;
    }
    if (!ha_is_letter(ha_first(line)) && ha_first(line) != '{') {
        ha_add_loose_line(builder, line);
        return;
    }
    /* Indentation tells code from prose where it has not been lost. */
    if (reader->is_declared && ha_is_lower(ha_first(line)) && builder->indentation)
        ha_add_text(builder, HA_ITEM_ROW, line);
    else
        ha_add_loose_line(builder, line);
    reader->last_statement = line;
    reader->in_code = true;
}

static void read_line(struct reader *reader, ha_str line)
{
    ha_str name;
    while (ha_cut_assembly_label(&line, &name))
        read_label(reader, name);
    if (ha_first(line) != '.')
        read_statement(reader, line);
    else if (!read_raw_code(reader, line))
        read_directive(reader, line);
}

/* In inline assembly, a semicolon parts statements. A prefix stays with what it is before. */
static void read_statements(struct reader *reader, ha_str line)
{
    while (line.size) {
        ha_str rest = line, statement = ha_str_trim(ha_str_cut(&rest, ';'));
        if (ha_is_one_of(statement, "lock rep repe repz repne repnz") && rest.size)
            statement =
                ha_str_trim(ha_str_slice(line, 0, line.size - rest.size + ha_str_find(rest, ";")));
        read_line(reader, statement);
        line = ha_skip_any(ha_str_from(line, statement.size), "; \t");
    }
}

static void add_alias(struct ha_builder *builder, struct ha_symbol *symbol, ha_str alias)
{
    size_t count = 0;
    while (symbol->aliases && symbol->aliases[count])
        count++;
    if (count == 64)
        return;
    const char **aliases = ha_arena_new(&builder->listing->image->arena, const char *, count + 2);
    if (!ha_builder_got(builder, aliases))
        return;
    aliases[count] = ha_keep(builder, alias);
    while (count--)
        aliases[count] = symbol->aliases[count];
    symbol->aliases = aliases;
}

static void read_assembly(struct ha_builder *builder)
{
    HA_SCOPED(reader_deinit) struct reader reader = {.builder = builder};
    ha_gather_assembly_data(builder);
    for (ha_str line; ha_next_line(builder, &line);) {
        if (!ha_is_letter(ha_first(line)) && ha_str_ends(line, "APP"))
            reader.in_code = reader.in_inline_assembly = !ha_str_ends(line, "NO_APP");
        else if (reader.in_inline_assembly && !strchr("#/@", ha_first(line)))
            read_statements(&reader, line);
        else
            read_line(&reader, line);
    }
    end_function(&reader);
    for (size_t i = 0; i + 1 < reader.aliases.count; i += 2) {
        uint32_t index = ha_text_map_get(&reader.symbol_of_name, reader.aliases.items[i + 1]);
        if (index != HA_NONE)
            add_alias(builder, &builder->listing->image->symbols.items[index],
                      reader.aliases.items[i]);
    }
}

const struct ha_dialect ha_dialect_assembly = {"assembly", claims, read_assembly};
