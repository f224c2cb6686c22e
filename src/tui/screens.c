/* The stack of screens, and the frame around each. */
#include "tui/sheet.h"
#include "tui/terminal.h"

#include <curses.h>
#include <stdlib.h>

static bool fill_code(struct app *app, struct screen *screen)
{
    struct sheet *before = screen->sheet, *sheet = load_sheet(app, screen);
    if (!sheet)
        return false;
    if (before)
        screen->step = before->lines[screen->cursor].step;
    size_t above = screen->cursor - screen->top;
    screen->sheet = sheet;
    screen->cursor = screen->top = screen->jump_count = 0;
    lay_out(app, screen);
    go_to_first_sight(app, screen);
    if (before)
        screen->top = screen->cursor > above ? screen->cursor - above : 0;
    destroy_sheet(before);
    return true;
}

/* A diff has its benchmarks' pairs at hand; one profile needs a report for each. */
static bool fill(struct app *app, struct screen *screen, bool always)
{
    app->choices[BENCHMARK] = app->is_diff ? 0 : screen->benchmark + 1;
    struct view *view = current_view(app);
    if (!view || (view == screen->view && !always))
        return view;
    screen->view = view;
    bool is_filled = screen->kind == CODE ? fill_code(app, screen) : fill_list(app, screen);
    if (screen->cursor >= screen->count)
        screen->cursor = screen->count ? screen->count - 1 : 0;
    return is_filled;
}

static void destroy_screen(struct screen *screen)
{
    free(screen->entries);
    hotasm_calls_destroy(screen->calls);
    destroy_sheet(screen->sheet);
    free(screen);
}

bool open_screen(struct app *app, struct screen wanted)
{
    struct screen *screen = allocate(1, sizeof *screen);
    *screen = wanted;
    screen->before = app->screen;
    if (!fill(app, screen, true)) {
        destroy_screen(screen);
        return false;
    }
    app->screen = screen;
    return true;
}

void close_screen(struct app *app)
{
    struct screen *screen = app->screen;
    app->screen = screen->before;
    destroy_screen(screen);
    if (!app->screen || app->has_ended)
        return;
    refresh_screen(app, false);
    if (app->screen->sheet)
        lay_out(app, app->screen);
}

bool refresh_screen(struct app *app, bool always)
{
    return fill(app, app->screen, always);
}

void open_function(struct app *app, const hotasm_function *function, int side)
{
    struct screen screen = {CODE, .benchmark = app->screen->benchmark, .side = side, .step = NONE};
    screen.functions[side] = function;
    open_screen(app, screen);
}

static void keep_cursor_in_view(struct screen *screen, size_t height)
{
    if (screen->top + height > screen->count)
        screen->top = screen->count > height ? screen->count - height : 0;
    if (screen->cursor < screen->top)
        screen->top = screen->cursor;
    if (screen->cursor >= screen->top + height)
        screen->top = screen->cursor - height + 1;
}

static unsigned style_of_line(const struct screen *screen, size_t index)
{
    const struct sheet *sheet = screen->sheet;
    if (index == screen->cursor)
        return REVERSED;
    if (!sheet || sheet->anchor == NONE)
        return PLAIN;
    size_t step = sheet->lines[index].step, end = sheet->lines[screen->cursor].step;
    return (step >= sheet->anchor && step <= end) || (step <= sheet->anchor && step >= end)
               ? REVERSED
               : PLAIN;
}

static void draw_status(struct app *app, const struct screen *screen)
{
    static const char *const names[CHOICES] = {"", "thread ", "", "", ""};
    struct canvas *canvas = &app->canvas;
    char room[16];
    canvas->y = LINES - 1;
    begin_line(canvas, PLAIN);
    if (*app->message) {
        put(canvas, HOT | BOLD, app->message);
        return;
    }
    putf(canvas, MUTED, "? keys  %zu/%zu  ", screen->cursor + (screen->count > 0), screen->count);
    for (enum choice choice = 0; choice < CHOICES; choice++) {
        const char *value = choice_value(app, choice, screen->view->choices[choice], room);
        if (value)
            putf(canvas, ACCENT, "[%s%s]  ", names[choice], value);
    }
    if (screen->sheet)
        draw_details(app, screen);
    else if (*screen->search)
        putf(canvas, ACCENT, "/%s", screen->search);
}

void draw(struct app *app)
{
    struct screen *screen = app->screen;
    struct canvas *canvas = &app->canvas;
    erase();
    canvas->y = 0;
    (screen->sheet ? draw_code_head : draw_list_head)(app, screen);
    app->body_top = canvas->y;
    app->body_height = LINES - 1 > canvas->y ? LINES - 1 - canvas->y : 1;
    keep_cursor_in_view(screen, (size_t)app->body_height);
    for (size_t i = screen->top; i < screen->count && canvas->y < LINES - 1; i++) {
        begin_line(canvas, style_of_line(screen, i));
        (screen->sheet ? draw_line : draw_entry)(app, screen, i);
        end_line(canvas);
    }
    draw_status(app, screen);
}
