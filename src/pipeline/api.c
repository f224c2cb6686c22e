/* The parts of the public API that only hand on to other layers. */
#include "hotasm.h"
#include "model/subject.h"
#include "pipeline/report.h"
#include "render/glyph.h"

const char *hotasm_version(void)
{
    return HOTASM_VERSION;
}

const char *hotasm_error_message(const hotasm_error *error)
{
    return ha_error_message(error);
}

int hotasm_error_number(const hotasm_error *error)
{
    return ha_error_number(error);
}

void hotasm_error_destroy(hotasm_error *error)
{
    ha_error_destroy(error);
}

void hotasm_printable(const char *text, char *copy, size_t size)
{
    size_t used = 0;
    for (ha_str rest = ha_str_of(text); rest.size;) {
        struct ha_glyph glyph = ha_next_glyph(&rest, false);
        if (used + glyph.size >= size)
            break;
        memcpy(copy + used, glyph.text, glyph.size);
        used += glyph.size;
    }
    copy[used] = '\0';
}

void hotasm_subject_destroy(hotasm_subject *subject)
{
    ha_subject_destroy(subject);
}

hotasm_error *hotasm_report_write(hotasm_report *report, hotasm_write_fn *write, void *context)
{
    return report->write(report, &(struct ha_sink){write, context, "the report"});
}

hotasm_error *hotasm_report_save(hotasm_report *report, const char *path)
{
    HA_AUTO_OUTPUT struct ha_output output = HA_OUTPUT_INIT;
    TRY(ha_output_open(&output, path));
    TRY(report->write(report, &output.sink));
    return ha_output_commit(&output);
}

const char *hotasm_report_gate(const hotasm_report *report)
{
    return report->gate;
}

void hotasm_report_destroy(hotasm_report *report)
{
    if (report)
        report->destroy(report);
}
