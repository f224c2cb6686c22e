/* One writer for each format of a diff. */
#pragma once

#include "base/output.h"
#include "model/diff.h"

typedef ha_error *ha_diff_writer(const struct ha_diff *diff, const struct ha_sink *sink);

ha_diff_writer ha_write_diff_text;
ha_diff_writer ha_write_diff_json;
ha_diff_writer ha_write_diff_markdown;
ha_diff_writer ha_write_diff_html;
