/* Encodings, line ends, escapes, odd spaces, quote marks, fences and line numbers. */
#include "input/listing/text.h"

#include <errno.h>
#include <iconv.h>

#include "base/cursor.h"
#include "base/limits.h"
#include "base/printable.h"
#include "input/listing/scan.h"

enum { ESCAPE = 0x1b, SNIFFED_BYTES = 1024 };

void ha_text_deinit(struct ha_text *text)
{
    ha_vec_free(&text->lines);
    ha_buffer_deinit(&text->converted);
    ha_arena_deinit(&text->arena);
}

/*
 * What iconv calls the encoding that a byte order mark announces; NULL for UTF-8, or without one.
 */
static const char *marked_encoding(ha_str contents)
{
    struct ha_cursor start = ha_cursor_of(contents.data, contents.size), again = start;
    uint32_t wide = ha_read_u32(&start), narrow = ha_read_u16(&again);
    if (wide == 0xfeff || wide == 0xfffe0000)
        return "UTF-32";
    return narrow == 0xfeff || narrow == 0xfffe ? "UTF-16" : NULL;
}

/* A last character that is cut off is left out. */
static ha_error *convert(ha_str contents, const char *encoding, struct ha_buffer *out)
{
    NEED(ha_buffer_reserve(out, 2 * contents.size));
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1)
        return ha_fail_errno(errno, "cannot read %s", encoding);
    char *from = (char *)contents.data, *to = out->data;
    size_t room = out->capacity;
    bool is_invalid =
        iconv(converter, &from, &contents.size, &to, &room) == (size_t)-1 && errno == EILSEQ;
    iconv_close(converter);
    out->size = out->capacity - room;
    return is_invalid ? ha_fail("it is marked as %s, but is not valid as that", encoding) : NULL;
}

static bool is_odd_space(uint32_t c)
{
    return c == 0xa0 || (c >= 0x2000 && c <= 0x200a) || c == 0x202f || c == 0x205f || c == 0x3000;
}

static bool is_invisible(uint32_t c)
{
    return (c < ' ' && c != '\t') || c == 0x7f || (c >= 0x200b && c <= 0x200f) || c == 0x2060 ||
           c == 0xfeff;
}

/* Writes at most as many bytes as the line has. */
static size_t copy_visible(ha_str line, char *out)
{
    size_t size = 0;
    while (line.size) {
        const char *start = line.data;
        uint32_t c;
        ha_str_character(&line, &c);
        if (c == ESCAPE) {
            ha_skip_escape(&line);
        } else if (is_odd_space(c)) {
            out[size++] = ' ';
        } else if (!is_invisible(c)) {
            while (start < line.data)
                out[size++] = *start++;
        }
    }
    return size;
}

static ha_str without_quote_marks(ha_str line)
{
    for (ha_str rest = ha_skip_space(line); ha_str_skip(&rest, ">"); rest = ha_skip_space(line)) {
        ha_str_skip(&rest, " ");
        line = rest;
    }
    return line;
}

/* A fence on a line of its own becomes HA_FENCE_LINE; one that is stuck to code is dropped. */
static ha_str without_fence(ha_str line)
{
    ha_str rest = ha_skip_space(line);
    if (ha_starts_with_one_of(rest, "#+begin_ #+end_ #+BEGIN_ #+END_ {code {noformat}") ||
        ha_is_one_of(rest, "<pre> </pre> <pre><code> </code></pre> [code] [/code]"))
        return ha_str_of(HA_FENCE_LINE);
    if (ha_str_skip(&rest, "```") || ha_str_skip(&rest, "~~~")) {
        line = ha_skip_any(rest, "`~");
        if (!ha_str_has(ha_skip_space(line), " "))
            return ha_str_of(HA_FENCE_LINE);
    }
    return ha_str_ends(line, "```") ? ha_trim_end(ha_str_slice(line, 0, line.size - 3)) : line;
}

/* How far the text is sure to be printable ASCII, tabs and line ends of LF or CRLF. */
static size_t plain_prefix(ha_str text)
{
    typedef uint8_t block __attribute__((vector_size(16)));
    size_t size = 0;
    for (block bytes, next; size + sizeof bytes < text.size; size += sizeof bytes) {
        memcpy(&bytes, text.data + size, sizeof bytes);
        memcpy(&next, text.data + size + 1, sizeof next);
        __auto_type odd = (bytes - ' ' >= 0x7f - ' ') & (bytes != '\t') & (bytes != '\n') &
                          ~((bytes == '\r') & (next == '\n'));
        uint64_t halves[2];
        memcpy(halves, &odd, sizeof halves);
        if (halves[0] | halves[1])
            break;
    }
    return size;
}

/* Arrows and pieces of boxes, which need no cleaning. */
static bool starts_with_drawing(ha_str text)
{
    return text.size >= 3 && text.data[0] == '\xe2' && (uint8_t)text.data[1] >= 0x86 &&
           (uint8_t)text.data[1] <= 0x97 && (text.data[2] & 0xc0) == 0x80;
}

/* The size of the next line. `plain` tells whether it is free of anything to clean. */
static size_t measure_line(ha_str contents, bool *plain)
{
    size_t size = 0, limit = HA_MIN(contents.size, HA_MAX_LINE_BYTES + 1);
    *plain = true;
    for (; size < limit; size++) {
        char c = contents.data[size];
        if ((uint8_t)(c - ' ') < 0x7f - ' ' || c == '\t')
            continue;
        if (c == '\n' || c == '\r')
            break;
        if (starts_with_drawing(ha_str_from(contents, size)))
            size += 2;
        else
            *plain = false;
    }
    return size;
}

/* Removes the next line and its end. The first `*known` bytes are known to be plain. */
static ha_str cut_line(ha_str *contents, size_t *known, bool *plain)
{
    if (!*known)
        *known = plain_prefix(*contents);
    const char *end = memchr(contents->data, '\n', *known);
    *plain = true;
    ha_str line = {contents->data,
                   end ? (size_t)(end - contents->data) : measure_line(*contents, plain)};
    *known = end ? *known - line.size - 1 : 0;
    *contents = ha_str_from(*contents, line.size);
    if (end || (!ha_str_skip(contents, "\r\r\n") && !ha_str_skip(contents, "\r\n")))
        *contents = ha_str_from(*contents, 1);
    return line;
}

static ha_error *split_lines(ha_str contents, struct ha_text *text)
{
    for (size_t known = 0; contents.size;) {
        bool plain;
        ha_str line = cut_line(&contents, &known, &plain);
        if (line.size > HA_MAX_LINE_BYTES)
            return ha_fail("line %zu is longer than the limit of %u MB, so this is no listing",
                           text->lines.count + 1, HA_MAX_LINE_BYTES >> 20);
        if (!plain) {
            char *copy = ha_arena_zeroed(&text->arena, line.size, 1);
            NEED(copy);
            line = (ha_str){copy, copy_visible(line, copy)};
        }
        line = ha_trim_end(line);
        char first = ha_first(ha_skip_space(line));
        if (strchr(">`~#{<[", first) || ha_last(line) == '`')
            line = without_fence(without_quote_marks(line));
        NEED(ha_vec_push(&text->lines, line));
    }
    return NULL;
}

static bool cut_line_number(ha_str *line, uint64_t *number)
{
    ha_str rest = ha_skip_space(*line);
    if (ha_first(rest) == '0' || !ha_str_number(&rest, 10, number) ||
        (rest.size && !ha_is_space(rest.data[0])))
        return false;
    *line = ha_str_from(rest, 1);
    return true;
}

/* Counts and code bytes also stand first on a line, but they do not keep going up by one. */
static bool is_numbered(const ha_line_list *lines)
{
    size_t leading_digits = 0, steps = 0;
    uint64_t previous = 0, number;
    ha_vec_each (at, lines) {
        ha_str line = *at;
        if (!ha_is_digit(ha_first(ha_skip_space(line))))
            continue;
        if (cut_line_number(&line, &number)) {
            steps += previous && number == previous + 1;
            previous = number;
        }
        if (++leading_digits == 1000)
            break;
    }
    return steps >= 2 && (steps + 1) * 5 >= leading_digits * 4;
}

/* A terminal's log may hold a stray NUL. */
static bool is_binary(ha_str contents)
{
    size_t zeros = 0;
    for (size_t i = 0; i < HA_MIN(contents.size, SNIFFED_BYTES); i++)
        zeros += contents.data[i] == 0;
    return zeros > 2;
}

ha_error *ha_text_read(ha_str contents, struct ha_text *text)
{
    const char *encoding = marked_encoding(contents);
    if (encoding) {
        TRY(convert(contents, encoding, &text->converted));
        contents = ha_buffer_str(&text->converted);
    }
    if (is_binary(contents))
        return NULL;
    TRY(split_lines(contents, text));
    if (is_numbered(&text->lines)) {
        uint64_t number;
        ha_vec_each (line, &text->lines) {
            if (cut_line_number(line, &number))
                *line = without_fence(*line);
        }
    }
    return NULL;
}
