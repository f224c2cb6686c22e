/* Instructions as an emulator's trace prints them. */
#pragma once

#include "base/output.h"
#include "report/trace.h"

/* In hex: bytes in memory order for x86, and else each word or halfword as a number. */
void ha_put_opcode(struct ha_buffer *out, const struct ha_instruction *row);

HA_CHECKED ha_error *ha_write_trace_text(struct ha_trace *trace, const struct ha_sink *sink);
