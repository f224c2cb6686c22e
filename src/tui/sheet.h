/* One function's code, or a pair's, as lines on the screen. */
#pragma once

#include "tui/app.h"

enum { LANES = 5 };

/* A row, or two that are aligned. */
struct step {
    size_t row[2];
    double cost[2]; /* as a weight; 0 for none */
    unsigned operands;
    char sign[2];
    bool may_fold, is_open, has_data;
};

enum line_kind { ROW_LINE, SOURCE_LINE, INLINED_LINE, LOOP_LINE, DATA_LINE, FOLD_LINE };

struct line {
    enum line_kind kind;
    int side;      /* whose text it has; side by side, a row's line has both */
    size_t step;   /* a fold's first */
    size_t detail; /* a loop, an entry of data, or how many steps a fold hides */
};

enum { ARROW_UP = 1, ARROW_DOWN = 2, ARROW_TURNS = 4, ARROW_ENDS = 8 };

struct sheet {
    hotasm_report *report;
    hotasm_code *alone;
    hotasm_pair_code *pair;
    size_t pair_index, event;
    const hotasm_code *codes[2]; /* a function alone is on side 0 */
    bool is_time, is_percent, is_split, has_counts;
    double peak, totals[2];

    struct step *steps;
    size_t step_count;
    size_t *step_of_row[2];
    struct line *lines;
    size_t line_count, line_room;
    size_t *line_of_row[2];
    unsigned char (*arrows[2])[LANES]; /* for each line; lane 0 is next to the code */
    int lane_count[2];
    size_t anchor; /* the step where the selection starts, or NONE */
};

/* sheet.c */
/* NULL if the code cannot be had. */
struct sheet *load_sheet(struct app *app, struct screen *screen);
void destroy_sheet(struct sheet *sheet);
bool row_of(const struct sheet *sheet, size_t step, int side, hotasm_row *row);
/* The side of the step to go by, if there is a choice. */
int side_in(const struct sheet *sheet, size_t step, int wanted);

/* layout.c */
/* Makes the lines anew, and keeps the cursor on its step. */
void lay_out(const struct app *app, struct screen *screen);
/* Adds the lines of one step, as if nothing were folded. */
void add_step_lines(const struct app *app, struct sheet *sheet, size_t step);
/* The line that shows the step's row, or the fold that hides it. */
size_t line_of(const struct sheet *sheet, size_t step, int side);
/* Puts the cursor there, opening its fold. */
void go_to(const struct app *app, struct screen *screen, size_t step, int side);

/* arrows.c */
void lay_arrows(struct sheet *sheet, int side);
void put_arrows(struct canvas *canvas, const struct sheet *sheet, int side, size_t line);

/* lines.c */
void draw_code_head(struct app *app, const struct screen *screen);
void draw_line(struct app *app, const struct screen *screen, size_t line);
void draw_details(struct app *app, const struct screen *screen);

/* moves.c. `way` is 1 or -1. */
/* Also gives the side of it that is meant. */
size_t step_at_cursor(const struct screen *screen, int *side);
void go_to_first_sight(const struct app *app, struct screen *screen);
void step_on(struct app *app, int way);
void follow(struct app *app);
void find_in_code(struct app *app);
void cycle_register(struct app *app);
void flip_fold(struct app *app);

/* copy.c */
void copy_selection(struct app *app);
void write_selection(struct app *app);
