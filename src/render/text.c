/* A report as text: what was measured, the function table, the listings, and the problems. */
#include "render/text.h"

#include "render/render.h"
#include "render/units.h"
#include "render/wording.h"

enum { NAMED_PER_PROBLEM = 10 };

static void put_setting(struct ha_buffer *out, const ha_subject *subject)
{
    if (subject->runs.count > 1) {
        ha_put(out, " · ");
        ha_put_counted(out, subject->runs.count, "run");
    }
    if (subject->runs.count && ha_compare_text(subject->runs.items[0].sampler, "ptrace") == 0)
        ha_put(out, " · ptrace sampler");
    if (subject->arch)
        ha_putf(out, " · %s", ha_arch_title(subject->arch));
}

static void put_heading(struct ha_terminal *terminal, const struct ha_report *report)
{
    const ha_subject *subject = report->subject;
    uint32_t first = report->event == HA_NONE ? 0 : report->event;
    if (subject->events.count) {
        ha_put_event_summary(&terminal->scratch, subject, first);
    } else {
        ha_putf(&terminal->scratch, "%s · ", subject->name);
        ha_put_counted(&terminal->scratch, report->entries.count + report->left_out, "function");
    }
    put_setting(&terminal->scratch, subject);
    ha_term_prose(terminal, ha_buffer_text(&terminal->scratch));
    terminal->scratch.size = 0;
    ha_term_newline(terminal);
    for (uint32_t event = 0; event < subject->events.count; event++) {
        if (event == first || !ha_event_is_shown(&subject->events.items[event]))
            continue;
        ha_put_event_summary(&terminal->scratch, subject, event);
        ha_term_made(terminal);
        ha_term_newline(terminal);
    }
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
        TRY(ha_stream_entries(report, ha_put_text_listing, NULL, sink));
    return write_problems(report, sink);
}
