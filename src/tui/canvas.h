/* Draws a line at a time, on the terminal or into a file. Whatever a text holds, it stays text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum tone { PLAIN, MUTED, ACCENT, HOT, REMOVED, ADDED, NUMBER, NAME, TONES };
/* These add to a tone. */
enum { BOLD = 16, UNDERLINED = 32, REVERSED = 64 };

struct canvas {
    FILE *file; /* or NULL for the terminal */
    bool ascii, color;
    int y, x;         /* where the next character goes; `x` counts from the pane's own start */
    int left, room;   /* the pane on the screen */
    int shift, fixed; /* so many columns, after the `fixed` ones, are scrolled out of it */
    unsigned base;    /* added to every style of the line */
    int blanks;       /* not written to the file yet */
};

void canvas_set_up_colors(struct canvas *canvas);
/* Starts the next line, over the whole width. */
void begin_line(struct canvas *canvas, unsigned base);
/* Goes on in the `room` columns of the line that start at `left`. */
void begin_pane(struct canvas *canvas, int left, int room);
void end_line(struct canvas *canvas);

void put(struct canvas *canvas, unsigned style, const char *text);
void putf(struct canvas *canvas, unsigned style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* In a field of `width` columns and one blank; a negative width aligns it to the left. */
void put_cell(struct canvas *canvas, unsigned style, int width, const char *text);
/* Up to that column of the pane, or one blank if it is past that. */
void pad_to(struct canvas *canvas, int x);
/* A line for each of the text's, wrapped, but no more than `most` in all. */
void put_lines(struct canvas *canvas, unsigned style, const char *text, int most);
/* `share` of `width` columns. */
void put_bar(struct canvas *canvas, double share, int width);

/* Three figures and a unit, as "1.22 s" or "12.3 k". Nothing for 0 and NAN. */
void spell_amount(char text[24], double amount, bool is_time);
