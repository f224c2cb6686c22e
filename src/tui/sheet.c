/* Loads code, and takes from it what every line needs. */
#include "tui/sheet.h"

#include "tui/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT = 4, SHORTEST_FOLD = 8, SHORT_CODE = 48 };

void destroy_sheet(struct sheet *sheet)
{
    if (!sheet)
        return;
    hotasm_code_destroy(sheet->alone);
    hotasm_pair_code_destroy(sheet->pair);
    for (int side = 0; side < 2; side++) {
        free(sheet->step_of_row[side]);
        free(sheet->line_of_row[side]);
        free(sheet->arrows[side]);
    }
    free(sheet->steps);
    free(sheet->lines);
    free(sheet);
}

bool row_of(const struct sheet *sheet, size_t step, int side, hotasm_row *row)
{
    row->size = sizeof *row;
    return sheet->codes[side] &&
           hotasm_get_row(sheet->codes[side], sheet->steps[step].row[side], row);
}

int side_in(const struct sheet *sheet, size_t step, int wanted)
{
    return sheet->steps[step].row[wanted] == NONE ? !wanted : wanted;
}

static bool step_at(const struct sheet *sheet, size_t index, struct step *step)
{
    hotasm_diff_row row = {sizeof row};
    hotasm_cost cost = {sizeof cost};
    if (sheet->alone) {
        hotasm_get_row_cost(sheet->alone, index, sheet->event, &cost);
        *step = (struct step){{index, NONE}, {fmax(cost.percent_of_function, 0)}, .sign = "  "};
        return hotasm_get_row(sheet->alone, index, &(hotasm_row){sizeof(size_t)});
    }
    if (!hotasm_get_diff_row(sheet->pair, index, &row))
        return false;
    *step = (struct step){{row.row[0], row.row[1]},
                          .operands = row.operands,
                          {row.sign[0], row.sign[1]},
                          row.is_folded,
                          .has_data = row.data_count};
    for (int side = 0; side < 2; side++)
        step->cost[side] = row.row[side] == NONE ? 0 : fmax(row.cost[side], 0);
    return true;
}

/* Long runs without samples, but for the rows next to those with some. */
static void fold_cold_rows(struct sheet *sheet)
{
    for (size_t first = 0, end; sheet->peak > 0 && first < sheet->step_count; first = end + 1) {
        for (end = first; end < sheet->step_count && !(sheet->steps[end].cost[0] > 0);)
            end++;
        size_t from = first ? first + CONTEXT : 0, kept = end < sheet->step_count ? CONTEXT : 0;
        for (size_t i = from; from + SHORTEST_FOLD + kept <= end && i + kept < end; i++)
            sheet->steps[i].may_fold = true;
    }
}

static void read_steps(struct sheet *sheet)
{
    struct step step;
    while (step_at(sheet, sheet->step_count, &step))
        sheet->step_count++;
    sheet->steps = allocate(sheet->step_count, sizeof step);
    for (int side = 0; side < 2; side++) {
        sheet->step_of_row[side] = allocate(sheet->step_count, sizeof(size_t));
        sheet->line_of_row[side] = allocate(sheet->step_count, sizeof(size_t));
        sheet->has_counts |=
            sheet->codes[side] &&
            hotasm_get_row_counts(sheet->codes[side], 0, &(hotasm_counts){sizeof(hotasm_counts)});
    }
    for (size_t i = 0; step_at(sheet, i, &step); i++) {
        step.may_fold &= sheet->step_count > SHORT_CODE;
        sheet->steps[i] = step;
        for (int side = 0; side < 2; side++) {
            if (step.row[side] != NONE)
                sheet->step_of_row[side][step.row[side]] = i;
            sheet->peak = fmax(sheet->peak, step.cost[side]);
            sheet->totals[side] += step.cost[side];
        }
    }
    if (sheet->alone && sheet->step_count > SHORT_CODE)
        fold_cold_rows(sheet);
}

/* Of the pairs that have this function and code to compare, the first; else NONE. */
static size_t find_pair(hotasm_report *report, const hotasm_function *function, int side,
                        hotasm_pair *pair)
{
    for (size_t i = 0; hotasm_get_pair(report, i, pair); i++) {
        if (pair->has_code && hotasm_is_same_function(pair->function[side], function))
            return i;
    }
    return NONE;
}

static bool load_code(struct app *app, struct screen *screen, struct sheet *sheet)
{
    const hotasm_function **function = &screen->functions[screen->side];
    hotasm_pair pair = {sizeof pair};
    hotasm_figure figure = {sizeof figure};
    sheet->report = report_of(screen);
    sheet->pair_index = find_pair(sheet->report, *function, screen->side, &pair);
    if (sheet->pair_index != NONE) {
        if (!went_well(app, hotasm_pair_code_load(sheet->report, sheet->pair_index, &sheet->pair)))
            return false;
        hotasm_get_pair_figure(sheet->report, sheet->pair_index, &figure);
        sheet->is_time = figure.unit && strcmp(figure.unit, "seconds") == 0;
        sheet->is_percent = figure.unit && strstr(figure.unit, "percent");
        for (int side = 0; side < 2; side++) {
            screen->functions[side] = pair.function[side];
            sheet->codes[side] = hotasm_pair_side(sheet->pair, (hotasm_side)side);
        }
        return true;
    }
    if (!(sheet->report = side_report(app, screen, screen->side)) ||
        !went_well(app, hotasm_find_function(sheet->report, *function, function)) ||
        !went_well(app, hotasm_code_load(sheet->report, *function, &sheet->alone)))
        return false;
    sheet->event = shown_event(sheet->report);
    sheet->codes[0] = sheet->alone;
    return true;
}

struct sheet *load_sheet(struct app *app, struct screen *screen)
{
    struct sheet *sheet = allocate(1, sizeof *sheet);
    sheet->anchor = NONE;
    if (load_code(app, screen, sheet)) {
        read_steps(sheet);
        if (sheet->step_count)
            return sheet;
        tell(app, "it has no instructions");
    }
    destroy_sheet(sheet);
    return NULL;
}
