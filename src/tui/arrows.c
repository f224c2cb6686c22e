/* Jump arrows. Short jumps get the inner lanes, and those to one row share a lane. */
#include "tui/sheet.h"
#include "tui/terminal.h"

#include <stdlib.h>

/* A longer arrow could not be followed by eye, and would take a lane from shorter ones. */
enum { LONGEST = 300 };

/* All the jumps to one line. */
struct arrow {
    size_t first, last, target;
};

static int shortest_first(const void *left, const void *right)
{
    const struct arrow *a = left, *b = right;
    size_t x = a->last - a->first, y = b->last - b->first;
    return x != y ? (x > y) - (x < y) : (a->target > b->target) - (a->target < b->target);
}

/* For each line, the one that its row jumps to, or NONE. */
static void find_targets(const struct sheet *sheet, int side, size_t *targets)
{
    hotasm_row row;
    for (size_t i = 0; i < sheet->line_count; i++) {
        const struct line *line = &sheet->lines[i];
        bool jumps = line->kind == ROW_LINE && row_of(sheet, line->step, side, &row) &&
                     row.target != NONE && row.mnemonic[0] != '.' &&
                     sheet->line_of_row[side][sheet->steps[line->step].row[side]] == i;
        size_t to = jumps ? sheet->line_of_row[side][row.target] : i;
        targets[i] = to != i && (to > i ? to - i : i - to) <= LONGEST ? to : NONE;
    }
}

static size_t gather(const struct sheet *sheet, const size_t *targets, struct arrow *arrows)
{
    size_t count = 0;
    for (size_t i = 0; i < sheet->line_count; i++) {
        if (targets[i] == NONE)
            continue;
        struct arrow *arrow = &arrows[targets[i]];
        if (!arrow->last)
            *arrow = (struct arrow){i < targets[i] ? i : targets[i], targets[i], targets[i]};
        if (i > arrow->last)
            arrow->last = i;
    }
    for (size_t i = 0; i < sheet->line_count; i++) {
        if (arrows[i].last)
            arrows[count++] = arrows[i];
    }
    qsort(arrows, count, sizeof *arrows, shortest_first);
    return count;
}

static int free_lane(unsigned char (*lanes)[LANES], struct arrow arrow)
{
    int lane = 0;
    for (size_t i = arrow.first; lane < LANES && i <= arrow.last; i++) {
        if (lanes[i][lane]) {
            lane++;
            i = arrow.first - 1;
        }
    }
    return lane;
}

void lay_arrows(struct sheet *sheet, int side)
{
    free(sheet->arrows[side]);
    sheet->arrows[side] = NULL;
    sheet->lane_count[side] = 0;
    if (!sheet->codes[side])
        return;
    unsigned char(*lanes)[LANES] = sheet->arrows[side] = allocate(sheet->line_count, LANES);
    size_t *targets = allocate(sheet->line_count, sizeof *targets);
    struct arrow *arrows = allocate(sheet->line_count, sizeof *arrows);
    find_targets(sheet, side, targets);
    size_t count = gather(sheet, targets, arrows);
    for (const struct arrow *arrow = arrows; arrow < arrows + count; arrow++) {
        int lane = free_lane(lanes, *arrow);
        for (size_t i = arrow->first; lane < LANES && i <= arrow->last; i++)
            lanes[i][lane] = (unsigned char)((i > arrow->first ? ARROW_UP : 0) |
                                             (i < arrow->last ? ARROW_DOWN : 0) |
                                             (i == arrow->target ? ARROW_TURNS | ARROW_ENDS
                                              : targets[i] == arrow->target ? ARROW_TURNS
                                                                            : 0));
        if (lane < LANES && lane >= sheet->lane_count[side])
            sheet->lane_count[side] = lane + 1;
    }
    free(targets);
    free(arrows);
}

void put_arrows(struct canvas *canvas, const struct sheet *sheet, int side, size_t line)
{
    static const char *const pieces[][8] = {{" ", "│", "│", "│", "─", "└", "┌", "├"},
                                            {" ", "|", "|", "|", "-", "`", ",", "+"}};
    unsigned passed = 0;
    if (canvas->file)
        return;
    int count =
        sheet->lane_count[0] > sheet->lane_count[1] ? sheet->lane_count[0] : sheet->lane_count[1];
    for (int lane = count; lane-- > 0;) {
        unsigned own = sheet->arrows[side][line][lane];
        put(canvas, MUTED, pieces[canvas->ascii][own ? own % ARROW_ENDS : passed & ARROW_TURNS]);
        passed |= own;
    }
    put(canvas, MUTED,
        passed & ARROW_ENDS ? (canvas->ascii ? ">" : "►")
                            : pieces[canvas->ascii][passed & ARROW_TURNS]);
}
