/* The reports behind the screens: one for each set of choices, all of the same loaded subjects. */
#include "tui/app.h"
#include "tui/terminal.h"

#include <curses.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char *const option_names[CHOICES] = {"event", "thread", "benchmark", "syntax",
                                                  "strict"};

void tell(struct app *app, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(app->message, sizeof app->message, format, arguments);
    va_end(arguments);
}

bool went_well(struct app *app, hotasm_error *error)
{
    if (!error)
        return true;
    tell(app, "%s", hotasm_error_message(error));
    hotasm_error_destroy(error);
    return false;
}

static void keep_warning(void *context, const char *message)
{
    enum { MOST = 100 };
    struct app *app = context;
    for (size_t i = 0; i < app->warning_count; i++) {
        if (strcmp(app->warnings[i], message) == 0)
            return;
    }
    tell(app, "warning: %s", message);
    app->warnings = app->warnings ? app->warnings : allocate(MOST, sizeof *app->warnings);
    if (app->warning_count < MOST)
        app->warnings[app->warning_count++] =
            memcpy(allocate(strlen(message) + 1, 1), message, strlen(message));
}

static void show_progress(void *context, const char *task, uint64_t done, uint64_t total)
{
    struct canvas line = ((struct app *)context)->canvas;
    if (done >= total)
        return;
    line.y = LINES - 1;
    begin_line(&line, PLAIN);
    putf(&line, MUTED, "%s: %.0f%%", task, 100.0 * (double)done / (double)total);
    refresh();
}

/* Threads of one name go by their ids, which only one run keeps. */
static const char *thread_value(const struct app *app, size_t index, char room[16])
{
    const hotasm_subject *subject = app->settings.subjects[0];
    hotasm_thread own = {sizeof own}, other = {sizeof other};
    if (!hotasm_get_thread(subject, index, &own))
        return NULL;
    for (size_t i = 0; hotasm_get_thread(subject, i, &other); i++) {
        if (i == index || strcmp(other.name, own.name) != 0)
            continue;
        if (app->is_diff || !own.id)
            return i < index ? "" : own.name;
        snprintf(room, 16, "%u", own.id);
        return room;
    }
    return own.name;
}

/* Past the last it is NULL too. An empty one is to be passed over. */
const char *choice_value(const struct app *app, enum choice choice, size_t index, char room[16])
{
    const char *syntax = app->settings.syntax;
    hotasm_event event = {sizeof event};
    hotasm_score score = {sizeof score};
    if (!index--)
        return NULL;
    switch (choice) {
    case EVENT:
        return !hotasm_get_event(app->settings.subjects[0], index, &event)         ? NULL
               : index != app->users_event && (event.samples || !event.has_counts) ? event.name
                                                                                   : "";
    case THREAD:
        return thread_value(app, index, room);
    case BENCHMARK:
        return hotasm_get_score(app->settings.subjects[0], index, &score) ? score.benchmark : NULL;
    case SYNTAX:
        return index > 1 ? NULL
               : index   ? (syntax && strcmp(syntax, "masm") == 0 ? "att" : "masm")
                         : (syntax && strcmp(syntax, "intel") != 0 ? "intel" : "att");
    default:
        return index || app->settings.strict ? NULL : "strict";
    }
}

size_t shown_event(const hotasm_report *report)
{
    size_t event = hotasm_report_event(report, HOTASM_BASE);
    return event == NONE ? 0 : event;
}

static hotasm_error *make_reports(struct app *app, struct view *view)
{
    const hotasm_subject *const *subjects = app->settings.subjects;
    hotasm_error *error = hotasm_options_copy(app->settings.options, &view->options);
    char room[16];
    for (enum choice choice = 0; !error && choice < CHOICES; choice++) {
        const char *value = choice_value(app, choice, view->choices[choice], room);
        if (value)
            error = hotasm_options_set(view->options, option_names[choice],
                                       choice == STRICT ? NULL : value);
    }
    if (!error && !app->is_diff && !app->settings.has_cut_off)
        error = hotasm_options_set(view->options, "min-percent", "0");
    if (error)
        return error;
    hotasm_options_on_warning(view->options, keep_warning, app);
    hotasm_options_on_progress(view->options, show_progress, app);
    return app->is_diff ? hotasm_diff(view->options, subjects[0], subjects[1], &view->main)
                        : hotasm_top(view->options, subjects[0], &view->main);
}

static void destroy_view(struct view *view)
{
    hotasm_report_destroy(view->main);
    hotasm_report_destroy(view->sides[0]);
    hotasm_report_destroy(view->sides[1]);
    hotasm_options_destroy(view->options);
    free(view);
}

struct view *current_view(struct app *app)
{
    struct view *view = app->views;
    while (view && memcmp(view->choices, app->choices, sizeof app->choices) != 0)
        view = view->next;
    if (view)
        return view;
    view = allocate(1, sizeof *view);
    memcpy(view->choices, app->choices, sizeof app->choices);
    if (!went_well(app, make_reports(app, view))) {
        destroy_view(view);
        return NULL;
    }
    view->next = app->views;
    return app->views = view;
}

void destroy_views(struct app *app)
{
    for (struct view *next; app->views; app->views = next) {
        next = app->views->next;
        destroy_view(app->views);
    }
}

void cycle_choice(struct app *app, enum choice choice)
{
    size_t before = app->choices[choice], *index = &app->choices[choice];
    char room[16];
    const char *value;
    do
        value = choice_value(app, choice, ++*index, room);
    while (value && (!*value || !current_view(app)));
    *index = value ? *index : 0;
    if (*index == before && !*app->message)
        tell(app, "there is no other %s to choose",
             choice == STRICT ? "mode" : option_names[choice]);
    if (!refresh_screen(app, false)) {
        *index = before;
        refresh_screen(app, true);
    }
}

hotasm_report *report_of(const struct screen *screen)
{
    hotasm_benchmark benchmark = {sizeof benchmark};
    hotasm_get_benchmark(screen->view->main, screen->benchmark, &benchmark,
                         &(hotasm_figure){sizeof(hotasm_figure)});
    return benchmark.diff ? benchmark.diff : screen->view->main;
}

hotasm_report *side_report(struct app *app, const struct screen *screen, int side)
{
    struct view *view = screen->view;
    if (!app->is_diff)
        return view->main;
    if (!view->sides[side])
        went_well(app, hotasm_top(view->options, app->settings.subjects[side], &view->sides[side]));
    return view->sides[side];
}
