/* The public functions that make, write and destroy reports. */
#include "api/report.h"
#include "model/files_read.h"
#include "model/options.h"
#include "render/formats.h"

static void free_answers(hotasm_report *report)
{
    ha_buffer_deinit(&report->text);
    for (int side = 0; side < HA_SIDES; side++)
        ha_selection_deinit(&report->callees[side]);
}

static void report_deinit(hotasm_report *report)
{
    free_answers(report);
    for (size_t i = 0; report->benchmarks && i < report->diff->benchmarks.count; i++)
        free_answers(&report->benchmarks[i]);
    ha_show_destroy(report->show);
    ha_diff_destroy(report->diff);
    free(report->benchmarks);
    ha_trace_deinit(&report->trace);
}

/* Hands over the report that was made, unless there was an error. */
static hotasm_error *create(hotasm_report made, ha_error *error, hotasm_report **report)
{
    hotasm_report *kept = error ? NULL : malloc(sizeof *kept);
    if (kept) {
        *kept = made;
        *report = kept;
        return NULL;
    }
    report_deinit(&made);
    return error ? error : ha_fail_memory();
}

hotasm_error *hotasm_show(const hotasm_options *options, const hotasm_subject *subject,
                          hotasm_report **report)
{
    hotasm_report made = {options};
    ha_error *error = ha_show_create(options, subject, true, &made.show);
    return create(made, error, report);
}

hotasm_error *hotasm_top(const hotasm_options *options, const hotasm_subject *subject,
                         hotasm_report **report)
{
    hotasm_report made = {options};
    ha_error *error = ha_show_create(options, subject, false, &made.show);
    return create(made, error, report);
}

static ha_error *make_diff(hotasm_report *made, const ha_subject *base, const ha_subject *changed)
{
    TRY(ha_diff_create(made->options, base, changed, &made->diff));
    NEED(made->benchmarks = calloc(made->diff->benchmarks.count + 1, sizeof *made->benchmarks));
    for (size_t i = 0; i < made->diff->benchmarks.count; i++)
        made->benchmarks[i] =
            (hotasm_report){made->options, .diff = made->diff->benchmarks.items[i].diff};
    return NULL;
}

hotasm_error *hotasm_diff(const hotasm_options *options, const hotasm_subject *base,
                          const hotasm_subject *changed, hotasm_report **report)
{
    TRY(ha_check_diff_format(options->format));
    hotasm_report made = {options};
    ha_error *error = make_diff(&made, base, changed);
    return create(made, error, report);
}

hotasm_error *hotasm_trace(const hotasm_options *options, const void *code, size_t size,
                           hotasm_report **report)
{
    hotasm_report made = {options};
    ha_error *error = ha_trace_init(&made.trace, options, code, size);
    return create(made, error, report);
}

static ha_error *write_in(enum ha_format format, hotasm_report *report, const struct ha_sink *sink)
{
    if (report->show)
        TRY(ha_write_report(format, &report->show->report, sink));
    else if (report->diff)
        TRY(ha_write_diff(format, report->diff, sink));
    else
        return ha_write_trace(format, &report->trace, sink);
    TRY(ha_check_images_unchanged(hotasm_report_subject(report, HOTASM_BASE)));
    return report->diff ? ha_check_images_unchanged(hotasm_report_subject(report, HOTASM_NEW))
                        : NULL;
}

hotasm_error *hotasm_report_write(hotasm_report *report, hotasm_write_fn *write, void *context)
{
    return write_in(report->options->format, report,
                    &(struct ha_sink){write, context, "the report"});
}

hotasm_error *hotasm_report_write_as(hotasm_report *report, const char *format,
                                     hotasm_write_fn *write, void *context)
{
    ha_options chosen = HA_OPTIONS_INIT;
    TRY(hotasm_options_set(&chosen, "format", format));
    return write_in(chosen.format, report, &(struct ha_sink){write, context, "the report"});
}

hotasm_error *hotasm_report_save(hotasm_report *report, const char *path)
{
    HA_AUTO_OUTPUT struct ha_output output = HA_OUTPUT_INIT;
    TRY(ha_output_open(&output, path, HA_FOR_ANYONE));
    TRY(write_in(report->options->format, report, &output.sink));
    if (report->show || report->diff)
        TRY(ha_check_not_read(hotasm_report_subject(report, HOTASM_BASE), path));
    if (report->diff)
        TRY(ha_check_not_read(hotasm_report_subject(report, HOTASM_NEW), path));
    return ha_output_commit(&output);
}

const char *hotasm_report_gate(const hotasm_report *report)
{
    return report->diff ? report->diff->gate : NULL;
}

const char *hotasm_report_undecided(const hotasm_report *report)
{
    return report->diff ? report->diff->undecided : NULL;
}

const hotasm_subject *hotasm_report_subject(const hotasm_report *report, hotasm_side side)
{
    if (report->diff)
        return report->diff->sides[side == HOTASM_NEW].subject;
    return report->show ? report->show->report.subject : NULL;
}

size_t hotasm_report_event(const hotasm_report *report, hotasm_side side)
{
    uint32_t event = report->diff   ? report->diff->sides[side == HOTASM_NEW].event
                     : report->show ? report->show->report.event
                                    : HA_NONE;
    return event == HA_NONE ? HOTASM_NONE : event;
}

void hotasm_report_destroy(hotasm_report *report)
{
    if (report)
        report_deinit(report);
    free(report);
}
