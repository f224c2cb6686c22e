/* The start, the loop over keys, and the end. */
#include "tui/app.h"
#include "tui/terminal.h"

#include <curses.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool open_first(struct app *app)
{
    const struct view *view = current_view(app);
    if (!view)
        return false;
    app->users_event = shown_event(view->main);
    bool has_benchmarks =
        app->is_diff
            ? hotasm_get_benchmark(view->main, 0, &(hotasm_benchmark){sizeof(hotasm_benchmark)},
                                   &(hotasm_figure){sizeof(hotasm_figure)})
            : hotasm_get_score(app->settings.subjects[0], 0, &(hotasm_score){sizeof(hotasm_score)});
    return open_screen(app, (struct screen){has_benchmarks ? BENCHMARKS
                                            : app->is_diff ? PAIRS
                                                           : FUNCTIONS,
                                            .benchmark = NONE});
}

/* A terminal that has gone away gives errors for ever. */
static void take_keys(struct app *app)
{
    while (!app->has_ended) {
        draw(app);
        errno = 0;
        int key = getch();
        if (key == ERR && errno != EINTR)
            return;
        if (key != KEY_RESIZE)
            *app->message = '\0';
        take_key(app, key);
    }
}

static void tell_gates(const struct app *app, struct tui_ending *ending)
{
    const struct view *first = app->views;
    while (first && first->next)
        first = first->next;
    const char *reasons[] = {first ? hotasm_report_gate(first->main) : NULL,
                             first ? hotasm_report_undecided(first->main) : NULL};
    for (size_t i = 0; i < COUNT(reasons); i++) {
        if (reasons[i])
            app->settings.say("%s", reasons[i]);
    }
    ending->has_tripped = reasons[0];
    ending->has_failed |= !reasons[0] && reasons[1];
}

struct tui_ending tui_run(const struct tui_start *start)
{
    struct app app = {*start, start->subjects[1], .counts = true,
                      .canvas = {.ascii = start->ascii, start->color}};
    bool is_of_total = start->percent && strcmp(start->percent, "function") != 0;
    app.basis = is_of_total ? OF_TOTAL : app.is_diff && !start->percent ? AS_AMOUNT : OF_FUNCTION;
    const char *problem = terminal_begin();
    if (problem) {
        start->say("%s; use `hotasm %s` instead", problem, app.is_diff ? "diff" : "show");
        return (struct tui_ending){.has_failed = true};
    }
    canvas_set_up_colors(&app.canvas);
    app.body_height = LINES - 3;
    struct tui_ending ending = {.has_failed = !open_first(&app)};
    if (!ending.has_failed)
        take_keys(&app);
    terminal_end();
    for (size_t i = 0; i < app.warning_count; i++) {
        start->say("warning: %s", app.warnings[i]);
        free(app.warnings[i]);
    }
    if (ending.has_failed)
        start->say("%s", app.message);
    tell_gates(&app, &ending);
    for (app.has_ended = true; app.screen;)
        close_screen(&app);
    destroy_views(&app);
    free(app.warnings);
    return ending;
}
