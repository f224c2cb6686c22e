/* Reads an instruction's text: prefixes, mnemonic, operands and what they refer to. */
#include "base/brackets.h"
#include "isa/lexer.h"
#include "isa/x86/x86.h"

enum { LONGEST_CHECKED = 512 };

struct reading {
    const struct ha_isa *isa;
    struct ha_instruction *row;
    ha_str prefix, mnemonic;
    ha_word word; /* of the mnemonic */
    struct ha_lexer lexer;
};

/* Copies the text with each run of white space as one space. Returns the new size. */
static size_t squeeze(ha_str text, char *out)
{
    size_t size = 0;
    bool after_space = true;
    for (size_t i = 0; i < text.size; i++) {
        bool is_space = (unsigned char)text.data[i] <= ' ';
        out[size] = is_space ? ' ' : text.data[i];
        size += !(is_space && after_space);
        after_space = is_space;
    }
    return size - (size && after_space);
}

static ha_str read_mnemonic(struct reading *reading, ha_str text, bool has_prefixes)
{
    reading->prefix = (ha_str){text.data, 0};
    for (;;) {
        ha_str name = reading->mnemonic = ha_str_cut(&text, ' ');
        name.size -= ha_str_ends(name, ";");
        reading->word = ha_word_of(name);
        if (!has_prefixes || !text.size || !ha_x86_is_prefix(&reading->word) ||
            ha_word_is(&reading->word, "rex.jmp"))
            return text;
        reading->prefix.size = (size_t)(text.data - reading->prefix.data) - 1;
    }
}

static bool is_branch(const struct ha_instruction *row)
{
    return row->flow == HA_FLOW_JUMP || row->flow == HA_FLOW_BRANCH || row->flow == HA_FLOW_CALL;
}

static void classify(struct reading *reading)
{
    static const struct {
        ha_name name;
        enum ha_flow flow;
    } go_flows[] = {{"jmp", HA_FLOW_JUMP},
                    {"call", HA_FLOW_CALL},
                    {"ret", HA_FLOW_RETURN},
                    {"undef", HA_FLOW_STOP}};
    bool is_go = reading->lexer.notation == HA_NOTATION_GO;
    __auto_type go = is_go ? HA_WORD_FIND(go_flows, reading->word) : NULL;
    reading->row->indirect = go != NULL;
    if (go)
        reading->row->flow = go->flow;
    else
        reading->isa->classify(&reading->word, reading->row);
}

/* Whether the operand is a register or an address expression, and so no bare address. */
static bool is_computed(const struct ha_lexer *lexer, ha_str text)
{
    struct ha_register found;
    size_t size = ha_scan_register(lexer, text, &found);
    if (size && (size == text.size || text.data[size] == ',' ||
                 (text.data[size] == ':' && found.family >= HA_X86_SEGMENT)))
        return true;
    switch (lexer->notation) {
    case HA_NOTATION_ATT:
        return text.data[0] == '*' || text.data[0] == '$' || text.data[0] == '(';
    case HA_NOTATION_INTEL: {
        size_t lead = ha_scan_keywords(text);
        return ha_str_starts(ha_str_from(text, lead), "[") ||
               (lead && !strchr("sSnN", text.data[0])); /* but for "short" and "near ptr" */
    }
    case HA_NOTATION_ARM:
        return text.data[0] == '[';
    default: {
        const char *open = memrchr(text.data, '(', text.size);
        return open &&
               ha_scan_register(lexer, ha_str_from(text, (size_t)(open - text.data) + 1), &found) &&
               found.family != HA_REGISTER_PC;
    }
    }
}

/* Go counts instructions from the pc for a branch, and bytes otherwise: "-17(PC)". */
static bool read_go_distance(ha_str text, bool counts_instructions, uint64_t *distance)
{
    bool negative = ha_str_skip(&text, "-");
    if (!ha_str_number(&text, 10, distance) || !ha_str_is(text, "(PC)"))
        return false;
    *distance = (negative ? -*distance : *distance) * (counts_instructions ? 4 : 1);
    return true;
}

bool ha_is_special_name(ha_str name)
{
    static const char *const starts[] = {"TLS init function for ",
                                         "TLS wrapper function for ",
                                         "guard variable for ",
                                         "vtable for ",
                                         "VTT for ",
                                         "construction vtable for ",
                                         "typeinfo for ",
                                         "typeinfo name for ",
                                         "non-virtual thunk to ",
                                         "virtual thunk to ",
                                         "reference temporary ",
                                         "thread-local wrapper routine for ",
                                         "thread-local initialization routine for "};
    return ha_str_starts_any(name, starts, HA_COUNT(starts));
}

/* A name with spaces has the marks of a signature too, or else it is a sentence. */
static bool is_sentence(ha_str name)
{
    bool has_space = false;
    for (size_t i = 0; i < name.size; i++) {
        if (strchr("(<[@:", name.data[i]))
            return false;
        has_space |= name.data[i] == ' ';
    }
    return has_space && !ha_is_special_name(name);
}

static void read_target(struct reading *reading, ha_str text)
{
    struct ha_lexer *lexer = &reading->lexer;
    struct ha_reference *reference = &reading->row->reference;
    size_t lead = lexer->notation == HA_NOTATION_INTEL ? ha_scan_keywords(text) : 0;
    ha_lexer_add(lexer, HA_TOKEN_TEXT, ha_str_slice(text, 0, lead), 0);
    text = ha_str_from(text, lead);
    ha_str digits = ha_str_from(text, ha_str_starts(text, "#"));
    bool is_hex = lexer->style->bare_hex_targets ||
                  (lexer->style->bare_hex && digits.size && ha_is_digit(digits.data[0]));
    uint64_t value = 0;
    size_t size = ha_scan_number(digits, is_hex, &value);
    if (size && (size == digits.size || ha_str_starts(ha_str_from(digits, size), " <"))) {
        reference->has_address = true;
        reference->address = value;
    } else if (!read_go_distance(text, is_branch(reading->row), &value)) {
        lexer->is_prose |= is_sentence(text);
        ha_lexer_add(lexer, HA_TOKEN_SYMBOL, text, 0);
        return;
    }
    ha_lexer_add(lexer, HA_TOKEN_ADDRESS, text, value);
}

/* Whether this operand and all that follows it are a bare address or a name. */
static bool is_target(const struct reading *reading, ha_str operand, bool is_last)
{
    const struct ha_lexer *lexer = &reading->lexer;
    if (!operand.size)
        return false;
    if (reading->row->indirect)
        return lexer->notation != HA_NOTATION_RISCV && !is_computed(lexer, operand);
    if (!is_branch(reading->row))
        return lexer->operand == 1 && lexer->notation != HA_NOTATION_GO && operand.data[0] != '[';
    /* A target may look like a register: "cbz w1, d0". Before it come those, and a bit's number. */
    return is_last || lexer->notation <= HA_NOTATION_ATT ||
           !(is_computed(lexer, operand) || strchr("#$", operand.data[0]) ||
             (ha_is_digit(operand.data[0]) && operand.size <= 2));
}

/* Returns whether the last operand was a bare address. */
static bool read_operands(struct reading *reading, ha_str text)
{
    struct ha_lexer *lexer = &reading->lexer;
    bool wants_target = is_branch(reading->row) || reading->row->reference.use;
    for (unsigned index = 0; text.size; index++) {
        size_t comma = ha_find_outside_brackets(text, ",");
        ha_str operand = ha_str_slice(text, 0, comma - (comma && text.data[comma - 1] == ' '));
        lexer->operand = (uint8_t)HA_MIN(index, HA_BETWEEN_OPERANDS - 1);
        if (wants_target && is_target(reading, operand, comma == text.size)) {
            read_target(reading, text);
            return true;
        }
        ha_lex_operand(lexer, operand);
        size_t next = comma + 1 + ha_str_starts(ha_str_from(text, comma + 1), " ");
        lexer->operand = HA_BETWEEN_OPERANDS;
        ha_lexer_add(lexer, HA_TOKEN_TEXT, ha_str_slice(text, operand.size, next), 0);
        text = ha_str_from(text, next);
    }
    return false;
}

/* A symbol, a distance from the pc, or on x86 an address that stands alone. */
static void find_reference(struct ha_instruction *row)
{
    struct ha_token *displacement = NULL, *symbol = NULL;
    bool has_pc = false, has_register = false;
    ha_each (it, row->tokens, row->token_count) {
        if (it->kind == HA_TOKEN_SYMBOL) {
            symbol = it;
        } else if (it->kind == HA_TOKEN_DISPLACEMENT) {
            displacement = it;
        } else if (it->kind == HA_TOKEN_REGISTER && it->in_memory) {
            has_pc |= it->value == HA_REGISTER_PC;
            has_register |= it->value != HA_X86_DS; /* objdump writes "ds:0x601040" */
        }
    }
    bool stands_alone = !has_register && ha_arch_is_x86(row->arch);
    enum ha_use use = row->indirect ? HA_USE_CELL : HA_USE_MEMORY;
    row->reference = (struct ha_reference){0};
    if (symbol) {
        row->reference.use = symbol->in_memory ? use : HA_USE_VALUE;
    } else if (displacement && (has_pc || stands_alone)) {
        displacement->kind = HA_TOKEN_ADDRESS;
        row->reference =
            (struct ha_reference){use, !has_pc, .address = has_pc ? 0 : displacement->value};
    } else if (has_pc && ha_arch_is_x86(row->arch)) {
        row->reference.use = use; /* LLVM leaves out a distance of 0 */
    }
}

/* The text is squeezed already. The row's tokens are the lexer's. */
static void read_instruction(struct reading *reading, const struct ha_parse_style *style,
                             ha_str text, struct ha_instruction *row)
{
    const struct ha_isa *isa = ha_isa_of(style->arch ? style->arch : HA_ARCH_X86_64);
    struct ha_lexer *lexer = &reading->lexer;
    reading->isa = isa;
    reading->row = row;
    lexer->style = style;
    lexer->notation = isa->notation;
    if (style->syntax == HA_SYNTAX_GO)
        lexer->notation = HA_NOTATION_GO;
    else if (style->syntax == HA_SYNTAX_ATT && isa->notation == HA_NOTATION_INTEL)
        lexer->notation = HA_NOTATION_ATT;
    lexer->count = lexer->operand = 0;
    lexer->in_memory = lexer->is_prose = false;
    row->arch = style->arch;
    row->flow = HA_FLOW_NEXT;
    row->reference = (struct ha_reference){0};
    text = read_mnemonic(reading, text, isa->notation == HA_NOTATION_INTEL);
    classify(reading);
    bool is_filler = ha_word_is(&reading->word, "align"); /* RyuJIT's word for its no-ops */
    if (is_filler)
        ha_lexer_add(lexer, HA_TOKEN_TEXT, text, 0);
    bool has_target = !is_filler && read_operands(reading, text);
    row->tokens = lexer->tokens;
    row->token_count = (uint16_t)lexer->count;
    row->indirect = is_branch(row) && !has_target;
    if (!has_target)
        find_reference(row);
    else if (is_branch(row))
        row->reference.use = HA_USE_BRANCH;
    isa->refine(&reading->word, style->syntax, row);
    row->padding |= is_filler;
}

ha_error *ha_parse_instruction(const struct ha_parse_style *style, ha_str text,
                               struct ha_arena *arena, struct ha_instruction *row)
{
    if (text.size >= UINT32_MAX)
        return ha_fail("an instruction is too long");
    char *copy = ha_arena_zeroed(arena, text.size + 1, 1);
    NEED(copy);
    struct reading reading;
    read_instruction(&reading, style, (ha_str){copy, squeeze(text, copy)}, row);
    size_t start = (size_t)(reading.mnemonic.data - copy);
    copy[start + reading.mnemonic.size] = '\0';
    if (start)
        copy[start - 1] = '\0';
    row->mnemonic = copy + start;
    row->prefix = start ? copy : NULL;
    NEED(row->tokens = ha_arena_copy(arena, row->tokens, row->token_count, sizeof *row->tokens));
    return NULL;
}

/* Letters of one case, digits and dots; a hint may follow, as in "jne,pt". */
static bool has_mnemonic_shape(ha_str name)
{
    if (!name.size || name.size > 24 || !ha_is_letter(name.data[0]) ||
        name.data[name.size - 1] == '.' || name.data[name.size - 1] == ',')
        return false;
    bool is_lower = name.data[0] >= 'a';
    for (size_t i = 1; i < name.size; i++) {
        char c = name.data[i];
        if (ha_is_letter(c) ? (c >= 'a') != is_lower : !ha_is_digit(c) && !strchr("._,", c))
            return false;
    }
    return true;
}

static bool operands_convince(const struct reading *reading)
{
    const struct ha_instruction *row = reading->row;
    bool has_register = false, has_mark = false;
    ha_each (it, row->tokens, row->token_count) {
        has_register |= it->kind == HA_TOKEN_REGISTER;
        has_mark |= it->kind == HA_TOKEN_IMMEDIATE || ha_str_starts(ha_token_str(it), "0x") ||
                    strchr("[$", it->text[0]) ||
                    (it->kind == HA_TOKEN_TEXT && ha_is_letter(it->text[0]));
    }
    bool has_several = row->token_count && row->tokens[row->token_count - 1].operand > 0;
    if (row->token_count && row->tokens[row->token_count - 1].operand == HA_BETWEEN_OPERANDS)
        return false;
    if (is_branch(row)) /* every word that starts with "j" is taken for a branch */
        return row->token_count && (reading->word.text[0] != 'j' || reading->mnemonic.size <= 6);
    if (row->flow != HA_FLOW_NEXT)
        return !ha_word_starts(&reading->word, "ret") ||
               (reading->mnemonic.size <= 5 && !row->reference.use);
    if (row->padding || (has_register && has_several))
        return true;
    bool is_go = reading->lexer.notation == HA_NOTATION_GO;
    if (has_several && has_mark && (is_go || reading->lexer.notation <= HA_NOTATION_ATT))
        return row->reference.use != HA_USE_VALUE || reading->isa->is_short(&reading->word);
    return (has_register || has_mark || !row->token_count || (is_go && row->reference.use)) &&
           (reading->isa->is_short(&reading->word) || (is_go && row->token_count));
}

static bool reads_as_instruction(const struct ha_parse_style *style, ha_str text,
                                 bool (*convinces)(const struct reading *reading))
{
    char copy[LONGEST_CHECKED];
    struct reading reading;
    struct ha_instruction row = HA_INSTRUCTION_INIT;
    text = ha_str_slice(ha_str_trim(text), 0, sizeof copy);
    if (!text.size || (!ha_is_letter(text.data[0]) && text.data[0] != '{'))
        return false;
    read_instruction(&reading, style, (ha_str){copy, squeeze(text, copy)}, &row);
    if (ha_arch_is_x86(style->arch) && !row.token_count && ha_x86_is_prefix(&reading.word))
        return reading.mnemonic.size > 2;
    if (style->syntax == HA_SYNTAX_GO && text.data[0] >= 'a')
        return false;
    bool was_cut = text.size == sizeof copy && row.reference.use; /* within a long name */
    return has_mnemonic_shape(reading.mnemonic) && (was_cut || !reading.lexer.is_prose) &&
           convinces(&reading);
}

bool ha_looks_like_instruction(const struct ha_parse_style *style, ha_str text)
{
    return reads_as_instruction(style, text, operands_convince);
}

static bool mnemonic_convinces(const struct reading *reading)
{
    return reading->isa->is_short(&reading->word);
}

bool ha_has_known_mnemonic(const struct ha_parse_style *style, ha_str text)
{
    return reads_as_instruction(style, text, mnemonic_convinces);
}
