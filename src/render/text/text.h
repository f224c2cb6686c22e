/* The parts of a text report. */
#pragma once

#include "render/stream.h"
#include "render/text/terminal.h"

HA_CHECKED ha_error *ha_write_text_table(const struct ha_report *report,
                                         const struct ha_sink *sink);
ha_entry_writer ha_put_text_listing;
