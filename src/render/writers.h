/* One writer for each format of a report, and of a diff. */
#pragma once

#include "base/output.h"
#include "model/diff.h"
#include "model/report.h"

typedef ha_error *ha_report_writer(const struct ha_report *report, const struct ha_sink *sink);

ha_report_writer ha_write_text;
ha_report_writer ha_write_json;
ha_report_writer ha_write_markdown;
ha_report_writer ha_write_html;
ha_report_writer ha_write_folded;
ha_report_writer ha_write_pprof;
ha_report_writer ha_write_gmon;

typedef ha_error *ha_diff_writer(const struct ha_diff *diff, const struct ha_sink *sink);

ha_diff_writer ha_write_diff_text;
ha_diff_writer ha_write_diff_json;
ha_diff_writer ha_write_diff_markdown;
ha_diff_writer ha_write_diff_html;
