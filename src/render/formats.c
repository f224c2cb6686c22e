#include "render/formats.h"

#include "render/text/trace.h"
#include "report/show.h"

static const struct {
    ha_report_writer *report;
    ha_diff_writer *diff;
} formats[] = {
    [HA_FORMAT_TEXT] = {ha_write_text, ha_write_diff_text},
    [HA_FORMAT_MARKDOWN] = {ha_write_markdown, ha_write_diff_markdown},
    [HA_FORMAT_HTML] = {ha_write_html, ha_write_diff_html},
    [HA_FORMAT_JSON] = {ha_write_json, ha_write_diff_json},
    [HA_FORMAT_FOLDED] = {ha_write_folded},
    [HA_FORMAT_PPROF] = {ha_write_pprof},
    [HA_FORMAT_GMON] = {ha_write_gmon},
};

ha_error *ha_write_report(enum ha_format format, const struct ha_report *report,
                          const struct ha_sink *sink)
{
    /* The others also tell of functions that were not chosen. */
    if (format != HA_FORMAT_TEXT && format != HA_FORMAT_MARKDOWN)
        TRY(ha_subject_load_deferred(report->subject));
    return formats[format].report(report, sink);
}

ha_error *ha_check_diff_format(enum ha_format format)
{
    if (!formats[format].diff)
        return ha_fail("a diff is written as text, markdown, html or json; the other formats hold "
                       "one profile");
    return NULL;
}

ha_error *ha_write_diff(enum ha_format format, const struct ha_diff *diff,
                        const struct ha_sink *sink)
{
    TRY(ha_check_diff_format(format));
    return formats[format].diff(diff, sink);
}

ha_error *ha_write_trace(enum ha_format format, struct ha_trace *trace, const struct ha_sink *sink)
{
    if (format == HA_FORMAT_TEXT)
        return ha_write_trace_text(trace, sink);
    ha_options options = *trace->options;
    options.patterns = (ha_text_list){0};
    options.all = options.addresses = options.bytes = true;
    ha_subject *subject = ha_subject_create();
    struct ha_show *show = NULL;
    NEED(subject);
    /* JSON has a field for the label, so its text stays that of the trace. */
    ha_error *error = ha_trace_fill_subject(trace, format != HA_FORMAT_JSON, subject);
    error = error ? error : ha_show_create(&options, subject, true, &show);
    error = error ? error : ha_write_report(format, &show->report, sink);
    ha_show_destroy(show);
    ha_subject_destroy(subject);
    return error;
}
