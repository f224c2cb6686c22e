/* The function table of a text report. */
#include "render/text/text.h"
#include "report/groups.h"
#include "report/words/figures.h"
#include "report/words/names.h"
#include "report/words/report.h"

enum { GAP = 2, WIDEST_NAME = 72, NARROWEST_NAME = 24, FLUSH_BYTES = 1 << 16 };

struct table {
    const struct ha_report *report;
    struct ha_terminal terminal;
    struct ha_figures figures;
    size_t widths[HA_MAX_FIGURES];
    size_t name_width, object_width;
    bool has_jobs;
};

static size_t measure_figures(struct table *table, const struct ha_worded_figure *figure)
{
    struct ha_buffer *scratch = &table->terminal.scratch;
    size_t width = ha_term_width(&table->terminal, figure->heading);
    ha_vec_each (entry, &table->report->entries) {
        ha_put_figure(scratch, figure, table->report->subject, entry->function);
        width = HA_MAX(width, scratch->size);
        scratch->size = 0;
    }
    return GAP + width;
}

static void measure_names(struct table *table)
{
    const struct ha_terminal *terminal = &table->terminal;
    table->name_width = strlen(ha_name_heading(table->report->by));
    table->object_width = strlen(ha_object_heading(table->report->by));
    ha_vec_each (entry, &table->report->entries) {
        size_t name = ha_term_width(terminal, ha_str_of(entry->function->title));
        size_t object = ha_term_width(terminal, ha_str_of(ha_function_object(entry->function)));
        table->name_width = HA_MAX(table->name_width, name);
        table->object_width = HA_MAX(table->object_width, object);
        table->has_jobs |= entry->function->symbol->job != NULL;
    }
    size_t others = GAP + GAP + HA_MIN(table->object_width, NARROWEST_NAME);
    for (size_t i = 0; i < table->figures.count; i++)
        others += table->widths[i];
    size_t room = terminal->width - HA_MIN(terminal->width, others);
    room = terminal->width == SIZE_MAX ? WIDEST_NAME : HA_MAX(room, NARROWEST_NAME);
    table->name_width = HA_MIN(table->name_width, room);
}

static void plan(struct table *table)
{
    ha_choose_figures(table->report, &table->figures);
    for (size_t i = 0; i < table->figures.count; i++)
        table->widths[i] = measure_figures(table, &table->figures.items[i]);
    measure_names(table);
}

/* Arguments and parameters go before the name is cut, unless they tell two rows apart. */
static unsigned level_of(const struct table *table, const char *name)
{
    enum { MOST_COMPARED = 200 };
    const ha_entry_list *entries = &table->report->entries;
    unsigned level =
        table->terminal.width == SIZE_MAX ? 0 : ha_level_to_fit(name, table->name_width);
    for (size_t i = 0; level && i < HA_MIN(entries->count, MOST_COMPARED); i++) {
        while (ha_collapse_alike(name, entries->items[i].function->title, level))
            level--;
    }
    return level;
}

/* Names are shortened only to fit a terminal; in a file, a long one pushes its object along. */
static void put_names(struct table *table, const char *name, const char *object, const char *job)
{
    struct ha_terminal *terminal = &table->terminal;
    ha_term_space(terminal, GAP);
    size_t start = terminal->column;
    ha_put_collapsed(&terminal->scratch, name, level_of(table, name));
    ha_term_made_within(terminal, terminal->width == SIZE_MAX ? SIZE_MAX : table->name_width);
    ha_term_tab(terminal, start + table->name_width + GAP, GAP);
    ha_term_style(terminal, HA_STYLE_DIM);
    ha_term_text(terminal, table->has_jobs ? (job ? job : "") : object);
    ha_term_newline(terminal);
}

static void put_headings(struct table *table)
{
    struct ha_terminal *terminal = &table->terminal;
    ha_term_newline(terminal);
    ha_term_style(terminal, HA_STYLE_DIM);
    for (size_t i = 0; i < table->figures.count; i++) {
        ha_put_str(&terminal->scratch, table->figures.items[i].heading);
        ha_term_made_right(terminal, table->widths[i]);
    }
    put_names(table, ha_name_heading(table->report->by), ha_object_heading(table->report->by),
              "Job");
}

static void put_entry(struct table *table, const struct ha_function *function)
{
    struct ha_terminal *terminal = &table->terminal;
    const ha_subject *subject = table->report->subject;
    for (size_t i = 0; i < table->figures.count; i++) {
        const struct ha_worded_figure *figure = &table->figures.items[i];
        if (figure->kind == HA_FIGURE_SHARE)
            ha_term_style(terminal, ha_heat_style(ha_figure_value(figure, subject, function)));
        ha_put_figure(&terminal->scratch, figure, subject, function);
        ha_term_made_right(terminal, table->widths[i]);
        ha_term_style(terminal, HA_STYLE_PLAIN);
    }
    put_names(table, function->title, ha_function_object(function), function->symbol->job);
}

static void put_remark(struct table *table,
                       void (*put)(struct ha_buffer *, const struct ha_report *))
{
    struct ha_terminal *terminal = &table->terminal;
    put(&terminal->scratch, table->report);
    if (!terminal->scratch.size)
        return;
    for (size_t i = 0; i < table->figures.count; i++)
        ha_term_space(terminal, table->widths[i]);
    ha_term_space(terminal, GAP);
    ha_term_style(terminal, HA_STYLE_DIM);
    ha_term_made(terminal);
    ha_term_newline(terminal);
}

static ha_error *write_rows(struct table *table, const struct ha_sink *sink)
{
    plan(table);
    put_headings(table);
    ha_vec_each (entry, &table->report->entries) {
        if (!entry->is_warm_up)
            put_entry(table, entry->function);
        if (table->terminal.out->size > FLUSH_BYTES)
            TRY(ha_sink_flush(sink, table->terminal.out));
    }
    put_remark(table, ha_put_warm_up);
    put_remark(table, ha_put_remainder);
    return NULL;
}

ha_error *ha_write_text_table(const struct ha_report *report, const struct ha_sink *sink)
{
    if (!report->entries.count && !report->left_out && !report->leaves_out_kernel)
        return NULL;
    HA_AUTO_FREE struct ha_buffer out = {0};
    struct table table = {.report = report, .terminal = ha_terminal_of(&out, report->options)};
    ha_error *error = write_rows(&table, sink);
    ha_terminal_deinit(&table.terminal);
    return error ? error : ha_sink_flush(sink, &out);
}
