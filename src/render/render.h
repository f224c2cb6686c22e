/* One writer for each format of a report. */
#pragma once

#include "base/output.h"
#include "model/report.h"

typedef ha_error *ha_report_writer(const struct ha_report *report, const struct ha_sink *sink);

ha_report_writer ha_write_text;
ha_report_writer ha_write_json;
ha_report_writer ha_write_markdown;
ha_report_writer ha_write_html;
ha_report_writer ha_write_folded;
ha_report_writer ha_write_pprof;
ha_report_writer ha_write_gmon;
