/* A report as text: what was measured, the function table, the listings, and the problems. */
#include "render/text/text.h"

#include "render/writers.h"
#include "report/words/report.h"

enum { NAMED_PER_PROBLEM = 10 };

static void put_heading(struct ha_terminal *terminal, const struct ha_report *report)
{
    struct ha_buffer *text = &terminal->scratch;
    if (!report->subject->events.count)
        ha_putf(text, "%s · ", report->subject->name);
    ha_put_report_summary(text, report);
    ha_term_prose(terminal, ha_buffer_text(text));
    text->size = 0;
    ha_term_newline(terminal);
    ha_put_other_events(text, report);
    for (ha_str lines = ha_buffer_str(text); lines.size; ha_term_newline(terminal))
        ha_term_str(terminal, ha_str_cut(&lines, '\n'));
    text->size = 0;
}

static void put_problem(struct ha_terminal *terminal, const struct ha_problem *problem)
{
    ha_term_newline(terminal);
    ha_term_style(terminal, HA_STYLE_BOLD);
    ha_term_text(terminal, "Not shown:");
    ha_term_style(terminal, HA_STYLE_PLAIN);
    ha_term_space(terminal, 1);
    ha_term_prose(terminal, problem->reason);
    ha_term_newline(terminal);
    for (size_t i = 0; i < HA_MIN(problem->functions.count, NAMED_PER_PROBLEM + 1); i++) {
        ha_term_space(terminal, 2);
        if (i < NAMED_PER_PROBLEM)
            ha_put(&terminal->scratch, problem->functions.items[i]->title);
        else
            ha_putf(&terminal->scratch, "and %zu more", problem->functions.count - i);
        ha_term_made(terminal);
        ha_term_newline(terminal);
    }
}

static ha_error *write_heading(const struct ha_report *report, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer out = {0};
    struct ha_terminal terminal = ha_terminal_of(&out, report->options);
    put_heading(&terminal, report);
    ha_terminal_deinit(&terminal);
    return ha_sink_flush(sink, &out);
}

static ha_error *write_problems(const struct ha_report *report, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer out = {0};
    struct ha_terminal terminal = ha_terminal_of(&out, report->options);
    ha_vec_each (problem, &report->problems)
        put_problem(&terminal, problem);
    ha_terminal_deinit(&terminal);
    return ha_sink_flush(sink, &out);
}

ha_error *ha_write_text(const struct ha_report *report, const struct ha_sink *sink)
{
    TRY(write_heading(report, sink));
    TRY(ha_write_text_table(report, sink));
    if (report->with_code)
        TRY(ha_stream_entries(report, false, ha_put_text_listing, NULL, sink));
    return write_problems(report, sink);
}
