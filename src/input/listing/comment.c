/* Comment marks, a disassembler's <symbol>, and prose that is stuck to an instruction. */
#include "input/listing/comment.h"

#include "input/listing/scan.h"
#include "isa/descriptor.h"

/* The size of the comment mark at `at`, or 0. */
static size_t mark_size(ha_str line, size_t at, enum ha_arch arch)
{
    char next = ha_first(ha_str_from(line, at + 1));
    bool after_space = at == 0 || ha_is_space(line.data[at - 1]);
    bool before_space = !next || ha_is_space(next);
    switch (line.data[at]) {
    case ';':
        return next == ';' ? 2 : 1;
    case '/':
        return next == '/' || (next == '*' && after_space) ? 2 : 0;
    case '#':
        if (next == '#')
            return 2;
        return before_space || (after_space && ha_traits_of(arch)->hash_comments);
    case '@':
        return after_space && before_space;
    default:
        return 0;
    }
}

/* Names hold any character, so a symbol ends at the first '>' with only a comment after it. */
static bool cut_symbol(ha_str *rest, enum ha_arch arch, ha_str *symbol)
{
    for (size_t end = 1; end < rest->size; end++) {
        if (rest->data[end] != '>')
            continue;
        ha_str after = ha_skip_space(ha_str_from(*rest, end + 1));
        bool apart = after.data > rest->data + end + 1;
        if (!after.size || (apart && mark_size(after, 0, arch))) {
            *symbol = ha_str_slice(*rest, 1, end);
            *rest = after;
            return true;
        }
    }
    return false;
}

static bool ends_in_number(ha_str text)
{
    size_t start = text.size;
    while (start && (ha_hex_value(text.data[start - 1]) >= 0 || text.data[start - 1] == 'x'))
        start--;
    return start && start < text.size && strchr(" \t,#", text.data[start - 1]);
}

/* LLVM names where a jump through RISC-V's registers leads, if it saw the row that set them. */
static bool may_precede_symbol(ha_str text)
{
    return ends_in_number(text) || ha_is_one_of(ha_str_word(&text), "jalr jr");
}

bool ha_is_lone_prefix(ha_str text)
{
    return ha_is_one_of(ha_trim_end(text), "lock rep repe repz repne repnz");
}

static ha_str comment_from(ha_str rest, enum ha_arch arch)
{
    ha_str comment = ha_str_from(rest, rest.size ? mark_size(rest, 0, arch) : 0);
    if (ha_str_starts(rest, "/*"))
        ha_cut_suffix(&comment, "*/");
    return ha_str_trim(comment);
}

enum { BRACKET = 1, MARK = 2 };

static const uint8_t roles[256] = {
    ['['] = BRACKET, [']'] = BRACKET, ['('] = BRACKET, [')'] = BRACKET, ['<'] = MARK,
    [';'] = MARK,    ['/'] = MARK,    ['#'] = MARK,    ['@'] = MARK};

/* Most lines have none, and a loop without branches finds that out soonest. */
static bool has_mark(ha_str line)
{
    unsigned seen = 0;
    for (size_t at = 0; at < line.size; at++)
        seen |= roles[(uint8_t)line.data[at]];
    return seen & MARK;
}

struct ha_row_text ha_split_comment(ha_str line, enum ha_arch arch)
{
    struct ha_row_text text = {.instruction = line};
    bool may_have_symbol = true;
    int depth = 0;
    if (!has_mark(line))
        return text;
    for (size_t at = 0; at < line.size; at++) {
        char c = line.data[at];
        if (!roles[(uint8_t)c])
            continue;
        depth += (c == '[' || c == '(') - (c == ']' || c == ')');
        if (depth > 0)
            continue;
        ha_str before = ha_str_slice(line, 0, at), rest = ha_str_from(line, at);
        if (c == '<') {
            if (!may_have_symbol || !ha_is_space(ha_last(before)) ||
                !may_precede_symbol(ha_trim_end(before)))
                continue;
            may_have_symbol = cut_symbol(&rest, arch, &text.symbol);
            if (!may_have_symbol)
                continue;
        } else if (!mark_size(line, at, arch) || (c == ';' && ha_is_lone_prefix(before))) {
            continue;
        }
        text.instruction = ha_trim_end(before);
        text.comment = comment_from(rest, arch);
        break;
    }
    return text;
}

bool ha_is_comment(ha_str line)
{
    return !line.size || ha_starts_with_one_of(line, "; # // /* */") ||
           (strchr("@*", ha_first(line)) && (line.size == 1 || ha_is_space(line.data[1])));
}

bool ha_comment_is_echo(ha_str comment)
{
    if (ha_str_starts(comment, "b.") || (ha_first(comment) == '(' && ha_str_ends(comment, ">)")) ||
        ha_cut_phrase(&comment, "imm ="))
        return true;
    uint64_t value;
    ha_str rest = ha_skip_any(comment, "#=-");
    return (rest.size < comment.size || ha_str_starts(rest, "0x")) && ha_cut_hex(&rest, &value) &&
           !rest.size;
}

/* A capitalised word and two more, or fewer that end as a sentence does. */
static bool starts_sentence(ha_str text)
{
    for (unsigned words = 1;; words++) {
        size_t size = 0;
        while (size < text.size && (ha_is_letter(text.data[size]) || text.data[size] == '\'') &&
               (words > 1 || size == 0 || ha_is_lower(text.data[size]) || text.data[size] == '\''))
            size++;
        ha_str rest = ha_str_from(text, size);
        bool ends = ha_is_one_of(ha_str_word(&rest), ". ! ? ...") && !ha_is_space(text.data[size]);
        rest = ha_skip_any(ha_str_from(text, size), ",:");
        if (!size || (!ends && rest.size && !ha_is_space(rest.data[0])))
            return false;
        if (ends || words == 3)
            return true;
        text = ha_skip_space(rest);
    }
}

static bool can_end_instruction(ha_str text)
{
    ha_str operands = text, mnemonic = ha_str_word(&operands);
    if (operands.size)
        return !strchr(",:._+-", ha_last(text));
    return mnemonic.size > 2 && mnemonic.data[0] != 'j' && !ha_str_starts(mnemonic, "call");
}

ha_str ha_without_sentence(ha_str line)
{
    int depth = 0;
    for (size_t at = 1; at + 1 < line.size; at++) {
        char c = line.data[at];
        depth += (c == '[' || c == '(' || c == '<') - (c == ']' || c == ')' || c == '>');
        if (depth <= 0 && mark_size(line, at, HA_ARCH_UNKNOWN))
            break;
        if (depth > 0 || c < 'A' || c > 'Z' || (c != 'I' && !ha_is_lower(line.data[at + 1])))
            continue;
        if (starts_sentence(ha_str_slice(line, at, at + 128))) {
            ha_str before = ha_trim_end(ha_str_slice(line, 0, at));
            return can_end_instruction(before) ? before : line;
        }
    }
    return line;
}
