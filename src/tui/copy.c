/* The selected rows with their costs, as text. A diff is unified, and nothing is folded. */
#include "tui/sheet.h"
#include "tui/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A fold's line stands for all the steps that it hides. */
static size_t last_step_of(struct line line)
{
    return line.step + (line.kind == FOLD_LINE ? line.detail - 1 : 0);
}

/* Without a selection, all rows. Gives their number; the text is to be freed. */
static size_t spell_selection(struct app *app, char **text, size_t *size)
{
    struct screen *screen = app->screen;
    struct sheet *sheet = screen->sheet;
    struct line at = sheet->lines[screen->cursor];
    size_t first = 0, last = sheet->step_count - 1, rows = 0;
    if (sheet->anchor != NONE) {
        struct line from = sheet->lines[line_of(sheet, sheet->anchor, 0)];
        first = from.step < at.step ? from.step : at.step;
        last = last_step_of(from.step < at.step ? at : from);
    }
    struct canvas shown = app->canvas;
    if (!(app->canvas.file = open_memstream(text, size)))
        return 0;
    sheet->is_split = false;
    sheet->line_count = 0;
    for (size_t step = first; step <= last; step++)
        add_step_lines(app, sheet, step);
    draw_code_head(app, screen);
    for (size_t line = 0; line < sheet->line_count; line++) {
        rows += sheet->lines[line].kind == ROW_LINE;
        begin_line(&app->canvas, PLAIN);
        draw_line(app, screen, line);
        end_line(&app->canvas);
    }
    rows = fclose(app->canvas.file) == 0 ? rows : 0;
    app->canvas = shown;
    sheet->anchor = NONE;
    sheet->lines[screen->cursor] = at;
    lay_out(app, screen);
    return rows;
}

void copy_selection(struct app *app)
{
    char *text = NULL;
    size_t size = 0, rows = spell_selection(app, &text, &size);
    if (rows)
        terminal_copy(text, size);
    tell(app, "sent %zu rows to the terminal's clipboard", rows);
    free(text);
}

/* The fence is longer than any run of backticks in the text. */
static bool write_markdown(FILE *file, const char *text)
{
    size_t length = 3;
    for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
        length = strspn(run, "`") < length ? length : strspn(run, "`") + 1;
    for (size_t i = 0; i < 2 * length; i++) {
        fputc('`', file);
        if (i + 1 == length)
            fprintf(file, "text\n%s", text);
    }
    fputc('\n', file);
    bool is_written = !ferror(file);
    return fclose(file) == 0 && is_written;
}

void write_selection(struct app *app)
{
    char path[1024] = "", *text = NULL;
    if (!ask(app, "Write Markdown to: ", path, sizeof path, NULL) || !*path)
        return;
    FILE *file = fopen(path, "wxe");
    size_t size, rows = file ? spell_selection(app, &text, &size) : 0;
    if (file && write_markdown(file, rows ? text : ""))
        tell(app, "wrote %zu rows to %s", rows, path);
    else
        tell(app, "%s: %s", path, strerror(errno));
    free(text);
}
