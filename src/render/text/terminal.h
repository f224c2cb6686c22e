/* Lines for a terminal: escaped, coloured, aligned in columns and cut to its width. */
#pragma once

#include "base/buffer.h"
#include "model/options.h"

enum ha_style {
    HA_STYLE_PLAIN,
    HA_STYLE_DIM,
    HA_STYLE_BOLD,
    HA_STYLE_LABEL,
    HA_STYLE_SOURCE,
    HA_STYLE_WARM,
    HA_STYLE_HOT,
    HA_STYLE_ADDED,
    HA_STYLE_REMOVED,
    HA_STYLE_ADDED_MARK, /* the operand that differs */
    HA_STYLE_REMOVED_MARK,
};

struct ha_terminal {
    struct ha_buffer *out;
    bool color, ascii;
    size_t width;  /* lines are cut here, with an ellipsis; SIZE_MAX for no limit */
    size_t column; /* of the next character */
    size_t spaces; /* counted in `column`, but written only if text follows */
    enum ha_style style;
    bool cut; /* the line is full; the rest of it is dropped */
    /* Make a text here with the ha_put functions, then write it with ha_term_made(). */
    struct ha_buffer scratch;
};

#define HA_AUTO_TERMINAL HA_SCOPED(ha_terminal_deinit)

struct ha_terminal ha_terminal_of(struct ha_buffer *out, const ha_options *options);
/* Passes a failure of the scratch buffer on to `out`, whose flush then reports it. */
void ha_terminal_deinit(struct ha_terminal *terminal);

/* The one place where text is escaped for a terminal; see ha_next_glyph(). */
void ha_term_str(struct ha_terminal *terminal, ha_str text);
void ha_term_text(struct ha_terminal *terminal, const char *text);
/* Writes the scratch buffer and empties it. */
void ha_term_made(struct ha_terminal *terminal);
/* The same, right-aligned in a field of `width` columns. */
void ha_term_made_right(struct ha_terminal *terminal, size_t width);
/* The same, shortened in the middle to at most `width` columns. */
void ha_term_made_within(struct ha_terminal *terminal, size_t width);
/* Wraps prose at the width, continuing each line at the current column. */
void ha_term_prose(struct ha_terminal *terminal, const char *text);
/* The columns that ha_term_str() would take. */
size_t ha_term_width(const struct ha_terminal *terminal, ha_str text);

void ha_term_change_style(struct ha_terminal *terminal, enum ha_style style);

static inline void ha_term_style(struct ha_terminal *terminal, enum ha_style style)
{
    if (terminal->color && style != terminal->style)
        ha_term_change_style(terminal, style);
}

/* The style for a cost that is this percentage of its function. */
enum ha_style ha_heat_style(double percent);
/* Ends the line and its style. */
void ha_term_newline(struct ha_terminal *terminal);

/* hotasm's own symbols, which take `width` columns, without the cost of escaping. */
void ha_term_symbols(struct ha_terminal *terminal, ha_str symbols, size_t width);

static inline void ha_term_symbol(struct ha_terminal *terminal, const char *utf8, char ascii)
{
    ha_term_symbols(terminal, terminal->ascii ? (ha_str){&ascii, 1} : ha_str_of(utf8), 1);
}

static inline void ha_term_space(struct ha_terminal *terminal, size_t count)
{
    terminal->spaces += count;
    terminal->column += count;
}

/* Moves to `column`, or by `least` spaces if that is further. */
static inline void ha_term_tab(struct ha_terminal *terminal, size_t column, size_t least)
{
    ha_term_space(terminal, column > terminal->column + least ? column - terminal->column : least);
}
