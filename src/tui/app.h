/* What the parts of the terminal view share. */
#pragma once

#include "tui/canvas.h"
#include "tui/tui.h"

#define NONE HOTASM_NONE
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The settings that need a report of their own. Each is an index of its values; 0 is the user's. */
enum choice { EVENT, THREAD, BENCHMARK, SYNTAX, STRICT, CHOICES };

/* The reports for one set of choices. They live to the end, so screens may point into them. */
struct view {
    size_t choices[CHOICES];
    hotasm_options *options;
    hotasm_report *main;     /* the table, or the diff */
    hotasm_report *sides[2]; /* each side's own table; made on first need */
    struct view *next;
};

enum screen_kind { BENCHMARKS, FUNCTIONS, PAIRS, CALLERS, CALLEES, HELP, CODE };

struct entry {
    const char *name;
    const hotasm_function *function;
    size_t index; /* among the report's or the calls' own */
};

/* A list, or code. Each knows the one to go back to. */
struct screen {
    enum screen_kind kind;
    struct screen *before;
    struct view *view; /* that it was filled from */
    size_t benchmark;  /* whose pairs or functions it has; NONE for all */
    size_t cursor, top, count, shift;
    char search[128];

    /* Of code and calls. */
    const hotasm_function *functions[2];
    int side;
    size_t jumps[64], jump_count; /* the steps that branches were followed from */

    struct entry *entries;
    bool has_causes; /* some pair of the list tells why */
    hotasm_calls *calls;
    struct sheet *sheet;
    size_t step; /* where to put the cursor once the code is loaded, or NONE */
};

enum basis { OF_FUNCTION, OF_TOTAL, AS_AMOUNT, BASES };

struct app {
    struct tui_start settings;
    bool is_diff, inlined, counts, unfolded, has_ended;
    enum basis basis;
    size_t choices[CHOICES];
    size_t users_event; /* the one that is shown until another is chosen */
    struct view *views;
    struct screen *screen;
    bool has_register;
    uint64_t marked_register;
    char message[512];
    char **warnings;
    size_t warning_count;
    int body_top, body_height; /* as last drawn */
    struct canvas canvas;
};

/* reports.c */
void tell(struct app *app, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Tells the error, if there is one, and destroys it. */
bool went_well(struct app *app, hotasm_error *error);
/* For the present choices; NULL if its report cannot be made. */
struct view *current_view(struct app *app);
void destroy_views(struct app *app);
/* Goes on to the next value that works. */
void cycle_choice(struct app *app, enum choice choice);
/* NULL for the user's own. The text may be in `room`. */
const char *choice_value(const struct app *app, enum choice choice, size_t index, char room[16]);
hotasm_report *report_of(const struct screen *screen);
/* NULL if it cannot be made. */
hotasm_report *side_report(struct app *app, const struct screen *screen, int side);
/* The index of the event whose costs are shown. */
size_t shown_event(const hotasm_report *report);

/* screens.c */
/* Puts a copy in front, unless it cannot be filled. */
bool open_screen(struct app *app, struct screen screen);
void close_screen(struct app *app);
/* Fills the screen again if the choices have changed, or if `always`. */
bool refresh_screen(struct app *app, bool always);
/* Its pair if the diff lists one, else its code alone. */
void open_function(struct app *app, const hotasm_function *function, int side);
void draw(struct app *app);

/* lists.c */
bool fill_list(struct app *app, struct screen *screen);
void draw_list_head(struct app *app, const struct screen *screen);
void draw_entry(struct app *app, const struct screen *screen, size_t index);
void open_entry(struct app *app);

/* keys.c */
void take_key(struct app *app, int key);
/* False past the last. */
bool key_help(size_t index, const char **keys, const char **help);
/* Edits `text` in the last line; `changed`, if any, is called after each key. False if cancelled.
 */
bool ask(struct app *app, const char *prompt, char *text, size_t size,
         void (*changed)(struct app *app));
