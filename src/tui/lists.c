/* The screens that are tables: benchmarks, functions, pairs, calls and keys. */
#include "tui/app.h"
#include "tui/terminal.h"

#include <curses.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIGURE = 8, CHANGE = 18, CODE_CELL = 19 };

static const char *title_of(const hotasm_function *function)
{
    hotasm_function_info info = {sizeof info};
    hotasm_get_function(function, &info);
    return info.title;
}

/* After the benchmarks comes one entry for the whole. */
static const char *benchmark_name(const struct app *app, hotasm_report *report, size_t index)
{
    hotasm_benchmark benchmark = {sizeof benchmark};
    hotasm_score score = {sizeof score};
    if (app->is_diff)
        hotasm_get_benchmark(report, index, &benchmark, &(hotasm_figure){sizeof(hotasm_figure)});
    else
        hotasm_get_score(app->settings.subjects[0], index, &score);
    return app->is_diff ? benchmark.name : score.benchmark;
}

static bool entry_at(const struct app *app, const struct screen *screen, size_t index,
                     struct entry *entry)
{
    hotasm_report *report = report_of(screen);
    hotasm_pair pair = {sizeof pair};
    hotasm_call call = {sizeof call};
    *entry = (struct entry){.index = index};
    if (screen->kind == BENCHMARKS) {
        entry->name = benchmark_name(app, report, index);
        if (!entry->name && benchmark_name(app, report, index - 1))
            *entry = (struct entry){"(all functions)", .index = NONE};
    } else if (screen->kind == HELP) {
        key_help(index, &(const char *){NULL}, &entry->name);
    } else if (screen->kind == PAIRS) {
        entry->name = hotasm_get_pair(report, index, &pair) ? pair.name : NULL;
    } else if (screen->kind == FUNCTIONS) {
        entry->function = hotasm_report_function(report, index);
    } else if (hotasm_get_call(screen->calls, index, &call)) {
        entry->function = call.function;
    }
    entry->name = entry->function ? title_of(entry->function) : entry->name;
    return entry->name;
}

static bool matches(const char *name, const char *search)
{
    char words[sizeof((struct screen *)0)->search], *rest = words;
    if (!*search)
        return true;
    snprintf(words, sizeof words, "%s", search);
    for (const char *word; (word = strsep(&rest, " "));) {
        if (!strcasestr(name, word))
            return false;
    }
    return true;
}

static bool load_calls(struct app *app, struct screen *screen)
{
    hotasm_report *report = side_report(app, screen, screen->side);
    const hotasm_function **function = &screen->functions[screen->side];
    hotasm_calls_destroy(screen->calls);
    screen->calls = NULL;
    return report && went_well(app, hotasm_find_function(report, *function, function)) &&
           went_well(app,
                     (screen->kind == CALLERS ? hotasm_callers_load : hotasm_callees_load)(
                         hotasm_report_subject(report, HOTASM_BASE), *function, &screen->calls));
}

bool fill_list(struct app *app, struct screen *screen)
{
    struct entry entry;
    size_t count = 0;
    screen->count = 0;
    if ((screen->kind == CALLERS || screen->kind == CALLEES) && !load_calls(app, screen))
        return false;
    while (entry_at(app, screen, count, &entry))
        count++;
    free(screen->entries);
    screen->entries = allocate(count, sizeof entry);
    for (size_t i = 0; i < count && entry_at(app, screen, i, &entry); i++) {
        if (matches(entry.name, screen->search))
            screen->entries[screen->count++] = entry;
        if (screen->kind == PAIRS && !screen->has_causes)
            screen->has_causes = *hotasm_report_phrase(report_of(screen), HOTASM_PAIR_WHY, i);
    }
    if (screen->calls && !count)
        tell(app, "the profile shows no %s; record with -g, or follow a call with Enter",
             screen->kind == CALLERS ? "callers" : "callees");
    return count || !screen->calls;
}

static void put_cost(struct app *app, const hotasm_cost *cost)
{
    char text[24] = "";
    if (cost->percent > 0)
        snprintf(text, sizeof text, "%.1f%%", cost->percent);
    put_cell(&app->canvas, cost->percent >= 10 ? BOLD : PLAIN, 6, text);
    put_bar(&app->canvas, cost->percent / 100, 4);
    spell_amount(text, isnan(cost->seconds) ? (double)cost->period : cost->seconds,
                 !isnan(cost->seconds));
    put_cell(&app->canvas, PLAIN, FIGURE, text);
}

static const hotasm_subject *subject_of(const struct app *app, const struct screen *screen)
{
    return hotasm_report_subject(
        app->is_diff ? screen->view->sides[screen->side] : screen->view->main, HOTASM_BASE);
}

static bool has_events(const hotasm_subject *subject)
{
    return hotasm_get_event(subject, 0, &(hotasm_event){sizeof(hotasm_event)});
}

static void draw_function(struct app *app, const struct screen *screen, const struct entry *entry)
{
    const hotasm_subject *subject = subject_of(app, screen);
    hotasm_function_info info = {sizeof info};
    hotasm_cost cost = {sizeof cost}, total = {sizeof total};
    hotasm_call call = {sizeof call};
    size_t event = shown_event(side_report(app, screen, screen->side));
    char text[24] = "";
    hotasm_get_function(entry->function, &info);
    if (screen->calls) {
        hotasm_get_call_cost(screen->calls, entry->index, event, &cost);
        hotasm_get_call(screen->calls, entry->index, &call);
        spell_amount(text, (double)call.count, false);
    } else if (hotasm_get_self_cost(subject, entry->function, event, &cost)) {
        if (hotasm_get_total_cost(subject, entry->function, event, &total))
            snprintf(text, sizeof text, "%.1f%%", total.percent);
    } else {
        snprintf(text, sizeof text, "%llu", (unsigned long long)info.byte_count);
    }
    if (has_events(subject))
        put_cost(app, &cost);
    put_cell(&app->canvas, PLAIN, FIGURE - 1, text);
    app->canvas.fixed = app->canvas.x;
    app->canvas.shift = (int)screen->shift;
    put(&app->canvas, PLAIN, " ");
    put(&app->canvas, info.has_code ? PLAIN : MUTED, info.title);
    putf(&app->canvas, MUTED, "  %s", info.object);
}

static unsigned tone_of(const hotasm_figure *figure)
{
    return !figure->verdict                         ? PLAIN
           : strcmp(figure->verdict, "slower") == 0 ? REMOVED | BOLD
           : strcmp(figure->verdict, "faster") == 0 ? ADDED | BOLD
                                                    : PLAIN;
}

/* `first` is the phrase of the base's cell; the next two follow it. */
static void put_sides(struct canvas *canvas, hotasm_report *report, hotasm_phrase first,
                      size_t index, const hotasm_figure *figure)
{
    put_cell(canvas, PLAIN, FIGURE, hotasm_report_phrase(report, first, index));
    put_cell(canvas, PLAIN, FIGURE, hotasm_report_phrase(report, first + 1, index));
    put(canvas, PLAIN, " ");
    put_cell(canvas, tone_of(figure), -CHANGE, hotasm_report_phrase(report, first + 2, index));
}

void draw_entry(struct app *app, const struct screen *screen, size_t index)
{
    const struct entry *entry = &screen->entries[index];
    struct canvas *canvas = &app->canvas;
    hotasm_report *report = report_of(screen);
    hotasm_figure figure = {sizeof figure};
    hotasm_score score = {sizeof score};
    const char *keys, *name = entry->name;
    char text[24];
    if (entry->function) {
        draw_function(app, screen, entry);
        return;
    }
    if (screen->kind == HELP) {
        key_help(entry->index, &keys, &name);
        put_cell(canvas, BOLD, -12, keys);
    } else if (screen->kind == PAIRS) {
        hotasm_get_pair_figure(report, entry->index, &figure);
        put_sides(canvas, report, HOTASM_PAIR_BASE, entry->index, &figure);
        put_cell(canvas, PLAIN, -CODE_CELL,
                 hotasm_report_phrase(report, HOTASM_PAIR_CODE, entry->index));
        name = hotasm_report_phrase(report, HOTASM_PAIR_NAME, entry->index);
    } else if (app->is_diff) {
        hotasm_get_benchmark(report, entry->index, &(hotasm_benchmark){sizeof(hotasm_benchmark)},
                             &figure);
        put_sides(canvas, report, HOTASM_BENCHMARK_BASE, entry->index, &figure);
    } else {
        hotasm_get_score(app->settings.subjects[0], entry->index, &score);
        spell_amount(text, score.seconds, true);
        put_cell(canvas, PLAIN, FIGURE, text);
    }
    canvas->fixed = canvas->x;
    canvas->shift = (int)screen->shift;
    put(canvas, PLAIN, name);
}

static void put_headings(struct app *app, const struct screen *screen)
{
    struct canvas *canvas = &app->canvas;
    begin_line(canvas, UNDERLINED);
    if (screen->kind == PAIRS || (screen->kind == BENCHMARKS && app->is_diff))
        putf(canvas, MUTED, "%*s %*s  %-*s %-*s%s", FIGURE, "Base", FIGURE, "New", CHANGE, "Change",
             screen->kind == PAIRS ? CODE_CELL + 1 : 0, screen->kind == PAIRS ? "Code" : "",
             screen->kind == PAIRS ? "Function" : "Benchmark");
    else if (screen->kind == BENCHMARKS || screen->kind == HELP)
        put(canvas, MUTED, screen->kind == HELP ? "Keys" : "    Each Benchmark");
    else if (has_events(subject_of(app, screen)))
        putf(canvas, MUTED, " Share %*s %7s  Function", FIGURE + 4, "Cost",
             screen->calls ? "Calls" : "Total");
    else
        put(canvas, MUTED, "  Bytes  Function");
    end_line(canvas);
}

/* A diff tells why for the pair at the cursor, in lines that keep their place. */
void draw_list_head(struct app *app, const struct screen *screen)
{
    struct canvas *canvas = &app->canvas;
    hotasm_report *report = report_of(screen);
    hotasm_figure figure = {sizeof figure};
    hotasm_get_diff_figure(report, &figure);
    if (screen->calls) {
        begin_line(canvas, PLAIN);
        putf(canvas, BOLD, "%s of %s", screen->kind == CALLERS ? "Callers" : "Callees",
             title_of(screen->functions[screen->side]));
        end_line(canvas);
    } else if (screen->kind != HELP) {
        put_lines(canvas, tone_of(&figure) | BOLD, hotasm_report_phrase(report, HOTASM_HEADLINE, 0),
                  2);
        put_lines(canvas, MUTED, hotasm_report_phrase(report, HOTASM_NOTES, 0), LINES / 8);
    }
    if (screen->has_causes && screen->count) {
        int end = canvas->y + LINES / 8;
        put_lines(
            canvas, PLAIN,
            hotasm_report_phrase(report, HOTASM_PAIR_WHY, screen->entries[screen->cursor].index),
            LINES / 8);
        canvas->y = end;
    }
    put_headings(app, screen);
}

static void open_benchmark(struct app *app, size_t index)
{
    hotasm_benchmark benchmark = {sizeof benchmark};
    if (app->is_diff &&
        hotasm_get_benchmark(app->screen->view->main, index, &benchmark,
                             &(hotasm_figure){sizeof(hotasm_figure)}) &&
        !benchmark.diff)
        tell(app, "no samples are known to be of %s on both sides", benchmark.name);
    else
        open_screen(app, (struct screen){app->is_diff ? PAIRS : FUNCTIONS, .benchmark = index});
}

void open_entry(struct app *app)
{
    const struct screen *screen = app->screen;
    const struct entry *entry = screen->count ? &screen->entries[screen->cursor] : NULL;
    hotasm_pair pair = {sizeof pair};
    if (!entry || screen->kind == HELP)
        return;
    if (screen->kind == BENCHMARKS)
        open_benchmark(app, entry->index);
    else if (screen->kind != PAIRS)
        open_function(app, entry->function, screen->side);
    else if (hotasm_get_pair(report_of(screen), entry->index, &pair) &&
             (pair.function[0] || pair.function[1]))
        open_function(app, pair.function[pair.function[1] != NULL], pair.function[1] != NULL);
}
