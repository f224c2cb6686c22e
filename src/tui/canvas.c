#include "tui/canvas.h"

#include "hotasm.h"

#include <curses.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

void canvas_set_up_colors(struct canvas *canvas)
{
    static const short colors[TONES] = {-1,        -1,          COLOR_BLUE, COLOR_YELLOW,
                                        COLOR_RED, COLOR_GREEN, COLOR_CYAN, COLOR_MAGENTA};
    canvas->color =
        canvas->color && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (int tone = 1; canvas->color && tone < TONES; tone++)
        init_pair((short)tone, (short)(tone == ACCENT && COLORS >= 256 ? 33 : colors[tone]), -1);
}

static attr_t attributes_of(const struct canvas *canvas, unsigned style)
{
    unsigned tone = style % BOLD;
    if (canvas->base & REVERSED)
        tone = PLAIN;
    style ^= canvas->base;
    return (canvas->color ? COLOR_PAIR((int)tone) : 0) | (tone == MUTED ? A_DIM : 0) |
           (style & BOLD ? A_BOLD : 0) | (style & UNDERLINED ? A_UNDERLINE : 0) |
           (style & REVERSED ? A_REVERSE : 0);
}

static int column_of(const struct canvas *canvas)
{
    return canvas->x < canvas->fixed ? canvas->x : canvas->x - canvas->shift;
}

static void write_glyph(struct canvas *canvas, const char *glyph)
{
    if (strcmp(glyph, " ") == 0) {
        canvas->blanks++;
        return;
    }
    fprintf(canvas->file, "%*s%s", canvas->blanks, "", glyph);
    canvas->blanks = 0;
}

void put(struct canvas *canvas, unsigned style, const char *text)
{
    char glyph[16];
    if (!canvas->file)
        attrset(attributes_of(canvas, style));
    for (int width; text && column_of(canvas) < canvas->room &&
                    (width = hotasm_next_glyph(&text, canvas->ascii, glyph)) >= 0;
         canvas->x += width) {
        int column = column_of(canvas);
        if (canvas->file)
            write_glyph(canvas, glyph);
        else if (column + width <= canvas->room &&
                 (canvas->x < canvas->fixed || column >= canvas->fixed))
            mvaddstr(canvas->y, canvas->left + column, glyph);
    }
}

void putf(struct canvas *canvas, unsigned style, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put(canvas, style, text);
}

void pad_to(struct canvas *canvas, int x)
{
    do
        put(canvas, PLAIN, " ");
    while (canvas->x < x && column_of(canvas) < canvas->room);
}

static int width_of(const struct canvas *canvas, const char *text)
{
    char glyph[16];
    int sum = 0;
    for (int width; (width = hotasm_next_glyph(&text, canvas->ascii, glyph)) >= 0;)
        sum += width;
    return sum;
}

void put_cell(struct canvas *canvas, unsigned style, int width, const char *text)
{
    int start = canvas->x, room = canvas->room, own = width_of(canvas, text);
    if (own < width)
        pad_to(canvas, start + width - own);
    if (width < 0 && !canvas->file && start - width < room)
        canvas->room = start - width;
    put(canvas, style, text);
    canvas->room = room;
    pad_to(canvas, start + (width < 0 ? -width : width) + 1);
}

void begin_pane(struct canvas *canvas, int left, int room)
{
    canvas->left = left;
    canvas->room = room;
    canvas->x = canvas->shift = canvas->fixed = 0;
}

void begin_line(struct canvas *canvas, unsigned base)
{
    canvas->base = base;
    begin_pane(canvas, 0, canvas->file ? INT_MAX : COLS);
    if (canvas->file)
        return;
    attrset(attributes_of(canvas, PLAIN));
    mvhline(canvas->y, 0, ' ', COLS);
}

void end_line(struct canvas *canvas)
{
    canvas->y++;
    canvas->blanks = 0;
    if (canvas->file)
        fputc('\n', canvas->file);
}

void put_lines(struct canvas *canvas, unsigned style, const char *text, int most)
{
    for (size_t size; *text && most-- > 0;
         text += size + (text[size] == '\n' || text[size] == ' ')) {
        begin_line(canvas, PLAIN);
        size = strcspn(text, "\n");
        size_t room = (size_t)canvas->room;
        const char *blank = most && size > room ? memrchr(text, ' ', room + 1) : NULL;
        size = blank ? (size_t)(blank - text) : size;
        putf(canvas, style, "%.*s", (int)size, text);
        end_line(canvas);
    }
}

void put_bar(struct canvas *canvas, double share, int width)
{
    static const char *const eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    int filled = share > 0 ? (int)ceil(fmin(share, 1) * 8 * width) : 0;
    unsigned base = canvas->base;
    canvas->base = PLAIN; /* in reverse, a full bar would look empty */
    for (int i = 0; i < width; i++, filled -= 8) {
        int part = filled < 0 ? 0 : filled > 8 ? 8 : filled;
        put(canvas, HOT, !canvas->ascii ? eighths[part] : part > 4 ? "#" : part ? "." : " ");
    }
    canvas->base = base;
}

void spell_amount(char text[24], double amount, bool is_time)
{
    static const char *const units[][5] = {{"", " k", " M", " G", " T"},
                                           {" ns", " us", " ms", " s"}};
    size_t unit = 0;
    amount *= is_time ? 1e9 : 1;
    for (; amount >= 999.5 && unit + 1 < 5 && units[is_time][unit + 1]; unit++)
        amount /= 1000;
    int decimals = amount >= 99.95 || (!is_time && !unit) ? 0 : amount >= 9.995 ? 1 : 2;
    *text = '\0';
    if (amount > 0)
        snprintf(text, 24, "%.*f%s", decimals, fmin(amount, 1e15), units[is_time][unit]);
}
