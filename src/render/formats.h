/* Writing in the format that was asked for. */
#pragma once

#include "render/writers.h"
#include "report/trace.h"

HA_CHECKED ha_error *ha_write_report(enum ha_format format, const struct ha_report *report,
                                     const struct ha_sink *sink);
/* Fails unless the format can hold a diff. */
HA_CHECKED ha_error *ha_check_diff_format(enum ha_format format);
HA_CHECKED ha_error *ha_write_diff(enum ha_format format, const struct ha_diff *diff,
                                   const struct ha_sink *sink);
/* As an emulator's trace in text, and as a listing of one function in the other formats. */
HA_CHECKED ha_error *ha_write_trace(enum ha_format format, struct ha_trace *trace,
                                    const struct ha_sink *sink);
