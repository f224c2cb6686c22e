/* What stands on each line: rows, what goes above them, and folds. */
#include "tui/sheet.h"
#include "tui/terminal.h"

#include <stdlib.h>
#include <string.h>

static void add_line(struct sheet *sheet, struct line line)
{
    if (sheet->line_count == sheet->line_room) {
        sheet->line_room = 2 * sheet->line_room + sheet->step_count + 64;
        struct line *lines = allocate(sheet->line_room, sizeof line);
        if (sheet->line_count)
            memcpy(lines, sheet->lines, sheet->line_count * sizeof line);
        free(sheet->lines);
        sheet->lines = lines;
    }
    sheet->lines[sheet->line_count++] = line;
}

static bool differ(const char *a, const char *b)
{
    return a != b && (!a || !b || strcmp(a, b) != 0);
}

/* A loop comes before those that it holds, so the outer ones of a row are added first. */
static void add_loops(struct sheet *sheet, struct line line, size_t loop, size_t row)
{
    hotasm_loop own = {sizeof own};
    size_t start = sheet->line_count;
    for (; hotasm_get_loop(sheet->codes[line.side], loop, &own) && own.first == row;
         loop = own.parent) {
        add_line(sheet, line);
        memmove(sheet->lines + start + 1, sheet->lines + start,
                (sheet->line_count - 1 - start) * sizeof line);
        sheet->lines[start] = (struct line){LOOP_LINE, line.side, line.step, loop};
    }
}

static void add_lines_above(const struct app *app, struct sheet *sheet, size_t step, int side)
{
    size_t index = sheet->steps[step].row[side];
    hotasm_row row = {sizeof row}, before = {sizeof before};
    row_of(sheet, step, side, &row);
    add_loops(sheet, (struct line){LOOP_LINE, side, step}, row.loop, index);
    if ((!app->settings.source && !app->inlined) || (!row.line && !row.source))
        return;
    hotasm_get_row(sheet->codes[side], index - 1, &before);
    bool is_new = row.line != before.line || differ(row.file, before.file) ||
                  differ(row.source, before.source);
    if (app->inlined && row.inlined && (is_new || differ(row.inlined, before.inlined)))
        add_line(sheet, (struct line){INLINED_LINE, side, step});
    if (app->settings.source && is_new)
        add_line(sheet, (struct line){SOURCE_LINE, side, step});
}

void add_step_lines(const struct app *app, struct sheet *sheet, size_t index)
{
    const struct step *step = &sheet->steps[index];
    int side = side_in(sheet, index, 1);
    hotasm_row base;
    if (side && sheet->is_split && row_of(sheet, index, 0, &base))
        add_loops(sheet, (struct line){LOOP_LINE, 0, index}, base.loop, step->row[0]);
    add_lines_above(app, sheet, index, side);
    if (step->row[0] != NONE)
        sheet->line_of_row[0][step->row[0]] = sheet->line_count;
    if (side && step->row[0] != NONE && step->sign[0] == '-' && !sheet->is_split)
        add_line(sheet, (struct line){ROW_LINE, 0, index});
    if (side)
        sheet->line_of_row[1][step->row[1]] = sheet->line_count;
    add_line(sheet, (struct line){ROW_LINE, side, index});
    hotasm_data_change change = {sizeof change};
    for (size_t i = 0; step->has_data && hotasm_get_data_change(sheet->pair, index, i, &change);
         i++)
        add_line(sheet, (struct line){DATA_LINE, side, index, i});
}

static void add_to_fold(struct sheet *sheet, size_t index)
{
    if (!sheet->line_count || sheet->lines[sheet->line_count - 1].kind != FOLD_LINE)
        add_line(sheet, (struct line){FOLD_LINE, side_in(sheet, index, 1), index});
    sheet->lines[sheet->line_count - 1].detail++;
    for (int side = 0; side < 2; side++) {
        if (sheet->steps[index].row[side] != NONE)
            sheet->line_of_row[side][sheet->steps[index].row[side]] = sheet->line_count - 1;
    }
}

size_t line_of(const struct sheet *sheet, size_t step, int side)
{
    side = side_in(sheet, step, side);
    return sheet->line_of_row[side][sheet->steps[step].row[side]];
}

void lay_out(const struct app *app, struct screen *screen)
{
    struct sheet *sheet = screen->sheet;
    struct line before = sheet->line_count ? sheet->lines[screen->cursor] : (struct line){0};
    size_t above = screen->cursor - screen->top;
    sheet->line_count = 0;
    sheet->is_split = sheet->pair && app->settings.side_by_side;
    for (size_t i = 0; i < sheet->step_count; i++) {
        if (sheet->steps[i].may_fold && !sheet->steps[i].is_open && !app->unfolded)
            add_to_fold(sheet, i);
        else
            add_step_lines(app, sheet, i);
    }
    for (int side = 0; side < 2; side++)
        lay_arrows(sheet, side);
    screen->count = sheet->line_count;
    screen->cursor = line_of(sheet, before.step, before.side);
    screen->top = screen->cursor > above ? screen->cursor - above : 0;
}

void go_to(const struct app *app, struct screen *screen, size_t step, int side)
{
    struct sheet *sheet = screen->sheet;
    struct line line = sheet->lines[line_of(sheet, step, side)];
    for (size_t i = 0; line.kind == FOLD_LINE && i < line.detail; i++)
        sheet->steps[line.step + i].is_open = true;
    if (line.kind == FOLD_LINE)
        lay_out(app, screen);
    screen->cursor = line_of(sheet, step, side);
    if (sheet->is_split)
        screen->side = side_in(sheet, step, side);
    size_t room = (size_t)(app->body_height > 2 ? app->body_height - 2 : 1);
    if (screen->cursor - screen->top >= room)
        screen->top = screen->cursor > room / 2 ? screen->cursor - room / 2 : 0;
}
