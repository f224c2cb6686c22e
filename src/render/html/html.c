/* A report as a page. */
#include "model/scores.h"
#include "model/select.h"
#include "render/html/writer.h"
#include "render/stream.h"
#include "render/writers.h"
#include "report/callers.h"
#include "report/columns.h"
#include "report/words/figures.h"
#include "report/words/report.h"
#include "report/words/threads.h"
#include "report/words/units.h"

#include <math.h>

/* The report, or one of its columns. */
struct side {
    const struct ha_report *report;
    size_t index;
    const uint32_t *item_of_entry; /* NULL if they are the same */
    const struct ha_entry **entry_of_item;
    struct ha_worded_figure figure; /* the one that stands for a column in the table */
};

struct page {
    const struct ha_report *report;
    struct side sides[HA_MAX_COLUMNS];
    size_t side_count, item_count;
    struct ha_figures figures;
};

struct in_function {
    const struct ha_report *report;
    const struct ha_function *function;
};

static void put_percent(struct ha_buffer *out, const struct ha_event *event, double percent)
{
    ha_put(out, event->precision == HA_ESTIMATED ? "~" : "");
    ha_put_percent(out, event, percent);
    ha_put_char(out, '%');
}

static void put_event_cost(struct ha_html *html, const struct in_function *in, uint32_t event,
                           struct ha_cost cost)
{
    const struct ha_event *about = &in->report->subject->events.items[event];
    ha_json_open(html->out, NULL, '[');
    ha_json_uint(html->out, NULL, cost.samples);
    ha_json_uint(html->out, NULL, cost.period);
    if (ha_event_tells_time(about))
        ha_put_cost(&html->scratch, about, cost);
    ha_html_made(html, NULL);
    for (enum ha_basis basis = HA_BASIS_FUNCTION; basis <= HA_BASIS_TOTAL; basis++) {
        put_percent(&html->scratch, about,
                    ha_percent(in->report, in->function, event, cost, basis));
        ha_html_made(html, NULL);
    }
    ha_json_close(html->out, ']');
}

/* The page has a column for each event that has anything to show. */
static void put_costs(struct ha_html *html, const char *key, const void *context,
                      const struct ha_cost *cost)
{
    const struct in_function *in = context;
    const ha_subject *subject = in->report->subject;
    bool any = false;
    for (size_t event = 0; event < subject->events.count; event++)
        any |= cost[event].samples != 0;
    if (!any)
        return;
    ha_json_open(html->out, key, '[');
    for (uint32_t event = 0; event < subject->events.count; event++) {
        if (!ha_event_is_shown(&subject->events.items[event]))
            continue;
        if (cost[event].samples)
            put_event_cost(html, in, event, cost[event]);
        else
            ha_json_text(html->out, NULL, NULL);
    }
    ha_json_close(html->out, ']');
}

static void put_remarks(struct ha_buffer *out, const void *context, const struct ha_code *code,
                        uint32_t row)
{
    const struct in_function *in = context;
    ha_put_row_remarks(out, in->report, code, row);
}

static size_t item_of(const struct side *side, size_t entry)
{
    return side->item_of_entry ? side->item_of_entry[entry] : entry;
}

static ha_error *put_code(const void *context, const struct ha_report *report,
                          const struct ha_code *code, const struct ha_stream_item *item)
{
    const struct side *side = context;
    HA_AUTO_HTML struct ha_html html = {item->out};
    struct in_function in = {report, report->entries.items[item->index].function};
    return code ? ha_html_code(&html, item_of(side, item->index), side->index, in.function, code,
                               &(struct ha_html_costs){put_costs, put_remarks, &in})
                : NULL;
}

static void put_side(struct ha_html *html, const struct ha_report *report)
{
    const ha_subject *subject = report->subject;
    uint32_t ranking = 0;
    ha_json_open(html->out, NULL, '{');
    ha_html_text(html, "name", subject->name);
    ha_json_open(html->out, "events", '[');
    for (uint32_t i = 0; i < subject->events.count; i++) {
        const struct ha_event *event = &subject->events.items[i];
        if (!ha_event_is_shown(event))
            continue;
        ranking += report->event != HA_NONE && i < report->event;
        ha_json_open(html->out, NULL, '{');
        ha_html_str(html, "name", ha_event_bare_name(event->name));
        ha_json_bool(html->out, "hasBases", event->precision != HA_PERCENT_OF_FUNCTION);
        if (ha_event_has_counts(event)) {
            ha_json_uint(html->out, "samples", event->total.samples);
            ha_json_uint(html->out, "shown", report->shown[i].samples);
        }
        ha_json_close(html->out, '}');
    }
    ha_json_close(html->out, ']');
    ha_json_uint(html->out, "event", ranking);
    ha_json_close(html->out, '}');
}

static void put_routine(struct ha_html *html, const struct ha_report *report,
                        const struct ha_entry *entry)
{
    if (!entry) {
        ha_json_text(html->out, NULL, NULL);
        return;
    }
    ha_json_open(html->out, NULL, '{');
    ha_html_identity(html, report->subject, report->event, entry->function);
    ha_put_function_summary(&html->scratch, report, entry->function);
    ha_html_made(html, "facts");
    put_costs(html, "cost", &(struct in_function){report, entry->function}, entry->function->self);
    ha_html_text(html, "problem", entry->problem);
    ha_json_close(html->out, '}');
}

static void put_cell(struct ha_html *html, const struct side *side,
                     const struct ha_worded_figure *figure, size_t item)
{
    const struct ha_entry *entry = side->entry_of_item[item];
    const ha_subject *subject = side->report->subject;
    ha_json_open(html->out, NULL, '[');
    if (entry)
        ha_put_figure(&html->scratch, figure, subject, entry->function);
    ha_html_made(html, NULL);
    ha_json_number(html->out, NULL,
                   entry ? ha_figure_value(figure, subject, entry->function) : NAN);
    ha_json_close(html->out, ']');
}

static void put_item(struct ha_html *html, const struct page *page, size_t item)
{
    const struct side *end = page->sides + page->side_count;
    const struct ha_entry *first = NULL;
    ha_json_open(html->out, NULL, '{');
    ha_json_open(html->out, "routines", '[');
    for (const struct side *side = page->sides; side < end; side++) {
        put_routine(html, side->report, side->entry_of_item[item]);
        first = first ? first : side->entry_of_item[item];
    }
    ha_json_close(html->out, ']');
    const char *job = first && page->side_count == 1 ? first->function->symbol->job : NULL;
    ha_html_text(html, "name", first ? first->function->title : "");
    ha_html_text(html, "detail", job ? job : first ? ha_function_object(first->function) : "");
    ha_html_text(html, "problem", first ? first->problem : NULL);
    ha_json_open(html->out, "cells", '[');
    for (const struct side *side = page->sides; page->side_count > 1 && side < end; side++)
        put_cell(html, side, &side->figure, item);
    for (size_t i = 0; page->side_count == 1 && i < page->figures.count; i++)
        put_cell(html, page->sides, &page->figures.items[i], item);
    ha_json_close(html->out, ']');
    ha_json_close(html->out, '}');
}

static void put_headings(struct ha_html *html, const struct page *page)
{
    ha_json_open(html->out, "headings", '[');
    for (size_t i = 0; page->side_count > 1 && i < page->side_count; i++) {
        ha_putf(&html->scratch, "%c", (int)(i < 26 ? 'A' + i : 'a' + i - 26));
        ha_html_made(html, NULL);
    }
    for (size_t i = 0; page->side_count == 1 && i < page->figures.count; i++)
        ha_html_str(html, NULL, page->figures.items[i].heading);
    ha_json_close(html->out, ']');
}

static void put_outside(struct ha_buffer *out, const struct ha_report *report)
{
    const struct ha_event *event = &report->subject->events.items[report->event];
    if (!ha_event_has_counts(event) || !event->total.samples)
        return;
    struct ha_cost outside = event->total;
    outside.samples -= HA_MIN(outside.samples, report->shown[report->event].samples);
    outside.period -= HA_MIN(outside.period, report->shown[report->event].period);
    ha_put_percent(out, event, ha_share(report->subject, report->event, outside));
    ha_put(out, "% is outside the shown code (");
    ha_put_count(out, outside.samples);
    ha_put(out, " of ");
    ha_put_counted(out, event->total.samples, "sample");
    ha_put(out, ")\n");
}

static double put_frame_cost(struct ha_buffer *out, const void *context, int side,
                             struct ha_cost cost)
{
    const struct ha_report *report = context;
    const struct ha_event *event = &report->subject->events.items[report->event];
    put_percent(out, event, ha_share(report->subject, report->event, cost));
    return (double)cost.period;
}

static ha_error *put_flame(struct ha_html *html, const struct ha_report *report)
{
    if (report->event == HA_NONE || !report->subject->stacks.count)
        return NULL;
    HA_AUTO_FLAME struct ha_flame flame = {.by_object = true};
    TRY(ha_flame_of_subject(&flame, report->subject, report->event, NULL));
    return ha_html_flame(html, &flame, 1, put_frame_cost, report);
}

static void put_benchmarks(struct ha_html *html, const ha_subject *subject)
{
    ha_json_open(html->out, "benchmarks", '[');
    for (uint32_t i = 0; i < subject->benchmarks.count; i++) {
        double seconds = ha_mean_score(subject, i);
        if (isnan(seconds))
            continue;
        ha_json_open(html->out, NULL, '{');
        ha_html_text(html, "name", subject->benchmarks.items[i]);
        ha_json_open(html->out, "cells", '[');
        ha_put_seconds(&html->scratch, seconds);
        ha_html_made(html, NULL);
        ha_put(html->out, "]}");
    }
    ha_json_close(html->out, ']');
}

static ha_error *write_frame(const struct page *page, const struct ha_sink *sink)
{
    const struct ha_report *report = page->report;
    HA_AUTO_FREE struct ha_buffer out = {0};
    HA_AUTO_HTML struct ha_html html = {&out};
    ha_html_begin(&html, "report", report->options);
    if (page->side_count > 1)
        ha_putf(&html.scratch, "%zu columns", page->side_count);
    else
        ha_put(&html.scratch, report->subject->name);
    ha_html_made(&html, "title");
    ha_put_report_summary(&html.scratch, report);
    ha_html_made(&html, "headline");
    if (report->event != HA_NONE)
        put_outside(&html.scratch, report);
    ha_put_other_events(&html.scratch, report);
    ha_put_threads(&html.scratch, report->subject, report->event, NULL);
    ha_html_made_lines(&html, "notes");
    put_benchmarks(&html, report->subject);
    ha_put_remainder(&html.scratch, report);
    ha_html_made(&html, "remainder");
    ha_json_open(&out, "sides", '[');
    for (size_t i = 0; i < page->side_count; i++)
        put_side(&html, page->sides[i].report);
    ha_json_close(&out, ']');
    put_headings(&html, page);
    ha_json_open(&out, "items", '[');
    for (size_t item = 0; item < page->item_count; item++)
        put_item(&html, page, item);
    ha_json_close(&out, ']');
    TRY(put_flame(&html, report));
    ha_html_close_data(&html);
    return ha_sink_flush(sink, &out);
}

static ha_error *add_side(struct page *page, const struct ha_report *report,
                          const uint32_t *item_of_entry, struct ha_arena *arena)
{
    struct side *side = &page->sides[page->side_count];
    ha_choose_figures(report, &page->figures);
    *side = (struct side){report, page->side_count++, item_of_entry};
    side->figure =
        page->figures.count ? page->figures.items[0] : (struct ha_worded_figure){HA_FIGURE_SIZE};
    NEED(side->entry_of_item = ha_arena_new(arena, const struct ha_entry *, page->item_count));
    for (size_t i = 0; i < report->entries.count; i++)
        side->entry_of_item[item_of(side, i)] = &report->entries.items[i];
    return NULL;
}

static ha_error *write_page(const struct ha_report *report, const struct ha_sink *sink)
{
    HA_AUTO_COLUMNS struct ha_columns columns = {0};
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct page page = {.report = report, .item_count = report->entries.count};
    if (report->options->columns)
        TRY(ha_split_into_columns(report, &columns));
    if (columns.list.count > 1) {
        page.item_count = columns.line_count;
        ha_vec_each (column, &columns.list)
            TRY(add_side(&page, &(*column)->report, (*column)->lines.items, &arena));
    } else {
        TRY(add_side(&page, report, NULL, &arena));
    }
    TRY(write_frame(&page, sink));
    ha_each (side, page.sides, page.side_count)
        TRY(ha_stream_entries(side->report, true, put_code, side, sink));
    return ha_html_end(report->warnings, sink);
}

ha_error *ha_write_html(const struct ha_report *report, const struct ha_sink *sink)
{
    HA_AUTO_FREE ha_entry_list entries = {0};
    TRY(ha_entries_with_callers(report, &entries));
    struct ha_report linked = *report;
    linked.entries = entries;
    return write_page(&linked, sink);
}
