/* The function table of a text report. */
#include "base/limits.h"
#include "model/select.h"
#include "render/text.h"
#include "render/units.h"
#include "render/wording.h"

#include <math.h>

enum { GAP = 2, WIDEST_NAME = 72, NARROWEST_NAME = 24, FLUSH_BYTES = 1 << 16 };

struct cell {
    const ha_subject *subject;
    const struct ha_function *function;
    uint32_t event;
};

/* A right-aligned column of figures. */
struct column {
    ha_str heading;
    void (*put)(struct ha_buffer *out, struct cell cell);
    uint32_t event;
    size_t width;
};

struct table {
    const struct ha_report *report;
    struct ha_terminal terminal;
    struct column columns[HA_MAX_EVENTS + 8];
    size_t column_count;
    size_t name_width, object_width;
    bool has_jobs;
};

static void put_share_of(struct ha_buffer *out, struct cell cell, const struct ha_cost *cost)
{
    double share = ha_share(cell.subject, cell.event, cost[cell.event]);
    if (isnan(share) || !cost[cell.event].samples)
        return;
    ha_put_percent(out, &cell.subject->events.items[cell.event], share);
    ha_put_char(out, '%');
}

static void put_share(struct ha_buffer *out, struct cell cell)
{
    put_share_of(out, cell, cell.function->self);
}

static void put_total(struct ha_buffer *out, struct cell cell)
{
    if (cell.function->total)
        put_share_of(out, cell, cell.function->total);
}

static void put_cost(struct ha_buffer *out, struct cell cell)
{
    if (cell.function->self[cell.event].samples)
        ha_put_cost(out, &cell.subject->events.items[cell.event], cell.function->self[cell.event]);
}

static void put_calls(struct ha_buffer *out, struct cell cell)
{
    if (cell.function->has_calls)
        ha_put_count(out, cell.function->calls);
}

static void put_size(struct ha_buffer *out, struct cell cell)
{
    if (cell.function->symbol->has_size)
        ha_put_count(out, cell.function->symbol->size);
}

static void put_perf_score(struct ha_buffer *out, struct cell cell)
{
    const struct ha_metrics *metrics = cell.function->symbol->metrics;
    if (metrics && metrics->has_perf_score)
        ha_put_fixed(out, metrics->perf_score, 2);
}

/* Measures the column, and adds it unless all its cells are empty. */
static void add_column(struct table *table, struct column column)
{
    struct ha_buffer *scratch = &table->terminal.scratch;
    ha_vec_each (entry, &table->report->entries) {
        column.put(scratch, (struct cell){table->report->subject, entry->function, column.event});
        column.width = HA_MAX(column.width, scratch->size);
        scratch->size = 0;
    }
    if (!column.width)
        return;
    column.width = GAP + HA_MAX(column.width, ha_term_width(&table->terminal, column.heading));
    table->columns[table->column_count++] = column;
}

static void add_cost_columns(struct table *table)
{
    const ha_subject *subject = table->report->subject;
    uint32_t ranking = table->report->event;
    const char *share = subject->stacks.count ? "Self" : "Share";
    const char *cost = ha_cost_heading(&subject->events.items[ranking]);
    add_column(table, (struct column){ha_str_of(share), put_share, ranking});
    add_column(table, (struct column){ha_str_of(cost), put_cost, ranking});
    add_column(table, (struct column){ha_str_of("Total"), put_total, ranking});
    for (uint32_t event = 0; event < subject->events.count; event++) {
        ha_str name = ha_event_bare_name(subject->events.items[event].name);
        if (event != ranking)
            add_column(table, (struct column){name, put_share, event});
    }
}

static void measure_names(struct table *table)
{
    const struct ha_terminal *terminal = &table->terminal;
    table->name_width = strlen("Function");
    table->object_width = strlen("Object");
    ha_vec_each (entry, &table->report->entries) {
        size_t name = ha_term_width(terminal, ha_str_of(entry->function->title));
        size_t object = ha_term_width(terminal, ha_str_of(ha_function_object(entry->function)));
        table->name_width = HA_MAX(table->name_width, name);
        table->object_width = HA_MAX(table->object_width, object);
        table->has_jobs |= entry->function->symbol->job != NULL;
    }
    size_t others = GAP + GAP + HA_MIN(table->object_width, NARROWEST_NAME);
    for (size_t i = 0; i < table->column_count; i++)
        others += table->columns[i].width;
    size_t room = terminal->width - HA_MIN(terminal->width, others);
    room = terminal->width == SIZE_MAX ? WIDEST_NAME : HA_MAX(room, NARROWEST_NAME);
    table->name_width = HA_MIN(table->name_width, room);
}

static void plan(struct table *table)
{
    if (table->report->event != HA_NONE)
        add_cost_columns(table);
    if (!table->column_count) {
        add_column(table, (struct column){ha_str_of("Bytes"), put_size});
        add_column(table, (struct column){ha_str_of("PerfScore"), put_perf_score});
    }
    add_column(table, (struct column){ha_str_of("Calls"), put_calls});
    measure_names(table);
}

/* Names are shortened only to fit a terminal; in a file, a long one pushes its object along. */
static void put_names(struct table *table, const char *name, const char *object, const char *job)
{
    struct ha_terminal *terminal = &table->terminal;
    ha_term_space(terminal, GAP);
    size_t start = terminal->column;
    ha_put(&terminal->scratch, name);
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
    for (size_t i = 0; i < table->column_count; i++) {
        ha_put_str(&terminal->scratch, table->columns[i].heading);
        ha_term_made_right(terminal, table->columns[i].width);
    }
    put_names(table, "Function", "Object", "Job");
}

static void put_entry(struct table *table, const struct ha_function *function)
{
    struct ha_terminal *terminal = &table->terminal;
    const ha_subject *subject = table->report->subject;
    for (struct column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        if (column->put == put_share)
            ha_term_style(terminal, ha_heat_style(ha_share(subject, column->event,
                                                           function->self[column->event])));
        column->put(&terminal->scratch, (struct cell){subject, function, column->event});
        ha_term_made_right(terminal, column->width);
        ha_term_style(terminal, HA_STYLE_PLAIN);
    }
    put_names(table, function->title, ha_function_object(function), function->symbol->job);
}

static void put_remainder(struct table *table)
{
    struct ha_terminal *terminal = &table->terminal;
    for (size_t i = 0; i < table->column_count; i++)
        ha_term_space(terminal, table->columns[i].width);
    ha_term_space(terminal, GAP);
    ha_term_style(terminal, HA_STYLE_DIM);
    ha_put_remainder(&terminal->scratch, table->report);
    ha_term_made(terminal);
    ha_term_newline(terminal);
}

static ha_error *write_rows(struct table *table, const struct ha_sink *sink)
{
    plan(table);
    put_headings(table);
    ha_vec_each (entry, &table->report->entries) {
        put_entry(table, entry->function);
        if (table->terminal.out->size > FLUSH_BYTES)
            TRY(ha_sink_flush(sink, table->terminal.out));
    }
    if (table->report->left_out)
        put_remainder(table);
    return NULL;
}

ha_error *ha_write_text_table(const struct ha_report *report, const struct ha_sink *sink)
{
    if (!report->entries.count && !report->left_out)
        return NULL;
    HA_AUTO_FREE struct ha_buffer out = {0};
    struct table table = {.report = report, .terminal = ha_terminal_of(&out, report->options)};
    ha_error *error = write_rows(&table, sink);
    ha_terminal_deinit(&table.terminal);
    return error ? error : ha_sink_flush(sink, &out);
}
