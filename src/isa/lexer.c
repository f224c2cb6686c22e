/* Cuts one operand into tokens. */
#include "isa/lexer.h"

#include "base/brackets.h"

void ha_lexer_add(struct ha_lexer *lexer, enum ha_token_kind kind, ha_str text, uint64_t value)
{
    if (!text.size)
        return;
    struct ha_token *last = &lexer->tokens[lexer->count ? lexer->count - 1 : 0];
    if (lexer->count == HA_MAX_TOKENS) {
        last->kind = HA_TOKEN_TEXT;
        last->size += (uint32_t)text.size;
    } else if (lexer->count && kind == HA_TOKEN_TEXT && last->kind == HA_TOKEN_TEXT &&
               last->operand == lexer->operand && last->in_memory == lexer->in_memory) {
        last->size += (uint32_t)text.size;
    } else {
        lexer->tokens[lexer->count++] = (struct ha_token){
            text.data, value, (uint32_t)text.size, kind, lexer->operand, lexer->in_memory};
    }
}

/* Moves the first `size` characters into a token. */
static void take(struct ha_lexer *lexer, enum ha_token_kind kind, ha_str *text, size_t size,
                 uint64_t value)
{
    ha_lexer_add(lexer, kind, ha_str_slice(*text, 0, size), value);
    *text = ha_str_from(*text, size);
}

static char char_at(ha_str text, size_t index)
{
    return index < text.size ? text.data[index] : '\0';
}

static size_t skip_space(ha_str text, size_t index)
{
    return index + (char_at(text, index) == ' ');
}

static bool is_name_char(char c)
{
    return ha_is_letter(c) || ha_is_digit(c) || c == '_' || c == '.' || c == '@' || c == '$' ||
           c == '?' || (uint8_t)c >= 0x80;
}

static size_t name_end(ha_str text, size_t index)
{
    while (is_name_char(char_at(text, index)))
        index++;
    return index;
}

static bool register_at(const struct ha_lexer *lexer, ha_str text, size_t index)
{
    struct ha_register found;
    return ha_scan_register(lexer, ha_str_from(text, skip_space(text, index)), &found) != 0;
}

/* Where the registers of "16+table(%rip)", "%lo(table)(a0)" or "table[0+rax*8]" start. */
static size_t registers_start(const struct ha_lexer *lexer, ha_str text)
{
    bool is_intel = lexer->notation == HA_NOTATION_INTEL;
    const char *open = memrchr(text.data, is_intel ? '[' : '(', text.size);
    if (!open)
        return text.size;
    size_t at = (size_t)(open - text.data);
    return is_intel || char_at(text, at + 1) == ',' || register_at(lexer, text, at + 1) ? at
                                                                                        : text.size;
}

/* A name with all that is added to it. It ends where a register follows, or its brackets close. */
static size_t symbol_end(const struct ha_lexer *lexer, ha_str text)
{
    if (!lexer->in_memory)
        return text.size;
    size_t close = ha_find_outside_brackets(text, "]");
    bool is_wrapped =
        lexer->count && ha_str_ends(ha_token_str(&lexer->tokens[lexer->count - 1]), "PTR ");
    if (lexer->notation != HA_NOTATION_ARM && (close == text.size || is_wrapped))
        return HA_MAX(registers_start(lexer, text), 1);
    size_t end = 1;
    for (end = ha_find_outside_brackets(text, "]+- "); end < text.size && text.data[end] != ']';) {
        size_t next = skip_space(text, end);
        next += char_at(text, next) == '+' || char_at(text, next) == '-';
        if (register_at(lexer, text, next) || char_at(text, skip_space(text, next) + 1) == '*')
            break;
        end += 1 + ha_find_outside_brackets(ha_str_from(text, end + 1), "]+- ");
    }
    return HA_MAX(end, 1);
}

static void lex_symbol(struct ha_lexer *lexer, ha_str *text)
{
    ha_str name = ha_str_slice(*text, 0, symbol_end(lexer, *text));
    size_t space = ha_find_outside_brackets(name, " =;");
    if (space < name.size && !ha_str_ends(name, ">") && !ha_str_ends(name, ")") &&
        !ha_str_starts(ha_str_from(name, space), " +") &&
        !ha_str_starts(ha_str_from(name, space), " -") && !lexer->in_memory && space)
        lexer->is_prose = true;
    /* A checked RyuJIT names the variable before its address: [V01 rbp-0x10]. */
    bool is_remark = char_at(*text, name.size) == ' ' && register_at(lexer, *text, name.size);
    take(lexer, is_remark ? HA_TOKEN_TEXT : HA_TOKEN_SYMBOL, text, name.size, 0);
}

static bool is_scale(const struct ha_lexer *lexer, ha_str after)
{
    if (char_at(after, skip_space(after, 0)) == '*')
        return true;
    const struct ha_token *last = &lexer->tokens[lexer->count ? lexer->count - 1 : 0];
    if (!lexer->count || last->kind != HA_TOKEN_TEXT || !last->in_memory)
        return false;
    ha_str before = ha_str_trim(ha_token_str(last));
    char mark = char_at(before, before.size - 1);
    return mark == '*' || mark == '<' || (mark == ',' && lexer->notation == HA_NOTATION_ATT) ||
           (ha_is_letter(mark) && lexer->notation == HA_NOTATION_ARM);
}

/* "$-0x10", "#16", "+ 8". False if the text starts with none. */
static bool lex_number(struct ha_lexer *lexer, ha_str *text)
{
    size_t start = text->data[0] == '$' || text->data[0] == '#';
    char sign = char_at(*text, start);
    if (sign == '+' || sign == '-')
        start = skip_space(*text, start + 1);
    if (!ha_is_digit(char_at(*text, start)))
        return false;
    uint64_t value = 0;
    size_t size = ha_scan_number(ha_str_from(*text, start), lexer->style->bare_hex, &value);
    ha_str after = ha_str_from(*text, start + size);
    bool adds_name = (char_at(after, 0) == '+' || char_at(after, 0) == '-') &&
                     is_name_char(char_at(after, 1)) && !ha_is_digit(char_at(after, 1)) &&
                     !register_at(lexer, after, 1);
    if (char_at(after, 0) == '.' && !lexer->in_memory)
        take(lexer, HA_TOKEN_TEXT, text, text->size, 0); /* a floating-point number */
    else if (!size || adds_name)
        lex_symbol(lexer, text);
    else if (lexer->in_memory && is_scale(lexer, after))
        take(lexer, HA_TOKEN_TEXT, text, start + size, 0);
    else
        take(lexer, lexer->in_memory ? HA_TOKEN_DISPLACEMENT : HA_TOKEN_IMMEDIATE, text,
             start + size, sign == '-' ? -value : value);
    return true;
}

static bool is_x86_keyword(ha_str text, size_t size)
{
    ha_word word = ha_word_of(ha_str_slice(text, text.data[0] == '%', size));
    bool is_system = ha_word_starts(&word, "cr") || ha_word_starts(&word, "dr");
    return text.data[0] == '%' || (is_system && ha_is_digit(word.text[2]) && size <= 4) ||
           (ha_word_is(&word, "rel") && char_at(text, size) == ' ');
}

/* Outside x86 most words are conditions, shifts and options, and a name stands out. */
static bool is_keyword(const struct ha_lexer *lexer, ha_str text, size_t size)
{
    if (lexer->notation <= HA_NOTATION_ATT)
        return is_x86_keyword(text, size);
    return ha_is_letter(text.data[0]) && !memchr(text.data, '@', size) &&
           (lexer->notation == HA_NOTATION_GO || char_at(text, size) != '+');
}

static void lex_word(struct ha_lexer *lexer, ha_str *text)
{
    static const ha_name spaced[] = {"ls", "asr", "ror", "msl", "uxt", "sxt", "mul", "rel"};
    struct ha_register found;
    size_t size = ha_scan_register(lexer, *text, &found);
    if (size) {
        take(lexer, HA_TOKEN_REGISTER, text, size, found.family);
        if (char_at(*text, 0) == '.' || char_at(*text, 0) == '/')
            take(lexer, HA_TOKEN_TEXT, text, name_end(*text, 1), 0);
        lexer->is_prose |= char_at(*text, 0) == ' ' && ha_is_letter(char_at(*text, 1)) &&
                           lexer->notation != HA_NOTATION_ARM;
        return;
    }
    size = name_end(*text, 1);
    if (!is_keyword(lexer, *text, size)) {
        lex_symbol(lexer, text);
        return;
    }
    ha_word word = ha_word_of(*text);
    if (char_at(*text, size) == ' ' && !lexer->in_memory && !HA_WORD_STARTS_ANY(spaced, &word))
        lexer->is_prose = true;
    take(lexer, HA_TOKEN_TEXT, text, size, 0);
}

/* "#:lo12:name", "=name", "$name" and RyuJIT's "[(reloc)]" and "[<>c:Run()]". */
static bool starts_symbol(const struct ha_lexer *lexer, ha_str text)
{
    char c = text.data[0];
    if (lexer->notation == HA_NOTATION_ARM)
        return c == ':' || c == '=' || c == '#' || c == '(';
    if (lexer->notation == HA_NOTATION_ATT && c == '(')
        return registers_start(lexer, text) != 0;
    return c == '"' || (lexer->notation == HA_NOTATION_INTEL && (c == '(' || c == '<'));
}

static void lex_run(struct ha_lexer *lexer, ha_str text)
{
    while (text.size && lexer->count < HA_MAX_TOKENS) {
        char c = text.data[0];
        if (!ha_is_letter(c) && lex_number(lexer, &text))
            continue;
        if (c == '$' && (lexer->notation == HA_NOTATION_GO || lexer->notation == HA_NOTATION_ATT)) {
            take(lexer, HA_TOKEN_TEXT, &text, 1, 0);
        } else if (is_name_char(c) || c == '%') {
            lex_word(lexer, &text);
        } else if (starts_symbol(lexer, text)) {
            lex_symbol(lexer, &text);
        } else if (c == '{' && lexer->notation <= HA_NOTATION_ATT && !register_at(lexer, text, 1)) {
            take(lexer, HA_TOKEN_TEXT, &text, ha_str_find(text, "}") + 1, 0);
        } else {
            lexer->is_prose |= c == ';' || c == '=' || c == '&' || c == '|' || c == '\'';
            take(lexer, HA_TOKEN_TEXT, &text, 1, 0);
        }
    }
    ha_lexer_add(lexer, HA_TOKEN_TEXT, text, 0);
}

static bool is_att_address(const struct ha_lexer *lexer, ha_str text)
{
    if (ha_str_starts(text, "%"))
        return char_at(text, 3) == ':';
    return text.size && text.data[0] != '$' && text.data[0] != '{';
}

/* How much of the operand, from its start, is an address expression. */
static size_t address_size(const struct ha_lexer *lexer, ha_str text, bool is_sized)
{
    bool is_address;
    switch (lexer->notation) {
    case HA_NOTATION_ARM:
        return ha_str_starts(text, "[") ? ha_find_outside_brackets(ha_str_from(text, 1), "]") + 2
                                        : 0;
    case HA_NOTATION_RISCV:
        return registers_start(lexer, text) < text.size ? text.size : 0;
    case HA_NOTATION_GO:
        is_address = !ha_str_starts(text, "$") && !memchr(text.data, ',', text.size) &&
                     (ha_str_ends(text, ")") || char_at(text, 2) == ':');
        return is_address ? text.size : 0;
    case HA_NOTATION_ATT:
        is_address = is_att_address(lexer, text);
        break;
    default:
        is_address = memchr(text.data, '[', text.size) ||
                     (char_at(text, 2) == ':' && register_at(lexer, text, 0)) ||
                     (is_sized && !ha_is_digit(char_at(text, 0)));
    }
    return !is_address              ? 0
           : ha_str_ends(text, "}") ? ha_find_outside_brackets(text, "{")
                                    : text.size;
}

/* "offset NAME" and Go's "NAME(SB)", where the name may hold anything. */
static bool lex_whole_symbol(struct ha_lexer *lexer, ha_str text)
{
    size_t start = 0, end = text.size;
    if (lexer->notation == HA_NOTATION_GO && ha_str_ends(text, "(SB)")) {
        start = text.data[0] == '$';
        end -= strlen("(SB)");
        lexer->in_memory = !start;
    } else if (ha_str_starts(text, "offset ") || ha_str_starts(text, "OFFSET ")) {
        start = strlen(ha_str_starts(text, "OFFSET FLAT:") ? "OFFSET FLAT:" : "offset ");
    } else {
        return false;
    }
    ha_lexer_add(lexer, HA_TOKEN_TEXT, ha_str_slice(text, 0, start), 0);
    ha_lexer_add(lexer, HA_TOKEN_SYMBOL, ha_str_slice(text, start, end), 0);
    ha_lexer_add(lexer, HA_TOKEN_TEXT, ha_str_from(text, end), 0);
    lexer->in_memory = false;
    return true;
}

void ha_lex_operand(struct ha_lexer *lexer, ha_str operand)
{
    if (lex_whole_symbol(lexer, operand))
        return;
    size_t lead = lexer->notation == HA_NOTATION_ATT && ha_str_starts(operand, "*");
    if (lexer->notation == HA_NOTATION_INTEL) {
        /* GCC puts the whole operand of a jump in brackets: [QWORD PTR table[rax*8]]. */
        lead = ha_str_starts(operand, "[") && ha_str_starts(ha_str_from(operand, 2), "WORD PTR ");
        lead += ha_scan_keywords(ha_str_from(operand, lead));
    }
    take(lexer, HA_TOKEN_TEXT, &operand, lead, 0);
    size_t size = operand.size ? address_size(lexer, operand, lead != 0) : 0;
    lexer->in_memory = true;
    lex_run(lexer, ha_str_slice(operand, 0, size));
    lexer->in_memory = false;
    lex_run(lexer, ha_str_from(operand, size));
}
