#include "input/listing/refusals.h"

#include "input/listing/comment.h"
#include "input/listing/rows/style.h"

enum { JUDGED_LINES = 120, LONGEST_JUDGED = 400 };

/* Its heading ends in the instruction set. Its columns vary too much to be told apart. */
static bool is_own_heading(ha_str line)
{
    ha_str fields = ha_after(line, " · ");
    ha_str last = ha_str_from(fields, ha_str_find_last(fields, " · "));
    return last.size < sizeof " · RISC-V 64 " && ha_arch_mentioned(last);
}

static bool is_instruction(ha_str text)
{
    ha_str rest = text = ha_skip_any(text, " \t|<>");
    if (ha_last(ha_str_word(&rest)) == ':')
        text = rest;
    ha_cut_code_bytes(&text);
    return ha_is_surely_instruction(text);
}

static bool has_two_columns(ha_str line)
{
    line = ha_split_comment(line, HA_ARCH_UNKNOWN).instruction;
    size_t comma = ha_str_find(line, ",");
    if (!ha_str_has(ha_str_from(line, comma + 1), ","))
        return false;
    for (size_t at = comma + 2; at + 1 < line.size; at++) {
        bool is_gap = line.data[at] == '\t' || line.data[at] == '|' ||
                      (line.data[at] == ' ' && line.data[at + 1] == ' ');
        if (is_gap && line.data[at - 1] != ',' && is_instruction(ha_str_from(line, at)))
            return is_instruction(ha_trim_end(ha_str_slice(line, 0, at)));
    }
    return false;
}

/* "16 0000 8D047F  leal ...", perhaps with the line's number taken off already. */
static bool is_of_assembler(ha_str line)
{
    ha_str rest = line, offset = ha_str_word(&rest);
    if (ha_first(offset) != '0' && !ha_skip_any(offset, "0123456789").size)
        offset = ha_str_word(&rest);
    bool has_number = offset.data != line.data;
    if (ha_first(offset) != '0' || (offset.size != 4 && (offset.size != 8 || !has_number)) ||
        ha_skip_any(offset, "0123456789abcdefABCDEF").size)
        return ha_str_starts(line, "GAS LISTING");
    ha_str bytes = ha_str_word(&rest);
    return bytes.size && !ha_skip_any(bytes, "0123456789ABCDEF[]()-").size &&
           ha_may_be_instruction(ha_skip_space(rest));
}

ha_error *ha_refuse_known_forms(const ha_line_list *lines)
{
    size_t doubled = 0, assembled = 0, first = 0;
    for (size_t i = 0; i < HA_MIN(lines->count, JUDGED_LINES); i++) {
        ha_str line = ha_str_slice(ha_skip_space(lines->items[i]), 0, LONGEST_JUDGED);
        if (i < 3 && is_own_heading(line))
            return ha_fail("this is hotasm's text output, which it does not read; use --format "
                           "markdown, or `hotasm save`");
        doubled += has_two_columns(line);
        assembled += is_of_assembler(line);
        first = first || !(doubled || assembled) ? first : i + 1;
    }
    if (doubled >= 2)
        return ha_fail("line %zu: two listings stand side by side; give each column as a file of "
                       "its own, or give a unified diff",
                       first);
    if (assembled >= 2)
        return ha_fail("line %zu: this is an assembler's listing; give the object file, or the "
                       "assembly source, instead",
                       first);
    return NULL;
}
