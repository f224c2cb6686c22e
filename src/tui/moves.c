/* Moving about in code. */
#include "tui/sheet.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

size_t step_at_cursor(const struct screen *screen, int *side)
{
    const struct line *line = &screen->sheet->lines[screen->cursor];
    *side = screen->sheet->is_split ? side_in(screen->sheet, line->step, screen->side) : line->side;
    return line->step;
}

static double weight_of(const struct step *step)
{
    return fmax(step->cost[0], step->cost[1]);
}

/* Of equals, the earlier is the hotter. */
static bool is_hotter(const struct sheet *sheet, size_t a, size_t b)
{
    double x = weight_of(&sheet->steps[a]), y = weight_of(&sheet->steps[b]);
    return x > y || (x == y && a < b);
}

/* The next colder one for 1, and hotter for -1. Every one is colder than NONE. */
static size_t next_by_heat(const struct sheet *sheet, size_t from, int way)
{
    size_t best = NONE;
    for (size_t i = 0; i < sheet->step_count; i++) {
        if (weight_of(&sheet->steps[i]) > 0 && i != from &&
            (from == NONE || is_hotter(sheet, from, i) == (way > 0)) &&
            (best == NONE || is_hotter(sheet, i, best) == (way > 0)))
            best = i;
    }
    return best;
}

static bool is_changed(const struct sheet *sheet, size_t step)
{
    return step < sheet->step_count && sheet->steps[step].sign[side_in(sheet, step, 1)] != ' ';
}

static size_t next_change(const struct sheet *sheet, size_t from, int way)
{
    for (size_t i = from + (size_t)way; i < sheet->step_count; i += (size_t)way) {
        if (is_changed(sheet, i) && !is_changed(sheet, i - 1))
            return i;
    }
    return NONE;
}

void go_to_first_sight(const struct app *app, struct screen *screen)
{
    size_t step = screen->step < screen->sheet->step_count ? screen->step
                                                           : next_by_heat(screen->sheet, NONE, 1);
    step = step == NONE ? next_change(screen->sheet, NONE, 1) : step;
    go_to(app, screen, step == NONE ? 0 : step, screen->sheet->pair ? screen->side : 0);
}

void step_on(struct app *app, int way)
{
    const struct sheet *sheet = app->screen->sheet;
    int side;
    size_t step = step_at_cursor(app->screen, &side);
    bool by_change = sheet->pair && next_change(sheet, NONE, 1) != NONE;
    step = by_change ? next_change(sheet, step, way)
                     : next_by_heat(sheet, weight_of(&sheet->steps[step]) > 0 ? step : NONE, way);
    if (step != NONE)
        go_to(app, app->screen, step, by_change ? 0 : side);
    else if (by_change)
        tell(app, "there is no %s change in this function", way > 0 ? "later" : "earlier");
    else
        tell(app, "no %s row has samples", way > 0 ? "colder" : "hotter");
}

static void remember_jump(struct screen *screen, size_t step)
{
    if (screen->jump_count == COUNT(screen->jumps))
        memmove(screen->jumps, screen->jumps + 1, --screen->jump_count * sizeof step);
    screen->jumps[screen->jump_count++] = step;
}

/* A branch can be gone back from, like a call. */
void follow(struct app *app)
{
    struct screen *screen = app->screen;
    const struct sheet *sheet = screen->sheet;
    const hotasm_function *callee;
    hotasm_row row;
    int side;
    size_t step = step_at_cursor(screen, &side);
    if (sheet->lines[screen->cursor].kind == FOLD_LINE) {
        go_to(app, screen, step, side);
    } else if (row_of(sheet, step, side, &row) && row.target != NONE) {
        remember_jump(screen, step);
        go_to(app, screen, sheet->step_of_row[side][row.target], side);
    } else if (went_well(app, hotasm_find_callee(sheet->codes[side], sheet->steps[step].row[side],
                                                 &callee))) {
        if (callee)
            open_function(app, callee, sheet->pair ? side : screen->side);
        else
            tell(app, row.flow == HOTASM_FLOW_NEXT ? "this row leads nowhere"
                                                   : "where this row leads is not known");
    }
}

static bool holds(const hotasm_row *row, const char *wanted)
{
    char offset[24] = "", address[24] = "";
    const char *texts[] = {row->text,    row->label, row->comment, row->source,
                           row->inlined, offset,     address};
    if (row->has_offset && wanted[0] == '+')
        snprintf(offset, sizeof offset, "+0x%" PRIx64, row->offset);
    if (row->has_address && strspn(wanted, "0123456789abcdefx") > 3)
        snprintf(address, sizeof address, "0x%" PRIx64, row->address);
    for (size_t i = 0; i < COUNT(texts); i++) {
        if (texts[i] && strcasestr(texts[i], wanted))
            return true;
    }
    return false;
}

void find_in_code(struct app *app)
{
    struct screen *screen = app->screen;
    size_t count = screen->sheet->step_count, step = screen->sheet->lines[screen->cursor].step;
    hotasm_row row;
    for (size_t i = 0; *screen->search && i < 2 * count; i++) {
        step = i % 2 ? step : (step + 1) % count;
        if (row_of(screen->sheet, step, !(i % 2), &row) && holds(&row, screen->search)) {
            go_to(app, screen, step, !(i % 2));
            return;
        }
    }
    tell(app, "no row has '%s'", screen->search);
}

void cycle_register(struct app *app)
{
    const struct sheet *sheet = app->screen->sheet;
    hotasm_token token = {sizeof token};
    uint64_t families[8];
    size_t count = 0, next = 0;
    int side;
    size_t step = step_at_cursor(app->screen, &side);
    for (size_t i = 0;
         count < COUNT(families) &&
         hotasm_get_token(sheet->codes[side], sheet->steps[step].row[side], i, &token);
         i++) {
        size_t known = 0;
        while (known < count && families[known] != token.value)
            known++;
        if (token.kind != HOTASM_TOKEN_REGISTER || known < count)
            continue;
        families[count++] = token.value;
        next = app->has_register && token.value == app->marked_register ? count : next;
    }
    app->has_register = next < count;
    app->marked_register = next < count ? families[next] : 0;
}

void flip_fold(struct app *app)
{
    struct sheet *sheet = app->screen->sheet;
    size_t first = sheet->lines[app->screen->cursor].step;
    bool opens = !sheet->steps[first].is_open;
    if (!sheet->steps[first].may_fold || app->unfolded) {
        tell(app,
             app->unfolded ? "everything is unfolded; w undoes that" : "this row is in no fold");
        return;
    }
    while (first && sheet->steps[first - 1].may_fold)
        first--;
    for (; first < sheet->step_count && sheet->steps[first].may_fold; first++)
        sheet->steps[first].is_open = opens;
    lay_out(app, app->screen);
}
