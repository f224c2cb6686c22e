/* Text that stays text in Markdown. */
#include "base/glyph.h"
#include "render/markdown/writer.h"

static size_t longest_backtick_run(ha_str text)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.size; i++) {
        run = text.data[i] == '`' ? run + 1 : 0;
        longest = HA_MAX(longest, run);
    }
    return longest;
}

void ha_markdown_code(struct ha_buffer *out, ha_str text, bool in_table)
{
    if (!text.size)
        return;
    size_t ticks = longest_backtick_run(text) + 1;
    const char *padding = ticks > 1 || text.data[0] == ' ' ? " " : "";
    ha_put_repeat(out, '`', ticks);
    ha_put(out, padding);
    while (text.size) {
        size_t bar = in_table ? ha_str_find(text, "|") : text.size;
        ha_put_printable(out, ha_str_slice(text, 0, bar));
        ha_put(out, bar < text.size ? "\\|" : "");
        text = ha_str_from(text, bar + 1);
    }
    ha_put(out, padding);
    ha_put_repeat(out, '`', ticks);
}

static bool is_harmless(ha_str word)
{
    if (ha_str_has(word, "www.") || ha_str_has(word, "://") || ha_str_has(word, "--") ||
        (word.data[0] == ':' && word.size > 1))
        return false;
    while (word.size) {
        uint32_t c;
        if (!ha_str_character(&word, &c) || ha_is_control(c))
            return false;
        if (c < 0x80 && !ha_is_letter((char)c) && !ha_is_digit((char)c) &&
            !strchr(",.:;'\"()+-=%/?~", (int)c))
            return false;
    }
    return true;
}

static void put_harmless(struct ha_buffer *out, ha_str word)
{
    for (size_t i = 0; i < word.size; i++) {
        ha_put(out, word.data[i] == '~' ? "\\" : "");
        ha_put_char(out, word.data[i]);
    }
}

/* Removes the next word. A quotation in backticks is one word, whatever spaces it holds. */
static ha_str take_word(ha_str *text)
{
    size_t closing = ha_str_starts(*text, "`") ? 1 + ha_str_find(ha_str_from(*text, 1), "`") : 0;
    size_t size = closing < text->size ? closing : 0;
    size += ha_str_find(ha_str_from(*text, size), " ");
    ha_str word = ha_str_slice(*text, 0, size);
    *text = ha_str_from(*text, size + 1);
    return word;
}

/* Whether a line that starts with this word would be a list item or a rule: "-", "1.", "==". */
static bool starts_markup(ha_str word)
{
    size_t digits = 0;
    while (digits < word.size && ha_is_digit(word.data[digits]))
        digits++;
    ha_str rest = ha_str_from(word, digits);
    if (digits)
        return ha_str_is(rest, ".") || ha_str_is(rest, ")");
    return ha_str_is(word, "-") || ha_str_is(word, "+") || ha_str_starts(word, "=");
}

void ha_markdown_prose(struct ha_buffer *out, ha_str text, bool in_table)
{
    for (bool first = true; text.size;) {
        ha_str word = take_word(&text);
        if (!word.size)
            continue;
        ha_put(out, first ? "" : " ");
        size_t end = word.size;
        while (end > 1 && strchr(",.:;", word.data[end - 1]))
            end--;
        if (first && starts_markup(word)) {
            ha_markdown_code(out, word, in_table);
        } else if (is_harmless(word)) {
            put_harmless(out, word);
        } else {
            bool is_quoted = end > 2 && word.data[0] == '`' && word.data[end - 1] == '`';
            ha_markdown_code(out, ha_str_slice(word, is_quoted, end - is_quoted), in_table);
            ha_put_str(out, ha_str_from(word, end));
        }
        first = false;
    }
}

void ha_markdown_made(struct ha_buffer *out, struct ha_buffer *scratch, bool in_table)
{
    ha_markdown_prose(out, ha_buffer_str(scratch), in_table);
    out->failed |= scratch->failed;
    scratch->size = 0;
}

void ha_markdown_made_paragraph(struct ha_buffer *out, struct ha_buffer *scratch)
{
    scratch->size -= ha_str_ends(ha_buffer_str(scratch), "\n");
    const char *end = scratch->size ? "\n\n" : "";
    ha_markdown_made(out, scratch, false);
    ha_put(out, end);
}

void ha_markdown_made_list(struct ha_buffer *out, struct ha_buffer *scratch)
{
    for (ha_str lines = ha_buffer_str(scratch); lines.size;) {
        ha_str line = ha_str_trim(ha_str_cut(&lines, '\n'));
        if (line.size) {
            ha_put(out, "- ");
            ha_markdown_prose(out, line, false);
            ha_put_char(out, '\n');
        }
    }
    ha_put(out, scratch->size ? "\n" : "");
    out->failed |= scratch->failed;
    scratch->size = 0;
}
