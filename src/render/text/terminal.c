#include "render/text/terminal.h"

#include "base/glyph.h"

struct ha_terminal ha_terminal_of(struct ha_buffer *out, const ha_options *options)
{
    return (struct ha_terminal){.out = out,
                                .color = options->color,
                                .ascii = options->ascii,
                                .width = options->width ? options->width : SIZE_MAX};
}

void ha_terminal_deinit(struct ha_terminal *terminal)
{
    terminal->out->failed |= terminal->scratch.failed;
    ha_buffer_deinit(&terminal->scratch);
}

/* Whether all of it is printable ASCII, as nearly all text is; eight bytes at a time. */
static inline bool is_plain(ha_str text)
{
    const uint64_t ones = 0x0101010101010101u;
    uint64_t odd = 0, word;
    if (text.size < sizeof word) {
        for (size_t i = 0; i < text.size; i++)
            odd |= (uint8_t)(text.data[i] - ' ') > '~' - ' ';
        return !odd;
    }
    for (size_t i = 0; i < text.size; i += sizeof word) {
        memcpy(&word, text.data + HA_MIN(i, text.size - sizeof word), sizeof word);
        odd |= word | (word + ones) | (word - ' ' * ones);
    }
    return !(odd & 0x80 * ones);
}

size_t ha_term_width(const struct ha_terminal *terminal, ha_str text)
{
    if (is_plain(text))
        return text.size;
    size_t width = 0;
    while (text.size)
        width += ha_next_glyph(&text, terminal->ascii).width;
    return width;
}

static inline void put_shown(struct ha_terminal *terminal, const char *text, size_t size,
                             size_t width)
{
    if (terminal->spaces)
        ha_put_repeat(terminal->out, ' ', terminal->spaces);
    ha_put_bytes(terminal->out, text, size);
    terminal->spaces = 0;
    terminal->column += width;
}

/* Writes and removes characters for as long as they end at or before column `limit`. */
static void put_up_to(struct ha_terminal *terminal, ha_str *text, size_t limit)
{
    while (text->size) {
        ha_str rest = *text;
        struct ha_glyph glyph = ha_next_glyph(&rest, terminal->ascii);
        if (terminal->column + glyph.width > limit)
            return;
        put_shown(terminal, glyph.text, glyph.size, glyph.width);
        *text = rest;
    }
}

void ha_term_str(struct ha_terminal *terminal, ha_str text)
{
    if (terminal->cut || !text.size)
        return;
    if (terminal->column + text.size <= terminal->width && is_plain(text)) {
        put_shown(terminal, text.data, text.size, text.size);
        return;
    }
    terminal->cut = terminal->width != SIZE_MAX &&
                    terminal->column + ha_term_width(terminal, text) > terminal->width;
    ha_str ellipsis = ha_str_of(terminal->cut ? "…" : "");
    put_up_to(terminal, &text,
              terminal->width - HA_MIN(terminal->width, ha_term_width(terminal, ellipsis)));
    put_up_to(terminal, &ellipsis, terminal->width);
}

void ha_term_symbols(struct ha_terminal *terminal, ha_str symbols, size_t width)
{
    if (!terminal->cut && terminal->column + width <= terminal->width)
        put_shown(terminal, symbols.data, symbols.size, width);
}

void ha_term_text(struct ha_terminal *terminal, const char *text)
{
    ha_term_str(terminal, ha_str_of(text));
}

void ha_term_made(struct ha_terminal *terminal)
{
    ha_term_str(terminal, ha_buffer_str(&terminal->scratch));
    terminal->scratch.size = 0;
}

void ha_term_made_right(struct ha_terminal *terminal, size_t width)
{
    size_t used = ha_term_width(terminal, ha_buffer_str(&terminal->scratch));
    ha_term_space(terminal, width - HA_MIN(width, used));
    ha_term_made(terminal);
}

void ha_term_made_within(struct ha_terminal *terminal, size_t width)
{
    ha_str text = ha_buffer_str(&terminal->scratch);
    size_t left = ha_term_width(terminal, text), start = terminal->column;
    if (left > width && width >= 12 && start + width <= terminal->width) {
        put_up_to(terminal, &text, start + width * 2 / 3);
        left -= terminal->column - start;
        ha_term_text(terminal, "…");
        while (text.size && terminal->column + left > start + width)
            left -= ha_next_glyph(&text, terminal->ascii).width;
    }
    ha_term_str(terminal, text);
    terminal->scratch.size = 0;
}

void ha_term_prose(struct ha_terminal *terminal, const char *text)
{
    size_t indent = terminal->column;
    enum ha_style style = terminal->style;
    for (ha_str rest = ha_str_of(text); rest.size;) {
        ha_str word = ha_str_cut(&rest, ' ');
        if (terminal->column > indent &&
            terminal->column + ha_term_width(terminal, word) > terminal->width) {
            ha_term_newline(terminal);
            ha_term_space(terminal, indent);
            ha_term_style(terminal, style);
        }
        ha_term_str(terminal, word);
        ha_term_space(terminal, rest.size > 0);
    }
}

void ha_term_change_style(struct ha_terminal *terminal, enum ha_style style)
{
    static const char *const codes[] = {
        [HA_STYLE_PLAIN] = "\033[0m",
        [HA_STYLE_DIM] = "\033[0;2m",
        [HA_STYLE_BOLD] = "\033[0;1m",
        [HA_STYLE_LABEL] = "\033[0;36m",
        [HA_STYLE_SOURCE] = "\033[0;34m",
        [HA_STYLE_WARM] = "\033[0;33m",
        [HA_STYLE_HOT] = "\033[0;1;31m",
        [HA_STYLE_ADDED] = "\033[0;32m",
        [HA_STYLE_REMOVED] = "\033[0;31m",
        [HA_STYLE_ADDED_MARK] = "\033[0;1;4;32m",
        [HA_STYLE_REMOVED_MARK] = "\033[0;1;4;31m",
    };
    ha_put(terminal->out, codes[style]);
    terminal->style = style;
}

enum ha_style ha_heat_style(double percent)
{
    if (percent >= 10)
        return HA_STYLE_HOT;
    return percent >= 2 ? HA_STYLE_WARM : HA_STYLE_PLAIN;
}

void ha_term_newline(struct ha_terminal *terminal)
{
    ha_term_style(terminal, HA_STYLE_PLAIN);
    ha_put_char(terminal->out, '\n');
    terminal->column = terminal->spaces = 0;
    terminal->cut = false;
}
