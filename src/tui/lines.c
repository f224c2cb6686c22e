/* Draws code. */
#include "tui/sheet.h"

#include <curses.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { FIGURE = 7, BAR = 3, MNEMONIC = 8, COMMENT = 32, BYTES = 16 };

/* One side's part of a line. */
struct pane {
    struct app *app;
    struct canvas *canvas;
    const struct screen *screen;
    const struct sheet *sheet;
    int side;
};

static bool has_costs(const struct sheet *sheet)
{
    return sheet->peak > 0;
}

static void spell_cost(const struct pane *pane, const hotasm_cost *cost, char text[24])
{
    enum basis basis = pane->app->basis;
    double percent =
        basis == OF_TOTAL && !isnan(cost->percent) ? cost->percent : cost->percent_of_function;
    *text = '\0';
    if (basis == AS_AMOUNT && cost->period)
        spell_amount(text, isnan(cost->seconds) ? (double)cost->period : cost->seconds,
                     !isnan(cost->seconds));
    else if (percent > 0)
        snprintf(text, 24, "%.1f%%", percent);
}

/* A diff has amounts where a function alone has its shares, and the other way round. */
static void spell_weight(const struct pane *pane, int side, double weight, char text[24])
{
    const struct sheet *sheet = pane->sheet;
    hotasm_cost whole = {sizeof whole};
    hotasm_figure all = {sizeof all};
    if (sheet->alone) {
        hotasm_get_self_cost(hotasm_report_subject(sheet->report, HOTASM_BASE),
                             pane->screen->functions[pane->screen->side], sheet->event, &whole);
        spell_cost(pane,
                   &(hotasm_cost){.period = (uint64_t)llround((double)whole.period * weight / 100),
                                  whole.seconds * weight / 100,
                                  whole.percent * weight / 100,
                                  weight},
                   text);
        return;
    }
    hotasm_get_diff_figure(sheet->report, &all);
    enum basis basis = pane->app->basis;
    *text = '\0';
    if (basis == AS_AMOUNT && !sheet->is_percent)
        spell_amount(text, weight, sheet->is_time);
    else if (weight > 0)
        snprintf(text, 24, "%.1f%%",
                 basis == AS_AMOUNT
                     ? weight
                     : 100 * weight /
                           (basis == OF_TOTAL && all.cost[side] > 0 ? all.cost[side]
                                                                    : sheet->totals[side]));
}

static bool shows_side(const struct pane *pane, int side)
{
    return pane->sheet->codes[side] && (!pane->sheet->is_split || side == pane->side);
}

static void put_weights(const struct pane *pane, const double *weights, bool with_bar)
{
    char text[24];
    double most = 0;
    for (int side = 0; has_costs(pane->sheet) && side < 2; side++) {
        if (!shows_side(pane, side))
            continue;
        spell_weight(pane, side, weights[side], text);
        put_cell(pane->canvas, with_bar && 4 * weights[side] >= pane->sheet->peak ? BOLD : PLAIN,
                 FIGURE, text);
        most = fmax(most, weights[side]);
    }
    if (has_costs(pane->sheet) && !pane->canvas->file)
        put_bar(pane->canvas, with_bar ? most / pane->sheet->peak : 0, BAR);
}

static unsigned tone_of_sign(char sign)
{
    return sign == '-' ? REMOVED : sign == '+' ? ADDED : PLAIN;
}

/* What stands between the costs and the label. `row` is NULL on other lines. */
static void put_margin(const struct pane *pane, size_t line, const hotasm_row *row)
{
    const struct tui_start *settings = &pane->app->settings;
    const struct step *step = &pane->sheet->steps[pane->sheet->lines[line].step];
    hotasm_counts counts = {sizeof counts};
    char text[2 * BYTES + 1] = "";
    if (row &&
        hotasm_get_row_counts(pane->sheet->codes[pane->side], step->row[pane->side], &counts))
        spell_amount(text, counts.executions, false);
    if (pane->app->counts && pane->sheet->has_counts)
        put_cell(pane->canvas, MUTED, FIGURE, text);
    if (pane->sheet->pair)
        putf(pane->canvas, tone_of_sign(step->sign[pane->side]) | BOLD, "%c",
             row ? step->sign[pane->side] : ' ');
    *text = '\0';
    if (row && (row->has_address || row->has_offset))
        snprintf(text, sizeof text, "%" PRIx64, row->has_address ? row->address : row->offset);
    if (settings->addresses)
        put_cell(pane->canvas, MUTED, 12, text);
    *text = '\0';
    for (size_t i = 0; row && row->bytes && i < row->byte_count && i < BYTES; i++)
        snprintf(text + 2 * i, 3, "%02x", row->bytes[i]);
    if (settings->bytes)
        put_cell(pane->canvas, MUTED, -BYTES, text);
    pane->canvas->fixed = pane->canvas->x;
    pane->canvas->shift = pane->canvas->file ? 0 : (int)pane->screen->shift;
    put_arrows(pane->canvas, pane->sheet,
               pane->sheet->is_split || pane->sheet->alone ? pane->side : 1, line);
    put(pane->canvas, PLAIN, " ");
}

static void put_token(const struct pane *pane, const struct step *step, const hotasm_token *token,
                      unsigned tone)
{
    struct app *app = pane->app;
    static const unsigned tones[] = {PLAIN, PLAIN, NUMBER, NUMBER, NUMBER, NAME, ACCENT};
    bool is_register = token->kind == HOTASM_TOKEN_REGISTER;
    unsigned style = tone ? tone : tones[token->kind];
    style |= token->operand < 8 && step->operands >> token->operand & 1 ? UNDERLINED : 0;
    style |=
        is_register && app->has_register && token->value == app->marked_register ? REVERSED : 0;
    putf(pane->canvas, style, "%.*s", (int)token->length, token->text);
}

static void put_row(const struct pane *pane, size_t line)
{
    struct canvas *canvas = pane->canvas;
    const struct step *step = &pane->sheet->steps[pane->sheet->lines[line].step];
    hotasm_token token = {sizeof token};
    hotasm_row row;
    bool has_row = row_of(pane->sheet, pane->sheet->lines[line].step, pane->side, &row);
    bool is_alone = strchr("-+", step->sign[pane->side]);
    put_weights(pane,
                (double[]){is_alone && pane->side ? 0 : step->cost[0],
                           is_alone && !pane->side ? 0 : step->cost[1]},
                true);
    put_margin(pane, line, has_row ? &row : NULL);
    if (!has_row)
        return;
    unsigned tone = row.is_padding ? MUTED : tone_of_sign(step->sign[pane->side]);
    int start = canvas->x + 5;
    if (row.label)
        putf(canvas, ACCENT, "%s:", row.label);
    pad_to(canvas, start);
    putf(canvas, tone, "%s%s%s", row.prefix ? row.prefix : "", row.prefix ? " " : "", row.mnemonic);
    pad_to(canvas, start + MNEMONIC);
    for (size_t i = 0;
         hotasm_get_token(pane->sheet->codes[pane->side], step->row[pane->side], i, &token); i++)
        put_token(pane, step, &token, tone);
    const char *remarks[] = {row.comment, pane->app->counts ? row.remarks : NULL};
    for (size_t i = 0; i < COUNT(remarks); i++) {
        if (remarks[i]) {
            pad_to(canvas, pane->sheet->is_split ? 0 : start + COMMENT);
            putf(canvas, MUTED, "; %s", remarks[i]);
        }
    }
}

static const char *last_part(const char *path)
{
    return !path ? "" : strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static void put_chain(struct canvas *canvas, const hotasm_code *code, size_t index,
                      const hotasm_row *row)
{
    hotasm_inlined_call call = {sizeof call};
    put(canvas, NAME, row->inlined);
    for (size_t i = 0; hotasm_get_inlined_call(code, index, i, &call); i++)
        putf(canvas, NAME, " ← %s%s%s:%u", call.function ? call.function : "",
             call.function ? ", " : "", last_part(call.file), call.line);
}

static void put_source(struct canvas *canvas, const hotasm_row *row)
{
    const char *text = row->source ? row->source + strspn(row->source, " \t") : "";
    if (row->line)
        putf(canvas, MUTED, "; %s:%u  ", last_part(row->file), row->line);
    for (size_t size; *text; text += size + strspn(text + size, "\t\n"))
        putf(canvas, MUTED, "%.*s ", (int)(size = strcspn(text, "\t\n")), text);
}

static void put_loop(const struct pane *pane, size_t index)
{
    hotasm_loop loop = {sizeof loop};
    char iterations[24], each[24];
    hotasm_get_loop(pane->sheet->codes[pane->side], index, &loop);
    putf(pane->canvas, ACCENT, "%sloop of %zu instructions", loop.depth > 1 ? "inner " : "",
         loop.row_count);
    spell_amount(iterations, (double)loop.iterations, false);
    spell_amount(each, loop.seconds_each, true);
    if (*iterations)
        putf(pane->canvas, ACCENT, ", %s iterations%s%s", iterations, *each ? " of " : "", each);
    if (loop.cycles > 0)
        putf(pane->canvas, ACCENT, ", modelled %.1f cycles by %s", loop.cycles, loop.bound);
}

static bool is_in_loop(const hotasm_code *code, size_t inner, size_t wanted)
{
    hotasm_loop loop = {sizeof loop};
    while (inner != wanted && hotasm_get_loop(code, inner, &loop))
        inner = loop.parent;
    return inner == wanted;
}

/* What a fold hides, or what a loop costs on its side. */
static void add_up(const struct sheet *sheet, const struct line *line, double *sums)
{
    const hotasm_code *code = sheet->codes[line->side];
    hotasm_loop loop = {sizeof loop};
    hotasm_row row = {sizeof row};
    for (size_t i = 0; line->kind == FOLD_LINE && i < 2 * line->detail; i++)
        sums[i % 2] += sheet->steps[line->step + i / 2].cost[i % 2];
    if (line->kind != LOOP_LINE || !hotasm_get_loop(code, line->detail, &loop))
        return;
    for (size_t i = loop.first; i <= loop.last; i++) {
        double cost = sheet->steps[sheet->step_of_row[line->side][i]].cost[line->side];
        if (cost > 0 && hotasm_get_row(code, i, &row) && is_in_loop(code, row.loop, line->detail))
            sums[line->side] += cost;
    }
}

static void put_other(const struct pane *pane, size_t index)
{
    const struct line *line = &pane->sheet->lines[index];
    hotasm_data_change change = {sizeof change};
    hotasm_row row;
    double sums[2] = {0};
    add_up(pane->sheet, line, sums);
    put_weights(pane, sums, false);
    put_margin(pane, index, NULL);
    if (line->kind == FOLD_LINE)
        putf(pane->canvas, MUTED, "··· %zu folded ···", line->detail);
    if (line->side != pane->side || !row_of(pane->sheet, line->step, line->side, &row))
        return;
    if (line->kind == LOOP_LINE)
        put_loop(pane, line->detail);
    else if (line->kind == SOURCE_LINE)
        put_source(pane->canvas, &row);
    else if (line->kind == INLINED_LINE)
        put_chain(pane->canvas, pane->sheet->codes[line->side],
                  pane->sheet->steps[line->step].row[line->side], &row);
    else if (line->kind == DATA_LINE &&
             hotasm_get_data_change(pane->sheet->pair, line->step, line->detail, &change))
        putf(pane->canvas, HOT, "; data%s: %s → %s", change.entry,
             change.value[0] ? change.value[0] : "", change.value[1] ? change.value[1] : "");
}

void draw_line(struct app *app, const struct screen *screen, size_t index)
{
    const struct sheet *sheet = screen->sheet;
    struct pane pane = {app, &app->canvas, screen, sheet, sheet->lines[index].side};
    for (int half = 0; half <= sheet->is_split; half++) {
        if (sheet->is_split) {
            pane.side = half;
            begin_pane(pane.canvas, half * (COLS / 2), COLS / 2 - !half);
        }
        (sheet->lines[index].kind == ROW_LINE ? put_row : put_other)(&pane, index);
    }
}

static void put_column_names(struct app *app, const struct screen *screen)
{
    static const char *const bases[BASES] = {"% of the function", "% of the total", "amounts"};
    const struct sheet *sheet = screen->sheet;
    hotasm_event event = {sizeof event};
    const hotasm_subject *subject = hotasm_report_subject(sheet->report, HOTASM_BASE);
    begin_line(&app->canvas, app->canvas.file ? PLAIN : UNDERLINED);
    for (int side = 0; sheet->pair && side < 2; side++) {
        if (sheet->is_split && side)
            pad_to(&app->canvas, COLS / 2);
        if (has_costs(sheet) || sheet->is_split)
            put_cell(&app->canvas, sheet->is_split && side == screen->side ? BOLD : MUTED, FIGURE,
                     side ? "new" : "base");
    }
    if (has_costs(sheet) && hotasm_get_event(subject, shown_event(sheet->report), &event))
        putf(&app->canvas, MUTED, " %s, %s", event.name, bases[app->basis]);
    end_line(&app->canvas);
}

void draw_code_head(struct app *app, const struct screen *screen)
{
    struct canvas *canvas = &app->canvas;
    const struct sheet *sheet = screen->sheet;
    const hotasm_function *function =
        screen->functions[screen->functions[screen->side] ? screen->side : !screen->side];
    hotasm_function_info info = {sizeof info};
    hotasm_cost cost = {sizeof cost};
    hotasm_get_function(function, &info);
    begin_line(canvas, PLAIN);
    put(canvas, BOLD,
        sheet->pair ? hotasm_report_phrase(sheet->report, HOTASM_PAIR_NAME, sheet->pair_index)
                    : info.title);
    if (sheet->pair)
        put(canvas, PLAIN,
            hotasm_report_phrase(sheet->report, HOTASM_PAIR_FACTS, sheet->pair_index));
    else if (hotasm_get_self_cost(hotasm_report_subject(sheet->report, HOTASM_BASE), function,
                                  sheet->event, &cost))
        putf(canvas, PLAIN,
             cost.percent > 0 ? " · %.1f%%"
             : cost.samples   ? ""
                              : " · no samples",
             cost.percent);
    if (sheet->alone)
        putf(canvas, MUTED, " · %s%s", info.object,
             !app->is_diff  ? ""
             : screen->side ? " of new"
                            : " of base");
    end_line(canvas);
    if (sheet->pair)
        put_lines(canvas, PLAIN,
                  hotasm_report_phrase(sheet->report, HOTASM_PAIR_WHY, sheet->pair_index),
                  LINES / 8);
    put_column_names(app, screen);
}

void draw_details(struct app *app, const struct screen *screen)
{
    int side;
    size_t step = step_at_cursor(screen, &side);
    hotasm_row row;
    if (screen->sheet->lines[screen->cursor].kind == FOLD_LINE ||
        !row_of(screen->sheet, step, side, &row))
        return;
    if (row.has_offset)
        putf(&app->canvas, MUTED, "+0x%" PRIx64 "  ", row.offset);
    if (row.line)
        putf(&app->canvas, MUTED, "%s:%u  ", last_part(row.file), row.line);
    if (row.inlined)
        put_chain(&app->canvas, screen->sheet->codes[side], screen->sheet->steps[step].row[side],
                  &row);
}
